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

    __slots__ = ("_handle",)

    def __init__(self, handle: _nock.SchemaHandle) -> None:
        self._handle = handle

    @property
    def names(self) -> list[str]:
        return [field.name for field in self]

    @property
    def metadata(self) -> dict[str, str]:
        """Bytes that are not UTF-8 are kept as surrogates, as in file names."""
        return _nock.schema_metadata(self._handle)

    def index(self, column: str | int) -> int:
        """The position of a column. A name that is missing or ambiguous is a KeyError."""
        if isinstance(column, str):
            return _nock.schema_find(self._handle, column)
        if not -len(self) <= column < len(self):
            raise IndexError(f"there is no column {column} among {len(self)}")
        return column % len(self)

    def __getitem__(self, column: str | int) -> Field:
        return Field((self._handle, self.index(column)))

    def __iter__(self) -> Iterator[Field]:
        return (Field((self._handle, i)) for i in range(len(self)))

    def __contains__(self, name: object) -> bool:
        return name in self.names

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
