"""Data in memory: tables, their batches and their columns."""

from __future__ import annotations

from . import _nock
from ._protocol import IS_COLUMN, StreamProducer, as_requested, refuse_device_options
from ._schema import Field, Schema, as_schema, of_type, renamed, retyped
from ._warnings import warn_of_lost_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any, Self, overload

    from ._protocols import Types

PREVIEW_ROWS = 10


class _Modules(dict[str, "Any"]):
    """Modules that are imported at their first use. An import statement takes a microsecond."""

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, __import__(name, fromlist=["__name__"]))


modules = _Modules()


class _Rows(_nock.Rows):
    """A schema and batches of it. A column is held as a table of that one column."""

    __slots__ = ()

    def take(self, indices: Any) -> Self:
        """A copy of the rows at these positions, which cannot be negative. A null gives nulls."""
        from ._building import column

        schema, batches = column(indices, "indices", None)
        positions = Column(Schema(schema), batches)
        if positions.type == "null":
            positions = positions.cast("int64")
        if len(self._batches) < 2:
            return self._part((self._take_joined(positions),))
        # Picking a few rows from many batches saves joining those.
        if len(positions) * 256 >= self.num_rows:
            try:
                return self._part((self._take_joined(positions),))
            except _nock.Error:  # such as dictionaries or runs that outgrow one batch
                pass
        picked = tuple(self._take_by_batch(positions))
        try:
            return self._part((_nock.batch_concat(self.schema._handle, picked),))
        except _nock.Error:
            return self._part(picked)

    def _take_joined(self, positions: Column) -> _nock.BatchHandle:
        return _nock.batch_take(self._joined(), _nock.first_column(positions._joined()))

    def _take_by_batch(self, positions: Column) -> Iterator[_nock.BatchHandle]:
        """A batch for each run of positions that lie in one batch, and no longer than that one."""
        from itertools import groupby

        from ._building import column

        def place(index: Any) -> tuple[_nock.BatchHandle, int]:
            if index is None:
                return self._batches[0], 0
            if type(index) is not int or not 0 <= index < self.num_rows:
                raise _nock.InvalidError(f"index {index!r} is no row among {self.num_rows}")
            return self._locate(index)[:2]

        indices = of_type("slots", "int64")
        for (batch, start), run in groupby(positions.to_pylist(), place):
            slots = [None if index is None else index - start for index in run]
            step = max(_nock.batch_length(batch), 1)
            for i in range(0, len(slots), step):
                (part,) = column(slots[i : i + step], "slots", indices)[1]
                yield _nock.batch_take(batch, _nock.first_column(part))

    def __repr__(self) -> str:
        rows = self.num_rows
        lines = [
            f"nock.{type(self).__name__} of {rows:,} {'row' if rows == 1 else 'rows'}",
            _nock.preview(self._stream(), PREVIEW_ROWS).rstrip("\n"),
        ]
        if rows > PREVIEW_ROWS:
            lines.append(f"and {rows - PREVIEW_ROWS:,} more")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from ._html import to_html

        return to_html(self, PREVIEW_ROWS)

    def __reduce__(self) -> tuple[object, ...]:
        from ._writing import to_bytes

        return _unpickle, (type(self), to_bytes(self))

    def _stream(self) -> _nock.StreamHandle:
        return _nock.stream_of(self.schema._handle, self._batches)

    def _like(self, schema: Schema, batches: tuple[_nock.BatchHandle, ...]) -> Self:
        """Other rows in the same class, joined if the class has exactly one batch."""
        if isinstance(self, (Batch, Array)) and len(batches) != 1:
            batches = (_nock.batch_concat(schema._handle, batches),)
        return type(self)(schema, batches, self._origins)

    def _through(self, stream: _nock.StreamHandle) -> Self:
        return self._like(Schema(_nock.stream_schema(stream)), _nock.all_batches(stream))

    def _joined(self) -> _nock.BatchHandle:
        return _nock.batch_concat(self.schema._handle, self._batches)

    def _cast(self, schema: Schema, round: bool) -> Self:
        return self._through(_nock.stream_cast(self._stream(), schema._handle, round))

    def _renamed(self, names: Iterable[str], model: Schema | None = None) -> Self:
        schema = renamed(self.schema if model is None else model, names)
        return self._like(
            schema, tuple(_nock.batch_renamed(batch, schema._handle) for batch in self._batches)
        )

    def _range(self, start: int, stop: int) -> Iterator[_nock.BatchHandle]:
        while start < stop:
            batch, _, slot = self._locate(start)
            length = min(stop - start, _nock.batch_length(batch) - slot)
            yield _nock.batch_slice(batch, slot, length)
            start += length

    def _slice(self, rows: slice) -> Self:
        wanted = range(self.num_rows)[rows]
        if wanted.step != 1:
            return self.take(wanted)
        start, stop = wanted.start, max(wanted.start, wanted.stop)
        return self._part(tuple(self._range(start, stop)), self.num_rows, start, stop)

    def _part(self, batches: tuple[_nock.BatchHandle, ...], *total_start_stop: int) -> Self:
        """Some of the rows, under metadata that is true of them."""
        if "pandas" not in self.schema.metadata and "huggingface" not in self.schema.metadata:
            return self._like(self.schema, batches)
        handle, loses_index = _nock.schema_for_rows(self.schema._handle, *total_start_stop)
        if loses_index:
            warn_of_lost_index()
        return self._like(Schema(handle), tuple(_nock.batch_renamed(b, handle) for b in batches))

    def _same_values(self, other: _Rows, first_column: bool) -> bool:
        return self.num_rows == other.num_rows and _nock.same_values(
            self._batches, other._batches, first_column
        )


