"""Writing Arrow data to a path or a file object."""

from __future__ import annotations

import io
import os

from . import _nock
from ._file_objects import as_binary_file, can_block, status_of
from ._reading import Reader, metadata_keys, positive
from ._sinks import FRAMINGS, write_file
from ._table import _Rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from ._protocols import Data, Dest

BATCH_ROWS = 65536


class TornTailWarning(UserWarning):
    """An append cut off the unfinished last batch of a recording."""

    __module__ = "nock"


class FormulaGuardWarning(UserWarning):
    """CSV fields that a spreadsheet would run as formulas were written with a ``'`` before them."""

    __module__ = "nock"


def _stream_of(data: Any) -> _nock.StreamHandle:
    if isinstance(data, (Reader, _Rows)):
        return data._stream()
    # In the protocol a struct column can look like a table, but only a column has one type.
    seems_column = hasattr(type(data), "type") or hasattr(type(data), "dtype")
    if hasattr(data, "__arrow_c_stream__"):
        return _nock.import_stream(data.__arrow_c_stream__(), seems_column)
    if hasattr(data, "__arrow_c_array__"):
        return _nock.import_array(data.__arrow_c_array__(), seems_column)
    if hasattr(data, "__arrow_c_schema__"):
        return _nock.stream_of(_nock.import_schema(data.__arrow_c_schema__(), seems_column), ())
    raise TypeError(
        f"expected Arrow data, which has __arrow_c_stream__ or __arrow_c_array__, "
        f"not {type(data).__name__}"
    )


def _encoded(text: str | bytes) -> bytes:
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"metadata must be str or bytes, not {type(text).__name__}")
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def _batch_rows(rows: int | None) -> int:
    """For C, -1 keeps batches as given. The default is 0, which text output accepts too."""
    return 0 if rows == BATCH_ROWS else positive("batch_rows", rows) or -1


def _warn_of_torn_tail(path: bytes, torn_bytes: int) -> None:
    import warnings

    message = f"{os.fsdecode(path)}: cut off a torn tail of {torn_bytes:,} bytes before appending"
    warnings.warn(message, TornTailWarning, stacklevel=4)


def _warn_of_formulas(count: int) -> None:
    import warnings

    fields = "1 field" if count == 1 else f"{count:,} fields"
    message = (
        f"put ' before {fields} that a spreadsheet would run as a formula; "
        "verbatim=True writes text unchanged"
    )
    warnings.warn(message, FormulaGuardWarning, stacklevel=3)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _refuse_if_outdated(source: bytes | None, then: os.stat_result | None, path: bytes) -> None:
    """A reader must not replace its own file once another writer has changed that."""
    now = status_of(source or path)
    if not then or not now or _version(then) == _version(now):
        return
    if (
        os.path.realpath(source) == os.path.realpath(path)
        if source
        else os.path.samestat(then, now)
    ):
        error = _nock.Error(
            f"{os.fsdecode(path)}: it has changed since the reader was opened, and replacing it "
            "would undo that; open it again"
        )
        error.detail = "input_changed"
        raise error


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
) -> None:
    """Writes anything that speaks the Arrow PyCapsule protocol.

    dest: a path, which changes only if the whole write succeeds, a socket or a binary file object.
    framing: "file" or "stream". None means a stream for a name that ends in ``.arrows`` and for
        what cannot seek, and otherwise a file.
    compression: "none", or "lz4" or "zstd" with an optional level as in "zstd:9". None means that
        of the file appended to, and otherwise "none".
    batch_rows: the rows in each batch; None keeps batches as they are given.
    metadata: entries to set in the schema's metadata.
    append: add the rows to the file or stream at the path, or start one.
    threads: the threads at work; None means one a core, at most 8.
    file_type: what to write, such as "csv". None means what the suffix of the name stands for.
    drop_metadata: keys to leave out of the metadata of the schema and its fields.
    verbatim: in CSV, put no ``'`` before text that a spreadsheet would run as a formula.
        Without it, a FormulaGuardWarning says how many fields got one.
    """
    if isinstance(framing, str):
        framing = framing.strip().lower()
    if framing not in FRAMINGS:
        raise ValueError(f"framing must be 'file', 'stream' or None, not {framing!r}")
    options = (
        compression,
        _batch_rows(batch_rows),
        tuple((_encoded(key), _encoded(value)) for key, value in (metadata or {}).items()),
        metadata_keys(drop_metadata),
        append,
        verbatim,
        positive("threads", threads),
    )

    origin = data._origin if isinstance(data, (Reader, _Rows)) else None

    def opened(torn_bytes: int) -> None:
        """Runs once the writer has locked the file, and before it takes any row."""
        if torn_bytes:
            _warn_of_torn_tail(path, torn_bytes)
        if origin and not append:
            _refuse_if_outdated(*origin, path)

    stream = _stream_of(data)
    if not isinstance(dest, (str, os.PathLike)):
        file = as_binary_file(dest, "write", "a path, a socket or a file object")
        formulas = write_file(stream, file, file_type, framing, options)
    elif can_block(status_of(path := os.fsencode(dest))):
        with io.FileIO(path, "w") as file:
            formulas = write_file(stream, file, file_type, framing, options)
    else:
        on_open = opened if append or origin else None
        formulas = _nock.write_stream(
            stream, path, path, file_type, FRAMINGS[framing], on_open, options
        )
    if formulas:
        _warn_of_formulas(formulas)


def to_bytes(rows: Any) -> bytes:
    buffer = io.BytesIO()
    write(rows, buffer, "stream", batch_rows=None)
    return buffer.getvalue()
