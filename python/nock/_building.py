"""Tables from Python values, NumPy arrays and other libraries' data."""

from __future__ import annotations

import sys

from . import _nock
from ._protocol import import_stream, speaks_protocol
from ._reading import Reader
from ._schema import Schema, as_schema, is_mapping, of_columns, of_type, retyped
from ._table import Column, Table, _Rows, aligned, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator, Mapping
    from typing import Any

    from ._protocols import Data, Types

ROWS_AT_A_TIME = 65536
SAMPLE = 64


def _is_numpy(data: object) -> bool:
    return isinstance(data, getattr(sys.modules.get("numpy"), "ndarray", ()))


def _iterate(data: Any, wanted: str) -> Iterator[Any]:
    is_one_value = isinstance(data, (str, bytes, bytearray)) or is_mapping(data)
    if is_one_value or not hasattr(data, "__iter__"):
        raise TypeError(f"expected {wanted}, not {type(data).__name__}")
    items: Iterator[Any] = iter(data)
    return items


def _take(items: Iterable[Any], count: int = sys.maxsize) -> list[Any]:
    """Each item as it was when it came, since a generator may refill one dict or array."""
    return _nock.take_values(items, count, loaded("nock._objects"))


def _is_pandas_array(data: object) -> bool:
    pandas = sys.modules.get("pandas")
    return bool(pandas and isinstance(data, (pandas.api.extensions.ExtensionArray, pandas.Index)))


def _pandas_values(data: Any) -> list[Any]:
    """Several of pandas' arrays give NaN for a missing value."""
    if getattr(data, "nlevels", 1) > 1:
        return list(data)
    pairs = zip(getattr(data, "array", data), data.isna().tolist(), strict=True)
    return [None if is_missing else value for value, is_missing in pairs]


def _refusal(message: str, detail: str | None = None) -> Exception:
    error = _nock.InvalidError(message)
    error.detail = detail
    return error


def _of_stream(stream: _nock.StreamHandle) -> Table:
    return Table(Schema(_nock.stream_schema(stream)), _nock.all_batches(stream))


def _arrow_stream(data: Any) -> _nock.StreamHandle:
    return data._stream() if isinstance(data, (Reader, _Rows)) else import_stream(data)


def _built(
    values: list[Any], name: str | None, types: Schema | Mapping[str, str], first_row: int = 0
) -> tuple[Schema, tuple[_nock.BatchHandle, ...]]:
    """The values of the column `name`, or rows if that is None."""

    def build(schema: Schema, is_guessed: bool) -> tuple[Schema, tuple[_nock.BatchHandle, ...]]:
        helpers = loaded("nock._objects")
        batches = _nock.build_batches(schema._handle, values, name, first_row, is_guessed, helpers)
        return schema, tuple(batches)

    if isinstance(types, Schema):
        return build(types, False)
    # The first values mostly give the types of all. Trying those saves the pass that infers them.
    # The digits of decimals are seldom settled so soon, and a given union must see every class.
    if len(values) > SAMPLE:
        try:
            guess = _inferred(values[:SAMPLE], name, types)
            if "decimal" not in (text := str(guess)) and "union" not in text:
                return build(guess, True)
        except (_nock.Error, KeyError):
            pass
    return build(_inferred(values, name, types), False)


def _inferred(values: list[Any], name: str | None, types: Mapping[str, str]) -> Schema:
    schema = Schema(_nock.infer_schema(values, name, set(types), loaded("nock._objects")))
    return retyped(schema, types) if types else schema


def column_of_values(values: list[Any], name: str, schema: Schema | None) -> Column:
    return Column(*_built(values, name, {} if schema is None else schema))


def column(values: Any, name: str, schema: Schema | None, casts: bool = True) -> Column:
    """`schema`, if it is given, has just this column.

    Without `casts`, a NumPy array or Arrow data keeps its type, for a writer to cast.
    """
    if type(values) is list:
        return column_of_values(values, name, schema)
    if _is_numpy(values):
        from ._numpy import from_numpy

        made = from_numpy(values, name)
        if made is None:
            return column_of_values(_numpy_values(values), name, schema)
    elif isinstance(values, Column):
        made = values
    elif speaks_protocol(values):
        imported = _of_stream(import_stream(values, as_column=True))
        made = Column(imported.schema, imported._batches)
    elif _is_pandas_array(values):
        return column_of_values(_pandas_values(values), name, schema)
    else:
        wanted = f"a list, a NumPy array or Arrow data for the column {name!r}"
        return column_of_values(_take(_iterate(values, wanted)), name, schema)
    made = made._renamed([name])
    if schema is None:
        return made
    if not casts:
        # A bare array has no field, so it cannot disagree with the metadata of the writer's.
        model = made.schema if made.field.metadata else retyped(schema, {name: made.field})
        return made._renamed([name], model)
    _nock.check_zones(made.schema._handle, schema._handle)
    return made._cast(schema, False)


def _numpy_values(array: Any) -> list[Any]:
    return list(array) if array.dtype.kind in "mMV" else list(array.tolist())


