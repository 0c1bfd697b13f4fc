"""Checks the order of folders that docs/architecture.md gives, and that only src/os is unportable.

Run it from the top of the checkout, after a build, with the build folder as its argument. Public
headers can be included from anywhere, so the calls between object files are checked too.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ORDER = [
    "os", "base", "simd", "scalar", "codec", "type", "array", "check", "compare", "build/core",
    "build", "compute/cast", "compute", "compute/summary", "compute/condition", "stream", "cdata",
    "ipc/wire", "ipc/read", "ipc/write", "ipc/repair", "ipc", "text", "text/read",
    "json/read", "json", "csv", "display",
    "parquet/format", "parquet/read", "parquet/write", "parquet", "file",
]  # fmt: skip
STANDARD_HEADERS = {
    "assert", "errno", "float", "inttypes", "limits", "math", "stdarg", "stdatomic", "stdbool",
    "stddef", "stdint", "stdio", "stdlib", "string",
}  # fmt: skip
OTHER_HEADERS = {
    "simd": {"arm_neon", "emmintrin", "immintrin"},
    "codec": {
        "brotli/decode", "brotli/encode", "lz4", "lz4frame", "lz4hc", "snappy-c", "zlib", "zstd",
        "zstd_errors",
    },
}  # fmt: skip
EXTENSION = re.compile(r"__(builtin_\w+|attribute__|int128|typeof__|extension__|asm__|auto_type)")
PLATFORM = re.compile(
    r"^ *# *(?:el)?if.*?\b(_WIN\d+|_MSC_VER|__(?:APPLE|linux|wasi|FreeBSD|GLIBC|MINGW\d+|unix)__"
    r"|NOCK_(?:WINDOWS|WASI|POSIX|LINUX))\b",
    re.MULTILINE,
)
# Where else the code may ask for its platform.
PORTED = "src/os/", "cli/system", "tests/support/", "include/nock/base.h"
INPUT_OR_OUTPUT = re.compile(r"base/(input|window|output|target)\w*|os/(descriptor|\w*file)\w*")
# A build without these file types has NULL for their kernels, so only their folders may call them,
# and files that test the build option.
OPTIONAL_KERNEL = re.compile(r"\.(\w+) = FOR_(\w+)\(")
KERNEL_USERS = {"TEXT": ("text/read/", "csv/", "json/"), "PARQUET": ("parquet/",)}
INCLUDE = re.compile(r'^ *# *include *(["<])(?:\.\./)*(?:src/)?(.*)\.h[">]', re.MULTILINE)


def folder_of(name: str) -> str | None:
    return max((folder for folder in ORDER if name.startswith(f"{folder}/")), key=len, default=None)


def check_use(user: str, used: str, how: str) -> Iterator[str]:
    ours, theirs = folder_of(user), folder_of(used)
    if ours and theirs and ORDER.index(theirs) > ORDER.index(ours):
        yield f"src/{user} {how}, but {theirs} comes after {ours}"
    if ours == "ipc/wire" and INPUT_OR_OUTPUT.fullmatch(used):
        yield f"src/{user} {how}, but ipc/wire does no I/O"


def check_source(path: Path) -> Iterator[str]:
    name, text = path.relative_to("src").as_posix(), path.read_text()
    folder = folder_of(name)
    if folder is None:
        yield f"{path} is in no folder of the order"
        return
    allowed = STANDARD_HEADERS | OTHER_HEADERS.get(folder, set()) | {"xxhash"}
    for bracket, header in INCLUDE.findall(text):
        if bracket == '"':
            yield from check_use(name, header, f"includes {header}.h")
        elif folder != "os" and header not in allowed and not header.startswith("nock/"):
            yield f"{path} includes <{header}.h>, which belongs in src/os"
    if folder not in ("os", "simd") and (found := EXTENSION.search(text)):
        yield f"{path} uses {found[0]}, which belongs in src/os"


def check_front_end(path: Path) -> Iterator[str]:
    for _, header in INCLUDE.findall(path.read_text()):
        if folder_of(header):
            yield f"{path} includes {header}.h, which is not public"


def check_platform(path: Path) -> Iterator[str]:
    if not path.as_posix().startswith(PORTED) and (found := PLATFORM.search(path.read_text())):
        yield f"{path} asks for {found[1]}, which belongs in one of {', '.join(PORTED)}"


def check_kernels() -> Iterator[str]:
    tables = "".join(path.read_text() for path in Path("src/simd").iterdir())
    optional = dict(OPTIONAL_KERNEL.findall(tables))
    for path in sorted(Path("src").rglob("*.[ch]")):
        name, text = path.relative_to("src").as_posix(), path.read_text()
        for kernel in optional.keys() & set(re.findall(r"->(\w+)\(", text)):
            part = optional[kernel]
            if not name.startswith(KERNEL_USERS[part]) and f"NOCK_WITH_{part}" not in text:
                yield f"{path} calls {kernel}, which some builds leave out"


def check_calls(build: Path) -> Iterator[str]:
    homes, needs = {}, []
    for source in sorted(Path("src").rglob("*.c")):
        name = source.relative_to("src").with_suffix("").as_posix()
        compiled = build / "CMakeFiles/nock_objects.dir" / f"{source}.o"
        for line in subprocess.check_output(["nm", "-gP", compiled], text=True).splitlines():
            symbol, kind = line.split()[:2]
            if kind == "U":
                needs.append((name, symbol))
            else:
                homes[symbol] = name
    for name, symbol in needs:
        if symbol in homes:
            yield from check_use(f"{name}.c", homes[symbol], f"uses {symbol}")


def main() -> int:
    faults = [fault for path in sorted(Path("src").rglob("*.[ch]")) for fault in check_source(path)]
    for top in "include", "cli", "python", "examples":
        faults += [fault for path in Path(top).rglob("*.[ch]") for fault in check_front_end(path)]
    for top in "src", "include", "cli", "python", "examples", "fuzz", "tests":
        faults += [fault for path in Path(top).rglob("*.[ch]") for fault in check_platform(path)]
    faults += [*check_kernels(), *check_calls(Path(sys.argv[1]))]
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
