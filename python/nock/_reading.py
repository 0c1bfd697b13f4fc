"""Opening a source and reading its batches."""

from __future__ import annotations

import os
import stat
from _thread import allocate_lock

from . import _nock
from ._file_objects import can_block, origin_of, status_of
from ._protocol import StreamProducer
from ._schema import Schema, as_schema
from ._sources import inputs_of, open_object, open_path
from ._table import Batch, Column, Table, select, summary_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _thread import LockType
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any, Self, Unpack

    from ._file_objects import Origin
    from ._protocols import Source, TextOptions

CLOSED = "the reader is closed"
END = 2**63 - 1  # as a bound of rows

_forks = 0  # between the process that imported nock and this one


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_count_fork)


class _LockPerProcess(dict[int, "LockType"]):
    """A lock for each value of `_forks`, as the thread that holds one does not survive a fork."""

    def __missing__(self, forks: int) -> LockType:
        if any(lock.locked() for owner, lock in self.copy().items() if owner != forks):
            raise _nock.Error(
                "another thread was taking a batch from this loop or pipe when the process "
                "forked; start a new loop, or open the source again"
            )
        return self.setdefault(forks, allocate_lock())


class _Batches:
    """One pass over a reader. Several threads may take batches from it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._stream = reader._stream()
        self._locks = _LockPerProcess()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Batch:
        if self._reader.closed:
            raise _nock.Error(CLOSED)
        with self._locks[_forks]:
            batch = _nock.next_batch(self._stream)
        if batch is None:
            raise StopIteration
        return Batch(self._reader.schema, (batch,))


class Reader(StreamProducer):
    """An open file or stream, whose batches are read and validated as they are asked for.

    Each loop over it, and each library that takes it, starts at its first row. A stream that comes
    through a pipe or from a file object other than a plain file or BytesIO can be read once.
    """

    _threads = 0
    _arguments: tuple[object, ...] | None = None  # for opening it again, if the source is paths

    def __init__(
        self,
        handle: _nock.ReaderHandle,
        bounds: tuple[int, ...],
        origin: Origin | None = None,
    ) -> None:
        self._handle: _nock.ReaderHandle | None = handle
        self._bounds = bounds
        self._origin = origin
        self._parts: list[tuple[int, range | None]] | None = None
        self._locks = _LockPerProcess()
        self.schema = Schema(_nock.reader_schema(handle))

    @property
    def num_rows(self) -> int | None:
        """The rows that a pass delivers, or None for a stream that can be read only once."""
        total = _nock.row_count(self._open_handle())
        if total is None or not self._bounds:
            return total
        return len(range(total)[slice(*self._bounds)])

    @property
    def num_batches(self) -> int | None:
        """The batches that a pass delivers, or None for a stream that can be read only once."""
        handle = self._open_handle()
        if self._bounds and _nock.is_seekable(handle):
            return len(self._parts_in_bounds())
        return _nock.batch_count(handle)

    @property
    def column_names(self) -> list[str]:
        return self.schema.names

    @property
    def file_type(self) -> str | None:
        """Such as "arrow" or "csv". It is None for a folder or a list of inputs."""
        return _nock.reader_file_type(self._open_handle())

    @property
    def properties(self) -> dict[str, str]:
        """How the table is stored, for people: the dialect of text, or the writer of Parquet."""
        return _nock.reader_properties(self._open_handle())

    @property
    def closed(self) -> bool:
        return self._handle is None

    def batch(self, index: int) -> Batch:
        """The batch that a pass delivers at this position."""
        handle, count = self._open_handle(), self.num_batches
        if count is not None and not -count <= index < count:
            raise IndexError(f"there is no batch {index} among {count}")
        stored, rows = index % count if count else index, None
        if count and self._bounds:
            stored, rows = self._parts_in_bounds()[index]
        if rows is None:
            return Batch(self.schema, (_nock.reader_batch(handle, stored),))
        stream = _nock.reader_stream(handle, rows.start, rows.stop)
        return Batch(self.schema, _nock.all_batches(stream))

    def read_all(self) -> Table:
        stream = self._stream()  # its schema has a pandas index range cut to the rows
        return Table(Schema(_nock.stream_schema(stream)), _nock.all_batches(stream))

    def column(self, column: str | int) -> Column:
        """Makes a pass and keeps one column. Opening with `columns` saves reading the others."""
        self.schema.index(column)  # a wrong name must not use a pipe up
        return Column(
            *select(self.schema, (batch._batches[0] for batch in self), column), self._origin
        )

    def stats(self) -> Table:
        """Makes a pass and sums each column up, as `Table.stats` does."""
        return summary_of(self._stream(), self._threads)

    def to_pylist(self, *, cut_nanoseconds: bool = False) -> list[dict[str, Any]]:
        return self.read_all().to_pylist(cut_nanoseconds=cut_nanoseconds)

    def to_pydict(self, *, cut_nanoseconds: bool = False) -> dict[str, list[Any]]:
        return self.read_all().to_pydict(cut_nanoseconds=cut_nanoseconds)

    def close(self) -> None:
        """Lets go of the source. What was read stays valid, and a file object stays open."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getitem__(self, column: str | int) -> Column:
        return self.column(column)

    def __contains__(self, name: object) -> bool:
        return name in self.schema

    def __iter__(self) -> Iterator[Batch]:
        return _Batches(self)

    def __len__(self) -> int:
        if (rows := self.num_rows) is None:
            raise TypeError("the rows of a pipe, or those that meet a condition, have no len()")
        return rows

    def __bool__(self) -> bool:
        return True

    def __reduce__(self) -> tuple[object, ...]:
        if self.closed:
            raise _nock.Error(CLOSED)
        if self._arguments is None:
            raise TypeError("only a reader of files by their paths can be pickled")
        return _open_for_pickling, self._arguments

    def __repr__(self) -> str:
        return f"<nock.Reader{' (closed)' if self.closed else ''} {self.schema}>"

    def _open_handle(self) -> _nock.ReaderHandle:
        handle = self._handle
        if handle is None:
            raise _nock.Error(CLOSED)
        return handle

    def _stream(self) -> _nock.StreamHandle:
        handle = self._open_handle()
        if _nock.is_seekable(handle):
            return _nock.reader_stream(handle, *self._bounds)
        with self._locks[_forks]:  # a reader over a pipe is for one thread at a time
            return _nock.reader_stream(handle, *self._bounds)

    def _parts_in_bounds(self) -> list[tuple[int, range | None]]:
        """Each stored batch that has wanted rows, with those rows unless it is wanted whole."""
        if self._parts is None:
            handle, start = self._open_handle(), 0
            wanted = range(_nock.row_count(handle) or 0)[slice(*self._bounds)]
            parts: list[tuple[int, range | None]] = []
            for i in range(_nock.batch_count(handle) or 0):
                if start >= wanted.stop:
                    break
                stop = start + _nock.stored_batch_length(handle, i)
                if rows := range(max(start, wanted.start), min(stop, wanted.stop)):
                    parts.append((i, None if len(rows) == stop - start else rows))
                start = stop
            self._parts = parts
        return self._parts


