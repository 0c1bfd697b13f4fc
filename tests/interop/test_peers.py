"""Other Arrow implementations read what nock writes by default, and nock reads what they write."""

import io
import json
import os
import subprocess
import time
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


@pytest.fixture(params=["nock", "pyarrow", "polars", "arrow-rs", "Arrow JS"])
def foreign(request, path, framing, arrow_js):
    """The table as each implementation writes it."""
    is_file, table = framing == "file", TABLE.unify_dictionaries()
    if request.param == "nock":
        nock.write(TABLE, path, compression="lz4")
    elif request.param == "pyarrow":
        with (pa.ipc.new_file if is_file else pa.ipc.new_stream)(path, SCHEMA) as writer:
            writer.write_table(table)
    elif request.param == "polars":
        frame = pl.DataFrame(TABLE)
        (frame.write_ipc if is_file else frame.write_ipc_stream)(path)
    elif request.param == "arrow-rs":
        (arro3.io.write_ipc if is_file else arro3.io.write_ipc_stream)(table, path)
    else:
        arrow_js("write", path, framing, data=json.dumps(BATCHES))
    return path


def later_rows(path):
    """A file of further rows, with new cities, in the schema of the one at `path`."""
    more = path.with_name("more.arrow")
    table = pa.table(columns(150_000, 170_000), SCHEMA)
    nock.write(table.cast(pa.schema(nock.open(path).schema)), more)
    return more


def count_deltas(path):
    reader = pa.ipc.open_stream(path)
    reader.read_all()
    return reader.stats.num_dictionary_deltas


def assert_peers_read(path, framing, rows, has_deltas=False):
    reader = pa.ipc.open_file(path) if framing == "file" else pa.ipc.open_stream(path)
    table = reader.read_all()
    table.validate(full=True)
    frames = [pl.DataFrame(table)]
    if not has_deltas:
        frames.append(pl.read_ipc(path) if framing == "file" else pl.read_ipc_stream(path))
    for frame in frames:
        assert frame.cast({"city": pl.String}).equals(pl.DataFrame(columns(0, rows)))


def test_peers_read_what_is_appended_and_what_is_recovered(foreign, framing, nock_command):
    # Arrow JS writes deltas, and polars reads no stream that has them.
    has_deltas = framing == "stream" and count_deltas(foreign) > 0
    subprocess.run([nock_command, "convert", "--append", later_rows(foreign), foreign], check=True)
    assert_peers_read(foreign, framing, 170_000, has_deltas)

    saved = foreign.with_stem("saved")
    os.truncate(foreign, foreign.stat().st_size - 5_000)
    subprocess.run([nock_command, "recover", foreign, saved], check=True)
    assert_peers_read(saved, framing, 150_000)


def read_with_pyarrow(path, framing):
    table = (pa.ipc.open_file if framing == "file" else pa.ipc.open_stream)(path).read_all()
    table.validate(full=True)
    return table


def kill_appends(command, path, framing, kills):
    """Kills the append at moments spread over its run. Each time nock and pyarrow must read the old
    rows or all of them, and after the old rows a second try must add the new ones once."""
    before, old = path.read_bytes(), read_with_pyarrow(path, framing)
    start = time.monotonic()
    subprocess.run(command, check=True)
    span, whole = time.monotonic() - start, read_with_pyarrow(path, framing)
    for step in range(kills):
        path.write_bytes(before)
        with subprocess.Popen(command) as process:
            time.sleep(span * step / kills)
            process.kill()
        table = read_with_pyarrow(path, framing)
        assert table.equals(old) or table.equals(whole)
        assert pa.table(nock.read(path)).equals(table)
        if len(table) == len(old) and path.read_bytes() != before:
            subprocess.run(command, check=True)
            assert read_with_pyarrow(path, framing).equals(whole)


def test_a_killed_append_leaves_the_old_rows_or_all_whoever_wrote_the_file(
    foreign, framing, nock_command
):
    command = [nock_command, "convert", "--append", later_rows(foreign), foreign]
    kill_appends(command, foreign, framing, 12)


def test_500_kills_of_an_append_leave_the_old_rows_or_all(path, framing, nock_command):
    # The footer is longer than a page, and the new rows outgrow their first room.
    nock.write(TABLE.slice(0, 2_000), path, batch_rows=10)
    nock.write(TABLE.slice(30_000, 20_000), more := path.with_name("more.arrow"))
    command = [nock_command, "convert", "--append", "--batch-rows", "2000", more, path]
    kill_appends(command, path, framing, 500)


@pytest.fixture(scope="module")
def recorder(tmp_path_factory, libnock_path):
    source, program = Path(__file__).with_name("recorder.c"), tmp_path_factory.mktemp("c") / "run"
    options = [f"-I{source.parents[2] / 'include'}", f"-Wl,-rpath,{libnock_path.parent}"]
    subprocess.run(["cc", *options, source, libnock_path, "-o", program], check=True)
    return program


def test_peers_read_a_recording_after_each_flush(path, framing, recorder):
    """Each batch brings a new city, and there are more batches than the first footer can list."""
    expected = {"id": [], "city": []}
    schema = pa.schema([SCHEMA.field("id"), SCHEMA.field("city")])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([recorder, path], **pipes) as process:
        with pa.ipc.new_stream(process.stdin, schema) as feed:
            for i in range(100):
                batch = {"id": [2 * i, 2 * i + 1], "city": [f"東 {i}", "東 0"]}
                feed.write_batch(pa.record_batch(batch, schema))
                assert process.stdout.readline() == b"flushed\n"
                for name, values in batch.items():
                    expected[name] += values
                assert read_with_pyarrow(path, framing).to_pydict() == expected
                if framing == "file":
                    assert pa.ipc.open_file(path).get_batch(i).to_pydict() == batch
                    assert pl.scan_ipc(path).select(pl.len()).collect().item() == 2 * i + 2
                    assert pa.table(arro3.io.read_ipc(path)).to_pydict() == expected
                frame = pl.read_ipc(path) if framing == "file" else pl.read_ipc_stream(path)
                assert frame.to_dict(as_series=False) == expected
                assert nock.open(path).batch(i)["city"].to_pylist() == batch["city"]
        process.stdin.close()
    assert process.returncode == 0
    assert read_with_pyarrow(path, framing).to_pydict() == expected
