"""Under the statistics and page indexes of other writers, a condition keeps the same rows."""

import random
from datetime import datetime, timedelta
from decimal import Decimal

import arro3.io
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import text_values as text

ROWS = 5000
POOLS = {
    "i": (pa.int16(), [-300, -1, 0, 1, 300]),
    "u": (pa.uint64(), [0, 5, 2**63, 2**64 - 1]),
    "f": (pa.float64(), [float("-inf"), -1.5, -0.0, 0.0, 1.5, float("nan")]),
    "d": (pa.decimal128(25, 2), [Decimal(n) for n in ("-1e20", "-0.01", "0", "1.28", "1e20")]),
    "t": (pa.timestamp("ms"), [datetime(1970, 1, 1) + timedelta(n) for n in (-9, 0, 9)]),
    "s": (pa.string(), ["", "a", "ab", "é", "\U0010ffff" * 80, "x" * 300, "x" * 300 + "y"]),
    "b": (pa.bool_(), [False, True]),
}
WRITERS = {
    "pyarrow": lambda table, path: pq.write_table(
        table, path, 500, write_page_index=True, data_page_size=1, write_batch_size=13
    ),
    "polars": lambda table, path: pl.from_arrow(table).write_parquet(
        path, row_group_size=200, data_page_size=64
    ),
    "arrow-rs": lambda table, path: arro3.io.write_parquet(
        table, path, max_row_group_size=500, data_page_row_count_limit=13, write_batch_size=13
    ),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(
        str(path), row_group_size=2048
    ),
}


def column(rng, kind, pool):
    values = []
    while len(values) < ROWS:
        values += [rng.choice([*pool, None])] * rng.choice([1, 1, 20, 300, 1500])
    return pa.array(values[:ROWS], kind)


def condition(rng, depth):
    if depth and rng.random() < 0.5:
        parts = condition(rng, depth - 1), rng.choice(["and", "or"]), condition(rng, depth - 1)
        return f"({' '.join(parts)})"
    name = rng.choice(list(POOLS))
    test = f"{rng.choice(['=', '!=', '<', '<=', '>', '>='])} '{rng.choice(POOLS[name][1])}'"
    subject = rng.choice([name, f"n.{name}"])
    return f"{rng.choice(['', 'not '])}{subject} {rng.choice([test, test, test, 'is null'])}"


@pytest.mark.parametrize("writer", WRITERS)
def test_skipping_changes_no_result(nock_command, tmp_path, writer):
    rng = random.Random(writer)
    columns = {name: column(rng, *pool) for name, pool in POOLS.items()}
    mask = column(rng, pa.bool_(), [False, False, True]).fill_null(False)
    nested = pa.StructArray.from_arrays(list(columns.values()), list(columns), mask=mask)
    path, twin = tmp_path / "a.parquet", tmp_path / "a.arrow"
    WRITERS[writer](pa.table({"row": range(ROWS), **columns, "n": nested}), path)
    text.run(nock_command, "convert", path, twin)
    for _ in range(150):
        options = "-c", "row", "--where", condition(rng, 2)
        found, expected = (text.run(nock_command, "cat", p, *options).stdout for p in (path, twin))
        assert found == expected, options
