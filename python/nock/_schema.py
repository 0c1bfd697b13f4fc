"""Schemas and their fields."""

from __future__ import annotations

from . import _nock

TYPE_CHECKING = False  # importing `typing` would take longer than importing nock
if TYPE_CHECKING:
    from collections.abc import Iterator


class Field:
    """One column of a schema. `type` is text such as ``list<timestamp[us, UTC]>``."""

    __slots__ = ("_handle", "metadata", "name", "nullable", "type")

    def __init__(self, handle: _nock.FieldHandle) -> None:
        self._handle = handle
        self.name, self.type, self.nullable, self.metadata = _nock.field_parts(handle)

    def __repr__(self) -> str:
        return f"<nock.Field {_nock.schema_text(_nock.field_schema(self._handle))}>"

    def __arrow_c_schema__(self) -> object:
        return _nock.export_field(self._handle)


class Schema:
    """The columns of a table, by position or by name, and its metadata."""

    # Fields and metadata are kept once made, so that looking up each of many keys is not quadratic.
    __slots__ = ("_fields", "_handle", "_metadata")

    def __init__(self, handle: _nock.SchemaHandle) -> None:
        self._handle = handle
        self._fields: dict[int, Field] = {}
        self._metadata: dict[str, str] | None = None

    @property
    def names(self) -> list[str]:
        return [_nock.field_name((self._handle, i)) for i in range(len(self))]

    @property
    def metadata(self) -> dict[str, str]:
        """Bytes that are not UTF-8 are kept as surrogates, as in file names."""
        if self._metadata is None:
            self._metadata = _nock.schema_metadata(self._handle)
        return self._metadata

    def index(self, column: str | int) -> int:
        """The position of a column. A name that is missing or ambiguous is a KeyError."""
        if isinstance(column, str):
            position, count = self._lookup(column)
            # schema_find() raises an error that lists the near names.
            return position if count == 1 else _nock.schema_find(self._handle, column)
        if not -len(self) <= column < len(self):
            raise IndexError(f"there is no column {column} among {len(self)}")
        return column % len(self)

    def _lookup(self, name: str) -> tuple[int, int]:
        """The first column of this name, and how many have it."""
        return _nock.schema_lookup(self._handle, name.encode(errors="surrogatepass"))

    def __getitem__(self, column: str | int) -> Field:
        i = self.index(column)
        if i not in self._fields:
            self._fields[i] = Field((self._handle, i))
        return self._fields[i]

    def __iter__(self) -> Iterator[Field]:
        return (Field((self._handle, i)) for i in range(len(self)))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._lookup(name)[1] > 0

    def __len__(self) -> int:
        return _nock.schema_length(self._handle)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Schema):
            return NotImplemented
        return _nock.schema_equal(self._handle, other._handle)

    def __str__(self) -> str:
        return _nock.schema_text(self._handle)

    def __repr__(self) -> str:
        return f"<nock.Schema {self}>"

    def __arrow_c_schema__(self) -> object:
        return _nock.export_schema(self._handle)
