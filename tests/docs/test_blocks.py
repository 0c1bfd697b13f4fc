"""Each fenced `c` or `python` block in the docs is a program that succeeds beside trips.arrow."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
FENCE = re.compile(r"^( *)```(c|python) *\n(.*?)^\1``` *$", re.MULTILINE | re.DOTALL)


def blocks():
    for page in [*TOP.glob("README.md"), *sorted(TOP.glob("docs/*.md"))]:
        text = page.read_text()
        for match in FENCE.finditer(text):
            indent, language, code = match.groups()
            line = text.count("\n", 0, match.start()) + 1
            code = re.sub(f"^{indent}", "", code, flags=re.MULTILINE)
            marks = [pytest.mark.spark] if "pyspark" in code else []
            yield pytest.param(language, code, id=f"{page.name}:{line}", marks=marks)


def test_the_docs_have_blocks_in_both_languages():
    assert {block.values[0] for block in blocks()} == {"c", "python"}


@pytest.mark.parametrize(("language", "code"), list(blocks()))
def test_block_runs(language, code, tmp_path, trips, libnock_path, monkeypatch):
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    folder = tmp_path / "run"
    folder.mkdir()
    shutil.copy(trips, folder)
    if language == "c":
        command = [tmp_path / "block"]
        flags = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", f"-I{TOP}/include"]
        libraries = [libnock_path, f"-Wl,-rpath,{libnock_path.parent}", "-pthread", "-lm"]
        (tmp_path / "block.c").write_text(code)
        subprocess.run(["cc", *flags, "block.c", *libraries, "-oblock"], cwd=tmp_path, check=True)
    else:
        command = [sys.executable, "-c", code]
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, check=True, timeout=300)
