"""Reading JSON, against Python's json module and the peers' writers."""

import datetime
import gzip
import json
import math
import random
import subprocess

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

PIECES = [*'a"\\/,:{}[] \t\n\r\0é東😀', "}\n{", "\\u0041", "null", "x" * 70]
STYLES = [
    {"separators": (",", ":"), "ensure_ascii": False},
    {},
    {"indent": 2},
    {"indent": "\t", "separators": (" ,", " : "), "ensure_ascii": False},
]


def random_text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(5)))


def object_maker(chance, depth):
    """Its objects leave out some keys, and now and then have them in another order."""
    members = {
        f"{random_text(chance)}{i}": value_maker(chance, depth)
        for i in range(chance.randrange(1, 7))
    }

    def make():
        items = [(key, value()) for key, value in members.items() if chance.random() < 0.9]
        if chance.random() < 0.1:
            chance.shuffle(items)
        return dict(items)

    return make


def value_maker(chance, depth):
    kind = chance.randrange(4 if depth else 2)
    if kind == 3:
        make = object_maker(chance, depth - 1)
    elif kind == 2:
        element = value_maker(chance, depth - 1)

        def make():
            return [element() for _ in range(chance.randrange(4))]
    else:
        make = chance.choice(
            [
                lambda: random_text(chance),
                lambda: chance.randrange(-(2**63), 2**63) >> chance.randrange(64),
                lambda: chance.randrange(-(10**30), 10**30),
                lambda: round(chance.uniform(-1e4, 1e4), chance.randrange(12)),
                lambda: chance.gauss() * 10.0 ** chance.randrange(-300, 300),
                lambda: chance.choice([chance.randrange(100), chance.random(), -math.inf]),
                lambda: chance.random() < 0.5,
            ]
        )
    return lambda: None if chance.random() < 0.1 else make()


def without_null_members(value):
    if isinstance(value, list):
        return [without_null_members(element) for element in value]
    if isinstance(value, dict):
        return {key: without_null_members(v) for key, v in value.items() if v is not None}
    return value


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_agree_with_python(read, tmp_path, seed):
    """One table in ten spans several blocks."""
    chance = random.Random(seed)
    make, style = object_maker(chance, 3), chance.choice(STYLES)
    lines, size = [], 3 << 20 if seed % 10 == 0 else chance.randrange(1, 50_000)
    while size > 0:
        lines.append(json.dumps(make(), **style))
        size -= len(lines[-1])
    between = chance.choice(["\n", "\r\n", "", ",", ",\n"])
    data = ("[{}]" if "," in between else "{}").format(between.join(lines)).encode()
    path = tmp_path / "table.jsonl"
    path.write_bytes(data)
    (tmp_path / "table.jsonl.gz").write_bytes(gzip.compress(data, 1))

    found = read(path, "--threads", "1")
    expected = [json.loads(line) for line in lines]
    assert without_null_members(found.to_pylist()) == without_null_members(expected)
    assert found.equals(read(f"{path}.gz", "--threads", "2"))
    assert found.equals(read("-", "--from", "jsonl", "--threads", "3", data=data))


@pytest.mark.parametrize("seed", range(20))
def test_values_of_mixed_kinds_come_out_as_they_went_in(run, seed):
    chance = random.Random(seed)
    values = [1, "1", *(value_maker(chance, 3)() for _ in range(200))]
    text = json.dumps([{"v": value} for value in values], **chance.choice(STYLES))
    lines = run("cat", "--from", "json", "-", data=text.encode()).splitlines()
    assert [json.loads(line)["v"] for line in lines] == values


def test_a_late_value_or_key_fits_a_file_and_is_an_error_in_a_pipe(read, nock_command, tmp_path):
    start = (b'{"n":1,"pad":"' + b"x" * 1000 + b'"}\n') * 18_000
    path = tmp_path / "late.jsonl"
    for last, words in [(b'{"n":0.5}', "--type"), (b'{"late":[1]}', "--schema")]:
        path.write_bytes(start + last)
        assert without_null_members(read(path)[-1:].to_pylist()) == [json.loads(last)]
        command = [nock_command, "convert", "--from", "jsonl", "-", tmp_path / "out.arrow"]
        done = subprocess.run(command, input=start + last, capture_output=True)
        assert done.returncode
        assert "line 18001, column" in done.stderr.decode()
        assert words in done.stderr.decode()


def write_with_duckdb(options):
    return lambda table, path: duckdb.from_arrow(table).query("t", f"copy t to '{path}' {options}")


def write_with_pandas(**options):
    def write(table, path):
        frame = pd.DataFrame(table.to_pylist(), dtype=object)
        frame.to_json(path, orient="records", date_format="iso", date_unit="us", **options)

    return write


@pytest.mark.parametrize(
    "write",
    [
        lambda table, path: pl.from_arrow(table).write_ndjson(path),
        lambda table, path: pl.from_arrow(table).write_json(path),
        lambda table, path: path.write_text(json.dumps(table.to_pylist(), default=str)),
        write_with_duckdb("(format json)"),
        write_with_duckdb("(format json, array true)"),
        write_with_pandas(lines=True),
        write_with_pandas(indent=2),
    ],
)
def test_what_the_peers_write_reads_back(read, tmp_path, write):
    moment = datetime.datetime(2024, 2, 29, 12, 34, 56, 789012)
    table = pa.table(
        {
            "int": [1, None, -(2**63)],
            "float": [0.1, 1e300, None],
            "bool": [None, True, False],
            "text": ['a/"é"\n', "007", None],
            "local": [moment, None, moment.replace(microsecond=0)],
            "zoned": pa.array([moment, None, moment], pa.timestamp("us", "UTC")),
            "nested": [[{"x": 1, "y": ["a"]}], [], None],
        }
    )
    write(table, tmp_path / "table.json")
    assert read(tmp_path / "table.json").equals(table)


@pytest.mark.parametrize(("second", "kind"), [("13/02/2024", "date32"), ("03/04/2024", "utf8")])
def test_doubts_are_told_once_for_all_files(nock_command, tmp_path, second, kind):
    (tmp_path / "a.jsonl").write_text('{"d": "01/02/2024"}')
    (tmp_path / "b.jsonl").write_text(json.dumps({"d": second}))
    command = [nock_command, "cat", "--to", "arrow", tmp_path]
    done = subprocess.run(command, capture_output=True, check=True)
    assert pa.ipc.open_stream(done.stdout).schema.types == [getattr(pa, kind)()]
    assert done.stderr.count(b"--date-format %d") == (kind == "utf8")
