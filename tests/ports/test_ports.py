"""Builds nock for each platform, and runs its C tests on those that run here."""

import mmap
import re
import shutil
import subprocess
import sys

import pyarrow as pa
import pytest
import supplies
from supplies import TOP, run

RUN = ["plain", "musl", "x86", "wasi", "windows_gcc", "windows_clang"]
WITH_COMMAND = ["musl", "x86", "windows_gcc", "windows_clang"]
# What the headers of each one's files say, the name of its library, and its best SIMD tier.
ONLY_BUILT = {
    "macos_arm64": ("mach-o arm64", "libnock.dylib", "neon"),
    "macos_x86_64": ("mach-o 64-bit x86-64", "libnock.dylib", "avx512"),
    "freebsd": ("libc.so.7", "libnock.so", "avx512"),
}


@pytest.mark.parametrize("name", RUN)
def test_the_c_tests_pass(built, name, record_property):
    counts = built(name).run_tests()
    record_property(name, ", ".join(f"{count} {what}" for what, count in counts.items()))
    assert counts["tests passed"] > 5 * counts["tests skipped"]


@pytest.mark.parametrize("name", RUN)
def test_the_same_rows_give_the_same_bytes(built, name, build_folder, tmp_path):
    port, native = built(name), build_folder / "tests/ports_same_bytes"
    run(native, "make", cwd=tmp_path)
    expected = run(native, cwd=tmp_path).splitlines()
    assert sum(line.endswith(" ok") for line in expected) > 1000
    found = port.run(port.program("tests/ports_same_bytes"), cwd=tmp_path).splitlines()
    pairs = [pair for pair in zip(found, expected, strict=True) if len(set(pair)) > 1]
    assert pairs == []


@pytest.mark.parametrize("name", WITH_COMMAND)
def test_the_simd_tier_is_chosen_as_on_this_system(built, name, build_folder):
    port = built(name)
    tier = run(build_folder / "nock", "--version").splitlines()[-1]
    assert tier.startswith("SIMD")
    if name == "x86":
        tier = tier.replace("avx512", "avx2")
    assert tier in port.run(port.program("nock"), "--version")


@pytest.mark.parametrize("name", WITH_COMMAND)
def test_characters_are_as_wide_as_here_in_any_locale(built, name, nock_command, tmp_path):
    port = built(name)
    (tmp_path / "in.csv").write_text("city,n\n東京,1\n🚕,2\ne\u0301,3\nOslo,4\n")
    head = "head", "--to=table", "in.csv"
    expected = run(nock_command, *head, cwd=tmp_path, LC_ALL="C.UTF-8")
    assert all(f"│ {cell} │" in expected for cell in ("東京", "🚕  ", "e\u0301   "))
    assert port.run(port.program("nock"), *head, cwd=tmp_path, LC_ALL="C") == expected


@pytest.mark.parametrize("name", ONLY_BUILT)
def test_the_library_the_command_and_the_module_link(built, name):
    kind, library, tier = ONLY_BUILT[name]
    for product in "nock", library, "python/_nock.abi3.so":
        assert kind in run("llvm-objdump", "-p", built(name).build_folder / product)
    assert f"nock_{tier}_kernels" in run("llvm-nm", built(name).program("nock"))


def test_a_build_without_anything_optional_filters_a_file(built, tmp_path):
    nock = built("minimal").program("nock")
    table = pa.table({"n": range(100_000), "odd": [False, True] * 50_000})
    with pa.ipc.new_file(tmp_path / "in.arrow", table.schema) as writer:
        writer.write_table(table, max_chunksize=1000)
    run(nock, "convert", "--threads=4", "--where=odd = true", "in.arrow", "out.arrow", cwd=tmp_path)
    assert pa.ipc.open_file((tmp_path / "out.arrow").read_bytes()).read_all() == table[1::2]
    assert "libz" not in run("readelf", "--dynamic", nock)
    with pytest.raises(RuntimeError, match=r"(?i)parquet"):
        run(nock, "convert", "in.arrow", "out.parquet", cwd=tmp_path)


