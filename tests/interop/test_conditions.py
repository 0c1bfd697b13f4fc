"""Random conditions on random tables keep the rows that DuckDB keeps."""

import ctypes
import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

ROWS = 300
WORDS = ["", "a", "ab", "b", "żółć", "it's", "a_b", "shared prefix 1", "a shared prefix, and more"]
PATTERNS = ["%", "a%", "%b", "%a%", "_", "%_ó%", "a_b", "%pre_ix%e", "%sh%re%", "ab"]
START = datetime(2024, 2, 28)


def quoted(value):
    return "'" + str(value).replace("'", "''") + "'"


def integer(rng):
    return rng.randint(0, 20)


def quarter(rng):
    return rng.randint(-20, 20) / 4


def decimal(rng):
    return Decimal(quarter(rng))


def number(rng):
    return str(rng.choice([integer(rng), quarter(rng), quarter(rng) + 0.125, 1000, -1000]))


def word(rng):
    return rng.choice(WORDS)


def day(rng):
    return date(2024, 2, 28) + timedelta(rng.randint(0, 4))


def moment(rng):
    return START + timedelta(hours=6 * rng.randint(0, 12))


def clock(rng):
    return time(rng.randint(0, 5), 30)


def boolean(rng):
    return rng.random() < 0.5


# For each column: its type, and what makes a value. All but the numbers are quoted as literals.
COLUMNS = {
    "i8": (pa.int8(), integer),
    "i64": (pa.int64(), integer),
    "u16": (pa.uint16(), integer),
    "u64": (pa.uint64(), integer),
    "f32": (pa.float32(), quarter),
    "f64": (pa.float64(), quarter),
    "dec": (pa.decimal128(20, 2), decimal),
    "flag": (pa.bool_(), boolean),
    "born": (pa.date32(), day),
    "seen": (pa.timestamp("ms"), moment),
    "opens": (pa.time64("us"), clock),
    "name": (pa.string(), word),
    "large": (pa.large_string(), word),
    "viewed": (pa.string_view(), word),
    "coded": (pa.dictionary(pa.int8(), pa.string()), word),
    "s.f": (pa.int32(), integer),
}


def table_of(rng):
    columns = {"id": pa.array(range(ROWS))}
    for name, (type_, make) in COLUMNS.items():
        columns[name] = pa.array(
            [make(rng) if rng.random() < 0.8 else None for _ in range(ROWS)], type_
        )
    mask = pa.array([rng.random() < 0.2 for _ in range(ROWS)])
    columns["s"] = pa.StructArray.from_arrays([columns.pop("s.f")], ["f"], mask=mask)
    return pa.table(columns)


def literal(rng, make):
    if rng.random() < 0.03:
        return "null"
    if make in (integer, quarter, decimal):
        return number(rng)
    return quoted(day(rng) if make is moment and rng.random() < 0.5 else make(rng))


def condition(rng, depth):
    if depth and rng.random() < 0.7:
        parts = [condition(rng, depth - 1) for _ in range(rng.randint(1, 3))]
        return rng.choice(["(%s)", "not (%s)", "%s"]) % rng.choice([" and ", " OR "]).join(parts)
    name = rng.choice(list(COLUMNS))
    make, kind, negation = COLUMNS[name][1], rng.random(), rng.choice(["", "not "])
    if kind < 0.1:
        return f"{name} is {negation}null"
    if kind < 0.35:
        values = [literal(rng, make) for _ in range(rng.choice([1, 3, 15]))]
        return f"{name} {negation}in ({', '.join(values)})"
    if kind < 0.7 and make is word:
        return f"{name} {negation}like {quoted(rng.choice(PATTERNS))}"
    return f"{name} {rng.choice(['=', '!=', '<', '<=', '>', '>='])} {literal(rng, make)}"


def kept_ids(library, path, text):
    def call(name, *arguments):
        function = getattr(library, name)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    err, value, ids = ctypes.create_string_buffer(1024), ctypes.c_int64(), []
    stream = call(
        "nock_stream_where", call("nock_open", bytes(path), None, err), text.encode(), err
    )
    while batch := call("nock_stream_next", stream, err):
        column = call("nock_batch_column", batch, ctypes.c_int64(0))
        for i in range(call("nock_batch_length", batch).value):
            call("nock_get_int64", column, ctypes.c_int64(i), ctypes.byref(value), err)
            ids.append(value.value)
        call("nock_batch_release", batch)
    call("nock_stream_release", stream)
    assert not any(err.raw), err.raw.strip(b"\0")
    return ids


@pytest.mark.parametrize("seed", range(4))
def test_conditions_agree_with_duckdb(seed, tmp_path, libnock_path):
    rng = random.Random(seed)
    table = table_of(rng)
    path = tmp_path / "table.arrows"
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=130)
    library = ctypes.CDLL(str(libnock_path))
    database = duckdb.connect()
    database.from_arrow(table).create("t")
    for _ in range(80):
        text = condition(rng, rng.randint(0, 2))
        expected = database.sql(f"select id from t where {text} order by id").fetchall()
        assert kept_ids(library, path, text) == [row[0] for row in expected], text
