"""Folders that pyarrow, polars and DuckDB have partitioned."""

import datetime
import json
import subprocess

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

KEYS = ["year", "city", "day"]
TABLE = pa.table(
    {
        "id": range(60),
        "point": [{"x": i, "y": -i} for i in range(60)],
        "year": [2022 + i % 3 for i in range(60)],
        "city": ["São Paulo", "a/b=c", None, "Oslo"] * 15,
        "day": [datetime.date(2024, 1, 1 + i % 2) for i in range(60)],
    }
)


def by_pyarrow(form):
    return lambda path: ds.write_dataset(
        TABLE, path, format=form, partitioning=KEYS, partitioning_flavor="hive"
    )


WRITERS = {
    "parquet": by_pyarrow("parquet"),
    "arrow": by_pyarrow("ipc"),
    "polars": lambda path: pl.from_arrow(TABLE).write_parquet(path, partition_by=KEYS),
    "duckdb": lambda path: duckdb.from_arrow(TABLE).write_parquet(str(path), partition_by=KEYS),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_the_partitions_are_columns(write, tmp_path, build_folder):
    write(tmp_path / "t")

    def rows(*options):
        text = subprocess.check_output([build_folder / "nock", "cat", *options, tmp_path / "t"])
        return sorted(map(json.loads, text.splitlines()), key=lambda row: row["id"])

    expected = TABLE.set_column(4, "day", TABLE["day"].cast(pa.utf8()))
    assert rows() == expected.to_pylist()
    some = expected.filter((pc.field("year") > 2022) & (pc.field("id") < 30)).flatten()
    assert (
        rows("-c", "city,point.y,id", "--where", "year > 2022 and id < 30")
        == some.select(["city", "point.y", "id"]).to_pylist()
    )
    assert (
        rows("--where", "city is null") == expected.filter(pc.field("city").is_null()).to_pylist()
    )


def test_a_chosen_type_reaches_the_files_reader(tmp_path, build_folder):
    (tmp_path / "a=1").mkdir()
    table = pa.table({"at": [datetime.datetime(9999, 12, 31)]})
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(table, tmp_path / "a=1/0.parquet", **options)
    command = [build_folder / "nock", "cat", "-c", "a,at", "--type", "at=timestamp[s]", tmp_path]
    assert json.loads(subprocess.check_output(command)) == {"a": 1, "at": "9999-12-31T00:00:00"}
