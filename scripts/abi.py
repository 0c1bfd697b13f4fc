"""Describes the library's ABI: its functions, the layouts of its structs and its constants.

Run it from the top of the checkout, after a build, with the build folder as its argument. The
output belongs in tests/abi/abi.txt, which the tests compare it with. The layouts are those of
64-bit Linux.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]
HEADERS = "#include <nock/nock.h>\n#include <stdio.h>\n"


def declarations() -> Iterator[Node]:
    command = ["clang", "-Iinclude", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-xc", "-"]
    tree = subprocess.run(command, input=HEADERS, text=True, capture_output=True, check=True)
    for node in json.loads(tree.stdout)["inner"]:
        names = [node.get("name", ""), *(c["name"] for c in children(node, "EnumConstantDecl"))]
        if any(name.lower().startswith("nock_") for name in names):
            yield node


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def members(record: Node) -> Iterator[Node]:
    """The named members, those of an anonymous union included."""
    for child in record["inner"]:
        if child["kind"] == "RecordDecl":
            yield from members(child)
        elif child["kind"] == "FieldDecl" and "name" in child:
            yield child


def statements(node: Node, exported: set[str]) -> Iterator[str]:
    """C that prints the lines of one declaration."""
    name = node.get("name", "")
    if node["kind"] == "FunctionDecl" and name in exported:
        yield f'puts("function {name}: {node["type"]["qualType"]}");'
    elif node["kind"] == "TypedefDecl" and name.endswith("_fn"):
        yield f'puts("callback {name}: {node["type"]["qualType"]}");'
    elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
        yield f'printf("struct {name}: %zu bytes\\n", sizeof(struct {name}));'
        for member in members(node):
            line = f"struct {name}: at %4zu {member['name']}: {member['type']['qualType']}"
            yield f'printf("{line}\\n", offsetof(struct {name}, {member["name"]}));'
    for constant in children(node, "EnumConstantDecl"):
        yield f'printf("constant {constant["name"]}: %d\\n", {constant["name"]});'


def exported_symbols(build: Path) -> set[str]:
    listing = subprocess.check_output(["nm", "-DP", "--defined-only", build / "libnock.so"])
    return {line.split()[0] for line in listing.decode().splitlines()}


def describe(build: Path) -> str:
    exported = exported_symbols(build)
    body = "\n".join(line for node in declarations() for line in statements(node, exported))
    with tempfile.TemporaryDirectory() as folder:
        program, source = f"{folder}/abi", f"{HEADERS}int main(void) {{\n{body}\n}}"
        command = ["clang", "-Iinclude", "-xc", "-", "-o", program]
        subprocess.run(command, input=source, text=True, check=True)
        lines = subprocess.check_output([program], text=True).splitlines()
    return "".join(f"{line}\n" for line in sorted(set(lines)))


if __name__ == "__main__":
    sys.stdout.write(describe(Path(sys.argv[1])))
