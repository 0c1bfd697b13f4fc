"""What C needs from Python to make Python values: their classes, and time zones."""

from __future__ import annotations

from collections import namedtuple
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from ._nock import Error

EPOCH = datetime(1970, 1, 1)


class Interval(namedtuple("Interval", "months days nanoseconds")):
    """An interval of any of Arrow's three kinds."""

    __slots__ = ()


def find_zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "Z"):
        return UTC

    import re

    if offset := re.fullmatch(r"([+-])([01]\d|2[0-3])(?::?([0-5]\d))?", name):
        delta = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-delta if offset[1] == "-" else delta)

    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise Error(f"the time zone {name!r} is unknown here") from error


def recipe(kind: str, zone_name: str | None) -> tuple[type, object, object]:
    """For class_values.c: the class to call, its second argument if any, and the plan's `extra`."""
    if kind.startswith("decimal"):
        import decimal

        exact = decimal.Context(
            80,
            None,
            decimal.MIN_EMIN,
            decimal.MAX_EMAX,
            clamp=0,
            traps=[decimal.Rounded, decimal.Clamped],
        )
        return decimal.Decimal, None, exact.create_decimal
    if kind == "fixed_size_binary":
        import uuid

        return uuid.UUID, None, ("int", "is_safe", uuid.SafeUUID.unknown)
    if kind.startswith("interval"):
        return Interval, None, None
    if kind == "duration":
        return datetime, None, EPOCH
    if kind != "timestamp":
        return date if kind.startswith("date") else time, None, None
    zone = None if zone_name is None else find_zone(zone_name)
    return datetime, zone, None if zone is None or zone is UTC else zone.fromutc
