import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest

COPY = "import nock, sys; nock.write(nock.open(sys.argv[1]), sys.argv[2], compression='zstd')"


@pytest.fixture
def wheel(build_folder):
    (path,) = build_folder.glob("dist/*.whl")
    return path


@pytest.fixture
def check_pip_install(run, check_copy, tmp_path):
    def check_pip_install(requirement):
        run(sys.executable, "-m", "venv", "--without-pip", "venv")
        # The wheel is the optimised build; these only show that nothing is missing.
        pip = [sys.executable, "-m", "pip", "--python", "venv/bin/python"]
        run(*pip, "install", "--no-cache-dir", requirement, SKBUILD_CMAKE_BUILD_TYPE="None")
        assert run(*pip, "list", "--format=freeze").split("==")[::2] == ["nock"]
        check_copy("venv/bin/python", "-c", COPY)
        assert (tmp_path / "venv/bin/nock").read_bytes().startswith(b"\x7fELF")
        check_copy("venv/bin/nock", "convert")

    return check_pip_install


def test_pip_installs_the_wheel(wheel, check_pip_install):
    check_pip_install(wheel)


def test_pip_installs_the_sdist(top, run, tmp_path, check_pip_install):
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", "dist", top)
    check_pip_install(*tmp_path.glob("dist/*.tar.gz"))


def test_pip_installs_a_git_url(top, commit, check_pip_install):
    check_pip_install(f"git+{top.as_uri()}@{commit}")


def newer_python(version):
    """An interpreter of this version from pyenv or the PATH."""
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    for python in *pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}"):
        if python and subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return python
    pytest.skip(f"Python {version} is not installed")


# Each None that the module gave without a reference would lower the count, and at zero 3.11 aborts.
EXERCISE = """
import io, nock, sys
table = nock.read("nulls.arrow")
def work():
    nock.write(table, out := io.BytesIO(), "stream", metadata={"key": "value"})
    reader = nock.open(io.BufferedReader(io.BytesIO(out.getvalue())))
    assert reader.num_rows is None and [batch.to_pylist() for batch in reader] == [[{"n": None}]]
work()
before = sys.getrefcount(None)
for _ in range(1000):
    work()
assert sys.getrefcount(None) > before - 500
"""


def test_a_wheel_built_by_a_newer_python_works_on_this_one(top, run, tmp_path):
    pip = [sys.executable, "-m", "pip", "--python", newer_python("3.13")]
    run(*pip, "install", "--no-cache-dir", "--target", "site", top, SKBUILD_CMAKE_BUILD_TYPE="None")
    table = pa.table({"n": pa.nulls(1, pa.int8())})
    with pa.ipc.new_file(tmp_path / "nulls.arrow", table.schema) as writer:
        writer.write_table(table)
    run(sys.executable, "-c", EXERCISE, PYTHONPATH="site")


def test_the_wheel_is_small_and_needs_only_the_c_library(wheel, run, tmp_path):
    assert "-cp311-abi3-" in wheel.name
    assert wheel.stat().st_size < 4_000_000
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    licences = {path.suffix for path in tmp_path.glob("*.dist-info/licenses/*")}
    assert licences == {"", ".brotli", ".lz4", ".snappy", ".xxhash", ".zlib", ".zstd"}
    assert (tmp_path / "nock/py.typed").exists()
    assert (tmp_path / "nock/_nock.pyi").exists()

    (command,) = tmp_path.glob("*.data/scripts/nock")
    for binary in command, "nock/_nock.abi3.so":
        needed = [line for line in run("readelf", "-d", binary).splitlines() if "NEEDED" in line]
        assert all(any(name in line for name in ("libc.", "libm.", "ld-linux")) for line in needed)
    exported = run("nm", "--dynamic", "--defined-only", "-j", "nock/_nock.abi3.so")
    assert exported.split() == ["PyInit__nock"]