def test_the_manuals_recipe_for_wasi_runs_a_program(tmp_path):
    recipe = re.search(r"### WASI.*?```sh\n(.*?)```", (TOP / "docs/install.md").read_text(), re.S)
    for path in TOP.iterdir():
        if path.name != "build":
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / "in.csv").write_text("n\n1\n2\n")
    (tmp_path / "program.c").write_text(f"""
        #include <nock/nock.h>
        int main(void) {{
            nock_error err = {{0}};
            nock_stream *rows = nock_open("{tmp_path}/in.csv", NULL, &err);
            return !nock_write(nock_sink_path("{tmp_path}/out.arrow"), rows, NULL, &err);
        }}
    """)
    quick = {"CMAKE_BUILD_TYPE": "Debug", "CMAKE_GENERATOR": "Ninja"}
    run("sh", "-ec", recipe[1], cwd=tmp_path, **quick)
    written = pa.ipc.open_file((tmp_path / "out.arrow").read_bytes()).read_all()
    assert written == pa.table({"n": [1, 2]})


class SparseFile:
    """Leaves a hole for each large write, all of which are zeros here."""

    closed = False

    def __init__(self, file):
        self.file = file

    def write(self, data):
        self.file.seek(len(data), 1) if len(data) > 1 << 20 else self.file.write(data)


@pytest.mark.parametrize("name", ["x86", "windows_gcc"])
def test_a_file_above_4_gigabytes_is_read_and_appended_to(built, name, tmp_path):
    port, size = built(name), 9 << 29
    zeros = pa.py_buffer(mmap.mmap(-1, size, prot=mmap.PROT_READ, flags=mmap.MAP_PRIVATE))
    large = pa.table({"n": pa.Array.from_buffers(pa.int64(), size // 8, [None, zeros])})
    small = pa.table({"n": [1, 2]})
    with pa.ipc.new_file(tmp_path / "small.arrow", small.schema) as writer:
        writer.write_table(small)
    with open(tmp_path / "large.arrow", "wb") as file:
        with pa.ipc.new_file(pa.PythonFile(SparseFile(file), "w"), small.schema) as writer:
            writer.write_table(large)
            writer.write_table(small)
        assert file.tell() > size

    def nock(*arguments):
        return port.run(port.program("nock"), *arguments, cwd=tmp_path)

    nock("convert", "--append", "small.arrow", "large.arrow")
    assert nock("tail", "-n5", "--to=csv", "large.arrow").split() == ["n", "0", "1", "2", "1", "2"]
    if name == "x86":
        with pytest.raises(RuntimeError, match=r"out of memory for \d{10} bytes"):
            nock("convert", "large.arrow", "copy.arrow")
    (tmp_path / "large.arrow").unlink()


def test_a_big_endian_processor_is_refused():
    command = "clang", "--target=powerpc64-linux-gnu", "-E", "-nostdlibinc", f"-I{TOP}/include"
    result = subprocess.run([*command, TOP / "src/os/compiler.h", "-M", "-MG"], capture_output=True)
    assert b"needs a little-endian processor" in result.stderr


def test_free_threaded_python_is_refused_in_plain_words(tmp_path):
    pip = sys.executable, "-m", "pip", "--python", supplies.free_threaded_python()
    with pytest.raises(RuntimeError, match="does not run on free-threaded Python"):
        run(*pip, "install", "--target", tmp_path, TOP)


@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("brew", "brew install"),
        ("dnf", "libzstd-devel"),
        ("apk", "zstd-dev"),
        ("pacman", "mingw-w64-ucrt-x86_64-zstd"),
    ],
)
def test_other_systems_are_told_which_packages_to_install(tmp_path, manager, advice):
    (tmp_path / manager).symlink_to(shutil.which("true"))
    with pytest.raises(RuntimeError, match=advice):
        run(
            TOP / "scripts/packages.sh",
            "build",
            PATH=tmp_path,
            MINGW_PACKAGE_PREFIX="mingw-w64-ucrt-x86_64",
        )
