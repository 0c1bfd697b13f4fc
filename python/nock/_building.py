"""Tables from Python values, NumPy arrays and other libraries' data."""

from __future__ import annotations

import sys

from . import _nock
from ._orders import Orders
from ._protocol import import_stream, speaks_protocol
from ._reading import Reader
from ._schema import (
    Schema,
    as_schema,
    has_named_range,
    is_mapping,
    is_range_for,
    of_columns,
    of_type,
    retyped,
)
from ._table import Batch, Column, Table, _Rows, modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator, Mapping
    from typing import Any, TypeAlias, TypeGuard

    from ._file_objects import Origin
    from ._protocols import Data, Types

    # A batch whose ordered dictionaries Python values start from, or nothing.
    Model: TypeAlias = tuple[_nock.BatchHandle, ...]
    # A stream, the files that it reads, and whether asking for the next may change its memory.
    Part: TypeAlias = tuple[_nock.StreamHandle, tuple[Origin, ...], bool]

ROWS_AT_A_TIME = 65536
SAMPLE, WORTH_A_GUESS = 64, 256


def _is_numpy(data: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(data, numpy.ndarray)


def _iterate(data: Any, wanted: str) -> Iterator[Any]:
    is_one_value = isinstance(data, (str, bytes, bytearray)) or is_mapping(data)
    if is_one_value or not hasattr(data, "__iter__"):
        raise TypeError(f"expected {wanted}, not {type(data).__name__}")
    items: Iterator[Any] = iter(data)
    return items


def _take(items: Iterable[Any], count: int = sys.maxsize) -> list[Any]:
    """Each item as it was when it came, since a generator may refill one dict or array."""
    return _nock.take_values(items, count)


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


def _table_of(handles: _nock.Handles) -> Table:
    return Table(Schema(handles[0]), handles[1])


def _built(
    values: list[Any],
    name: str | None,
    types: Schema | Mapping[str, str],
    first_row: int = 0,
    model: Model = (),
) -> _nock.Handles:
    """The values of the column `name`, or rows if that is None."""
    if isinstance(types, Schema):
        return types._handle, _nock.build_batches(
            types._handle, values, name, first_row, False, *model
        )
    # The first values mostly give the types of all. Trying those saves the pass that infers them.
    # The digits of decimals are seldom settled so soon, and a given union must see every class.
    if len(values) > WORTH_A_GUESS:
        try:
            guess = _inferred(values[:SAMPLE], name, types)
            if "decimal" not in (text := _nock.schema_text(guess)) and "union" not in text:
                return guess, _nock.build_batches(guess, values, name, first_row, True)
        except (_nock.Error, KeyError):
            pass
    schema = _inferred(values, name, types)
    return schema, _nock.build_batches(schema, values, name, first_row, False)


def _inferred(values: list[Any], name: str | None, types: Mapping[str, str]) -> _nock.SchemaHandle:
    schema = _nock.infer_schema(values, name, types)
    return retyped(Schema(schema), types)._handle if types else schema


def column(
    values: Any, name: str, schema: Schema | None = None, casts: bool = True, model: Model = ()
) -> _nock.Handles:
    """`schema`, if it is given, has just this column. Without one, the column may have any name.

    Without `casts`, a NumPy array or Arrow data keeps its type, for a writer to cast.
    """
    if type(values) is not list:
        if typed := _typed_column(values, name):
            return typed if schema is None else _fitted(typed, name, schema, casts)
        values = _listed(values, name)
    return _built(values, name, {} if schema is None else schema, 0, model)


def _typed_column(values: Any, name: str) -> _nock.Handles | None:
    """None for what holds Python values."""
    if _is_numpy(values):
        made: _nock.Handles | None = modules["nock._numpy"].from_numpy(values, name)
        return made
    if isinstance(values, Column):
        return values.schema._handle, values._batches
    if speaks_protocol(values):
        stream = import_stream(values, as_column=True)
        return _nock.stream_schema(stream), _nock.all_batches(stream)
    return None


def _listed(values: Any, name: str) -> list[Any]:
    if _is_numpy(values):
        return list(values) if values.dtype.kind in "mMV" else values.tolist()
    if _is_pandas_array(values):
        return _pandas_values(values)
    return _take(_iterate(values, f"a list, a NumPy array or Arrow data for the column {name!r}"))


def _fitted(typed: _nock.Handles, name: str, schema: Schema, casts: bool) -> _nock.Handles:
    made = _table_of(typed)._renamed([name])
    if casts:
        _nock.check_zones(made.schema._handle, schema._handle)
        made = made._cast(schema, False)
    elif not (field := made.schema[0]).metadata:
        # A bare array has no field, so it cannot disagree with the metadata of the writer's.
        made = made._renamed([name], retyped(schema, {name: field}))
    return made.schema._handle, made._batches


def _from_columns(
    data: Mapping[str, Any],
    types: Schema | Mapping[str, str],
    given: Container[str],
    model: Model = (),
) -> Table:
    """Python values are built as `types`. Columns that have a type are cast if they are `given`."""
    names = list(data)
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"the name of a column must be a str, not {name!r}")
    if isinstance(types, Schema):
        wanted = types.names
        if wanted != names:
            _require(names, set(wanted), "the schema")
            _require(wanted, data, "the data")
        casts = given is types
        columns = []
        for i, name in enumerate(wanted):
            single = types._single(i)[1]
            own = model and _model_of(name, model)
            columns.append(column(data[name], name, single, casts or name in given, own))
        return _table_of(_nock.table_of_columns(wanted, columns, types._handle))
    _require(types, data, "the data")
    columns = [
        column(data[name], name, of_type(name, types[name]) if name in types else None)
        for name in names
    ]
    return _table_of(_nock.table_of_columns(names, columns, None))


