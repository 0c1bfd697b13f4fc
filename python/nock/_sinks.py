"""Python's file objects as nock's sinks."""

from __future__ import annotations

import io
import os

from . import _nock
from ._file_objects import is_regular, name_of_content, wait_for
from ._sources import Descriptor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any

FRAMINGS = {None: 0, "file": 1, "stream": 2}
COPY_SIZE = 1 << 18


def write_some(file: Any, data: bytes | memoryview) -> int:
    """How many bytes a file object takes, which is 0 if it is non-blocking and full."""
    try:
        count = file.write(data)
    except BlockingIOError as error:
        return getattr(error, "characters_written", 0)
    if type(count) is int:
        return count
    # From a raw file None means that it would block. Many small file objects return nothing.
    return 0 if isinstance(file, io.RawIOBase) else len(data)


def write_function(file: Any) -> Callable[[bytes], None]:
    def write_all(data: bytes) -> None:
        rest: bytes | memoryview = data
        while rest:
            if count := write_some(file, rest):
                rest = memoryview(rest)[count:]
            else:
                wait_for(file, writing=True)

    return write_all


def flush(file: Any) -> None:
    while hasattr(file, "flush"):
        try:
            file.flush()
            return
        except BlockingIOError:
            wait_for(file, writing=True)


def spool_for(schema: _nock.SchemaHandle) -> IO[bytes] | None:
    """A temporary file to write through, if the schema has dictionaries and one can be made.

    A dictionary that grows is moved before a file's first batch by a second pass, which the library
    cannot make over a Python object.
    """
    if "dictionary<" not in _nock.schema_text(schema):
        return None
    import tempfile

    try:
        return tempfile.TemporaryFile(buffering=0)
    except OSError:
        return None


class FileSink:
    """A file object while a writer has it. C writes to `target`, a descriptor or a function."""

    def __init__(
        self, file: Any, schema: _nock.SchemaHandle, file_type: str | None, framing: str | None
    ) -> None:
        name = name_of_content(file)
        self.file_type, has_framings = _nock.file_type_for(name, file_type, FRAMINGS[framing])
        seekable = hasattr(file, "seekable") and file.seekable()
        if has_framings and framing is None:
            framing = "file" if seekable and not name.lower().endswith(b".arrows") else "stream"
        self.file, self.framing = file, framing
        self.is_direct = is_regular(file) and file.writable()
        self.spool = None
        self.target: object
        if self.is_direct:
            file.flush()
            os.lseek(file.fileno(), file.tell(), os.SEEK_SET)
            self.target = Descriptor(os.dup(file.fileno()))
        elif framing == "file" and seekable and (spool := spool_for(schema)):
            self.target = self.spool = spool
        else:
            self.target = write_function(file)

    def flush(self) -> None:
        if not self.is_direct:
            flush(self.file)

    def close(self, is_complete: bool) -> None:
        if self.is_direct and not self.file.closed:
            # The buffer remembers a position. Seeking to the end first makes it ask again.
            position = os.lseek(self.file.fileno(), 0, os.SEEK_CUR)
            self.file.seek(0, io.SEEK_END)
            self.file.seek(position)
        if self.spool:
            with self.spool:
                self.spool.seek(0)
                while is_complete and (piece := self.spool.read(COPY_SIZE)):
                    write_function(self.file)(piece)
        if is_complete:
            self.flush()