class _InOrder(Reader):
    """A reader under a condition, whose batches and rows are known only by going through them."""

    @property
    def num_rows(self) -> int | None:
        return None

    @property
    def num_batches(self) -> int | None:
        return None

    def batch(self, index: int) -> Batch:
        error = _nock.Error("with `where` or several inputs, batches can be read only in order")
        error.detail = "not_seekable"
        raise error


class _Joined(_InOrder):
    """A reader of several inputs. Each pass opens them anew, one at a time.

    If one of them is read in order, there is only one pass.
    """

    def __init__(
        self,
        inputs: tuple[tuple[object, bytes], ...],
        flags: tuple[bool, bool, bool],
        options: _nock.ReadOptions,
        bounds: tuple[int, ...],
    ) -> None:
        self._inputs, self._flags, self._options, self._bounds = inputs, flags, options, bounds
        self._origin, self._is_closed = None, False
        self._total: int | None = None
        self._is_once = any(callable(content) for content, _ in inputs)
        # Finding the schema takes a look at every input, so its stream serves as the first pass.
        self._unused = {_forks: self._start()}
        self.schema = Schema(_nock.stream_schema(self._unused[_forks]))

    @property
    def num_rows(self) -> int | None:
        if self._is_once or self._options[5] is not None:  # the condition
            return None
        if self._total is None:
            mapped, at_marker, _ = self._flags
            plain = None, False, (), 1, self._options[4], None, False, *self._options[7:]
            readers = (_nock.open_reader(*pair, mapped, at_marker, plain) for pair in self._inputs)
            self._total = sum(_nock.row_count(reader) or 0 for reader in readers)
        return len(range(self._total)[slice(*self._bounds or (None,))])

    @property
    def file_type(self) -> str | None:
        return None

    @property
    def properties(self) -> dict[str, str]:
        return {}

    @property
    def closed(self) -> bool:
        return self._is_closed

    def close(self) -> None:
        self._is_closed = True
        self._unused.clear()

    def _start(self) -> _nock.StreamHandle:
        return _nock.read_all(self._inputs, *self._flags, self._options, *self._bounds)

    def _stream(self) -> _nock.StreamHandle:
        if self.closed:
            raise _nock.Error(CLOSED)
        stream = self._unused.pop(_forks, None)
        if stream is None and self._is_once:
            error = _nock.Error("an input is read in order, so the inputs can be read only once")
            error.detail = "not_seekable"
            raise error
        stream = stream or self._start()
        if Schema(_nock.stream_schema(stream)) != self.schema:
            error = _nock.InvalidError("the columns of the inputs have changed; open them again")
            error.detail = "input_changed"
            raise error
        return stream