def _model_of(name: str, model: Model) -> Model:
    return Table(Schema(_nock.batch_schema(model[0])), model).column(name)._batches


def _require(names: Iterable[str], present: Container[str], owner: str) -> None:
    for name in names:
        if name not in present:
            raise _refusal(f"{owner} has no column {name!r}", "schema_differs")


def _from_rows(
    rows: list[Any], types: Schema | Mapping[str, str], first_row: int = 0, model: Model = ()
) -> Table:
    if not rows and not isinstance(types, Schema):
        types = of_columns(of_type(name, text) for name, text in types.items())
    return _table_of(_built(rows, None, types, first_row, model))


def _is_rows(data: Any) -> TypeGuard[list[Any]]:
    return type(data) is list and bool(data) and not _is_part(data[0])


def _is_part(item: object) -> bool:
    """Whether an item of an iterable holds rows, rather than being one."""
    if type(item) is dict:
        return False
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
        self.orders: Orders | None = None
        # Called once, before Python values are first built. It may set `types` and the orders.
        self.find_types: Callable[[Parts], None] | None = None

    def streams(self, data: Any, is_lazy: bool = False) -> Iterator[Part]:
        """`is_lazy` says that the data is an item of an iterator."""
        if speaks_protocol(data):
            stream = _arrow_stream(data)
            if isinstance(self.given, Schema) or self.given:
                schema = retyped(Schema(_nock.stream_schema(stream)), self.given)
                _nock.check_zones(_nock.stream_schema(stream), schema._handle)
                stream = _nock.stream_cast(stream, schema._handle, False, self.unify)
            # A batch that is kept is only data in memory, as a table is.
            is_read = isinstance(data, (Reader, _Rows)) and (is_lazy or not isinstance(data, Batch))
            origins = data._origins if is_read else ()
            yield stream, origins, is_lazy and not origins
        elif is_mapping(data):
            yield self._of_columns(data), (), is_lazy
        elif _is_numpy(data) and data.dtype.names:
            yield from self.streams({name: data[name] for name in data.dtype.names}, is_lazy)
        elif _is_rows(data):
            yield self._of_rows(data), (), False
        else:
            wanted = "Arrow data, a dict of columns, or an iterable of rows or tables"
            yield from self._of_items(
                _iterate(data, wanted), is_lazy or not isinstance(data, (list, tuple))
            )

    def no_rows(self) -> _nock.StreamHandle:
        return _from_rows([], self.types)._stream()

    def current_orders(self) -> Orders | None:
        """None unless the types are settled and have an ordered dictionary."""
        if isinstance(self.types, Schema) and not (
            self.orders and self.orders.schema is self.types
        ):
            self.orders = Orders(self.types)
        return self.orders if self.orders and self.orders.is_needed else None

    def _prepare(self) -> Model:
        if find_types := self.find_types:
            self.find_types = None
            find_types(self)
        orders = self.current_orders()
        return (orders.model,) if orders and orders.model is not None else ()

    def _of_rows(self, rows: list[Any], first_row: int = 0) -> _nock.StreamHandle:
        model = self._prepare()
        return _from_rows(rows, self.types, first_row, model)._stream()

    def _of_columns(self, data: Mapping[str, Any]) -> _nock.StreamHandle:
        model = self._prepare()
        types = self.types
        if self.unify and isinstance(types, Schema):
            present = (types._single(i)[1] for i, name in enumerate(types.names) if name in data)
            types = of_columns(present, types)
        stream = _from_columns(data, types, self.given, model)._stream()
        if self.unify and isinstance(self.given, Schema):
            return _nock.stream_cast(stream, self.given._handle, False, True)
        return stream

    def _of_items(self, items: Iterator[Any], is_lazy: bool) -> Iterator[Part]:
        from itertools import chain, islice

        first = list(islice(items, 1))
        if first and _is_part(first[0]):
            yield from self.streams(first.pop(), is_lazy)
            for part in items:
                yield from self.streams(part, is_lazy)
            return
        # Types are inferred from all rows. With a schema, few rows are held at a time.
        self._prepare()
        rest: Iterable[Any] = chain(first, items)
        count, done = ROWS_AT_A_TIME if isinstance(self.types, Schema) else sys.maxsize, 0
        while rows := _take(rest, count):
            yield self._of_rows(rows, done), (), False
            done += len(rows)

    def kept(self, part: Part) -> _nock.StreamHandle:
        """The stream of a part that is to be used only after later ones have been asked for."""
        stream, _, may_change = part
        orders = self.current_orders()
        if not may_change and not orders:
            return stream
        schema, batches = _nock.stream_schema(stream), _nock.all_batches(stream)
        if may_change:
            batches = tuple(map(_nock.batch_copy, batches))
        if orders and batches:
            orders.follow(batches[-1])
        return _nock.stream_of(schema, batches)


