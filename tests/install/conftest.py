"""Each check works in an empty folder outside the checkout."""

import os
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest

TABLE = pa.table(
    {
        "id": range(5000),
        "city": pa.array(["Oslo", "東京", None, "Lima"] * 1250).dictionary_encode(),
        "tags": [[f"é{i}"] * (i % 3) for i in range(5000)],
    }
)


@pytest.fixture(scope="session")
def top():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def commit(top):
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=top, text=True).strip()


@pytest.fixture
def run(tmp_path):
    """Runs a command in the test's folder and gives its output. Keywords join the environment."""

    def run(*command, **variables):
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        if result.returncode:
            raise RuntimeError(f"{command} failed:\n{result.stdout}{result.stderr}")
        return result.stdout

    return run


@pytest.fixture
def check_copy(run, tmp_path):
    """Checks that `COMMAND IN OUT` copies files that pyarrow compressed."""

    def check_copy(*command, codecs=("lz4", "zstd"), **variables):
        for codec in codecs:
            options = pa.ipc.IpcWriteOptions(compression=codec)
            with pa.ipc.new_file(tmp_path / "in.arrow", TABLE.schema, options=options) as writer:
                writer.write_table(TABLE, max_chunksize=1000)
            run(*command, "in.arrow", "out.arrow", **variables)
            assert pa.ipc.open_file((tmp_path / "out.arrow").read_bytes()).read_all() == TABLE
            (tmp_path / "out.arrow").unlink()

    return check_copy