def _bounds(rows: slice | None) -> tuple[int, ...]:
    """The start and stop of a slice, or nothing if it takes every row."""
    if rows is None:
        return ()
    if not isinstance(rows, slice):
        raise TypeError(f"rows must be a slice, not {type(rows).__name__}")
    if rows.step not in (None, 1):
        raise ValueError("rows cannot have a step")
    bounds = (rows.start or 0, END if rows.stop is None else rows.stop)
    start, stop = (max(-END, min(bound, END)) for bound in bounds)
    return () if (start, stop) == (0, END) else (start, stop)


def positive(name: str, value: int | None) -> int:
    """A positive option, or 0 for None."""
    if value is not None and value < 1:
        raise ValueError(f"{name} must be at least 1, or None")
    return value or 0


def texts_of(texts: Iterable[str] | None) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else () if texts is None else tuple(texts)


def _text_options(
    schema: Any = None,
    delimiter: str | None = None,
    quote: str | None = None,
    header: bool = True,
    skip: int | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    nulls: Iterable[str] | None = None,
    encoding: str | None = None,
    sample_rows: int | None = None,
    **unknown: object,
) -> tuple[object, ...]:
    """In the order of read_options.c, where 0 means that a number is not given."""
    if unknown:
        raise TypeError(f"reading has no option {next(iter(unknown))!r}")
    if schema is not None and not isinstance(schema := as_schema(schema), Schema):
        raise TypeError("schema must have every column; give the types of only some as `types`")
    if skip is not None and skip < 0:
        raise ValueError("skip cannot be negative")
    lines = 0 if skip is None else skip or -1
    texts = None if nulls is None else texts_of(nulls)
    sample = positive("sample_rows", sample_rows)
    return schema, delimiter, quote, header, lines, decimal, date_format, texts, encoding, sample


def _options(
    columns: Iterable[str] | None,
    simple: bool,
    types: Mapping[str, str] | None,
    threads: int | None,
    drop_metadata: Iterable[str],
    where: str | None,
    round: bool,
    file_type: str | None,
    text: TextOptions,
) -> _nock.ReadOptions:
    return (
        None if columns is None else texts_of(columns),
        simple,
        tuple(types.items()) if types else (),
        positive("threads", threads),
        texts_of(drop_metadata),
        where,
        round,
        file_type,
        _text_options(**text) if text else None,
    )


