"""The DLL, the command and the Python module for Windows, under wine."""

import contextlib
import os
import pty
import re
import shutil
import signal
import subprocess
import time

import pyarrow as pa
import pytest
import supplies
from supplies import TOP, run

# A line feed and Ctrl-Z are among the bytes, which a stream in text mode would spoil.
TABLE = pa.table({"n": [10, 26, 0x0A0D], "city": ["Oslo", "東京", None]})
NAME = "東京 é 🚕.arrow"


@pytest.fixture(params=["windows_gcc", "windows_clang"])
def port(request, built):
    return built(request.param)


@pytest.fixture
def start(port, tmp_path):
    def start(*arguments, **streams):
        command = "wine", port.program("nock"), *arguments
        return subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | port.environment | {"TERM": "xterm"}, **streams
        )

    return start


@pytest.fixture
def nock(port, tmp_path):
    return lambda *arguments: port.run(port.program("nock"), *arguments, cwd=tmp_path)


def write(path, table=TABLE):
    path.parent.mkdir(parents=True, exist_ok=True)
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


def read(path):
    return pa.ipc.open_file(path.read_bytes()).read_all()


def stream_of(table):
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def imports_and_exports(path):
    text = run("x86_64-w64-mingw32-objdump", "-p", path)
    return set(re.findall(r"DLL Name: (\S+)", text)), set(
        re.findall(r"^\t\[ *\d+\] (\w+)$", text, re.M)
    )


def test_the_dll_exports_what_the_shared_library_does(port, build_folder):
    imports, exports = imports_and_exports(port.build_folder / "libnock.dll")
    assert exports == set(run("nm", "-Dj", "--defined-only", build_folder / "libnock.so").split())
    assert not [name for name in imports if re.search("gcc|pthread|msvcrt", name)]
    assert imports_and_exports(port.program("nock"))[1] == set()
    assert imports_and_exports(port.build_folder / "python/_nock.pyd")[1] == {"PyInit__nock"}


def test_a_program_finds_the_installed_dll_and_static_library(port, tmp_path):
    run("cmake", "--install", port.build_folder, "--prefix", tmp_path / "installed")
    options = port.cmake_options(tmp_path / "installed")
    if port.name == "windows-clang":  # with -static, lld passes over the import library of zlib
        options.append("-DCMAKE_EXE_LINKER_FLAGS=-static-libgcc")
    run("cmake", f"-S{TOP}/tests/install/consumer", f"-B{tmp_path}", *options)
    run("ninja", f"-C{tmp_path}")
    shutil.copy(tmp_path / "installed/bin/libnock.dll", tmp_path)
    write(tmp_path / "in.arrow")
    for program, uses_dll in ("copy", True), ("copy_static", False):
        assert ("libnock.dll" in imports_and_exports(tmp_path / f"{program}.exe")[0]) == uses_dll
        port.run(f"{program}.exe", "in.arrow", f"{program}.arrow", cwd=tmp_path)
        assert read(tmp_path / f"{program}.arrow") == TABLE


@pytest.mark.parametrize("language", [["/TC", "/std:c11"], ["/TP", "/std:c++17"]])
def test_the_headers_compile_in_the_dialect_of_msvc(tmp_path, language):
    """MinGW's headers are not in that dialect, so the functions of <string.h> are declared."""
    (tmp_path / "string.h").write_text(
        '#ifdef __cplusplus\nextern "C" {\n#endif\n'
        "void *memcpy(void *, const void *, size_t);\n"
        "size_t strlen(const char *);\n"
        "int memcmp(const void *, const void *, size_t);\n"
        "#ifdef __cplusplus\n}\n#endif\n"
    )
    (tmp_path / "user.c").write_text("#include <nock/nock.h>\n#ifdef __GNUC__\n#error\n#endif\n")
    strict = "/Zs", "/W4", "/WX", "-Wpedantic", "-Wgnu", "/clang:-ffreestanding", "/DNOCK_DLL"
    run(
        "clang",
        "--driver-mode=cl",
        *language,
        *strict,
        "/I.",
        f"/I{TOP}/include",
        "user.c",
        cwd=tmp_path,
    )


def test_arguments_are_unicode_and_paths_may_be_long(nock, tmp_path):
    folder = "/".join(["a long folder " * 5 + "é"] * 5)
    write(tmp_path / folder / NAME)
    target = f"{folder}/→{NAME}".replace("/", "\\")
    nock("convert", "--where", "city = '東京'", f"{folder}/{NAME}", target)
    nock("convert", "--append", f"{folder}/{NAME}", target)
    assert read(tmp_path / folder / f"→{NAME}") == pa.concat_tables([TABLE.slice(1, 1), TABLE])
    with pytest.raises(RuntimeError, match="--force"):
        nock("convert", f"{folder}/{NAME}", target)
    assert nock("head", "--to=csv", "-c", "city", folder).count("東京") == 3


