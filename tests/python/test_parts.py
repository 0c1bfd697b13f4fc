"""A table that comes in parts keeps its values, its orders and its index."""

import nock
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ORDERED = "dictionary<int8, utf8, ordered>"
LEVELS = pd.DataFrame({"a": pd.Categorical(["hi"], ["lo", "mid", "hi"], ordered=True)})


def entries(data):
    return [chunk.dictionary.to_pylist() for chunk in pa.table(data)["a"].chunks]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda a: nock.table({"a": a}),
        lambda a: pa.record_batch({"a": a}),
        lambda a: a.view([("a", "i8")]),
    ],
)
def test_a_table_copies_the_parts_that_a_generator_refills(wrap):
    def parts():
        array = np.zeros(2, "i8")
        for i in range(3):
            array[:] = i
            yield wrap(array)

    assert nock.table(parts()).to_pydict() == {"a": [0, 0, 1, 1, 2, 2]}


@pytest.mark.parametrize("name", ["a.arrow", "a.arrows"])
@pytest.mark.parametrize("later", [[{"a": "hi"}, {"a": "lo"}], {"a": ["hi", "lo"]}], ids=str)
def test_python_values_keep_the_order_of_earlier_parts(tmp_path, name, later):
    path = tmp_path / name
    with nock.Writer(path) as writer:
        writer.write(LEVELS)
        writer.write(later)
    nock.write(later, path, append=True)
    assert all(found == ["lo", "mid", "hi"] for found in entries(nock.read(path)))
    assert nock.read(path, where="a > 'lo'").to_pydict() == {"a": ["hi"] * 3}


def test_values_in_parts_get_the_order_that_they_would_as_one(tmp_path):
    schema = f"a: list<{ORDERED}>"
    parts = [[{"a": []}, {"a": ["x", "y"]}], [{"a": ["z", "y", "x"]}]]
    nock.write(parts, tmp_path / "a.arrows", schema=schema, batch_rows=None)
    for table in nock.table(parts, schema), nock.read(tmp_path / "a.arrows"):
        assert pa.table(table)["a"].chunks[-1].values.dictionary.to_pylist() == ["x", "y", "z"]


def test_an_enum_keeps_its_categories():
    kind = pl.Enum(["x", "é;y", ""])
    frame = pl.DataFrame({"a": ["", "x"], "b": [["é;y"], []]}, {"a": kind, "b": pl.List(kind)})
    schema = nock.table(frame).schema
    made = nock.table(frame.to_dicts(), schema)
    assert entries(made) == [["x", "é;y", ""]]
    assert pl.DataFrame(made).equals(frame)
    for row in {"a": "z"}, {"b": ["x", "z"]}:
        with pytest.raises(
            nock.InvalidError, match=f'column "{next(iter(row))}": "z" is not among'
        ):
            nock.table([row], schema)


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("float32", 0.1),
        ("map<utf8, int8>", {"k": 1}),
        ("timestamp[us, Europe/Oslo]", pd.Timestamp("2024", tz="UTC")),
        ("struct<x: int8, y: utf8>", {"x": 1}),
        (ORDERED, "x"),
    ],
    ids=str,
)
def test_appended_values_are_built_as_the_types_of_the_file(tmp_path, type, value):
    path, schema = tmp_path / "a.arrow", f"a: {type}"
    nock.write([{"a": value}], path, schema=schema)
    for data in [{"a": value}], {"a": [value]}, iter([{"a": value}]):
        nock.write(data, path, append=True)
    assert nock.read(path) == nock.table({"a": [value] * 4}, schema)


def test_a_type_that_the_first_part_left_open_is_explained(tmp_path):
    with nock.Writer(tmp_path / "a.arrow") as writer:
        writer.write({"a": [None]})
        with pytest.raises(nock.InvalidError, match="give the type in `schema`"):
            writer.write({"a": [1]})


YEARS = pd.DataFrame({"v": range(6)}, index=pd.RangeIndex(2000, 2012, 2, name="year"))


@pytest.mark.parametrize("append", [False, True])
@pytest.mark.parametrize("later", [YEARS[4:], [{"v": 9}]], ids=["frame", "rows"])
def test_a_later_part_cannot_destroy_a_named_index(tmp_path, append, later):
    path = tmp_path / "a.arrow"
    nock.write(YEARS[:2], path)
    with nock.Writer(path, append=append) as writer:
        writer.write(YEARS[2 * append : 4])
        writer.write([])
        with pytest.raises(nock.InvalidError, match="reset_index") as caught:
            writer.write(later)
    assert caught.value.detail == "metadata_differs"
    pd.testing.assert_frame_equal(pa.table(nock.read(path)).to_pandas(), YEARS[:4])


def test_text_has_no_index_to_lose(tmp_path):
    nock.write([YEARS[:2], YEARS[4:]], tmp_path / "a.csv")
    assert nock.read(tmp_path / "a.csv").to_pydict() == {"v": [0, 1, 4, 5]}


def test_the_batches_of_one_table_keep_its_named_index(tmp_path):
    nock.write(pa.Table.from_pandas(YEARS).to_batches(2), tmp_path / "a.arrow")
    pd.testing.assert_frame_equal(pa.table(nock.read(tmp_path / "a.arrow")).to_pandas(), YEARS)
    joined = nock.table(pa.Table.from_pandas(YEARS).to_batches(2))
    pd.testing.assert_frame_equal(pa.table(joined).to_pandas(), YEARS)
    with pytest.raises(nock.InvalidError, match="does not continue"):
        nock.table([YEARS, YEARS])
    with pytest.warns(nock.NoticeWarning, match="pandas index"):
        nock.write([YEARS, YEARS], tmp_path / "a.arrow")


@pytest.mark.parametrize(
    "parts",
    [
        [
            nock.table({"a": [f"{k}-{i}" for i in range(100)]}, "a: dictionary<int8, utf8>")
            for k in range(3)
        ],
        [nock.table({"a": list(order)}, f"a: {ORDERED}") for order in ("lh", "lmh")],
        [nock.table({"a": [1] * 70_000}, "a: run_end_encoded<int16, int8>")],
    ],
    ids=["dictionaries", "orders", "runs"],
)
def test_rows_are_taken_from_batches_that_cannot_be_joined(parts):
    column = nock.table(parts)["a"]
    values = column.to_pylist()
    assert column[::-1].to_pylist() == values[::-1]
    assert column[::2].to_pylist() == values[::2]
    assert column.take([0, None, len(values) - 1]).to_pylist() == [values[0], None, values[-1]]
    with pytest.raises(nock.InvalidError):
        column.take([len(values)])


def test_a_reversed_table_gives_its_batches_backwards():
    table = nock.table([[{"a": 1}], [{"a": 2}]])
    assert [batch.to_pydict() for batch in reversed(table)] == [{"a": [2]}, {"a": [1]}]
