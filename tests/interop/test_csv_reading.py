"""Reading CSV, against Python's csv module and the peers' writers."""

import csv
import datetime
import gzip
import io
import random
import struct
import subprocess
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

PIECES = [
    "a",
    "NA",
    ",",
    ";",
    "|",
    "\t",
    "\n",
    "\r",
    "\r\n",
    '"',
    "'",
    " ",
    "\\",
    "#",
    "東京",
    "x" * 70,
]


def random_column(chance, rows):
    def text():
        return "t" + "".join(chance.choices(PIECES, k=chance.randrange(4)))

    def moment():
        return datetime.datetime(1900, 1, 1) + datetime.timedelta(0, chance.uniform(0, 6e9))

    make = chance.choice(
        [
            text,
            lambda: chance.choice(PIECES) + text(),
            lambda: chance.randrange(-(2**63), 2**63) >> chance.randrange(64),
            lambda: round(chance.uniform(-1e4, 1e4), chance.randrange(12)),
            lambda: chance.gauss() * 10.0 ** chance.randrange(-30, 30),
            lambda: chance.random() < 0.5,
            lambda: moment().date(),
            moment,
            lambda: Decimal(chance.randrange(10**25, 10**30)),
        ]
    )
    return [None if i > 20 and chance.random() < 0.1 else make() for i in range(rows)]


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_and_dialects_agree_with_python(read, tmp_path, seed):
    """One table in ten spans several blocks."""
    chance = random.Random(seed)
    rows = 40_000 if seed % 10 == 0 else chance.randrange(30, 300)
    table = {f"c{i}": random_column(chance, rows) for i in range(chance.randrange(1, 8))}
    table["row"] = list(range(rows))
    quote = chance.choice('""\'')
    dialect = {
        "delimiter": chance.choice(",;\t|"),
        "quotechar": quote,
        "quoting": chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    options = ["--quote", quote]
    if seed % 4 == 2:
        dialect |= {"escapechar": "\\", "doublequote": False}
        options += ["--escapes", "all"]
    text = io.StringIO(newline="")
    for row in [list(table), *zip(*table.values(), strict=True)]:
        csv.writer(text, **dialect).writerow(row)
        text.seek(text.tell() - 2)
        text.write(chance.choice(["\n", "\r\n", "\r"]))
        text.truncate()
    data = text.getvalue().encode()
    path = tmp_path / "table.csv"
    path.write_bytes(data)
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(data, 1))

    found = read(path, *options, "--threads", "1")
    assert found.to_pydict() == table
    assert found.equals(read(f"{path}.gz", *options, "--threads", "2"))
    assert found.equals(read("-", "--from", "csv", *options, "--threads", "3", data=data))

    schema = ", ".join(f"{name}: utf8" for name in table)
    texts = read(path, *options, "--schema", schema).to_pylist()
    expected = list(csv.reader(io.StringIO(text.getvalue(), newline=""), **dialect))
    assert [[value or "" for value in row.values()] for row in texts] == expected[1:]


def test_floats_are_the_nearest_doubles(read, tmp_path):
    chance = random.Random(1)
    forms = [
        lambda: repr(struct.unpack("d", struct.pack("Q", chance.randrange(0x7FF << 52)))[0]),
        lambda: f"{chance.uniform(-1, 1) * 10 ** chance.randrange(9):.{chance.randrange(1, 18)}f}",
        lambda: f"{chance.randrange(10**19)}e{chance.randrange(-320, 280)}",
        lambda: (
            f"{chance.randrange(2**52, 2**53)}.5{'0' * chance.randrange(9)}{chance.randrange(2)}"
        ),
    ]
    texts = [form() for _ in range(500_000) for form in forms]
    path = tmp_path / "floats.csv"
    path.write_text("\n".join(["x", *texts]))
    assert read(path)["x"].equals(pa.chunked_array([[float(text) for text in texts]]))


def write_with_duckdb(table, path):
    duckdb.from_arrow(table).write_csv(str(path))


def write_with_pandas(table, path):
    table.to_pandas(types_mapper=pd.ArrowDtype).to_csv(path, index=False)


@pytest.mark.parametrize(
    "write",
    [
        pyarrow.csv.write_csv,
        lambda table, path: pl.from_arrow(table).write_csv(path),
        lambda table, path: pl.from_arrow(table).write_csv(path, quote_style="always"),
        write_with_duckdb,
        write_with_pandas,
    ],
)
def test_what_the_peers_write_reads_back(read, tmp_path, write):
    moment = datetime.datetime(2024, 2, 29, 12, 34, 56, 789012)
    table = pa.table(
        {
            "int": [1, None, -(2**63)],
            "float": [0.1, 1e-300, None],
            "bool": [None, True, False],
            "text": ['a,"b"\n', "007", None],
            "date": [moment.date(), None, datetime.date(1900, 1, 1)],
            "time": [moment.time(), None, datetime.time()],
            "local": [moment, None, moment.replace(microsecond=0)],
            "zoned": pa.array([moment, None, moment], pa.timestamp("us", "UTC")),
        }
    )
    write(table, tmp_path / "table.csv")
    assert read(tmp_path / "table.csv").cast(table.schema).equals(table)
    assert read(tmp_path / "table.csv").drop_columns("time").equals(table.drop_columns("time"))


@pytest.mark.parametrize(
    ("second", "kind", "notice"),
    [
        ("13/02/2024", "date32", ""),
        ("03/04/2024", "utf8", "whether the day or the month"),
        ("13/02/2024\n02/13/2024", "utf8", "some dates have the day first"),
    ],
)
def test_doubts_are_told_once_for_all_files(nock_command, tmp_path, second, kind, notice):
    (tmp_path / "a.csv").write_text("d\n01/02/2024\n")
    (tmp_path / "b.csv").write_text(f"d\n{second}\n")
    command = [nock_command, "cat", "--to", "arrow", tmp_path / "a.csv", tmp_path / "b.csv"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert pa.ipc.open_stream(done.stdout).schema.types == [getattr(pa, kind)()]
    assert done.stderr.count(b"\n") == bool(notice)
    assert notice in done.stderr.decode()
