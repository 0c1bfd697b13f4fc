"""Fetches what the ports need beyond the system's compilers, once, into build/ports/supplies."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PORTS = TOP / "build/ports"
SUPPLIES = PORTS / "supplies"


def run(*command, cwd=None, **variables):
    """Runs a command and gives its output. Keywords join the environment."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if result.returncode:
        raise RuntimeError(f"{command} failed:\n{result.stdout}")
    return result.stdout


def made_once(folder, make):
    """Calls `make` with the folder, unless that has succeeded before."""
    stamp = folder.with_name(f"{folder.name}.stamp")
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        make(folder)
        stamp.touch()
    return folder


def from_debian(architecture, *packages):
    script = TOP / "scripts/debian-libraries.sh"
    return made_once(SUPPLIES / architecture, lambda to: run(script, to, architecture, *packages))


def sources():
    return from_debian("source", "cmocka", "lz4", "libzstd", "zlib")


def i386_libraries():
    names = "brotli", "lz4", "snappy", "zstd"
    return from_debian(
        "i386",
        "libc6",
        "libgcc-s1",
        "zlib1g-dev",
        "libstdc++-12-dev",
        *(f"lib{n}-dev" for n in names),
    )


def from_conda(name, platform, *packages):
    def create(folder):
        if not shutil.which("micromamba"):
            raise RuntimeError("Install micromamba, which fetches libraries for Windows and macOS.")
        command = "micromamba", "create", "--yes", "--no-pyc", "--channel", "conda-forge"
        systems = {"CONDA_OVERRIDE_OSX": 13, "CONDA_OVERRIDE_WIN": 10}
        run(*command, "--prefix", folder, "--platform", platform, *packages, **systems)

    return made_once(SUPPLIES / name, create)


def windows_python():
    """Python for Windows, with the codecs in its folder Library."""
    return from_conda("windows", "win-64", "python=3.11", "lz4-c", "zstd", "zlib")


def macos_libraries(platform):
    return from_conda(platform, platform, "lz4-c", "zstd", "zlib", "libiconv")


def free_threaded_python():
    return from_conda("free-threaded", "linux-64", "python-freethreading") / "bin/python"


def zig():
    """Its `zig cc` is clang with the headers and library stubs of macOS and FreeBSD."""
    pip = sys.executable, "-m", "pip", "install", "--no-compile", "-r"
    requirements = TOP / "tests/ports/requirements.txt"
    folder = made_once(SUPPLIES / "zig", lambda to: run(*pip, requirements, "--target", to))
    return folder / "ziglang/zig"


if __name__ == "__main__":
    for fetch in sources, i386_libraries, windows_python, free_threaded_python, zig:
        fetch()
    for platform in "osx-arm64", "osx-64":
        macos_libraries(platform)
