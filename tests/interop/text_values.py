"""What the command's JSON Lines must hold, worked out from docs/text.md and not from nock."""

import base64
import datetime
import json
import math
import struct
import subprocess
import uuid
from decimal import Decimal

import pyarrow as pa

DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
CONVERSIONS = [(f, c) for f in ("file", "stream") for c in ("none", "lz4", "zstd")]


class Float:
    """Equal to a number that rounds to the same float of its width."""

    def __init__(self, value, bits):
        self.value, self.code = value, {16: "e", 32: "f", 64: "d"}[bits]

    def __eq__(self, found):
        if not math.isfinite(self.value):
            return found == json.dumps(self.value)
        return isinstance(found, Decimal) and (
            struct.pack(self.code, float(found)) == struct.pack(self.code, self.value)
        )

    def __repr__(self):
        return repr(self.value)


def binary(data):
    return base64.b64encode(data).decode()


def hex_uuid(data):
    return str(uuid.UUID(bytes=data))


def date(days):
    """The calendar repeats every 400 years, which takes it beyond Python's range."""
    cycles, day = divmod(days, 146097)
    near = datetime.date(1970, 1, 1) + datetime.timedelta(day)
    year = near.year + 400 * cycles
    return (f"{year:04}" if 0 <= year <= 9999 else f"{year:+05}") + near.strftime("-%m-%d")


def time(count, unit):
    seconds, fraction = divmod(abs(count), 10 ** DIGITS[unit])
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return "-" * (count < 0) + clock + (f".{fraction:0{DIGITS[unit]}}" if unit != "s" else "")


def timestamp(count, unit, zone=None):
    days, rest = divmod(count, 86400 * 10 ** DIGITS[unit])
    return f"{date(days)}T{time(rest, unit)}{'Z' if zone else ''}"


def date64(count):
    return timestamp(count, "ms") if count % 86_400_000 else date(count // 86_400_000)


def seconds(count, unit):
    return f"{Decimal(count).scaleb(-DIGITS[unit]).normalize():f}S"


def duration(count, unit):
    return "-" * (count < 0) + "PT" + seconds(abs(count), unit)


def interval(months=0, days=0, nanoseconds=0):
    parts = [
        (months, f"{months}M"),
        (days, f"{days}D"),
        (nanoseconds, "T" + seconds(nanoseconds, "ns")),
    ]
    return "P" + ("".join(text for value, text in parts if value) or "0D")


def record(names, values):
    result = {}
    for name, value in zip(names, values, strict=True):
        key, suffix = name, 2
        while key in result or (key != name and key in names):
            key, suffix = f"{name}_{suffix}", suffix + 1
        result[key] = value
    return result


def run(command, *arguments, status=0, **options):
    done = subprocess.run([command, *arguments], capture_output=True, check=False, **options)
    assert done.returncode == status, done.stderr.decode()
    return done


def json_lines(command, *arguments, **options):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    text = run(command, "cat", *arguments, **options).stdout.decode()
    return [
        json.loads(line, parse_float=Decimal, parse_constant=refuse) for line in text.splitlines()
    ]


def read_with_pyarrow(data):
    opener = pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream
    return opener(data).read_all()


def convert(command, path, framing, codec, *options):
    """What pyarrow makes of the converted file."""
    arguments = ["--framing", framing, "--compression", codec, *options]
    data = run(command, "convert", path, "-", *arguments).stdout
    assert data.startswith(b"ARROW1") == (framing == "file")
    return read_with_pyarrow(data)