def summary_of(stream: _nock.StreamHandle, threads: int) -> Table:
    summary = _nock.summarize(stream, threads)
    return Table(Schema(_nock.stream_schema(summary)), _nock.all_batches(summary))


def _unpickle(cls: type[_Rows], data: bytes) -> _Rows:
    from ._opening import read

    table = read(data)
    return cls(table.schema, table._batches)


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

    def cast(self, type: Any, *, round: bool = False) -> Self:
        """The values as another type. One that would change is an error, unless `round` is set."""
        return self._cast(retyped(self.schema, {self.name: type}), round)

    def to_pylist(self, *, cut_nanoseconds: bool = False) -> list[Any]:
        """The values as Python objects. One that Python cannot hold exactly is an error."""
        return _nock.to_pylist(self.schema._handle, self._batches, 0, cut_nanoseconds)

    def to_numpy(self, *, copy: bool | None = None) -> Any:
        """The values as a NumPy array.

        One chunk of numbers, times or tensors without nulls gives a read-only view. Anything else
        is converted in a copy, unless `copy` is False. Nulls become NaN, NaT or None, and among
        integers and bools they give a masked array.
        """
        if (viewer := self.schema._viewer) and not copy and (memory := self._whole_memory()):
            return viewer[0](memory, viewer[1])
        return modules["nock._numpy"].to_numpy(self, copy)

    if TYPE_CHECKING:

        def __getitem__(self, index: int | slice) -> Any: ...

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Column):
            return NotImplemented
        fields = (self.schema._handle, 0), (other.schema._handle, 0)
        return _nock.same_type(*fields) and self._same_values(other, True)

    def __iter__(self) -> Iterator[Any]:
        return (value for chunk in self.chunks for value in chunk.to_pylist())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return modules["nock._numpy"].as_array(self, dtype, copy)

    def __arrow_array__(self, type: Any = None) -> Any:
        """For `pyarrow.array`, which takes no stream."""
        import pyarrow

        chunked = pyarrow.chunked_array(self)
        return chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks()

    def __arrow_c_schema__(self) -> object:
        return self.field.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _nock.export_chunks(self._as_requested(requested_schema)._stream())

    def _as_requested(self, requested_schema: object) -> Self:
        if requested_schema is None:
            return self
        wanted = Schema(_nock.import_schema(requested_schema, IS_COLUMN))
        return self._cast(renamed(wanted, [self.name]), False)


class Array(Column):
    """A column of one chunk."""

    __slots__ = ()

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        given = self._as_requested(requested_schema)
        array = _nock.first_column(given._batches[0])
        return given.__arrow_c_schema__(), _nock.export_array(array)

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        refuse_device_options(options)
        given = self._as_requested(requested_schema)
        return given.__arrow_c_schema__(), _nock.export_device_array(given._batches[0], True)


