"""Keeping a write from undoing or repeating the rows of a file that its data is read from."""

from __future__ import annotations

import os

from . import _nock
from ._file_objects import status_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._file_objects import Origin


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _is_at(origin: Origin, path: bytes, now: os.stat_result) -> bool:
    source, then, _ = origin
    if source is None:
        return then is not None and os.path.samestat(then, now)
    status = status_of(source)
    is_same_file = status is not None and os.path.samestat(status, now)
    return is_same_file and os.path.realpath(source) == os.path.realpath(path)


def check_replaceable(path: bytes, origins: tuple[Origin, ...]) -> None:
    if (now := status_of(path)) is None:
        return
    for origin in origins:
        _, then, is_from_folder = origin
        if then is None or not _is_at(origin, path, now):
            continue
        if is_from_folder and len(origins) > 1:
            raise _nock.Error(
                f"{os.fsdecode(path)}: it lies in the folder that is read, so the rows of an "
                "earlier run would be added again; write to another folder, or list the inputs"
            )
        if _version(then) != _version(now):
            error = _nock.Error(
                f"{os.fsdecode(path)}: it has changed since the reader was opened, and replacing "
                "it would undo that; open it again"
            )
            error.detail = "input_changed"
            raise error


def check_not_read(name: bytes, now: os.stat_result, origins: tuple[Origin, ...]) -> None:
    """For a file that is changed where it lies, and so under all of its names."""
    for source, then, _ in origins:
        # A reader of several inputs opens each path again.
        for status in then, source and status_of(source):
            if status and os.path.samestat(status, now):
                raise _nock.Error(
                    f"{os.fsdecode(name)} is also an input, and cannot be appended to itself; "
                    "to repeat its rows, take them with nock.read() first"
                )
