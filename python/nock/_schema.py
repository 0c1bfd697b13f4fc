"""Schemas and their fields."""

from __future__ import annotations

from . import _nock
from ._protocol import IS_COLUMN, NO_HINT

TYPE_CHECKING = False  # importing `typing` would take longer than importing nock
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any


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

    def __reduce__(self) -> tuple[object, ...]:
        return Schema.__getitem__, (Schema(_nock.field_schema(self._handle)), 0)


class Schema:
    """The columns of a table, by position or by name, and its metadata."""

    # Fields and metadata are kept once made, so that looking up each of many keys is not quadratic.
    __slots__ = ("_fields", "_handle", "_metadata", "_singles", "_viewer")

    def __init__(self, handle: _nock.SchemaHandle) -> None:
        self._handle = handle
        self._fields: dict[int, Field] = {}
        self._singles: dict[str | int, tuple[int, Schema]] = {}
        self._metadata: dict[str, str] | None = None
        # Once known, `numpy.frombuffer` and the dtype with which it views a column of this schema.
        self._viewer: tuple[Any, Any] | None = None

    @property
    def names(self) -> list[str]:
        return _nock.schema_names(self._handle)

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

    def _single(self, column: str | int) -> tuple[int, Schema]:
        """The position of a column, and the schema that has only it."""
        if (found := self._singles.get(column)) is None:
            i = self.index(column)
            found = self._singles[column] = i, Schema(_nock.field_schema((self._handle, i)))
        return found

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

    def __reduce__(self) -> tuple[object, ...]:
        from ._table import Table

        return getattr, (Table(self, ()), "schema")


def is_mapping(thing: object) -> bool:
    return hasattr(thing, "keys") and hasattr(thing, "items")


def _name_bytes(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"the name of a column must be a str, not {name!r}")
    return name.encode(errors="surrogateescape")


def renamed(schema: Schema, names: Iterable[str]) -> Schema:
    handle = schema._handle
    entries = ((_name_bytes(name), (handle, i), (handle, i)) for i, name in enumerate(names))
    return Schema(_nock.schema_of(tuple(entries), handle))


def of_columns(singles: Iterable[Schema], like: Schema | None = None) -> Schema:
    """The schema that has the one column of each, and the metadata of `like`."""
    names: list[str] = []
    columns: list[_nock.Handles] = []
    for single in singles:
        names += single.names
        columns.append((single._handle, ()))
    return Schema(_nock.table_of_columns(names, columns, None if like is None else like._handle)[0])


def without_metadata(schema: Schema) -> Schema:
    return of_columns(schema._single(i)[1] for i in range(len(schema)))


def has_named_range(schema: _nock.SchemaHandle) -> bool:
    """Whether pandas has stored an index that has a name as a range, in the metadata alone."""
    return "pandas" in _nock.schema_metadata(schema) and _nock.schema_for_rows(schema)[1]


def is_range_for(schema: _nock.SchemaHandle, rows: int) -> bool:
    return not _nock.schema_for_rows(schema, rows, 0, 0)[1]


def of_type(name: str, type: Any) -> Schema:
    """A schema of one column, from type text or another library's type."""
    if hasattr(type, "__arrow_c_schema__"):
        return renamed(Schema(_nock.import_schema(type.__arrow_c_schema__(), IS_COLUMN)), [name])
    if not isinstance(type, str):
        raise TypeError(f"the type of column {name!r} must be text such as 'int32', not {type!r}")
    return renamed(Schema(_nock.parse_type(type)), [name])


def as_schema(types: Any) -> Schema | Mapping[str, str]:
    """A whole schema, or the types of some columns."""
    if isinstance(types, Schema):
        return types
    if isinstance(types, str):
        return Schema(_nock.parse_schema(types))
    if hasattr(types, "__arrow_c_schema__"):
        return Schema(_nock.import_schema(types.__arrow_c_schema__(), NO_HINT))
    if types is None or is_mapping(types):
        return dict(types or {})
    raise TypeError(f"expected a schema, its text or a dict of types, not {type(types).__name__}")


def retyped(schema: Schema, types: Schema | Mapping[str, Any]) -> Schema:
    """What `schema` becomes under the result of as_schema()."""
    if isinstance(types, Schema):
        return types
    handle = schema._handle
    changed = {schema.index(name): of_type(name, text) for name, text in types.items()}
    entries = (
        (_name_bytes(name), (handle, i), (changed[i]._handle, 0) if i in changed else (handle, i))
        for i, name in enumerate(schema.names)
    )
    return Schema(_nock.schema_of(tuple(entries), handle))
