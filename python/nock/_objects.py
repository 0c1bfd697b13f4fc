"""What C needs from Python to read Python values: their classes, and help with the rarer ones."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta, timezone

from ._nock import know_class
from ._values import EPOCH, Interval

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class WithNanoseconds(tuple[datetime | timedelta, int]):
    """A time of pandas or NumPy as one of Python's own, and the nanoseconds that this lacks."""


# The classes that C reads, in the order of object_kind in objects.h. It knows the first by itself.
BUILT_IN = type(None), int, float, str, dict, list, bool, bytes, tuple
TIMES = datetime, date, time, timedelta, Interval, WithNanoseconds
DECIMAL_KIND, UUID_KIND = range(len(BUILT_IN + TIMES), len(BUILT_IN + TIMES) + 2)
CLASSES: set[type] = set(BUILT_IN)


def known(kind: int, class_: type) -> Any:
    if class_ not in CLASSES:
        know_class(kind, class_)
        CLASSES.add(class_)
    return class_


for _kind, _class in enumerate(TIMES, len(BUILT_IN)):
    known(_kind, _class)


def fixed_zone_class() -> type:
    return timezone


def zone_name(value: datetime) -> str | None:
    offset, zone = value.utcoffset(), value.tzinfo
    if offset is None:
        return None
    if not isinstance(zone, timezone):
        name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # of zoneinfo, of pytz
        if isinstance(name, str):
            return name
        if type(zone).__name__ not in ("tzoffset", "_FixedOffset"):  # of dateutil, of pytz
            return "UTC"
    minutes, rest = divmod(abs(offset), timedelta(minutes=1))
    if rest or not minutes:
        return "UTC"
    return f"{'-' if offset.days < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}"


def plain_number(value: Any) -> int | float:
    """A Decimal as the int that equals it, or as the float that is written with its digits."""
    if value.is_finite() and -(2**63) <= value < 2**64 and value == int(value):
        return int(value)
    if not value.is_nan() and type(value)(repr(float(value))) != value:
        raise ValueError(f"no int or float holds the Decimal {value}")
    return float(value)


def with_nanoseconds(value: datetime | timedelta, nanoseconds: int) -> object:
    return WithNanoseconds((value, nanoseconds)) if nanoseconds else value


def plain_numpy(numpy: Any, value: Any) -> object:
    if value is numpy.ma.masked:
        return None
    if value.dtype.names and not value.ndim:
        mask = numpy.ma.getmask(value)
        if mask is not numpy.ma.nomask and all(mask.tobytes()):
            return None
        return {name: value[name] for name in value.dtype.names}
    if isinstance(value, numpy.ndarray):
        if not value.ndim:
            return plain(value[()])
        return list(value) if value.dtype.kind in "mMV" else value.tolist()
    item = value.item()
    if value.dtype.kind in "mM" and isinstance(item, int):
        if numpy.datetime_data(value.dtype) != ("ns", 1):
            raise ValueError(f"{value!r} has no equal among Python's times")
        delta = timedelta(microseconds=item // 1000)
        return with_nanoseconds(EPOCH + delta if value.dtype.kind == "M" else delta, item % 1000)
    if type(item) not in CLASSES:
        raise TypeError(f"no Arrow type holds a {value.dtype}")
    return item


def plain(value: Any) -> object:
    """An equal value whose class is exactly one of CLASSES."""
    if type(value) in CLASSES:
        return value
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if numpy and isinstance(value, (numpy.generic, numpy.ndarray)):
        return plain_numpy(numpy, value)
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    match value:
        case int():
            return int.__index__(value)
        case float():
            return float.__float__(value)
        case str():
            return str.__str__(value)
        case bytes() | bytearray() | memoryview():
            return memoryview(value).tobytes()
        case Mapping():
            return dict(value)
        case tuple() if hasattr(value, "_fields"):
            return dict(zip(value._fields, value, strict=True))
        case list() | tuple() | range() | set() | frozenset():
            return list(value)
        case datetime():
            if not date.min.year <= value.year <= date.max.year:  # as a pandas.Timestamp may be
                raise ValueError(
                    f"a datetime cannot hold the year {value.year}; "
                    "give the column as a NumPy array or a pandas Series"
                )
            whole = datetime.combine(datetime.date(value), datetime.timetz(value))
            return with_nanoseconds(whole, getattr(value, "nanosecond", 0))
        case timedelta():
            delta = timedelta(value.days, value.seconds, value.microseconds)
            return with_nanoseconds(delta, getattr(value, "nanoseconds", 0))
        case date():
            return date(value.year, value.month, value.day)
        case time():
            return time(value.hour, value.minute, value.second, value.microsecond, value.tzinfo)
    # These take long to import, and there is no such value unless the program has done that.
    decimal, uuid = sys.modules.get("decimal"), sys.modules.get("uuid")
    if decimal and isinstance(value, decimal.Decimal):
        return known(DECIMAL_KIND, decimal.Decimal)(value)
    if uuid and isinstance(value, uuid.UUID):
        return known(UUID_KIND, uuid.UUID)(int=value.int)
    raise TypeError(f"no Arrow type holds a value of the class {type(value).__name__}")
