"""Writing tables to a path or a file object."""

from __future__ import annotations

import io
import os
from _thread import RLock

from . import _nock
from ._building import Parts, is_in_memory
from ._file_objects import as_binary_file, can_block, is_regular, name_of, status_of
from ._opening import open as open_reader
from ._opening import positive, texts_of
from ._origins import check_not_read, check_replaceable
from ._protocol import speaks_protocol
from ._schema import Schema, has_named_range, is_range_for, without_metadata
from ._sinks import FRAMINGS, FileSink
from ._warnings import FormulaGuardWarning, TornTailWarning, warn, warn_of_lost_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, Self

    from ._file_objects import Origin
    from ._protocols import Data, Dest, Path, Types

BATCH_ROWS = 65536
LINE_ENDS = {None: 0, "\n": 1, "\r\n": 2}


def _encoded(text: str | bytes) -> bytes:
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"metadata must be str or bytes, not {type(text).__name__}")
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def _batch_rows(rows: int | None) -> int:
    """For C, -1 keeps batches as given. The default is 0, which text output accepts too."""
    return 0 if rows == BATCH_ROWS else positive("batch_rows", rows) or -1


def _warn_of_torn_tail(path: bytes, torn_bytes: int) -> None:
    message = f"{os.fsdecode(path)}: cut off a torn tail of {torn_bytes:,} bytes before appending"
    warn(message, TornTailWarning)


def _warn_of_formulas(count: int) -> None:
    fields = "1 field" if count == 1 else f"{count:,} fields"
    message = (
        f"put ' before {fields} that a spreadsheet would run as a formula; "
        "verbatim=True writes text unchanged"
    )
    warn(message, FormulaGuardWarning)


class _Tally:
    """The rows that one call has written. Other threads may write between its parts."""

    rows = 0


def _tell_of_rows(error: BaseException, rows: int) -> None:
    text = "the first row was" if rows == 1 else f"the first {rows:,} rows were"
    text += " written before this error"
    if isinstance(error, _nock.Error):
        error.args = (f"{error}; {text}",)
    else:
        error.add_note(text)


def _types_of_target(path: bytes) -> Callable[[Parts], None]:
    """Makes Python values that are appended be built as the types of the file, if there is one."""

    def find_types(parts: Parts) -> None:
        if (status := status_of(path)) is None or can_block(status):
            return
        try:
            with open_reader(os.fsdecode(path), file_type="arrow") as target:
                if not isinstance(parts.types, Schema):
                    # The schema's own metadata may state facts that hold only of the old rows.
                    parts.types = without_metadata(target.schema)
                if (orders := parts.current_orders()) and target.num_batches:
                    orders.follow(target.batch(-1)._batches[0])
        except (_nock.Error, OSError):
            pass  # the append itself says what is wrong, or starts an empty file

    return find_types


