"""The data source, which is never registered by hand."""

import os
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import nock
import pyarrow as pa
import pyspark
import pyspark_nock
import pytest
from pyspark.sql import functions as F
from pyspark.sql.types import LongType, StructField, StructType

pytestmark = pytest.mark.spark


def load(spark, path, **options):
    paths = list(map(str, path)) if isinstance(path, list) else str(path)
    return spark.read.format("nock").options(**options).load(paths)


def save(frame, path, mode, **options):
    frame.write.format("nock").mode(mode).options(**options).save(str(path))


def ids(frame):
    return sorted(frame.toArrow()["id"].to_pylist())


def stored_ids(path):
    files = [path] if path.is_file() else path.iterdir()
    return sorted(i for file in files for i in pa.ipc.open_file(file).read_all()["id"].to_pylist())


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", ["data.arrow", "data.arrows"])
def test_a_file_with_changing_dictionaries_splits_over_both_executors(spark, tmp_path, name):
    rows = range(200_000)
    cities = [f"city {i // 30_000}" for i in rows]
    chunks = [pa.array(cities[i : i + 50_000]).dictionary_encode() for i in rows[::50_000]]
    nock.write(pa.table({"id": rows, "city": pa.chunked_array(chunks)}), tmp_path / name)

    def add_executor(batches):
        for batch in batches:
            yield batch.append_column("executor", pa.repeat(os.getppid(), len(batch)))

    frame = load(spark, tmp_path / name, partitionBytes=1)
    frame = frame.withColumn("part", F.spark_partition_id())
    found = frame.mapInArrow(add_executor, "id long, city string, part int, executor long")
    found = found.toArrow().sort_by("id")
    assert found.select(["id", "city"]).to_pydict() == {"id": list(rows), "city": cities}
    assert len(found["part"].unique()) == 4
    assert len(found["executor"].unique()) == 2


def test_folders_globs_lists_and_columns_choose_what_is_read(spark, tmp_path):
    (tmp_path / "more").mkdir()
    for i, name in enumerate(["a.arrow", "b.arrows", "more/c.arrow"]):
        nock.write(pa.table({"text": ["x"], "id": [i]}), tmp_path / name)
    (tmp_path / "_SUCCESS").touch()
    frame = load(spark, tmp_path, columns="id")
    assert (frame.columns, ids(frame)) == (["id"], [0, 1, 2])
    assert ids(load(spark, [f"file://{tmp_path}/*.arrow", tmp_path / "more"])) == [0, 2]

    nock.write(pa.table({"text": ["x"], "id": ["3"]}), tmp_path / "z.arrow")
    with pytest.raises(Exception, match=r"z\.arrow: column id: no type holds"):
        load(spark, tmp_path).count()
    with pytest.raises(Exception, match="no files"):
        load(spark, tmp_path / "*.absent")


def test_files_that_differ_meet_in_their_common_types(spark, tmp_path):
    first = {"id": pa.array([1], pa.int8()), "s": [{"a": None, "b": 1}]}
    nock.write(pa.table(first), tmp_path / "a.arrow")
    nock.write(pa.table({"s": [{"b": 2, "a": "x"}], "id": [2**40]}), tmp_path / "b.arrow")
    frame = load(spark, tmp_path)
    assert frame.schema.simpleString() == "struct<id:bigint,s:struct<a:string,b:bigint>>"
    assert sorted(frame.collect()) == [(1, (None, 1)), (2**40, ("x", 2))]

    nock.write(pa.table({"id": [3], "s": [{"c": 0.5}], "note": ["new"]}), tmp_path / "c.arrow")
    with pytest.raises(Exception, match=r"c\.arrow: column s\.a.*unify"):
        load(spark, tmp_path)
    rows = sorted(load(spark, tmp_path, unify=True).collect())
    assert rows[:2] == [(1, (None, 1, None), None), (3, (None, None, 0.5), "new")]


def test_rows_are_cast_to_the_file_that_they_are_appended_to(spark, tmp_path):
    path = tmp_path / "one.arrow"
    columns = {"id": pa.array([1], pa.int16()), "text": pa.array(["a"], pa.large_string())}
    nock.write(pa.table(columns), path)
    save(spark.sql("select 'b' as text, 2L as id"), path, "append")
    with pytest.raises(Exception, match="column id"):
        save(spark.sql("select 'c' as text, 70000L as id"), path, "append")
    assert stored_ids(path) == [1, 2]


