"""Programs that follow a release's docs keep working, and what it wrote keeps opening."""

import json
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest
from programs import blocks_of, compile_c, run_block

HERE = Path(__file__).parent
ROWS = [{"id": i, "tag": f"tag {i // 3}"} for i in range(40)]


def test_the_code_in_its_docs_runs(release, trips, libnock_path, tmp_path):
    blocks = [block for block in blocks_of(release) if not block.needs_spark]
    assert {block.language for block in blocks} == {"c", "python"}
    for i, block in enumerate(blocks):
        run_block(block, tmp_path / str(i), trips, libnock_path)


@pytest.mark.spark
def test_the_spark_code_in_its_docs_runs(release, trips, libnock_path, tmp_path):
    blocks = [block for block in blocks_of(release) if block.needs_spark]
    assert blocks
    for i, block in enumerate(blocks):
        run_block(block, tmp_path / str(i), trips, libnock_path)


def test_its_examples_do_what_they_did(release, release_build, libnock_path, tmp_path):
    """Each is built against the release and against this version, and run in turn."""
    sql = "SELECT 1 AS a, x'' AS b, 'é' AS c UNION ALL SELECT 2.5, x'00', NULL"
    commands = {
        "demo": ["trips.arrow"],
        "record": ["readings.arrow"],
        "graft": ["grafted.arrow"],
        "sum": ["readings.arrow", "celsius", "celsius"],
        "produce": [],
        "sqlite": [":memory:", sql, "query.arrow"],
    }
    assert set(commands) == {path.stem for path in (release / "examples").glob("*.c")}
    outcomes = []
    for top, library in (release, release_build / "libnock.so"), (HERE.parents[1], libnock_path):
        folder = tmp_path / str(len(outcomes))
        folder.mkdir()
        printed = {}
        for name, arguments in commands.items():
            program = tmp_path / name
            compile_c(release / f"examples/{name}.c", program, library, top, "-lsqlite3")
            printed[name] = subprocess.check_output([program, *arguments], cwd=folder)
        tables = {path.name: pa.ipc.open_file(path).read_all() for path in folder.iterdir()}
        outcomes.append((printed, {name: t.to_pylist() for name, t in tables.items()}))
    assert len(outcomes[0][1]) == 4
    assert outcomes[0] == outcomes[1]


@pytest.fixture(scope="session")
def record(release, release_build):
    program = release_build / "recorder"
    compile_c(HERE / "recorder.c", program, release_build / "libnock.so", release)
    return lambda path, how: subprocess.run([program, path, how], check=True)


@pytest.fixture
def run(nock_command):
    return lambda *arguments: subprocess.check_output([nock_command, *arguments], text=True)


def rows_in(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("name", ["a.arrow", "a.arrows"])
@pytest.mark.parametrize("options", [[], ["--compression", "lz4"], ["--compression", "zstd"]])
def test_files_that_it_converted_and_appended_to_open(
    release_build, record, run, tmp_path, name, options
):
    source, path = tmp_path / "source.arrows", tmp_path / name
    record(source, "finish")
    convert = [release_build / "nock", "convert", "--keep-batches", *options]
    subprocess.run([*convert, "--rows", ":20", source, path], check=True)
    assert rows_in(run("cat", path)) == ROWS[:20]
    subprocess.run([*convert, "--rows", "20:", "--append", source, path], check=True)
    assert rows_in(run("cat", path)) == ROWS
    run("convert", "--append", source, path)
    assert rows_in(run("cat", path)) == ROWS * 2


@pytest.mark.parametrize("name", ["a.arrow", "a.arrows"])
@pytest.mark.parametrize("how", ["finish", "abandon"])
def test_its_recordings_recover_and_go_on(record, run, tmp_path, name, how):
    source, path, saved = tmp_path / "source.arrows", tmp_path / name, tmp_path / "saved.arrow"
    record(source, "finish")
    record(path, how)
    if how == "finish" or name == "a.arrows":
        assert rows_in(run("cat", path)) == ROWS
    run("recover", path, saved)
    assert rows_in(run("cat", saved)) == ROWS
    run("convert", "--append", source, path)
    assert rows_in(run("cat", path)) == ROWS * 2
