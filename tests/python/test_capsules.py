import io

import arro3.core
import duckdb
import nanoarrow
import nock
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


@pytest.mark.parametrize("load", [nock.open, nock.read])
def test_other_libraries_take_readers_and_tables(path, table, load):
    rows = load(path)
    assert pa.table(rows).equals(table, check_metadata=True)
    assert pl.DataFrame(rows).to_dicts() == table.to_pylist()
    assert pd.DataFrame.from_arrow(rows).equals(table.to_pandas())
    assert duckdb.sql("select sum(id), count(city) from rows").fetchall() == [(4950, 67)]
    assert pa.table(arro3.core.Table.from_arrow(rows)) == table
    assert nanoarrow.Array(rows).to_pylist() == table.to_pylist()


def test_duckdb_takes_a_stream_that_can_be_read_once(table, encode):
    rows = nock.open(io.BufferedReader(io.BytesIO(encode(table))))
    assert rows.num_rows is None
    assert duckdb.sql("select sum(id) from rows").fetchall() == [(4950,)]


def test_batches_columns_and_schemas_speak_the_protocol(path, table):
    rows = nock.read(path)
    batch = next(iter(rows))
    assert pa.schema(rows.schema).equals(table.schema, check_metadata=True)
    assert pa.field(rows.schema["city"]) == table.field("city")
    assert pa.record_batch(batch) == table.to_batches()[0]
    assert pl.DataFrame(batch).height == 30
    assert pa.chunked_array(rows["city"]) == table["city"]
    assert pa.array(rows["city"]) == table["city"].combine_chunks()
    assert pa.array(batch["city"]) == table["city"].chunk(0)
    assert pl.Series(rows["city"]).equals(pl.DataFrame(table)["city"], check_names=True)


def test_nothing_is_copied(path):
    rows = nock.read(path, rows=slice(30))
    address = rows["fare"].to_numpy().ctypes.data
    assert pa.table(rows)["fare"].chunk(0).buffers()[1].address == address
    assert pa.array(next(iter(rows))["fare"]).buffers()[1].address == address
    assert pl.DataFrame(rows)["fare"].to_numpy().ctypes.data == address


def test_a_requested_schema_is_accepted(path):
    wanted = pa.schema({"id": pa.int32()})
    rows = nock.read(path, columns=["id"])
    assert pa.table(rows, schema=wanted).schema == wanted
    assert pa.record_batch(next(iter(rows)), schema=wanted).schema == wanted
    assert pa.array(rows["id"], pa.int32()).type == pa.int32()


def test_a_capsule_that_nobody_takes_releases_its_data(table, encode):
    mutable = bytearray(encode(table))
    rows = nock.read(mutable, memory_map=True)
    capsules = [rows.__arrow_c_stream__(), rows["id"].__arrow_c_stream__()]
    capsules += next(iter(rows)).__arrow_c_array__()
    del rows
    with pytest.raises(BufferError):
        mutable.clear()
    capsules.clear()
    mutable.clear()


def test_writing_gives_the_producers_memory_back(path):
    before = pa.total_allocated_bytes()
    nock.write(pa.table({"n": range(1000)}), path)
    nock.write(pa.chunked_array([range(1000)]), path)
    nock.write(pa.array(range(1000)), path)
    assert pa.total_allocated_bytes() == before
