"""Python's paths, buffers and file objects as nock's sources and sinks.

Regular files go to C as paths or descriptors. Whatever can block, such as a pipe, is read and
written by Python, which lets Ctrl-C through.
"""

from __future__ import annotations

import errno
import io
import os
import stat

from . import _nock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FRAMINGS = {None: 0, "file": 1, "stream": 2}


class Descriptor:
    """A descriptor that stays open for as long as nock holds on to it."""

    def __init__(self, fd: int) -> None:
        self.fd = fd

    def fileno(self) -> int:
        return self.fd

    def read(self, size: int) -> bytes:
        return os.read(self.fd, size)

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        close(self.fd)


def can_block(path: bytes) -> bool:
    try:
        mode = os.stat(path).st_mode
    except OSError:
        return False  # nock will say what is wrong with it
    return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode)


def is_regular(file: Any) -> bool:
    """Whether a file object's bytes are just those of its descriptor, as a GzipFile's are not."""
    buffered = type(file) in (io.BufferedReader, io.BufferedWriter, io.BufferedRandom)
    raw = file.raw if buffered else file
    return type(raw) is io.FileIO and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)


def name_of(file: object) -> bytes:
    name = getattr(file, "name", None)
    return os.fsencode(name if isinstance(name, (str, bytes)) else f"<{type(file).__name__}>")


def check_binary(file: object, method: str, wanted: str) -> None:
    if isinstance(file, io.TextIOBase):
        raise TypeError("the file is open in text mode; open it in binary mode")
    if not hasattr(file, method):
        raise TypeError(f"expected {wanted}, not {type(file).__name__}")


def would_block() -> BlockingIOError:
    return BlockingIOError(errno.EAGAIN, "nock needs a file object that blocks")


class InOrder:
    """A file object as a source that is read once, from start to end."""

    def __init__(self, file: Any) -> None:
        self.file = file
        # read1() returns what has arrived, so the batches of a live stream are not held back.
        self.read = file.read1 if isinstance(file, io.BufferedReader) else file.read
        self.may_hold_more = True

    def __call__(self, size: int) -> bytes:
        data: bytes | None = self.read(size)
        if data is None:
            raise would_block()
        self.may_hold_more = len(data) == size
        return data

    def ready(self, milliseconds: int) -> bool:
        """False only for a pipe or socket that stays open and silent, as a live one may."""
        import select
        import socket

        raw = self.file.raw if type(self.file) is io.BufferedReader else self.file
        if self.may_hold_more or type(raw) not in (Descriptor, io.FileIO, socket.SocketIO):
            return True
        poll = select.poll()
        poll.register(raw, select.POLLIN)
        return bool(poll.poll(milliseconds))


def write_function(file: Any) -> Callable[[bytes], object]:
    is_raw = isinstance(file, io.RawIOBase)

    def write_all(data: bytes) -> None:
        rest: bytes | memoryview = data
        while rest:
            count = file.write(rest)
            if type(count) is not int and not is_raw:
                return  # many small file objects return nothing
            if not count:
                raise would_block()
            rest = memoryview(rest)[count:]

    return write_all


def open_rest(file: Any, mapped: bool, options: _nock.ReadOptions) -> _nock.ReaderHandle:
    """Opens a BytesIO or a regular file for random access, and leaves it at its end."""
    start = file.tell()
    end = file.seek(0, io.SEEK_END)
    if 0 < end <= start:
        raise _nock.Error("the file object is at its end; seek(0) goes back to its start")
    if type(file) is io.BytesIO:
        source: object = memoryview(file.getvalue())[start:]
    elif mapped and end > 0:
        import mmap

        source = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[start:]
    else:
        source = Descriptor(os.dup(file.fileno()))
        os.lseek(file.fileno(), start, os.SEEK_SET)
    try:
        return _nock.open_reader(source, name_of(file), mapped, options)
    finally:
        file.seek(0, io.SEEK_END)


def open_source(source: Any, mapped: bool, options: _nock.ReadOptions) -> _nock.ReaderHandle:
    if isinstance(source, (str, os.PathLike)):
        path = os.fsencode(source)
        opened = InOrder(Descriptor(os.open(path, os.O_RDONLY))) if can_block(path) else path
        return _nock.open_reader(opened, path, mapped, options)

    try:
        view = memoryview(source)
    except TypeError:
        pass
    else:
        # Bytes that changed after validation could send a read out of bounds.
        owner = view if view.obj is None else memoryview(view.obj)
        if not view.c_contiguous or not (mapped or owner.readonly):
            view = memoryview(view.tobytes())
        return _nock.open_reader(view, name_of(source), mapped, options)

    check_binary(source, "read", "a path, a bytes-like object or a file object")
    if type(source) is io.BytesIO or (is_regular(source) and source.readable()):
        return open_rest(source, mapped, options)
    return _nock.open_reader(InOrder(source), name_of(source), mapped, options)


def write_file(
    stream: _nock.StreamHandle, file: Any, framing: str | None, options: _nock.WriteOptions
) -> None:
    name = name_of(file)
    if framing is None:
        seekable = hasattr(file, "seekable") and file.seekable()
        framing = "file" if seekable and not name.lower().endswith(b".arrows") else "stream"
    if is_regular(file) and file.writable():
        file.flush()
        os.lseek(file.fileno(), file.tell(), os.SEEK_SET)
        try:
            _nock.write_stream(stream, file.fileno(), name, FRAMINGS[framing], options)
        finally:
            # The buffer remembers a position. Seeking to the end first makes it ask again.
            position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            file.seek(0, io.SEEK_END)
            file.seek(position)
    else:
        _nock.write_stream(stream, write_function(file), name, FRAMINGS[framing], options)
        if hasattr(file, "flush"):
            file.flush()


def write_sink(
    stream: _nock.StreamHandle, dest: Any, framing: str | None, options: _nock.WriteOptions
) -> None:
    if not isinstance(dest, (str, os.PathLike)):
        check_binary(dest, "write", "a path or a file object")
        write_file(stream, dest, framing, options)
    elif can_block(path := os.fsencode(dest)):
        with io.FileIO(path, "w") as file:
            write_file(stream, file, framing, options)
    else:
        _nock.write_stream(stream, path, path, FRAMINGS[framing], options)
