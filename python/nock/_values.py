"""Python's own classes for dates, times, decimals and known extensions.

Times arrive from C as days, seconds and nanoseconds, of which only the days can be negative.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ._nock import Error

EPOCH = datetime(1970, 1, 1)
EPOCH_DAY = EPOCH.date()


class Interval(NamedTuple):
    """An interval of any of Arrow's three kinds."""

    months: int
    days: int
    nanoseconds: int


def make_duration(days: int, seconds: int, nanoseconds: int) -> timedelta:
    if nanoseconds % 1000:
        raise Error(
            "Python's times stop at microseconds; to_pylist(cut_nanoseconds=True) drops the rest, "
            "and to_numpy() keeps it"
        )
    return timedelta(days, seconds, nanoseconds // 1000)


def make_date(days: int, seconds: int, nanoseconds: int) -> date:
    return EPOCH_DAY + timedelta(days)


def make_time(days: int, seconds: int, nanoseconds: int) -> time:
    if days:
        raise Error("a time of day lies outside the day")
    return (EPOCH + make_duration(0, seconds, nanoseconds)).time()


def find_zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "Z"):
        return UTC
    if offset := re.fullmatch(r"([+-])([01]\d|2[0-3])(?::?([0-5]\d))?", name):
        delta = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-delta if offset[1] == "-" else delta)

    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise Error(f"the time zone {name!r} is unknown here") from error


def timestamp_maker(zone_name: str | None) -> Callable[[int, int, int], datetime]:
    if zone_name is None:
        return lambda days, seconds, nanos: EPOCH + make_duration(days, seconds, nanos)
    zone = find_zone(zone_name)
    epoch, local = EPOCH.replace(tzinfo=zone), zone.fromutc
    return lambda days, seconds, nanos: local(epoch + make_duration(days, seconds, nanos))


def decimal_maker(scale: int) -> Callable[[bytes], Decimal]:
    # Only the constructor is exact whatever the precision of the decimal context.
    return lambda words: Decimal(f"{int.from_bytes(words, 'little', signed=True)}E{-scale}")


def uuid_maker() -> Callable[[bytes], object]:
    from uuid import UUID

    return lambda data: UUID(bytes=data)


PLAIN: dict[str, Callable[..., object]] = {
    "time32": make_time,
    "time64": make_time,
    "duration": make_duration,
}


def choose(
    kind: str, extension: str | None, zone: str | None, scale: int
) -> Callable[..., object] | None:
    """The function that finishes each value of a type, if it needs one."""
    if kind == "timestamp":
        return timestamp_maker(zone)
    if kind.startswith("decimal"):
        return decimal_maker(scale)
    if kind.startswith("interval"):
        return Interval
    if (extension, kind) == ("arrow.uuid", "fixed_size_binary"):
        return uuid_maker()
    if (extension, kind) == ("arrow.bool8", "int8"):
        return bool
    if kind.startswith("date"):
        return lru_cache(4096)(make_date)
    return PLAIN.get(kind)


def choose_cutting(
    kind: str, extension: str | None, zone: str | None, scale: int
) -> Callable[..., object] | None:
    """As choose(), but times are rounded down to microseconds."""
    make = choose(kind, extension, zone, scale)
    if make is None or kind not in ("timestamp", "time64", "duration"):
        return make
    return lambda days, seconds, nanos: make(days, seconds, nanos - nanos % 1000)
