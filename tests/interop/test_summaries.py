"""`nock stats` agrees with pyarrow and DuckDB on random tables."""

import json
import math
import random
import subprocess
from decimal import Decimal
from fractions import Fraction

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pytest


def integers(bits, *, signed=True):
    """Values of a random size, so that both narrow and wide ranges occur."""

    def draw(rng, size):
        used = max(1, round(bits * size))
        return rng.getrandbits(used) - (1 << used - 1 if signed else 0)

    return draw


def decimals(digits, scale):
    def draw(rng, size):
        most = 10 ** max(1, round(digits * size))
        return Decimal(f"{rng.randrange(1 - most, most) // rng.choice([1, most // 10])}E{-scale}")

    return draw


def floats(rng, size):
    return rng.choice([0.0, -0.0, rng.gauss(0, 1), rng.gauss(3, 10 ** (20 * size))])


def texts(rng, size):
    return "/" * round(24 * size) + "".join(rng.choices("\0az東", k=rng.randrange(7)))


KINDS = {
    pa.bool_(): lambda rng, size: rng.random() < size,
    pa.int8(): integers(8),
    pa.int32(): integers(32),
    pa.int64(): integers(64),
    pa.uint16(): integers(16, signed=False),
    pa.uint64(): integers(64, signed=False),
    pa.float32(): floats,
    pa.float64(): lambda rng, size: math.nan if rng.random() < size - 0.7 else floats(rng, size),
    pa.decimal128(38, 4): decimals(38, 4),
    pa.decimal256(70, 2): decimals(70, 2),
    pa.date32(): integers(18),
    pa.timestamp("us", "UTC"): integers(52),
    pa.string(): texts,
    pa.large_string(): texts,
}


def random_column(rng, kind, length):
    size, nulls = rng.random(), rng.choice([0, 0.1, 0.9])
    values = [KINDS[kind](rng, size) for _ in range(rng.choice([3, 100, length]))]
    return pa.array(
        [None if rng.random() < nulls else rng.choice(values) for _ in range(length)], kind
    )


def stats(nock_command, folder, table, batch_rows):
    with pa.ipc.new_file(folder / "t.arrow", table.schema) as writer:
        writer.write_table(table, batch_rows)
    done = subprocess.run(
        [nock_command, "stats", folder / "t.arrow"], capture_output=True, check=True
    )
    return {row["column"]: row for row in map(json.loads, done.stdout.splitlines())}


def assert_agrees(row, column):
    values = [value for value in column.to_pylist() if value is not None]
    numbers = [value for value in values if value == value]
    assert row["nulls"] == column.null_count
    assert row["distinct"] == len(set(numbers)) + (len(numbers) < len(values))
    assert not row["estimated"]
    for name, bound in pc.min_max(column).items():
        assert pa.scalar(row[name], pa.string()).cast(column.type).as_py() == (
            bound.as_py() if numbers else None
        )
    if not values or not isinstance(values[0], int | float | Decimal):
        assert row["mean"] is None
    elif len(numbers) < len(values):
        assert row["mean"] == "NaN"
    else:
        exact = sum(map(Fraction, values)) / len(values)
        slack = 1e-15 if isinstance(values[0], float) else 0
        assert row["mean"] == pytest.approx(float(exact), rel=slack, abs=0)


@pytest.mark.parametrize("seed", range(6))
def test_plain_and_encoded_columns_agree_with_pyarrow(nock_command, tmp_path, seed):
    rng, length = random.Random(seed), 2000
    plain = {str(kind): random_column(rng, kind, length) for kind in KINDS}
    columns, expected = dict(plain), dict(plain)
    for name, column in plain.items():
        columns[f"dictionary of {name}"] = column.dictionary_encode(rng.choice(["mask", "encode"]))
        columns[f"runs of {name}"] = pc.run_end_encode(column)
        expected[f"dictionary of {name}"] = expected[f"runs of {name}"] = column
    hidden = pa.array([rng.random() < 0.3 for _ in range(length)])
    columns["s"] = pa.StructArray.from_arrays(list(columns.values()), list(columns), mask=hidden)
    expected |= {
        f"s.{name}": pc.if_else(hidden, pa.scalar(None, column.type), column)
        for name, column in expected.items()
    }
    found = stats(nock_command, tmp_path, pa.table(columns), rng.choice([90, 1100, length]))
    assert found.pop("s")["nulls"] == hidden.true_count
    assert list(found) == list(expected)
    for name, column in expected.items():
        assert_agrees(found[name], column)


def test_large_and_nested_columns_agree_with_duckdb(nock_command, tmp_path):
    table = duckdb.sql("""
        select i, i * 0.25::double as quarter, 'user ' || i % 150000 as name, i % 100000 as edge,
               md5((i % 90000)::varchar) as digest, [i % 7, nullif(i % 5, 0)] as pair,
               {'a': i % 600, 'b': (i % 499)::varchar} as point, map {i % 3: i % 11} as lookup
        from range(300000) rows(i)
    """).to_arrow_table()
    found = stats(nock_command, tmp_path, table, 65536)
    for name in found:
        [(exact,)] = duckdb.from_arrow(table).aggregate(f"count(distinct {name})").fetchall()
        assert found[name]["estimated"] == (exact > 100_000)
        assert found[name]["distinct"] == pytest.approx(exact, rel=0.02 * (exact > 100_000))
    assert found == stats(nock_command, tmp_path, table, 65536)
