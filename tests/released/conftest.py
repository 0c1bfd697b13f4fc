"""Each released version, from the project's history."""

import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
RELEASES = {"0.1.0": "ff2668b"}


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    """The folder of a release's sources."""
    commit = RELEASES[request.param]
    archive = subprocess.run(["git", "archive", commit], cwd=TOP, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"this clone's history lacks {commit}, the release {request.param}")
    folder = tmp_path_factory.mktemp(request.param)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="session")
def release_build(release):
    """The folder that holds a release's `nock` and `libnock.so`."""
    options = ["-GNinja", "-DCMAKE_BUILD_TYPE=None"]
    subprocess.run(["cmake", "-S", release, "-B", release / "build", *options], check=True)
    subprocess.run(["ninja", "-C", release / "build", "nock", "libnock.so"], check=True)
    return release / "build"
