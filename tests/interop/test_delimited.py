"""pyarrow and DuckDB read back the values that the command writes as CSV and TSV."""

import random
import subprocess

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest

PIECES = ["a", "NA", ",", ";", "\t", "\n", '"', " ", "=1", "\\N", "東京", "x" * 40]


def random_table():
    chance = random.Random(1)

    def text():
        return "".join(chance.choices(PIECES, k=chance.randrange(4)))

    def column(make):
        return [None if chance.random() < 0.2 else make() for _ in range(2000)]

    return pa.table({"text": column(text), "number": column(lambda: chance.randrange(-2, 2))})


@pytest.mark.parametrize("line_end", ["lf", "crlf"])
@pytest.mark.parametrize("null", ["", "NA", "\\N", "-1"])
@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
def test_nulls_and_values_stay_apart(nock_command, tmp_path, suffix, separator, null, line_end):
    table = random_table()
    source, path = tmp_path / "in.arrow", tmp_path / f"out.{suffix}"
    with pa.ipc.new_file(source, table.schema) as writer:
        writer.write_table(table)
    options = ["--verbatim", "--no-header", "--null", null, "--line-end", line_end]
    subprocess.run([nock_command, "convert", *options, source, path], check=True)

    assert table.equals(
        pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(column_names=table.column_names),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=table.schema,
                null_values=[null],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    )
    rows = duckdb.execute(
        "from read_csv(?, delim=?, nullstr=?, header=false, allow_quoted_nulls=false, quote='\"', "
        "escape='\"', auto_detect=false, columns={text: 'varchar', number: 'bigint'})",
        [str(path), separator, null],
    ).fetchall()
    assert rows == [(row["text"], row["number"]) for row in table.to_pylist()]
