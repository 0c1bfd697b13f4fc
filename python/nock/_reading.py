"""Readers, which give the batches of an open source."""

from __future__ import annotations

import os
from _thread import allocate_lock

from . import _nock
from ._protocol import StreamProducer
from ._schema import Schema
from ._table import Batch, Column, Table, summary_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _thread import LockType
    from collections.abc import Iterator
    from typing import Any, Self

    from ._file_objects import Origin

CLOSED = "the reader is closed"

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
        return Batch(self._reader.schema, (batch,), self._reader._origins)


class Reader(StreamProducer):
    """An open file or stream, whose batches are read and validated as they are asked for.

    Each loop over it, and each library that takes it, starts at its first row. A stream that comes
    through a pipe or from a file object other than a plain file or BytesIO can be read once.
    """

    _threads = 0
    _arguments: tuple[object, ...] | None = None  # for opening it again, if the source is a path

    def __init__(
        self,
        handle: _nock.ReaderHandle,
        bounds: tuple[int, ...],
        origins: tuple[Origin, ...],
    ) -> None:
        self._handle: _nock.ReaderHandle | None = handle
        self._bounds = bounds
        self._origins = origins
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
        i, single = self.schema._single(column)  # a wrong name must not use a pipe up
        chunks = (_nock.select_column(batch._batches, i, single._handle)[0] for batch in self)
        return Column(single, tuple(chunks), self._origins)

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

    __reversed__ = None  # else Python would take `[i]` and `len()` for those of a sequence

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
        from ._opening import open_for_pickling

        return open_for_pickling, self._arguments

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


class InOrder(Reader):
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


class Joined(InOrder):
    """A reader of several inputs. Each pass opens them anew, one at a time.

    If one of them is read in order, there is only one pass.
    """

    def __init__(
        self,
        inputs: tuple[_nock.Input, ...],
        flags: tuple[bool, bool, bool],
        options: _nock.ReadOptions,
        bounds: tuple[int, ...],
        origins: tuple[Origin, ...],
    ) -> None:
        self._inputs, self._flags, self._options, self._bounds = inputs, flags, options, bounds
        self._origins, self._is_closed = origins, False
        self._threads = options[3]
        self._is_once = any(callable(content) for content, _, _ in inputs)
        # Finding the schema takes a look at every input, so its stream serves as the first pass.
        self._unused = {_forks: self._start()}
        self.schema = Schema(_nock.stream_schema(self._unused[_forks]))

    @property
    def num_rows(self) -> int | None:
        if self._is_once or self._options[5] is not None:  # the condition
            return None
        mapped, at_marker, _ = self._flags
        plain = None, False, (), 1, self._options[4], None, False, *self._options[7:]
        readers = (
            _nock.open_reader(content, name, mapped, at_marker, plain)
            for content, name, _ in self._inputs
        )
        total = sum(_nock.row_count(reader) or 0 for reader in readers)
        return len(range(total)[slice(*self._bounds or (None,))])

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

    def __reduce__(self) -> tuple[object, ...]:
        if self.closed or not all(isinstance(content, bytes) for content, _, _ in self._inputs):
            return super().__reduce__()
        return Joined, (self._inputs, self._flags, self._options, self._bounds, self._origins)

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