class Table(_Rows, StreamProducer):
    """Batches in memory. Iterating gives the batches, indexing a column, and slicing rows."""

    __slots__ = ()

    @property
    def num_batches(self) -> int:
        return len(self._batches)

    @property
    def column_names(self) -> list[str]:
        return self.schema.names

    def column(self, column: str | int) -> Column:
        i, single = self.schema._single(column)
        return Column(single, _nock.select_column(self._batches, i, single._handle))

    def row(self, index: int, *, cut_nanoseconds: bool = False) -> dict[str, Any]:
        return self._row_at(index, cut_nanoseconds)

    def select(self, columns: Iterable[str | int]) -> Self:
        """Only these columns, in this order. ``"a.b"`` names a struct's field."""
        names = (
            column if isinstance(column, str) else f"#{self.schema.index(column)}"
            for column in ([columns] if isinstance(columns, str) else columns)
        )
        return self._through(_nock.stream_select(self._stream(), tuple(names)))

    def rename(self, names: Mapping[str, str] | Mapping[int, str] | Sequence[str]) -> Self:
        """Takes a dict from old names or positions to new names, or a new name for each column."""
        if hasattr(names, "items"):
            changed = {self.schema.index(old): new for old, new in names.items()}
        elif isinstance(names, str) or len(names) != len(self.schema):
            raise ValueError(f"expected a dict, or a list of {len(self.schema)} names")
        else:
            changed = dict(enumerate(names))
        result = self._renamed(changed.get(i, name) for i, name in enumerate(self.schema.names))
        for name in changed.values():
            if result.schema._lookup(name)[1] > 1:
                raise _nock.Error(f"several columns would be called {name!r}")
        if not {"pandas", "huggingface", "geo"} & self.schema.metadata.keys():
            return result
        new_names = tuple(result.schema.names)
        described = Schema(_nock.schema_after_rename(self.schema._handle, new_names))
        return self._renamed(new_names, described)

    def cast(self, schema: Types, *, round: bool = False) -> Self:
        """The rows under a schema, its text, or a dict of type text for some columns.

        A value that would change is an error, unless `round` is set.
        """
        return self._cast(retyped(self.schema, as_schema(schema)), round)

    def stats(self) -> Table:
        """A row for each column and struct field, with its nulls, bounds, mean and the like."""
        return summary_of(self._stream(), 0)

    def to_pylist(self, *, cut_nanoseconds: bool = False) -> list[dict[str, Any]]:
        """The rows as dicts. A value that Python cannot hold exactly is an error."""
        return _nock.to_pylist(self.schema._handle, self._batches, -1, cut_nanoseconds)

    def to_pydict(self, *, cut_nanoseconds: bool = False) -> dict[str, list[Any]]:
        """A list of values for each column."""
        names = self.schema.names
        if len(set(names)) < len(names):
            for name in names:
                self.schema.index(name)  # which refuses one that several columns have
        lists = _nock.to_lists(self.schema._handle, self._batches, cut_nanoseconds)
        return dict(zip(names, lists, strict=True))

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, key: str | int) -> Column: ...
        @overload
        def __getitem__(self, key: slice) -> Self: ...
        def __getitem__(self, key: str | int | slice) -> Column | Self: ...
    else:

        def __getitem__(self, key):
            return self._slice(key) if isinstance(key, slice) else self.column(key)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table):
            return NotImplemented
        return self.schema == other.schema and self._same_values(other, False)

    def __contains__(self, name: object) -> bool:
        return name in self.schema

    def __iter__(self) -> Iterator[Batch]:
        return (Batch(self.schema, (batch,)) for batch in self._batches)

    def __reversed__(self) -> Iterator[Batch]:
        return reversed(tuple(self))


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
        i, single = self.schema._single(column)
        return Array(single, _nock.select_column(self._batches, i, single._handle))

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, key: str | int) -> Array: ...
        @overload
        def __getitem__(self, key: slice) -> Self: ...
        def __getitem__(self, key: str | int | slice) -> Array | Self: ...

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        given = self._as_requested(requested_schema)
        return given.__arrow_c_schema__(), _nock.export_batch(given._batches[0])

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        refuse_device_options(options)
        given = self._as_requested(requested_schema)
        return given.__arrow_c_schema__(), _nock.export_device_array(given._batches[0], False)

    def _as_requested(self, requested_schema: object) -> Self:
        if requested_schema is None:
            return self
        return self._through(as_requested(self._stream(), requested_schema))
