"""The order of the ordered dictionaries in a table that comes in parts."""

from __future__ import annotations

from . import _nock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._schema import Schema


class Orders:
    """Python values would get the order of their first use, so they start from these entries."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.is_needed = ", ordered>" in str(schema)
        self.model: _nock.BatchHandle | None = None  # one row, with all entries so far

    def follow(self, batch: _nock.BatchHandle) -> None:
        """Takes in the entries of a batch that fits the schema, and whose memory stays as it is."""
        if not _nock.batch_length(batch):
            return
        handle, row = self.schema._handle, _nock.batch_slice(batch, 0, 1)
        given = _nock.stream_of(_nock.batch_schema(row), (row,))
        (row,) = _nock.all_batches(_nock.stream_cast(given, handle, False, True))
        if self.model is not None:
            row = self._merged(self.model, row)
        self.model = row

    def _merged(self, old: _nock.BatchHandle, new: _nock.BatchHandle) -> _nock.BatchHandle:
        try:
            return _nock.batch_slice(_nock.batch_concat(self.schema._handle, (old, new)), 0, 1)
        except _nock.Error:  # the new entries do not go last, so they are an order of their own
            return new