class Writer:
    """Writes a table in parts. A path changes only when the writer is closed without an error.

    schema: as for `nock.table`. Without a whole one, the first part written settles it.
    record: commit the rows at each flush, so that they can be read at once and survive a crash.
    The other options are those of `nock.write`.
    """

    def __init__(
        self,
        dest: Dest,
        schema: Types | None = None,
        *,
        framing: str | None = None,
        compression: str | None = None,
        batch_rows: int | None = BATCH_ROWS,
        metadata: Mapping[str, str | bytes] | Mapping[bytes, str | bytes] | None = None,
        append: bool = False,
        record: bool = False,
        threads: int | None = None,
        file_type: str | None = None,
        drop_metadata: Iterable[str] = (),
        verbatim: bool = False,
        header: bool = True,
        null: str | None = None,
        line_end: str | None = None,
        unify: bool = False,
        row_group_rows: int | None = None,
        row_group_bytes: int | None = None,
    ) -> None:
        if isinstance(framing, str):
            framing = framing.strip().lower()
        if framing not in FRAMINGS:
            raise ValueError(f"framing must be 'file', 'stream' or None, not {framing!r}")
        if line_end not in LINE_ENDS:
            raise ValueError(f"line_end must be '\\n', '\\r\\n' or None, not {line_end!r}")
        self._options = (
            compression,
            _batch_rows(batch_rows),
            tuple((_encoded(k), _encoded(v)) for k, v in metadata.items()) if metadata else (),
            texts_of(drop_metadata),
            append,
            record,
            unify,
            positive("threads", threads),
            (verbatim, header, null, LINE_ENDS[line_end]),
            positive("row_group_rows", row_group_rows),
            positive("row_group_bytes", row_group_bytes),
        )
        self._path = os.fsencode(dest) if isinstance(dest, (str, os.PathLike)) else b""
        self._file = None
        if not isinstance(dest, (str, os.PathLike)):
            self._file = as_binary_file(dest, "write", "a path, a socket or a file object")
        self._file_type, self._framing, self._append = file_type, framing, append
        self._parts = Parts(schema, unify)
        if append and self._file is None:
            self._parts.find_types = _types_of_target(self._path)
        self._indexed: _nock.SchemaHandle | None = None  # whose pandas index range counts the rows
        self._checked: tuple[Origin, ...] = ()
        self._lock = RLock()
        self._handle: _nock.WriterHandle | None = None
        self._sink: FileSink | None = None
        self._owns_file = self._has_one_part = self.closed = False
        if isinstance(self._parts.types, Schema):
            self._open(self._parts.types._handle)

    def write(self, data: Data) -> None:
        """Adds the rows of anything that `nock.table` takes. Its memory may then be reused.

        An error says how many of the rows were written before it, if any were.
        """
        tally = _Tally()
        try:
            self._write_all(data, True, tally)
        except BaseException as error:
            if tally.rows and not self.closed:
                _tell_of_rows(error, tally.rows)
            raise

    def flush(self) -> None:
        """Ends the pending batch or row group, and hands every row so far to the destination."""
        self._flush(False)

    def sync(self) -> None:
        """Flushes, and waits until the storage holds every row so far."""
        self._flush(True)

    def close(self) -> None:
        """Completes the output. A file object stays open."""
        with self._lock:
            if self.closed:
                return
            try:
                if self._handle is None and not self._append:
                    self._write(self._parts.no_rows(), (), False, _Tally())
                formulas = 0 if self._handle is None else _nock.writer_finish(self._handle)
            except BaseException:
                self._end(False)
                raise
            self._end(True)
        if formulas:
            _warn_of_formulas(formulas)

    def abandon(self) -> None:
        """Closes without completing the output. A recording keeps what was flushed."""
        with self._lock:
            self._end(False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *exception: object) -> None:
        if exception_type is None:
            self.close()
        else:
            self.abandon()

    def _check_open(self) -> None:
        if self.closed:
            raise _nock.Error("the writer is closed")

    def _open(self, schema: _nock.SchemaHandle) -> _nock.WriterHandle:
        try:
            if self._file is None and can_block(status_of(self._path)):
                self._file, self._owns_file = io.FileIO(self._path, "w"), True
            target: object = self._path
            name, file_type, framing = self._path, self._file_type, self._framing
            if self._file is not None:
                sink = self._sink = FileSink(self._file, schema, file_type, framing)
                target, name = sink.target, name_of(self._file)
                file_type, framing = sink.file_type, sink.framing
            self._handle, written, torn_bytes, is_text = _nock.open_writer(
                schema, target, name, file_type, FRAMINGS[framing], self._options
            )
            if torn_bytes:
                _warn_of_torn_tail(self._path, torn_bytes)
        except BaseException:
            self._end(False)
            raise
        if not is_text and has_named_range(written):
            self._indexed = schema if self._append else written
        if not isinstance(self._parts.types, Schema):
            types = Schema(written)
            self._parts.types = without_metadata(types) if self._indexed else types
        return self._handle

    def _write_all(self, data: Data, is_borrowed: bool, tally: _Tally) -> None:
        """Borrowed data may change as soon as the writer has taken a batch of it."""
        self._check_open()
        for stream, origins, _ in self._parts.streams(data):
            self._write(stream, origins, is_borrowed, tally)

    def _write(
        self,
        stream: _nock.StreamHandle,
        origins: tuple[Origin, ...],
        is_borrowed: bool,
        tally: _Tally,
    ) -> None:
        with self._lock:
            self._check_open()
            if origins and origins is not self._checked:
                self._check_origins(stream, origins)
                self._checked = origins
            handle = self._handle or self._open(_nock.stream_schema(stream))
            before = _nock.writer_rows(handle)
            if self._indexed and before and is_range_for(self._indexed, before):
                self._outgrow_index(stream, self._indexed)
            orders = None if self._has_one_part else self._parts.current_orders()
            try:
                first_row = _nock.writer_write(handle, stream, is_borrowed, orders is not None)
            finally:
                tally.rows += _nock.writer_rows(handle) - before
            if orders and first_row is not None:
                orders.follow(first_row)

    def _check_origins(self, stream: _nock.StreamHandle, origins: tuple[Origin, ...]) -> None:
        if self._file is not None:
            if is_regular(self._file):
                check_not_read(name_of(self._file), os.fstat(self._file.fileno()), origins)
        elif not self._append:
            # An open writer holds the file's lock, so the answer stays true.
            if self._handle is None:
                self._open(_nock.stream_schema(stream))
            if self._file is None:
                check_replaceable(self._path, origins)
        elif status := status_of(self._path):
            check_not_read(self._path, status, origins)

    def _outgrow_index(self, stream: _nock.StreamHandle, indexed: _nock.SchemaHandle) -> None:
        """The named pandas index range that is written already is for just the rows so far."""
        own = _nock.schema_metadata(_nock.stream_schema(stream)).get("pandas")
        if own == _nock.schema_metadata(indexed).get("pandas"):
            # These are batches of a table whose range was untrue to begin with.
            warn_of_lost_index()
            self._indexed = None
        elif any(map(_nock.batch_length, _nock.all_batches(stream))):
            error = _nock.InvalidError(
                "the pandas index of the first part is written as a range of numbers, which "
                "cannot grow, so it would be lost; store it as a column, as reset_index() does, "
                "or join the parts with nock.table()"
            )
            error.detail = "metadata_differs"
            raise error

    def _flush(self, sync: bool) -> None:
        with self._lock:
            self._check_open()
            if self._handle is not None:
                _nock.writer_flush(self._handle, sync)
            if self._sink:
                self._sink.flush()

    def _end(self, is_complete: bool) -> None:
        handle, sink = self._handle, self._sink
        self._handle, self._sink, self.closed = None, None, True
        try:
            if handle is not None:
                _nock.writer_abandon(handle)  # which leaves a finished writer alone
            if sink:
                sink.close(is_complete)
        finally:
            if self._owns_file and self._file is not None:
                self._file.close()