def _joined(streams: tuple[_nock.StreamHandle, ...]) -> Table:
    """The batches of one table each state its whole pandas index range, which chaining refuses."""
    first = Schema(_nock.stream_schema(streams[0]))
    if has_named_range(first._handle):
        tables = list(map(_of_stream, streams))
        if is_range_for(first._handle, sum(map(len, tables))) and all(
            part.schema == first and part.schema.metadata == first.metadata for part in tables
        ):
            return Table(first, tuple(batch for part in tables for batch in part._batches))
        streams = tuple(part._stream() for part in tables)
    return _of_stream(_nock.stream_chain(streams))


def table(data: Data, schema: Types | None = None) -> Table:
    """Makes a table.

    data: a dict of columns, an iterable of rows, anything that speaks the Arrow PyCapsule protocol,
        or an iterable of tables. A column is a list, a NumPy array or Arrow data. A row is a dict,
        or a tuple if a whole schema is given.
    schema: a schema, its text as in ``"id: int32, tags: list<utf8>"``, or a dict of type text for
        some columns. Other types are inferred from all values.
    """
    if type(data) is dict and schema is None:
        numpy = sys.modules.get("numpy")
        handle, batches = _nock.table_of_dict(data, column, numpy and numpy.ndarray)
        return Table(Schema(handle), batches)
    parts = Parts(schema)
    if type(data) is dict:
        return _from_columns(data, parts.types, parts.given)
    if _is_rows(data):
        return _from_rows(data, parts.types)
    streams = tuple(map(parts.kept, parts.streams(data))) or (parts.no_rows(),)
    return _of_stream(streams[0]) if len(streams) == 1 else _joined(streams)
