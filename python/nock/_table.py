"""Data in memory: tables, their batches and their columns."""

from __future__ import annotations

from . import _nock
from ._schema import Field, Schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ._file_objects import Origin

PREVIEW_ROWS = 10


class _Rows:
    """A schema and batches of it. A column is held as a table of that one column."""

    __slots__ = ("_batches", "_origin", "schema")

    def __init__(
        self, schema: Schema, batches: tuple[_nock.BatchHandle, ...], origin: Origin | None = None
    ) -> None:
        self.schema = schema
        self._origin = origin
        self._batches = batches

    @property
    def num_rows(self) -> int:
        return sum(map(_nock.batch_length, self._batches))

    def __len__(self) -> int:
        return self.num_rows

    def __repr__(self) -> str:
        rows = self.num_rows
        lines = [
            f"nock.{type(self).__name__} of {rows:,} {'row' if rows == 1 else 'rows'}",
            _nock.preview(self._stream(), PREVIEW_ROWS).rstrip("\n"),
        ]
        if rows > PREVIEW_ROWS:
            lines.append(f"and {rows - PREVIEW_ROWS:,} more")
        return "\n".join(lines)

    def __reduce__(self) -> tuple[object, ...]:
        from ._writing import to_bytes

        return _unpickle, (type(self), to_bytes(self))

    def _stream(self) -> _nock.StreamHandle:
        return _nock.stream_of(self.schema._handle, self._batches)

    def _values(self, first_column: bool) -> list[Any]:
        from ._values import choose

        return _nock.to_pylist(self.schema._handle, self._batches, first_column, choose)


def _unpickle(cls: type[_Rows], data: bytes) -> _Rows:
    from ._reading import read

    table = read(data)
    return cls(table.schema, table._batches)


def select(
    schema: Schema, batches: Iterable[_nock.BatchHandle], column: str | int
) -> tuple[Schema, tuple[_nock.BatchHandle, ...]]:
    """The schema and batches of a table that has only this column."""
    i = schema.index(column)
    single = _nock.field_schema((schema._handle, i))
    return Schema(single), tuple(_nock.batch_select(batch, i, single) for batch in batches)


class Column(_Rows):
    """One column of a table, in as many chunks as the table has batches."""

    __slots__ = ()

    @property
    def field(self) -> Field:
        return self.schema[0]

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def type(self) -> str:
        return self.field.type

    @property
    def chunks(self) -> list[Array]:
        return [Array(self.schema, (batch,)) for batch in self._batches]

    def to_pylist(self) -> list[Any]:
        """The values as Python objects. One that Python cannot hold exactly is an error."""
        return self._values(True)

    def to_numpy(self, *, copy: bool | None = None) -> Any:
        """Numbers, times or tensors without nulls as a NumPy array.

        One chunk gives a read-only view. Several are joined in a copy, unless `copy` is False.
        """
        from ._numpy import to_numpy

        return to_numpy(self, copy)

    def __iter__(self) -> Iterator[Any]:
        return (value for chunk in self.chunks for value in chunk.to_pylist())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from ._numpy import as_array

        return as_array(self, dtype, copy)

    def __arrow_array__(self, type: Any = None) -> Any:
        """For `pyarrow.array`, which takes no stream."""
        import pyarrow

        chunked = pyarrow.chunked_array(self)
        return chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks()

    def __arrow_c_schema__(self) -> object:
        return self.field.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _nock.export_chunks(self._stream())


class Array(Column):
    """A column of one chunk."""

    __slots__ = ()

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        array = _nock.first_column(self._batches[0])
        return self.__arrow_c_schema__(), _nock.export_array(array)


class Table(_Rows):
    """Batches in memory. Iterating gives the batches, and indexing gives a column."""

    __slots__ = ()

    @property
    def num_batches(self) -> int:
        return len(self._batches)

    @property
    def column_names(self) -> list[str]:
        return self.schema.names

    def column(self, column: str | int) -> Column:
        return Column(*select(self.schema, self._batches, column))

    def to_pylist(self) -> list[dict[str, Any]]:
        """The rows as dicts. A value that Python cannot hold exactly is an error."""
        return self._values(False)

    def __getitem__(self, column: str | int) -> Column:
        return self.column(column)

    def __contains__(self, name: object) -> bool:
        return name in self.schema

    def __iter__(self) -> Iterator[Batch]:
        return (Batch(self.schema, (batch,)) for batch in self._batches)

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _nock.export_stream(self._stream())


class Batch(Table):
    """A table of one batch."""

    __slots__ = ("_metadata",)

    @property
    def metadata(self) -> dict[str, str]:
        """The metadata that was written with this one batch."""
        if not hasattr(self, "_metadata"):
            self._metadata = _nock.batch_metadata(self._batches[0])
        return self._metadata

    def column(self, column: str | int) -> Array:
        return Array(*select(self.schema, self._batches, column))

    def __getitem__(self, column: str | int) -> Array:
        return self.column(column)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.__arrow_c_schema__(), _nock.export_batch(self._batches[0])
