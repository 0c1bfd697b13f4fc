import sys
import zipfile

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


def test_the_wheel_is_small_and_needs_only_the_c_library(wheel, run, tmp_path):
    assert "-cp311-abi3-" in wheel.name
    assert wheel.stat().st_size < 2_000_000
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    licences = {path.suffix for path in tmp_path.glob("*.dist-info/licenses/*")}
    assert licences == {"", ".jansson", ".lz4", ".xxhash", ".zstd"}
    assert (tmp_path / "nock/py.typed").exists()
    assert (tmp_path / "nock/_nock.pyi").exists()

    (command,) = tmp_path.glob("*.data/scripts/nock")
    for binary in command, "nock/_nock.abi3.so":
        needed = [line for line in run("readelf", "-d", binary).splitlines() if "NEEDED" in line]
        assert all(any(name in line for name in ("libc.", "libm.", "ld-linux")) for line in needed)
    exported = run("nm", "--dynamic", "--defined-only", "-j", "nock/_nock.abi3.so")
    assert exported.split() == ["PyInit__nock"]