def test_types_that_spark_lacks_are_converted(spark, tmp_path):
    moment, price = datetime(2024, 2, 29, 12, tzinfo=UTC), Decimal("1.50")
    same = {
        "uint8": (255, pa.uint8()),
        "uint64": (2**64 - 1, pa.uint64()),
        "float16": (1.5, pa.float16()),
        "view": ("é" * 20, pa.string_view()),
        "fixed": (b"ab", pa.binary(2)),
        "date64": (date(1969, 12, 31), pa.date64()),
        "zoned": (moment, pa.timestamp("ns", "Asia/Tokyo")),
        "naive": (datetime(2024, 1, 1), pa.timestamp("s")),
        "duration": (timedelta(seconds=-1), pa.duration("s")),
        "decimal32": (price, pa.decimal32(5, 2)),
        "thousands": (Decimal("12E3"), pa.decimal256(5, -3)),
        "pair": ([1, None], pa.list_(pa.uint16(), 2)),
        "list_view": ([price], pa.list_view(pa.decimal64(5, 2))),
        "map": ([("k", 1)], pa.map_(pa.large_string(), pa.uint32())),
        "struct": ({"a": ["x"]}, pa.struct({"a": pa.large_list(pa.string_view())})),
        "runs": ("x", pa.run_end_encoded(pa.int32(), pa.string())),
        "uuid": (b"u" * 16, pa.uuid()),
        "null": (None, pa.null()),
    }
    columns = {name: pa.array([value, None], kind) for name, (value, kind) in same.items()}
    columns["time"] = pa.array([3_600_001, None], pa.time32("ms"))
    columns["categories"] = pa.array(["x", None], pa.string_view()).dictionary_encode()
    nock.write(pa.table(columns), tmp_path / "types.arrow")
    first = {name: value for name, (value, _) in same.items()}
    first |= {"time": "01:00:00.001", "categories": "x"}
    expected = [first, dict.fromkeys(first)]

    save(load(spark, tmp_path / "types.arrow"), tmp_path / "copy.arrow", "overwrite")
    assert nock.read(tmp_path / "copy.arrow").to_pylist() == expected


def test_what_cannot_be_converted_is_refused_by_name(spark, tmp_path):
    columns = {
        "span": pa.array([(1, 2, 3)], pa.month_day_nano_interval()),
        "wide": pa.array([1], pa.decimal256(39)),
        "overfull": pa.array([100], pa.decimal128(3)).view(pa.decimal128(2)),
        "at": pa.array([1001], pa.timestamp("ns")),
    }
    nock.write(pa.table(columns), path := tmp_path / "odd.arrow")
    for name in columns:
        with pytest.raises(Exception, match=f"column '{name}'"):
            load(spark, path, columns=name).collect()
    (row,) = load(spark, path, columns="at", truncateTimes=True).collect()
    assert row.at == datetime(1970, 1, 1, microsecond=1)


@pytest.mark.parametrize("name", ["folder", "one.arrow"])
def test_saving_replaces_or_appends(spark, tmp_path, name):
    path = tmp_path / name
    save(spark.range(0, 3, numPartitions=4), path, "append", compression="zstd")
    save(spark.range(3, 5), path, "append")
    assert stored_ids(path) == [0, 1, 2, 3, 4]
    save(load(spark, path).where("id > 2"), path, "overwrite")
    assert stored_ids(path) == [3, 4]
    with pytest.raises(Exception, match="id"):
        save(spark.sql("select 'text' as id"), path, "append")
    save(spark.range(0), path, "overwrite")
    assert (load(spark, path).columns, stored_ids(path)) == (["id"], [])
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "mode"), [("old", "overwrite"), ("old.arrow", "append")])
def test_a_failed_job_leaves_everything_as_it_was(spark, tmp_path, name, mode):
    (tmp_path / "old").mkdir()
    for path in "old/part.arrow", "old.arrow":
        nock.write(pa.table({"id": [1]}), tmp_path / path)
    before = snapshot(tmp_path)
    rows = spark.range(100_000, numPartitions=4)
    failing = rows.select(
        F.when(rows.id == 99_999, F.raise_error("boom")).otherwise(rows.id).alias("id")
    )
    with pytest.raises(Exception, match="boom"):
        save(failing, tmp_path / name, mode)
    assert snapshot(tmp_path) == before


def test_a_task_that_is_tried_again_writes_its_rows_once(spark, tmp_path):
    def fail_first_attempt(batches):
        yield from batches
        if pyspark.TaskContext.get().attemptNumber() == 0:
            raise RuntimeError("first attempt")

    frame = spark.range(10, numPartitions=2).mapInArrow(fail_first_attempt, "id long")
    save(frame, tmp_path / "out", "overwrite")
    assert stored_ids(tmp_path / "out") == list(range(10))


