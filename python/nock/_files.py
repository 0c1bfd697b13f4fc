"""Opening, reading and writing."""

from __future__ import annotations

import io
import sys
from _thread import allocate_lock

from . import _nock
from ._io import FRAMINGS, open_source, write_sink
from ._schema import Schema
from ._table import Batch, Column, Table, _Rows, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any, Self

    from ._protocols import Data, Dest, Source


class _Batches:
    """One pass over a reader. Several threads may take batches from it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._stream = reader._stream()
        self._lock = allocate_lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Batch:
        self._reader._open_handle()
        with self._lock:
            batch = _nock.next_batch(self._stream)
        if batch is None:
            raise StopIteration
        return Batch(self._reader.schema, (batch,))


class Reader:
    """An open file or stream, whose batches are read and validated as they are asked for.

    Each loop over it, and each library that takes it, starts at its first row. A stream that comes
    through a pipe or from a file object other than a plain file or BytesIO can be read once.
    """

    def __init__(self, handle: _nock.ReaderHandle, rows: slice | None) -> None:
        self._handle: _nock.ReaderHandle | None = handle
        self._rows = rows
        self._lock = allocate_lock()
        self.schema = Schema(_nock.reader_schema(handle))

    @property
    def num_rows(self) -> int | None:
        """The rows that a pass delivers, or None for a stream that can be read only once."""
        total = _nock.row_count(self._open_handle())
        return total if total is None or self._rows is None else len(range(total)[self._rows])

    @property
    def num_batches(self) -> int | None:
        """The batches in the whole input, or None for a stream that can be read only once."""
        return _nock.batch_count(self._open_handle())

    @property
    def column_names(self) -> list[str]:
        return self.schema.names

    @property
    def closed(self) -> bool:
        return self._handle is None

    def batch(self, index: int) -> Batch:
        """One batch of the input, whole, whatever `rows` is."""
        count = self.num_batches
        if count is not None and not -count <= index < count:
            raise IndexError(f"there is no batch {index} among {count}")
        batch = _nock.reader_batch(self._open_handle(), index % count if count else index)
        return Batch(self.schema, (batch,))

    def read_all(self) -> Table:
        return Table(self.schema, _nock.all_batches(self._stream()))

    def column(self, column: str | int) -> Column:
        """Makes a pass and keeps one column. Opening with `columns` saves reading the others."""
        self.schema.index(column)  # a wrong name must not use a pipe up
        return Column(*select(self.schema, (batch._batches[0] for batch in self), column))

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
            raise _nock.Error("the reader is closed")
        return handle

    def _stream(self) -> _nock.StreamHandle:
        with self._lock:  # a reader over a pipe is for one thread at a time
            return _nock.reader_stream(self._open_handle(), *_bounds(self._rows))


def _bounds(rows: slice | None) -> tuple[int, ...]:
    if rows is None:
        return ()
    if not isinstance(rows, slice):
        raise TypeError(f"rows must be a slice, not {type(rows).__name__}")
    if rows.step not in (None, 1):
        raise ValueError("rows cannot have a step")
    bounds = (rows.start or 0, sys.maxsize if rows.stop is None else rows.stop)
    return tuple(max(-sys.maxsize, min(bound, sys.maxsize)) for bound in bounds)


def _count(name: str, value: int | None) -> int:
    """A positive option, or 0 for None."""
    if value is not None and value < 1:
        raise ValueError(f"{name} must be at least 1, or None")
    return value or 0


def open(
    source: Source,
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
) -> Reader:
    """Opens an Arrow IPC file or stream, told apart by content.

    source: a path, a bytes-like object, or a binary file object from its present position on.
    columns: the names of the columns to read, in the order wanted.
    rows: a slice of the rows, without a step.
    simple: read one type for each kind of value, such as large_utf8 for all text.
    types: the types that columns are to be read as, such as ``{"price": "float64"}``.
    memory_map: point into the source instead of copying. It must not change while in use.
    threads: the threads at work; None means one a core, at most 8.
    """
    _bounds(rows)
    names = None if columns is None else (columns,) if isinstance(columns, str) else tuple(columns)
    options = names, simple, tuple((types or {}).items()), _count("threads", threads)
    return Reader(open_source(source, memory_map, options), rows)


def read(
    source: Source,
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
) -> Table:
    """Reads all batches of a file or stream. The options are those of `open`."""
    with open(source, columns, rows, simple, types, memory_map, threads) as reader:
        return reader.read_all()


def _stream_of(data: Any) -> _nock.StreamHandle:
    if isinstance(data, (Reader, _Rows)):
        return data._stream()
    if hasattr(data, "__arrow_c_stream__"):
        return _nock.import_stream(data.__arrow_c_stream__())
    if hasattr(data, "__arrow_c_array__"):
        return _nock.import_array(data.__arrow_c_array__())
    if hasattr(data, "__arrow_c_schema__"):
        return _nock.stream_of(_nock.import_schema(data.__arrow_c_schema__()), ())
    raise TypeError(
        f"expected Arrow data, which has __arrow_c_stream__ or __arrow_c_array__, "
        f"not {type(data).__name__}"
    )


def _encoded(text: str | bytes) -> bytes:
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"metadata must be str or bytes, not {type(text).__name__}")
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def write(
    data: Data,
    dest: Dest,
    framing: str | None = None,
    compression: str | None = None,
    batch_rows: int | None = 65536,
    metadata: Mapping[str, str | bytes] | Mapping[bytes, str | bytes] | None = None,
    append: bool = False,
    threads: int | None = None,
) -> None:
    """Writes anything that speaks the Arrow PyCapsule protocol.

    dest: a path, which changes only if the whole write succeeds, or a binary file object.
    framing: "file" or "stream". None means a stream for a name that ends in ``.arrows`` and for
        what cannot seek, and otherwise a file.
    compression: "lz4" or "zstd", with an optional level as in "zstd:9".
    batch_rows: the rows in each batch; None keeps batches as they are given.
    metadata: entries to set in the schema's metadata.
    append: add the rows to the file or stream at the path, or start one.
    threads: the threads at work; None means one a core, at most 8.
    """
    if isinstance(framing, str):
        framing = framing.strip().lower()
    if framing not in FRAMINGS:
        raise ValueError(f"framing must be 'file', 'stream' or None, not {framing!r}")
    options = (
        "none" if compression is None else compression,
        _count("batch_rows", batch_rows),
        tuple((_encoded(key), _encoded(value)) for key, value in (metadata or {}).items()),
        append,
        _count("threads", threads),
    )
    write_sink(_stream_of(data), dest, framing, options)


def to_bytes(rows: Any) -> bytes:
    buffer = io.BytesIO()
    write(rows, buffer, "stream", batch_rows=None)
    return buffer.getvalue()
