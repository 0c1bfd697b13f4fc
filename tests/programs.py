"""Compiling and running the code that a manual shows."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).parents[1]
FENCE = re.compile(r"^( *)```(c|python) *\n(.*?)^\1``` *$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    where: str
    language: str
    code: str

    @property
    def needs_spark(self):
        return "pyspark" in self.code


def blocks_of(top):
    for page in [top / "README.md", *sorted(top.glob("docs/*.md"))]:
        text = page.read_text()
        for match in FENCE.finditer(text):
            indent, language, code = match.groups()
            line = text.count("\n", 0, match.start()) + 1
            code = re.sub(f"^{indent}", "", code, flags=re.MULTILINE)
            yield Block(f"{page.name}:{line}", language, code)


def compile_c(source, program, library, top=TOP, *more):
    flags = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", f"-I{top}/include"]
    libraries = [library, f"-Wl,-rpath,{library.parent}", "-pthread", "-lm", *more]
    subprocess.run(["cc", *flags, source, *libraries, "-o", program], check=True)


def run_block(block, folder, trips, library):
    """Runs it in a new folder that holds trips.arrow."""
    print(block.where)
    (folder / "run").mkdir(parents=True)
    shutil.copy(trips, folder / "run")
    command = [sys.executable, "-c", block.code]
    if block.language == "c":
        command = [folder / "block"]
        (folder / "block.c").write_text(block.code)
        compile_c(folder / "block.c", folder / "block", library)
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    subprocess.run(
        command,
        cwd=folder / "run",
        env=environment,
        stdin=subprocess.DEVNULL,
        check=True,
        timeout=300,
    )