@pytest.mark.parametrize("name", ["folder", "one.arrow"])
def test_sparks_own_types_come_back_and_can_be_appended(spark, tmp_path, name):
    path = tmp_path / name
    frame = spark.range(2, numPartitions=3).selectExpr(
        "id",
        """if(id = 0, parse_json('{"a": [1, 2.5]}'), null) as variant""",
        "array(named_struct('v', parse_json('7'))) as nested",
        "if(id = 0, interval '1-2' year to month, null) as months",
        "array(interval '3' year) as years",
        "interval '3' day as days",
        "timestamp '2024-02-29 12:00:00Z' as at",
        "map('k', timestamp '2024-02-29 12:00:00Z') as times",
    )
    save(frame.withMetadata("id", {"comment": "the key"}), path, "append")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    try:
        save(frame.withColumn("id", F.lit(None).cast("long")), path, "append")
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")

    found = load(spark, path)
    assert found.schema["variant"].dataType.simpleString() == "variant"
    assert found.schema["months"].dataType.simpleString() == "interval year to month"
    if path.is_file():
        assert found.schema["id"].metadata == {"comment": "the key"}
    values = ["to_json(variant)", "to_json(nested[0].v)", "int(months)", "int(years[0]) / 12"]
    values += ["days", "unix_seconds(at)", "unix_seconds(times.k)"]
    same = ("7", 3, timedelta(3), 1709208000, 1709208000)
    expected = [('{"a":[1,2.5]}', same[0], 14, *same[1:]), (None, same[0], None, *same[1:])]
    rows = found.selectExpr(*values).collect()
    assert sorted(map(tuple, rows), key=str) == sorted(expected * 2, key=str)


def commit(target, overwrite, rows):
    """Does the driver's part of a job whose one task wrote `rows`, without starting Spark."""
    schema = pyspark_nock.conversions.from_arrow_schema(rows.schema)
    writer = pyspark_nock.Writer(schema, overwrite, {"path": str(target)})
    nock.write(rows, part := writer.staging / "part.arrow")
    try:
        writer.commit([pyspark_nock.Part(part, False)])
    except BaseException:
        writer.abort([])
        raise


@pytest.mark.parametrize("nested", [False, True])
def test_nulls_can_be_appended_to_a_file_that_forbids_them(tmp_path, nested):
    def rows(values, nullable):
        field = pa.field("id", pa.int64(), nullable)
        if nested:
            field, values = pa.field("id", pa.list_(field)), [values]
        return pa.table([values], pa.schema([field]))

    nock.write(rows([1], False), path := tmp_path / "one.arrow", "stream")
    commit(path, False, rows([2], True))
    assert pa.ipc.open_stream(path.read_bytes()).schema == rows([1], False).schema
    commit(path, False, rows([None], True))
    expected = pa.concat_tables(rows([value], True) for value in (1, 2, None))
    assert pa.ipc.open_stream(path.read_bytes()).read_all() == expected


@pytest.mark.parametrize(
    "path", ["dbfs:/out", "s3a://b/out", "hdfs:out", "my-fs+2:/out", "file://host/out", ""]
)
def test_a_path_with_a_scheme_is_never_taken_for_a_local_one(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    source = pyspark_nock.DefaultSource({"path": path})
    with pytest.raises(ValueError, match="not a local path"):
        source.writer(StructType([StructField("id", LongType())]), True)
    with pytest.raises(ValueError, match="not a local path"):
        source.schema()
    assert not list(tmp_path.iterdir())


def test_local_paths_may_have_the_file_scheme_or_a_later_colon():
    for text in "/a/b:c", "file:/a/b:c", "FILE:///a/b:c", "file://localhost/a/b:c":
        assert pyspark_nock.local_path(text) == Path("/a/b:c")


def test_an_overwrite_keeps_the_old_folder_until_the_new_is_synced(tmp_path, monkeypatch):
    commit(target := tmp_path / "out", True, pa.table({"id": [1]}))
    before, synced = snapshot(tmp_path), []

    def failing_sync(path):
        synced.append(path.name)
        if path == tmp_path and stored_ids(target) == [2]:
            raise OSError("the disk failed")

    monkeypatch.setattr(pyspark_nock, "sync", failing_sync)
    with pytest.raises(OSError, match="the disk failed"):
        commit(target, True, pa.table({"id": [2]}))
    assert "new" in synced[:-1]
    assert snapshot(tmp_path) == before
