"""What sources and sinks both need to know of Python's file objects.

Regular files go to C as paths or descriptors. Whatever can block, such as a pipe, is read and
written by Python, which lets Ctrl-C through.
"""

from __future__ import annotations

import errno
import io
import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    # The path of a file, if it is known, its status just before it was read, and whether it was
    # found in a folder.
    Origin: TypeAlias = tuple[bytes | None, os.stat_result | None, bool]

RETRY_SECONDS = 0.002


def status_of(path: bytes) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None  # nock will say what is wrong with the path


def can_block(status: os.stat_result | None) -> bool:
    return status is not None and (stat.S_ISFIFO(status.st_mode) or stat.S_ISCHR(status.st_mode))


def unbuffered(file: Any) -> Any:
    buffered = type(file) in (io.BufferedReader, io.BufferedWriter, io.BufferedRandom)
    return file.raw if buffered else file


def descriptor_mode(file: Any) -> int:
    """The mode of a file object's descriptor, or 0 unless their bytes are the same.

    A GzipFile, for one, has a descriptor whose bytes are not its own.
    """
    raw = unbuffered(file)
    return os.fstat(raw.fileno()).st_mode if type(raw) is io.FileIO else 0


def is_regular(file: Any) -> bool:
    return stat.S_ISREG(descriptor_mode(file))


def is_from_socket_module(thing: object, name: str) -> bool:
    """Does not import the module: if nothing has, there can be no such object."""
    return isinstance(thing, getattr(sys.modules.get("socket"), name, ()))


def as_binary_file(thing: Any, method: str, wanted: str) -> Any:
    """A binary file object that has `method`, which is "read" or "write"."""
    if is_from_socket_module(thing, "socket"):
        return thing.makefile(f"{method[0]}b", buffering=0)
    if isinstance(thing, io.TextIOBase):
        raise TypeError("the file is open in text mode; open it in binary mode")
    if not hasattr(thing, method):
        raise TypeError(f"expected {wanted}, not {type(thing).__name__}")
    return thing


def name_of(file: object) -> bytes:
    name = getattr(file, "name", None)
    is_path = isinstance(name, (str, bytes, os.PathLike))
    return os.fsencode(name if name and is_path else f"<{type(file).__name__}>")


def name_of_content(file: Any, kept: tuple[bytes, ...] = ()) -> bytes:
    """The name whose suffix says what a file object holds.

    The name of a file object that compresses, such as a GzipFile, is that of the compressed file.
    It loses its last suffix, unless that is one of `kept`.
    """
    name = name_of(file)
    stem, suffix = os.path.splitext(name)
    compressed = suffix.lower() in (b".gz", b".bz2", b".xz", b".lzma", b".zst", b".zstd", b".lz4")
    return (
        stem
        if compressed and suffix not in kept and type(unbuffered(file)) is not io.FileIO
        else name
    )


def absolute(path: bytes) -> bytes:
    """Unlike os.path.abspath(), this keeps a `..`, which may follow a symbolic link."""
    return path if os.path.isabs(path) else os.path.join(os.getcwdb(), path)


def origins_of(file: Any) -> tuple[Origin, ...]:
    """Nothing unless it is a regular file. Its name counts only if that still leads to it."""
    if not is_regular(file):
        return ()
    status, path = os.fstat(file.fileno()), name_of(file)
    named = status_of(path)
    return ((absolute(path) if named and os.path.samestat(named, status) else None, status, False),)


def wait_for(file: Any, writing: bool) -> None:
    """Waits until a non-blocking file object is worth trying again."""
    import select
    import time

    try:
        fd = file.fileno()
    except (AttributeError, OSError):
        if not isinstance(file, io.IOBase):
            raise BlockingIOError(
                errno.EAGAIN, f"{type(file).__name__} is not ready, and has no fileno() to wait on"
            ) from None
        time.sleep(RETRY_SECONDS)
    else:
        if hasattr(select, "poll"):
            poll = select.poll()
            poll.register(fd, select.POLLOUT if writing else select.POLLIN)
            poll.poll()
        else:  # Windows can wait only for a socket
            time.sleep(RETRY_SECONDS)