def write(
    data: Data,
    dest: Dest,
    framing: str | None = None,
    compression: str | None = None,
    batch_rows: int | None = BATCH_ROWS,
    metadata: Mapping[str, str | bytes] | Mapping[bytes, str | bytes] | None = None,
    append: bool = False,
    threads: int | None = None,
    *,
    file_type: str | None = None,
    drop_metadata: Iterable[str] = (),
    verbatim: bool = False,
    header: bool = True,
    null: str | None = None,
    line_end: str | None = None,
    unify: bool = False,
    schema: Types | None = None,
    row_group_rows: int | None = None,
    row_group_bytes: int | None = None,
) -> None:
    """Writes anything that `nock.table` takes. An iterable of tables is read one at a time.

    dest: a path, which changes only if the whole write succeeds, a socket or a binary file object.
    framing: "file" or "stream". None means a stream for a name that ends in ``.arrows`` and for
        what cannot seek, and otherwise a file.
    compression: "none", or "lz4" or "zstd" with an optional level as in "zstd:9". None means that
        of the file appended to, and otherwise "none". Parquet also has "snappy", "gzip" and
        "brotli", and its default is "zstd".
    batch_rows: the rows in each batch; None keeps batches as they are given.
    metadata: entries to set in the schema's metadata.
    append: add the rows to the file or stream at the path, or start one.
    threads: the threads at work; None means one a core, at most 8.
    file_type: what to write, such as "parquet". None means what the name's suffix stands for.
    drop_metadata: keys to leave out of the metadata of the schema and its fields.
    verbatim: in CSV, put no ``'`` before text that a spreadsheet would run as a formula.
        Without it, a FormulaGuardWarning says how many fields got one.
    header: in CSV and TSV, start with the line of names.
    null: in CSV and TSV, the text for a null. None means an empty field.
    line_end: a line feed, with or without a carriage return before it. None means with for CSV.
    unify: write nulls for the nullable columns that the rows lack, as in an append.
    schema: as for `nock.table`.
    row_group_rows: the most rows in a row group of Parquet; None means 1,048,576.
    row_group_bytes: about its most bytes, before compression; None means 128 MiB.
    """
    with Writer(
        dest,
        schema,
        framing=framing,
        compression=compression,
        batch_rows=batch_rows,
        metadata=metadata,
        append=append,
        threads=threads,
        file_type=file_type,
        drop_metadata=drop_metadata,
        verbatim=verbatim,
        header=header,
        null=null,
        line_end=line_end,
        unify=unify,
        row_group_rows=row_group_rows,
        row_group_bytes=row_group_bytes,
    ) as writer:
        writer._has_one_part = speaks_protocol(data)
        writer._write_all(data, not is_in_memory(data), _Tally())


class Recovery:
    """What `nock.recover` saved, and what it could not."""

    def __init__(self, rows: int, batches: int, lost_batches: int, lost_bytes: int) -> None:
        self.rows, self.batches = rows, batches
        self.lost_batches, self.lost_bytes = lost_batches, lost_bytes

    def __repr__(self) -> str:
        return f"nock.Recovery({', '.join(f'{name}={n}' for name, n in vars(self).items())})"


def recover(source: Path, dest: Path, *, compression: str | None = None) -> Recovery:
    """Copies the whole, valid batches of a truncated or damaged file to another path."""
    return Recovery(*_nock.recover(os.fsencode(source), os.fsencode(dest), compression))


def to_bytes(rows: Any) -> bytes:
    buffer = io.BytesIO()
    write(rows, buffer, "stream", batch_rows=None)
    return buffer.getvalue()
