"""Python's paths, buffers and file objects as nock's sources."""

from __future__ import annotations

import io
import os
import stat
from _thread import allocate_lock

from . import _nock
from ._file_objects import (
    absolute,
    as_binary_file,
    can_block,
    descriptor_mode,
    is_from_socket_module,
    is_regular,
    name_of,
    name_of_content,
    origins_of,
    status_of,
    unbuffered,
    wait_for,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ._file_objects import Origin

SOURCES = "a path, a bytes-like object, a socket or a file object"
_seeking = allocate_lock()


class Descriptor:
    """A descriptor that stays open for as long as nock holds on to it."""

    def __init__(self, fd: int) -> None:
        self.fd = fd

    def fileno(self) -> int:
        return self.fd

    def read(self, size: int) -> bytes:
        return os.read(self.fd, size)

    def read_at(self, size: int, offset: int) -> bytes:
        """Leaves the position alone, which a duplicate shares with its file object."""
        if hasattr(os, "pread"):
            return os.pread(self.fd, size, offset)
        with _seeking:
            position = os.lseek(self.fd, 0, os.SEEK_CUR)
            try:
                os.lseek(self.fd, offset, os.SEEK_SET)
                return self.read(size)
            finally:
                os.lseek(self.fd, position, os.SEEK_SET)

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        close(self.fd)


def is_socket(file: Any) -> bool:
    return (
        type(file) is io.BufferedRWPair  # what makefile("rwb") gives; it hides its two halves
        or is_from_socket_module(unbuffered(file), "SocketIO")
        or stat.S_ISSOCK(descriptor_mode(file))
    )


def read_arrived(file: Any, size: int) -> bytes | None:
    """Some bytes, no bytes at the end, or None if a non-blocking file has nothing yet."""
    if not isinstance(file, (io.BufferedReader, io.BufferedRWPair)):
        data: bytes | None = file.read(size)
        return data
    # read1() does not wait for more than has arrived, so a live stream's batches are not held back.
    # It gives no bytes both at the end and for "nothing yet", which readinto1() tells apart.
    if data := file.read1(size):
        return data
    byte = bytearray(1)
    count: int | None = file.readinto1(byte)
    return None if count is None else bytes(byte[:count])


def read_function(file: Any) -> Callable[[int], bytes]:
    def read(size: int) -> bytes:
        while True:
            try:
                if (data := read_arrived(file, size)) is not None:
                    return data
            except BlockingIOError:
                pass
            wait_for(file, writing=False)

    return read


def unchanging(view: memoryview) -> memoryview:
    """Bytes that changed after validation could send a read out of bounds.

    Only a `bytes` object is known never to change. Any other buffer that calls itself read-only may
    be a view of memory that something else writes.
    """
    return view if type(view.obj) is bytes else memoryview(view.tobytes())


def has_random_access(file: Any) -> bool:
    return type(file) is io.BytesIO or (is_regular(file) and file.readable())


def rest_of(file: Any, mapped: bool) -> tuple[memoryview | Descriptor, int, int]:
    """The rest of a BytesIO or a regular file, with its start and end. It leaves the file there."""
    start = file.tell()
    end = file.seek(0, io.SEEK_END)
    if 0 < end <= start:
        raise _nock.Error("the file object is at its end; seek(0) goes back to its start")
    if type(file) is io.BytesIO:
        return memoryview(file.getvalue())[start:], start, end
    if mapped and end > 0:
        import mmap

        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[start:], start, end
    return Descriptor(os.dup(file.fileno())), start, end


def open_rest(file: Any, mapped: bool, options: _nock.ReadOptions) -> _nock.ReaderHandle:
    source, start, _ = rest_of(file, mapped)
    if isinstance(source, Descriptor):
        os.lseek(source.fd, start, os.SEEK_SET)
    try:
        return _nock.open_reader(source, name_of(file), mapped, False, options)
    finally:
        file.seek(0, io.SEEK_END)


def read_pipe(path: bytes) -> Callable[[int], bytes]:
    return read_function(Descriptor(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))))


def name_for_reading(source: Any) -> bytes:
    """nock looks past the suffixes that are kept by itself."""
    return name_of_content(source, (b".gz", b".zst"))


def open_path(
    path: bytes,
    status: os.stat_result | None,
    mapped: bool,
    ending: str | None,
    options: _nock.ReadOptions,
) -> _nock.ReaderHandle:
    source = read_pipe(path) if can_block(status) else path
    return _nock.open_reader(source, path, mapped, ending == "marker", options)


def file_input(source: Any, mapped: bool, ending: str | None) -> object:
    """A file object as one of several inputs, which are opened only in their turn."""
    file = as_binary_file(source, "read", SOURCES)
    if ending is None and is_socket(file):
        raise _nock.Error(
            "a socket among several inputs needs ending='marker', or ending='input' to read it "
            "until it is closed"
        )
    if ending == "marker" or not has_random_access(file):
        return read_function(file)
    rest, start, end = rest_of(file, mapped)
    if isinstance(rest, memoryview):
        return rest
    return lambda size, offset: rest.read_at(size, start + offset), max(end - start, 0)


def inputs_of(
    sources: Iterable[Any], mapped: bool, ending: str | None
) -> tuple[tuple[_nock.Input, ...], tuple[Origin, ...]]:
    """Each of several inputs as C takes it, and the files among them.

    A folder gives its files. They are opened later, perhaps in another working folder.
    """
    inputs: list[_nock.Input] = []
    origins: list[Origin] = []
    for source in sources:
        if isinstance(source, (str, os.PathLike)):
            if can_block(status_of(path := os.fsencode(source))):
                raise _nock.Error(f"{os.fsdecode(path)}: a pipe cannot be one of several inputs")
            for file in _nock.data_files(path):
                inputs.append((whole := absolute(file), file, file[len(path) :]))
                origins.append((whole, status_of(file), file != path))
        else:
            view = view_of(source, mapped)
            origins += origins_of(source)
            content = file_input(source, mapped, ending) if view is None else view
            name = name_for_reading(source)
            inputs.append((content, b"<input %d>" % len(inputs) if name[:1] == b"<" else name, b""))
    if not inputs:
        raise _nock.Error("the list of inputs is empty")
    return tuple(inputs), tuple(origins)


def view_of(source: Any, mapped: bool) -> memoryview | None:
    """None unless the source is a bytes-like object."""
    try:
        view = memoryview(source)
    except TypeError:
        return None
    if not view.c_contiguous:
        view = memoryview(view.tobytes())
    return view if mapped else unchanging(view)


def open_object(
    source: Any, mapped: bool, ending: str | None, options: _nock.ReadOptions
) -> _nock.ReaderHandle:
    at_marker = ending == "marker"
    if (view := view_of(source, mapped)) is not None:
        return _nock.open_reader(view, name_of(source), mapped, at_marker, options)

    file = as_binary_file(source, "read", SOURCES)
    # Only reading in order leaves a file object just behind the marker.
    if not at_marker and has_random_access(file):
        return open_rest(file, mapped, options)
    if ending is None:
        at_marker = is_socket(file)
    return _nock.open_reader(
        read_function(file), name_for_reading(source), mapped, at_marker, options
    )
