"""Opening a source and reading its batches."""

from __future__ import annotations

import os
import sys
from _thread import allocate_lock

from . import _nock
from ._file_objects import origin_of, status_of
from ._schema import Schema
from ._sources import open_object, open_path
from ._table import Batch, Column, Table, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _thread import LockType
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any, Self

    from ._file_objects import Origin
    from ._protocols import Source

CLOSED = "the reader is closed"

_forks = 0  # between the process that imported nock and this one


def _count_fork() -> None:
    global _forks
    _forks += 1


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
        if self._reader._handle is None:
            raise _nock.Error(CLOSED)
        with self._locks[_forks]:
            batch = _nock.next_batch(self._stream)
        if batch is None:
            raise StopIteration
        return Batch(self._reader.schema, (batch,))


class Reader:
    """An open file or stream, whose batches are read and validated as they are asked for.

    Each loop over it, and each library that takes it, starts at its first row. A stream that comes
    through a pipe or from a file object other than a plain file or BytesIO can be read once.
    """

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
        return Table(self.schema, _nock.all_batches(self._stream()))

    def column(self, column: str | int) -> Column:
        """Makes a pass and keeps one column. Opening with `columns` saves reading the others."""
        self.schema.index(column)  # a wrong name must not use a pipe up
        return Column(
            *select(self.schema, (batch._batches[0] for batch in self), column), self._origin
        )

    def to_pylist(self) -> list[dict[str, Any]]:
        return self.read_all().to_pylist()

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

    def __repr__(self) -> str:
        return f"<nock.Reader{' (closed)' if self.closed else ''} {self.schema}>"

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _nock.export_stream(self._stream())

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


def _bounds(rows: slice | None) -> tuple[int, ...]:
    """The start and stop of a slice, or nothing if it takes every row."""
    if rows is None:
        return ()
    if not isinstance(rows, slice):
        raise TypeError(f"rows must be a slice, not {type(rows).__name__}")
    if rows.step not in (None, 1):
        raise ValueError("rows cannot have a step")
    bounds = (rows.start or 0, sys.maxsize if rows.stop is None else rows.stop)
    start, stop = (max(-sys.maxsize, min(bound, sys.maxsize)) for bound in bounds)
    return () if (start, stop) == (0, sys.maxsize) else (start, stop)


def positive(name: str, value: int | None) -> int:
    """A positive option, or 0 for None."""
    if value is not None and value < 1:
        raise ValueError(f"{name} must be at least 1, or None")
    return value or 0


def metadata_keys(keys: Iterable[str] | None) -> tuple[str, ...]:
    return (keys,) if isinstance(keys, str) else tuple(keys or ())


def open(
    source: Source,
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
    *,
    ending: str | None = None,
    drop_metadata: Iterable[str] = (),
) -> Reader:
    """Opens an Arrow IPC file or stream, told apart by content.

    source: a path, a bytes-like object, a socket, or a binary file object from its position on.
    columns: the names of the columns to read, in the order wanted.
    rows: a slice of the rows, without a step.
    simple: read one type for each kind of value, such as large_utf8 for all text.
    types: the types that columns are to be read as, such as ``{"price": "float64"}``.
    memory_map: point into the source instead of copying. It must not change while in use.
    threads: the threads at work; None means one a core, at most 8.
    ending: "marker" stops at a stream's end marker and leaves the rest unread, and "input" reads
        until the source is closed. None means "marker" for a socket and otherwise "input".
    drop_metadata: keys to leave out of the metadata of the schema and its fields.
    """
    bounds = _bounds(rows)
    if ending not in (None, "marker", "input"):
        raise ValueError(f"ending must be 'marker', 'input' or None, not {ending!r}")
    names = None if columns is None else (columns,) if isinstance(columns, str) else tuple(columns)
    keys = metadata_keys(drop_metadata)
    options = names, simple, tuple((types or {}).items()), positive("threads", threads), keys
    if not isinstance(source, (str, os.PathLike)):
        origin = origin_of(source)
        return Reader(open_object(source, memory_map, ending, options), bounds, origin)
    path = os.fsencode(source)
    status = status_of(path)
    return Reader(open_path(path, status, memory_map, ending, options), bounds, (path, status))


def read(
    source: Source,
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
    *,
    ending: str | None = None,
    drop_metadata: Iterable[str] = (),
) -> Table:
    """Reads all batches of a file or stream. The options are those of `open`."""
    with open(
        source,
        columns,
        rows,
        simple,
        types,
        memory_map,
        threads,
        ending=ending,
        drop_metadata=drop_metadata,
    ) as reader:
        return reader.read_all()
