"""Other Arrow implementations read what nock writes by default, and nock reads what they write."""

import io
import json
import os
import subprocess
from pathlib import Path

import arro3.io
import duckdb
import nock
import polars as pl
import pyarrow as pa
import pytest

SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "fare": pa.float64(),
        "city": pa.dictionary(pa.int32(), pa.string()),
        "tags": pa.list_(pa.string()),
    }
)


def columns(start, stop):
    """The cities change with every 40,000 rows, so also from one default batch to the next."""
    rows = range(start, stop)
    return {
        "id": list(rows),
        "fare": [i / 8 if i % 5 else None for i in rows],
        "city": [f"東 {i // 40_000}.{i % 3}" if i % 7 else None for i in rows],
        "tags": [["é", ""][: i % 3] if i % 11 else None for i in rows],
    }


BATCHES = [columns(start, start + 50_000) for start in (0, 50_000, 100_000)]
EXPECTED = columns(0, 150_000)
TABLE = pa.Table.from_batches([pa.record_batch(batch, SCHEMA) for batch in BATCHES])


@pytest.fixture
def arrow_js(build_folder):
    def run(*arguments, data=None):
        command = ["node", Path(__file__).with_name("arrow_js.cjs"), *arguments]
        environment = os.environ | {"NODE_PATH": str(build_folder / "node/node_modules")}
        return subprocess.check_output(command, input=data, env=environment, text=True)

    return run


@pytest.fixture(params=["file", "stream"])
def framing(request):
    return request.param


@pytest.fixture
def path(tmp_path, framing):
    return tmp_path / ("data.arrow" if framing == "file" else "data.arrows")


@pytest.fixture
def written(path):
    nock.write(TABLE, path)
    assert nock.open(path).num_batches == 3
    return path


def assert_nock_reads(path):
    assert {name: nock.read(path)[name].to_pylist() for name in EXPECTED} == EXPECTED


def test_pyarrow_reads_nock(written, framing):
    reader = pa.ipc.open_file(written) if framing == "file" else pa.ipc.open_stream(written)
    table = reader.read_all()
    table.validate(full=True)
    assert table.to_pydict() == EXPECTED


def test_polars_reads_nock(written, framing):
    frame = pl.read_ipc(written) if framing == "file" else pl.read_ipc_stream(written)
    assert frame.to_dict(as_series=False) == EXPECTED


def test_arrow_rs_reads_nock(written, framing):
    read = arro3.io.read_ipc if framing == "file" else arro3.io.read_ipc_stream
    assert pa.table(read(written)).to_pydict() == EXPECTED


def test_arrow_js_reads_nock(written, arrow_js):
    assert json.loads(arrow_js("read", written)) == EXPECTED


# DuckDB has no IPC code of its own, so the rows go between it and nock as a C stream.
def test_duckdb_reads_nock(written):
    rows = duckdb.from_arrow(nock.open(written)).fetchall()
    assert rows == list(zip(*EXPECTED.values(), strict=True))


def test_nock_reads_duckdb(path):
    nock.write(duckdb.from_arrow(TABLE), path)
    assert_nock_reads(path)


@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
def test_nock_reads_pyarrow(path, framing, codec):
    new = pa.ipc.new_file if framing == "file" else pa.ipc.new_stream
    options = pa.ipc.IpcWriteOptions(compression=codec, unify_dictionaries=framing == "file")
    with new(path, SCHEMA, options=options) as writer:
        writer.write_table(TABLE)
    assert_nock_reads(path)


@pytest.mark.parametrize("codec", ["uncompressed", "lz4", "zstd"])
def test_nock_reads_polars(path, framing, codec):
    frame = pl.DataFrame(TABLE)
    write = frame.write_ipc if framing == "file" else frame.write_ipc_stream
    write(path, compression=codec)
    assert_nock_reads(path)


@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
def test_nock_reads_arrow_rs(path, framing, codec):
    if framing == "file":  # its file writer refuses a dictionary that changes
        arro3.io.write_ipc(TABLE.unify_dictionaries(), path, compression=codec)
    else:
        arro3.io.write_ipc_stream(TABLE, path, compression=codec)
    assert_nock_reads(path)


def test_nock_reads_arrow_js(path, framing, arrow_js):
    arrow_js("write", path, framing, data=json.dumps(BATCHES))
    assert_nock_reads(path)


@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_peers_read_nocks_compressed_frames(codec):
    nock.write(TABLE, buffer := io.BytesIO(), compression=codec)
    assert pl.read_ipc(buffer.getvalue()).to_dict(as_series=False) == EXPECTED
    assert pa.table(arro3.io.read_ipc(io.BytesIO(buffer.getvalue()))).to_pydict() == EXPECTED
