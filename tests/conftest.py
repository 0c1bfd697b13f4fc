"""Where the tests find nock's build and the outside test files."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("NOCK_BUILD", Path(__file__).parents[1] / "build")).resolve()


def built(name):
    path = BUILD / name
    if not path.exists():
        pytest.fail(f"{path} is missing; run `make`, or set NOCK_BUILD to a build folder")
    return path


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where the outside files are known to be there, no test that uses them may be skipped."""
    report = yield
    folders = {"gold_folder", "corpus_folder", "parquet_folder"}
    uses_them = folders & set(getattr(item, "fixturenames", ()))
    if report.skipped and uses_them and os.environ.get("NOCK_REQUIRE_TEST_DATA"):
        report.outcome = "failed"
        report.longrepr = f"skipped, though NOCK_REQUIRE_TEST_DATA is set: {report.longrepr}"
    return report


def outside(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to {what}")
    path = Path(os.environ[variable])
    if not path.is_dir():
        pytest.fail(f"{variable} names {path}, which is not a folder")
    return path


@pytest.fixture(scope="session")
def nock_command():
    """The path of the `nock` command."""
    return built("nock")


@pytest.fixture(scope="session")
def libnock_path():
    """The path of the shared library, for ctypes."""
    return built("libnock.so")


@pytest.fixture(scope="session")
def gold_folder():
    """The folder that holds Apache Arrow's gold integration files."""
    return outside("ARROW_TEST_DATA", "the data folder of apache/arrow-testing")


@pytest.fixture(scope="session")
def corpus_folder():
    """The folder of awkward and invalid files: INDEX.tsv, valid/, expected/ and invalid/."""
    return outside("NOCK_TEST_CORPUS", "a corpus folder that holds INDEX.tsv")


@pytest.fixture(scope="session")
def parquet_folder():
    """The folder of Apache Parquet's test files."""
    return outside("PARQUET_TEST_DATA", "the data folder of apache/parquet-testing")


@pytest.fixture(scope="session")
def build_folder():
    return BUILD


@pytest.fixture(scope="session")
def trips(tmp_path_factory):
    """The file that `make demo` writes."""
    path = tmp_path_factory.mktemp("demo") / "trips.arrow"
    subprocess.run([built("examples/example_demo"), path], check=True)
    return path
