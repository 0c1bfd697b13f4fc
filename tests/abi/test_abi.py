"""The ABI changes only on purpose, and other languages can bind all of it."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

HERE = Path(__file__).parent
TOP = HERE.parents[1]
abi = runpy.run_path(str(TOP / "scripts/abi.py"))
CITIES = ["Oslo", None, "東京", ""]


@pytest.fixture(autouse=True)
def at_the_top(monkeypatch):
    monkeypatch.chdir(TOP)


def test_the_abi_is_the_one_that_is_listed(build_folder):
    listed = (HERE / "abi.txt").read_text().splitlines()
    assert abi["describe"](build_folder).splitlines() == listed, "if this is meant, run `make abi`"


def test_the_exported_symbols_are_the_declared_functions(build_folder):
    functions = {node["name"] for node in abi["declarations"]() if node["kind"] == "FunctionDecl"}
    exported = abi["exported_symbols"](build_folder)
    assert exported - functions == set()
    assert functions - exported == {"nock_fast_head", "nock_copy_short"}  # parts of inline bodies


def test_no_function_passes_a_union_by_value():
    nodes = list(abi["declarations"]())
    unions = {
        node["name"]
        for node in nodes
        if any(child.get("tagUsed") == "union" for child in [node, *node.get("inner", [])])
    }
    assert "nock_value" in unions
    by_value = re.compile(rf"\b({'|'.join(unions)})\b(?! \*)")
    signatures = [node["type"]["qualType"] for node in nodes if node["kind"] == "FunctionDecl"]
    assert [signature for signature in signatures if by_value.search(signature)] == []


def test_without_the_inline_paths_the_headers_hold_no_body_and_no_private_layout():
    command = ["cc", "-DNOCK_NO_INLINE", "-Iinclude", "-E", "-P", "include/nock/nock.h"]
    text = subprocess.check_output(command, text=True)
    assert "nock_append_int" in text
    assert not re.search(r"inline[^;{]*nock_|nock_builder_head|_slowly", text)


def assert_round_trip(output, path):
    assert output.splitlines() == ["1 Oslo", "2 null", "3 東京", "4 ", "no_such_column"]
    table = pa.ipc.open_file(path).read_all()
    assert table.to_pydict() == {"id": [1, 2, 3, 4], "city": CITIES}


def test_a_ctypes_program_builds_writes_and_reads_a_table(libnock_path, tmp_path):
    path = tmp_path / "cities.arrow"
    command = [sys.executable, HERE / "ctypes_program.py", libnock_path, path]
    assert_round_trip(subprocess.check_output(command, text=True), path)


def test_a_go_program_builds_writes_and_reads_a_table(libnock_path, tmp_path):
    if not shutil.which("go"):
        pytest.fail("Go is missing; `scripts/packages.sh go` installs it")
    folder, path = libnock_path.parent, tmp_path / "cities.arrow"
    environment = os.environ | {
        "CGO_ENABLED": "1",
        "CGO_CFLAGS": f"-I{TOP}/include",
        "CGO_LDFLAGS": f"-L{folder} -Wl,-rpath,{folder}",
        "GOCACHE": str(tmp_path / "cache"),
    }
    command = ["go", "run", HERE / "cgo_program.go", path]
    assert_round_trip(subprocess.check_output(command, text=True, env=environment), path)