def open(
    source: Source | Sequence[Source],
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
    *,
    ending: str | None = None,
    drop_metadata: Iterable[str] = (),
    where: str | None = None,
    round: bool = False,
    unify: bool = False,
    file_type: str | None = None,
    **text: Unpack[TextOptions],
) -> Reader:
    """Opens Arrow IPC or Parquet, told by content, or CSV, TSV or JSON, told by the name's suffix.

    source: a path, a bytes-like object, a socket, or a binary file object from its position on.
        Also a folder, or a list of sources, which meet in their common types.
    columns: the names of the columns to read, in the order wanted.
    rows: a slice of the rows, without a step.
    simple: read one type for each kind of value, such as large_utf8 for all text.
    types: the types that columns are to be read as, such as ``{"price": "float64"}``.
    memory_map: point into the source instead of copying. It must not change while in use.
    threads: the threads at work; None means one a core, at most 8.
    ending: "marker" stops at a stream's end marker and leaves the rest unread, and "input" reads
        until the source is closed. None means "marker" for a socket and otherwise "input".
    drop_metadata: keys to leave out of the metadata of the schema and its fields.
    where: keep those of `rows` that meet a condition such as ``"fare > 10 and city = 'Oslo'"``.
    round: let `types` round values, instead of refusing one that would change.
    unify: take the columns and struct fields that some of several inputs lack, as nulls.
    file_type: "arrow", "parquet", "csv", "tsv", "jsonl" or "json", where the name does not tell.

    These are for text, and are worked out from it if they are not given:

    schema: a whole schema or its text, so that no type is inferred.
    delimiter, quote: in CSV, the characters between and around fields; a quote of "" means none.
    header: in CSV, False if the first row holds values.
    skip: in CSV, the lines before the header.
    decimal: in CSV, the decimal mark.
    nulls: in CSV, the texts that stand for a null.
    date_format: how dates are written, such as "%d/%m/%Y".
    encoding: such as "latin1"; None means UTF-8.
    sample_rows: infer types from only this many rows; None means all.
    """
    options = _options(
        columns, simple, types, threads, drop_metadata, where, round, file_type, text
    )
    return _open_for_pickling(source, options, _bounds(rows), memory_map, ending, unify)


def _open(
    source: Any,
    options: _nock.ReadOptions,
    bounds: tuple[int, ...],
    mapped: bool,
    ending: str | None,
    unify: bool,
) -> Reader:
    if ending not in (None, "marker", "input"):
        raise ValueError(f"ending must be 'marker', 'input' or None, not {ending!r}")
    single = Reader if options[5] is None else _InOrder
    if isinstance(source, (str, os.PathLike)):
        status = status_of(path := os.fsencode(source))
        if not status or not stat.S_ISDIR(status.st_mode):
            return single(open_path(path, status, mapped, ending, options), bounds, (path, status))
        source = [source]
    if isinstance(source, (list, tuple)):
        inputs = inputs_of(source, mapped, ending)
        return _Joined(inputs, (mapped, ending == "marker", unify), options, bounds)
    origin = origin_of(source)
    return single(open_object(source, mapped, ending, options), bounds, origin)


def _open_for_pickling(source: Any, options: _nock.ReadOptions, *rest: Any) -> Reader:
    """As _open(), but the reader of files by their paths knows how to open them again."""
    reader = _open(source, options, *rest)
    reader._threads = options[3]
    if isinstance(reader, _Joined):
        if all(isinstance(content, bytes) for content, _ in reader._inputs):
            reader._arguments = [_absolute(name) for _, name in reader._inputs], options, *rest
    elif isinstance(source, (str, os.PathLike)) and reader._origin:
        path, status = reader._origin
        if path and not can_block(status):
            reader._arguments = _absolute(path), options, *rest
    return reader


def _absolute(path: bytes) -> str:
    return os.fsdecode(path if os.path.isabs(path) else os.path.join(os.getcwdb(), path))


def read(
    source: Source | Sequence[Source],
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
    *,
    ending: str | None = None,
    drop_metadata: Iterable[str] = (),
    where: str | None = None,
    round: bool = False,
    unify: bool = False,
    file_type: str | None = None,
    **text: Unpack[TextOptions],
) -> Table:
    """Reads all batches of a source. The options are those of `open`."""
    options = _options(
        columns, simple, types, threads, drop_metadata, where, round, file_type, text
    )
    reader = _open(source, options, _bounds(rows), memory_map, ending, unify)
    try:
        return reader.read_all()
    finally:
        reader.close()