def test_a_file_can_be_appended_to_and_replaced_while_the_command_reads_it(nock, start, tmp_path):
    table = pa.table({"n": range(100_000)})
    write(tmp_path / "a.arrow", table)
    write(tmp_path / "b.arrow", table.slice(0, 2))
    with start("convert", "--to=csv", "a.arrow", "-", stdout=subprocess.PIPE) as reader:
        assert reader.stdout.readline() == b"n\r\n"
        nock("convert", "b.arrow", "a.arrow", "--append")
        assert nock("tail", "a.arrow", "-3", "--to=csv").split() == ["n", "99999", "0", "1"]
        nock("convert", "b.arrow", "a.arrow", "--force")
        assert reader.stdout.read().split() == [b"%d" % n for n in range(100_000)]
    assert read(tmp_path / "a.arrow") == table.slice(0, 2)


def test_a_folder_whose_name_ends_in_a_dot_is_read_by_its_full_path(nock, tmp_path):
    write(tmp_path / "parts/Inc./a.arrow")
    assert nock("count", "\\\\?\\Z:" + str(tmp_path / "parts").replace("/", "\\")).strip() == "3"


def test_standard_output_may_be_a_file_that_linux_opened(start, tmp_path):
    write(tmp_path / "in.arrow")
    with open(tmp_path / "out.arrows", "wb") as file:
        assert start("convert", "in.arrow", "-", stdout=file).wait() == 0
    assert pa.ipc.open_stream((tmp_path / "out.arrows").read_bytes()).read_all() == TABLE


def test_standard_streams_are_binary(start):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    stream, _ = start("convert", "-", "-", **pipes).communicate(stream_of(TABLE))
    assert pa.ipc.open_stream(stream).read_all() == TABLE
    text, _ = start("head", "--to=csv", "-c", "n", "-", **pipes).communicate(stream)
    assert text == b"n\r\n10\r\n26\r\n2573\r\n"


def test_wildcards_are_expanded_in_order_and_only_in_paths(nock, tmp_path):
    names = ["b/2.arrow", "b/1.ARROW", "a/3.arrow", "a/.4.arrow", "a/5.arrows", "a/66.arrow"]
    for name in names:
        write(tmp_path / name, pa.table({"*": [name]}))
    found = nock("head", "--to=tsv", "--no-header", "-c", "*", "*\\?.arrow")
    assert found.split() == ["a/3.arrow", "b/1.ARROW", "b/2.arrow"]
    with pytest.raises(RuntimeError, match=r"\*\.none"):
        nock("head", "*.none")


def test_the_console_shows_unicode_and_colour(start, tmp_path):
    write(tmp_path / NAME, pa.table({"n": ["é Да"]}))
    near, far = pty.openpty()
    with start("head", NAME, stdin=far, stdout=far, stderr=far) as command:
        os.close(far)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := os.read(near, 4096):
                shown += piece
    os.close(near)
    assert command.returncode == 0
    assert all(part in shown.decode() for part in ("é", "Да", "[1m")), shown


def test_ctrl_c_leaves_the_old_file_and_no_other(start, tmp_path):
    write(tmp_path / "out.arrow")
    with start("convert", "--force", "-", "out.arrow", stdin=subprocess.PIPE) as command:
        command.stdin.write(stream_of(TABLE.slice(1))[:-8])
        command.stdin.flush()
        while not list(tmp_path.glob(".nock-*")) and command.poll() is None:
            time.sleep(0.01)
        command.send_signal(signal.SIGINT)
        command.wait(60)
    assert [path.name for path in tmp_path.iterdir()] == ["out.arrow"]
    assert read(tmp_path / "out.arrow") == TABLE


EXERCISE = f"""
import ctypes, io, pathlib, sys, time, nock
table = nock.read(pathlib.Path({NAME!a}))
assert table.to_pylist() == {TABLE.to_pylist()!a}
with open("by descriptor.arrow", "wb") as file:
    nock.write(table, file, compression="zstd")
with open("by descriptor.arrow", "rb") as file:
    nock.write(nock.open(file), "out.arrow", compression="lz4")
nock.write(table, "out.arrow", append=True)
nock.write({{"n": list(range(500_000))}}, "threads.arrow", compression="zstd", threads=2)
try:
    nock.read("missing")
except FileNotFoundError:
    print("done")
"""


def test_the_python_module_reads_and_writes(port, tmp_path):
    shutil.copytree(TOP / "python/nock", tmp_path / "nock")
    shutil.copy(port.build_folder / "python/_nock.pyd", tmp_path / "nock")
    for codec in "lz4", "zstd", "zlib":
        for library in supplies.windows_python().glob(f"Library/bin/*{codec}.dll"):
            shutil.copy(library, tmp_path / "nock")
    write(tmp_path / NAME)
    (tmp_path / "exercise.py").write_text(EXERCISE)
    python = supplies.windows_python() / "python.exe"
    assert port.run(python, "exercise.py", cwd=tmp_path).strip() == "done"
    assert read(tmp_path / "out.arrow") == pa.concat_tables([TABLE, TABLE])
    assert read(tmp_path / "threads.arrow").num_rows == 500_000