def _from_columns(
    data: Mapping[str, Any], types: Schema | Mapping[str, str], given: Container[str]
) -> Table:
    """Python values are built as `types`. Columns that have a type are cast if they are `given`."""
    for name in data:
        if not isinstance(name, str):
            raise TypeError(f"the name of a column must be a str, not {name!r}")
        if isinstance(types, Schema) and name not in types:
            raise _refusal(f"the schema has no column {name!r}", "schema_differs")
    if isinstance(types, Schema):
        wanted = [(field.name, Schema(_nock.field_schema(field._handle))) for field in types]
    else:
        wanted = [(name, of_type(name, text)) for name, text in types.items()]
    for name, _ in wanted:
        if name not in data:
            raise _refusal(f"the data has no column {name!r}", "schema_differs")
    if isinstance(types, Schema):
        columns = [column(data[name], name, single, name in given) for name, single in wanted]
    else:
        singles = dict(wanted)
        columns = [column(values, name, singles.get(name)) for name, values in data.items()]

    lengths = [sum(map(_nock.batch_length, made._batches)) for made in columns]
    for made, length in zip(columns, lengths, strict=True):
        if length != lengths[0]:
            raise _refusal(
                f"column {made.name!r} has {length:,} rows, "
                f"but {columns[0].name!r} has {lengths[0]:,}"
            )
    schema = of_columns((c.schema for c in columns), types if isinstance(types, Schema) else None)
    batches = (
        _nock.batch_of(
            schema._handle, tuple(map(_nock.first_column, parts)), _nock.batch_length(parts[0])
        )
        for parts in aligned([c._batches for c in columns])
    )
    return Table(schema, tuple(batches))


def _from_rows(rows: list[Any], types: Schema | Mapping[str, str], first_row: int = 0) -> Table:
    if not rows and not isinstance(types, Schema):
        types = of_columns(of_type(name, text) for name, text in types.items())
    return Table(*_built(rows, None, types, first_row))


def _is_part(item: object) -> bool:
    """Whether an item of an iterable holds rows, rather than being one."""
    if isinstance(item, list):
        return not item or is_mapping(item[0]) or isinstance(item[0], tuple)
    return speaks_protocol(item) or (_is_numpy(item) and bool(item.dtype.names))  # type: ignore[attr-defined]


def is_in_memory(data: object) -> bool:
    """Whether all rows exist already, so that asking for some cannot overwrite others."""
    if isinstance(data, _Rows):
        return True
    if isinstance(data, (list, tuple)) and data and _is_part(data[0]):
        return all(map(is_in_memory, data))
    is_table = speaks_protocol(data) and hasattr(data, "__len__")
    return is_table or is_mapping(data) or _is_numpy(data) or isinstance(data, (list, tuple))


class Parts:
    """Turns data into streams, one for each part of it, and reads no part before it is needed."""

    def __init__(self, schema: Types | None, unify: bool = False) -> None:
        self.unify = unify
        self.given = {} if schema is None else as_schema(schema)
        # What Python values are built as. A writer sets it to its schema once it has one.
        self.types = self.given

    def streams(self, data: Any) -> Iterator[_nock.StreamHandle]:
        if speaks_protocol(data):
            stream = _arrow_stream(data)
            if isinstance(self.given, Schema) or self.given:
                schema = retyped(Schema(_nock.stream_schema(stream)), self.given)
                _nock.check_zones(_nock.stream_schema(stream), schema._handle)
                stream = _nock.stream_cast(stream, schema._handle, False, self.unify)
            yield stream
        elif is_mapping(data) and self.unify and isinstance(self.types, Schema):
            present = (_nock.field_schema(f._handle) for f in self.types if f.name in data)
            types = of_columns(map(Schema, present), self.types)
            stream = _from_columns(data, types, self.given)._stream()
            if isinstance(self.given, Schema):
                stream = _nock.stream_cast(stream, self.given._handle, False, True)
            yield stream
        elif is_mapping(data):
            yield _from_columns(data, self.types, self.given)._stream()
        elif _is_numpy(data) and data.dtype.names:
            yield from self.streams({name: data[name] for name in data.dtype.names})
        elif type(data) is list and data and not _is_part(data[0]):
            yield _from_rows(data, self.types)._stream()
        else:
            wanted = "Arrow data, a dict of columns, or an iterable of rows or tables"
            yield from self._of_items(_iterate(data, wanted))

    def _of_items(self, items: Iterator[Any]) -> Iterator[_nock.StreamHandle]:
        from itertools import chain, islice

        first = list(islice(items, 1))
        if first and _is_part(first[0]):
            yield from self.streams(first.pop())
            for part in items:
                yield from self.streams(part)
            return
        # Types are inferred from all rows. With a schema, few rows are held at a time.
        rest: Iterable[Any] = chain(first, items)
        count, done = ROWS_AT_A_TIME if isinstance(self.types, Schema) else sys.maxsize, 0
        while rows := _take(rest, count):
            yield _from_rows(rows, self.types, done)._stream()
            done += len(rows)

    def no_rows(self) -> _nock.StreamHandle:
        return _from_rows([], self.types)._stream()


def table(data: Data, schema: Types | None = None) -> Table:
    """Makes a table.

    data: a dict of columns, an iterable of rows, anything that speaks the Arrow PyCapsule protocol,
        or an iterable of tables. A column is a list, a NumPy array or Arrow data. A row is a dict,
        or a tuple if a whole schema is given.
    schema: a schema, its text as in ``"id: int32, tags: list<utf8>"``, or a dict of type text for
        some columns. Other types are inferred from all values.
    """
    parts = Parts(schema)
    streams = tuple(parts.streams(data)) or (parts.no_rows(),)
    return _of_stream(streams[0] if len(streams) == 1 else _nock.stream_chain(streams))
