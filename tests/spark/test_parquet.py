"""Spark's own Parquet reader and writer, with nock's on the other side."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import nock
import pyarrow as pa
import pytest

pytestmark = pytest.mark.spark

ROWS = range(40_000)
START = datetime(1969, 12, 31, tzinfo=UTC)


def column(kind, value):
    return pa.array([value(i) if i % 7 else None for i in ROWS], kind)


TABLE = pa.table(
    {
        "id": pa.array(ROWS, pa.int64()),
        "flag": column(pa.bool_(), lambda i: i % 3 == 0),
        "small": column(pa.int8(), lambda i: i % 200 - 100),
        "ratio": column(pa.float32(), lambda i: i % 64 / 8),
        "price": column(pa.decimal128(9, 2), lambda i: Decimal(i - 50) / 100),
        "total": column(pa.decimal128(30, 4), lambda i: Decimal((i % 90 - 50) * 10**20)),
        "day": column(pa.date32(), lambda i: date(1960, 1, 1) + timedelta(i)),
        "at": column(pa.timestamp("us", "UTC"), lambda i: START + timedelta(0, i * 5, i)),
        "local": column(pa.timestamp("us"), lambda i: datetime(2020, 1, 1, i % 24)),
        "note": column(pa.string(), lambda i: f"{'é' * 40}{i:05}"),
        "raw": column(pa.binary(), lambda i: bytes([i % 256] * (i % 4))),
        "stops": column(
            pa.list_(pa.struct({"name": pa.string(), "waits": pa.list_(pa.int32())})),
            lambda i: [{"name": "a", "waits": [i, None]}, None, {"waits": []}][: i % 4],
        ),
        "extras": column(pa.map_(pa.string(), pa.float64()), lambda i: [("tip", i / 4)][: i % 2]),
    }
)


def assert_is_the_table(found):
    assert found.sort_by("id").cast(TABLE.schema).equals(TABLE)


# Snappy is left out, as Java's library for it does not load where musl is installed beside glibc.
@pytest.mark.parametrize("codec", [None, "none", "gzip", "lz4"])
def test_spark_reads_what_nock_writes(spark, tmp_path, codec):
    nock.write(TABLE, path := tmp_path / "table.parquet", compression=codec)
    frame = spark.read.option("parquet.page.verify-checksum.enabled", "true").parquet(str(path))
    assert_is_the_table(frame.toArrow())


def test_spark_skips_pages_by_the_index_and_loses_no_row(spark, tmp_path):
    nock.write(TABLE, path := tmp_path / "table.parquet")
    frame = spark.read.parquet(str(path))
    for condition in ("id = 20000", "price = 199.50", f"note = '{'é' * 40}20000'"):
        assert frame.where(condition).toArrow().to_pylist() == TABLE[20_000:20_001].to_pylist()


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "gzip"},
        {"parquet.writer.version": "v2", "compression": "zstd"},
        {"compression": "lz4"},
    ],
)
def test_nock_reads_what_spark_writes(spark, tmp_path, options):
    frame = spark.createDataFrame(TABLE).coalesce(1)
    frame.write.options(**options).parquet(str(tmp_path / "out"))
    (path,) = (tmp_path / "out").glob("*.parquet")
    assert_is_the_table(pa.table(nock.read(path)))


def test_spark_finds_columns_that_changed_since_it_wrote_them(spark, tmp_path):
    spark.range(3).coalesce(1).write.parquet(str(tmp_path / "out"), compression="gzip")
    table = nock.read(tmp_path / "out", types={"id": "utf8"})
    assert b"org.apache.spark.sql.parquet.row.metadata" in pa.table(table).schema.metadata
    nock.write(table, path := tmp_path / "changed.parquet")
    assert spark.read.parquet(str(path)).toArrow()["id"].to_pylist() == ["0", "1", "2"]
