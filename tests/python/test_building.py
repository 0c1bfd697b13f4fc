"""nock.table: Python values, NumPy arrays and Arrow columns as tables."""

import collections
import enum
import gc
import io
import os
import subprocess
import sys
import venv
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import nock
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

LEAVES = [
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.text(max_size=20),
    st.binary(max_size=20),
    st.dates(),
    st.times(),
    st.datetimes(),
    st.datetimes(timezones=st.just(UTC)),
    st.timedeltas(timedelta(days=-(10**8)), timedelta(days=10**8)),
    st.decimals(-(10**12), 10**12, places=4),
]
KINDS = st.recursive(
    st.sampled_from(LEAVES),
    lambda kinds: (
        kinds.map(lambda kind: st.lists(st.none() | kind, max_size=3))
        | st.dictionaries(st.sampled_from("abé"), kinds, min_size=1).map(
            lambda fields: st.fixed_dictionaries({k: st.none() | v for k, v in fields.items()})
        )
    ),
    max_leaves=4,
)


@settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(KINDS.flatmap(lambda kind: st.lists(st.none() | kind, max_size=6)), st.integers(1, 4))
def test_values_agree_with_pyarrow_and_survive_writing_in_parts(values, step):
    table = nock.table({"x": values})
    ours = pa.table(table)
    ours.validate(full=True)
    if "decimal" not in table["x"].type:  # pyarrow gives zero a digit before the point
        assert ours["x"].type == pa.array(values).type
    assert ours["x"].equals(pa.chunked_array([pa.array(values, ours["x"].type)]))

    rows = [{"x": value} for value in values]
    with nock.Writer(file := io.BytesIO(), table.schema, batch_rows=None) as writer:
        for start in range(0, len(rows), step):
            writer.write(rows[start : start + step])
    back = nock.read(file.getvalue())
    assert back == table
    assert back.to_pylist() == rows


def test_a_decimal_that_is_no_number_is_named():
    with pytest.raises(nock.InvalidError, match="row 1: a number that is NaN or infinite"):
        nock.table({"x": [Decimal(1), Decimal("-Infinity")]})


def test_decimals_and_floats_stand_for_each_other_if_no_digit_is_lost():
    schema = "d: decimal128(5, 2), f: float64, i: int8"
    table = nock.table([(0.1, Decimal("0.1"), Decimal("2.0"))], schema)
    assert table.row(0) == {"d": Decimal("0.10"), "f": 0.1, "i": 2}
    for row in {"d": 0.125}, {"f": Decimal("0.1000000000000000001")}, {"i": Decimal("2.5")}:
        with pytest.raises(nock.InvalidError, match="row 0"):
            nock.table([row], schema)


def test_no_other_package_is_needed(tmp_path):
    program = """if True:
        import sys, nock
        assert not {"datetime", "decimal", "typing", "uuid"} & set(sys.modules)
        assert nock.table({"a": [1, None], "b": [["x"], []]}).row(0) == {"a": 1, "b": ["x"]}
        assert not {"datetime", "decimal", "typing", "uuid"} & set(sys.modules)

        def late():
            yield None
            import decimal
            yield decimal.Decimal("1.5")

        assert nock.table({"a": late()}).schema[0].type == "decimal128(2, 1)"
        import datetime, decimal, uuid
        rows = [{"id": uuid.UUID(int=i), "stops": [{"on": datetime.date(2024, 2, i + 1),
                 "fare": decimal.Decimal("1.50")}]} for i in range(6)]
        with nock.Writer("a.arrow") as writer:
            writer.write(rows[:2])
            writer.write(rows[2:])
        assert nock.read("a.arrow").to_pylist() == rows
    """
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/python*/site-packages")
    (packages / "nock").symlink_to(os.path.dirname(nock.__file__))
    subprocess.run([tmp_path / "venv/bin/python", "-I", "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("values", "type"),
    [
        ([], "null"),
        ([1, None, 2.5], "float64"),
        ([1, 2**63], "uint64"),
        ([Decimal("0.05"), Decimal("1E+3")], "decimal128(6, 2)"),
        ([Decimal("0.5"), 2**63], "decimal128(21, 1)"),
        ([Decimal(10**40)], "decimal256(41, 0)"),
        ([[], None, [None, 1]], "list<int64>"),
        ([datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Oslo"))], "timestamp[us, Europe/Oslo]"),
        ([datetime(1, 2, 3, tzinfo=timezone(timedelta(hours=-3.5)))], "timestamp[us, -03:30]"),
        ([np.int8(1), enum.IntEnum("E", "a b").b], "int64"),
        ([bytearray(b"a"), b""], "binary"),
    ],
)
def test_types_are_inferred_from_all_values(values, type):
    column = nock.table({"x": values})["x"]
    assert (column.type, column.to_pylist()) == (type, values)


def test_nanoseconds_of_pandas_and_numpy_are_kept():
    values = [pd.Timestamp(-1), np.datetime64(-1001, "ns"), pd.NaT, pd.Timestamp.min]
    made = pa.array(nock.table({"x": values})["x"])
    assert made.equals(pa.array([-1, -1001, None, 1 - 2**63], pa.timestamp("ns")))


def test_rows_may_lack_keys_or_be_tuples():
    rows = nock.table([{"a": 1}, {"b": "x", "a": 2}], {"a": "int8"})
    assert str(rows.schema) == "a: int8, b: utf8"
    assert rows == nock.table(iter([(1, None), (2, "x")]), "a: int8, b: utf8")
    Row = collections.namedtuple("Row", "a b")
    assert rows == nock.table([Row(1, None), Row(2, "x")], {"a": pa.int8()})
    assert nock.table([], rows.schema) == rows[:0]


@pytest.mark.parametrize(
    ("type", "values"),
    [
        (pa.dictionary(pa.int8(), pa.utf8()), ["a", None, "a"]),
        (pa.run_end_encoded(pa.int16(), pa.list_(pa.int8())), [[1], [1], None]),
        (pa.map_(pa.int8(), pa.utf8()), [[(1, "a")], None]),
        (pa.list_(pa.float32(), 2), [[1, 0.5], None]),
        (pa.dense_union([pa.field("f", pa.float64()), pa.field("s", pa.utf8())]), [1.5, "a", None]),
        (pa.month_day_nano_interval(), [(1, 2, 3)]),
        (pa.date64(), [date(1969, 1, 1)]),
        (pa.time32("s"), [time(1, 2, 3)]),
        (pa.duration("ms"), [timedelta(milliseconds=-1)]),
        (pa.bool8(), [True, False]),
        (pa.uuid(), [UUID(int=7)]),
        (pa.string_view(), ["é" * 20]),
    ],
    ids=str,
)
def test_given_types_take_their_values(type, values):
    table = nock.table({"x": values}, pa.schema({"x": type}))
    assert pa.table(table)["x"].type == type
    assert table["x"].to_pylist() == values


def test_what_one_array_cannot_count_goes_into_several():
    type = pa.run_end_encoded(pa.int16(), pa.int64())
    table = nock.table({"x": range(40000), "y": np.arange(40000)}, {"x": type})
    assert table.num_batches == 2
    assert table["x"].to_pylist() == table["y"].to_pylist() == list(range(40000))


@pytest.mark.parametrize(
    ("values", "type", "place"),
    [
        ([1, "a"], None, "x"),
        ([1, True], None, "x"),
        ([0.5, 2**53 + 1], None, "x"),
        ([1, 2**64], None, "x"),
        ([1, object()], None, "x"),
        (["a", "\ud800"], None, "x"),
        ([Decimal(1), Decimal("NaN")], None, "x"),
        ([datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)], None, "x"),
        ([date(2024, 1, 1), datetime(2024, 1, 1)], None, "x"),
        ([None, [{"a": 1}, {"a": "b"}]], None, r"x\[1\].a"),
        ([None, {1: 2}], None, "x"),
        ([1, 128], "int8", "x"),
        ([1.0, 1.5], "int8", "x"),
        ([1, None], "int8 not null", "x"),
        ([None, {"b": 1}], "struct<a: int8>", "x.b"),
        ([None, datetime(2024, 1, 1, 0, 0, 0, 1)], "timestamp[ms]", "x"),
        ([None, datetime(2263, 1, 1)], "timestamp[ns]", "x"),
    ],
)
def test_a_value_that_does_not_fit_names_its_column_and_row(values, type, place):
    for data in {"x": values}, [{"x": value} for value in values]:
        with pytest.raises(nock.InvalidError, match=f'column "{place}", row 1: (?!.*row [0-9])'):
            nock.table(data, type and f"x: {type}")


def test_data_of_the_wrong_shape_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(nock.LimitError, match="nest"):
        nock.table({"x": endless})
    with pytest.raises(nock.InvalidError, match="'b' has 1 rows, but 'a' has 2"):
        nock.table({"a": [1, 2], "b": [1]})
    with pytest.raises(nock.InvalidError, match="no column 'b'"):
        nock.table({"a": [1], "b": [1]}, "a: int8")
    with pytest.raises(TypeError, match="column 'a', not str"):
        nock.table({"a": "text"})


def test_a_list_that_shrinks_meanwhile_does_no_harm():
    class Shrinking(dict):
        def __iter__(self):
            values.clear()
            return iter(())

        keys = __iter__

    values = [[Shrinking(), {}, {}], [{}]]
    assert len(nock.table({"x": values}, "x: list<struct<a: int8>>")) == 1


def test_numpy_arrays_are_shared_and_kept_alive():
    numbers, images = np.arange(4), np.arange(24, dtype="f4").reshape(4, 2, 3)
    table = nock.table({"n": numbers, "image": images})
    assert np.shares_memory(table["n"].to_numpy(), numbers)
    assert np.shares_memory(table["image"].to_numpy(), images)
    expected = images.copy()
    del numbers, images
    gc.collect()
    assert (pa.array(table["image"]).to_numpy_ndarray() == expected).all()


@pytest.mark.parametrize(
    "array",
    [
        np.arange(20)[::-3],
        np.array([True, False] * 5),
        np.ma.array([1, 2, 3], "u2", mask=[0, 1, 0]),
        np.array(["2024-02-29", "NaT", "1969-01-01"], "M8[D]"),
        np.array([1, "NaT"], "m8[ns]"),
        np.array(["a", "é"]),
        np.array(["a", None], object),
        np.empty(0, "f2"),
    ],
    ids=lambda array: str(array.dtype),
)
def test_numpy_arrays_agree_with_pyarrow(array):
    assert pa.array(nock.table({"x": array})["x"]).equals(pa.array(array))


def test_other_numpy_layouts():
    records = np.array([(1, "2024-01-01T10")], [("a", ">i4"), ("t", "M8[h]")])
    assert nock.table(records).to_pylist() == [{"a": 1, "t": datetime(2024, 1, 1, 10)}]
    masked = np.ma.array(np.ones((3, 2), int), mask=[[1, 1], [0, 1], [0, 0]])
    column = nock.table({"x": masked})["x"]
    assert column.to_pylist() == [None, [1, None], [1, 1]]
    assert column.to_numpy().tolist() == masked.tolist()
    with pytest.raises(nock.InvalidError, match="row 1"):
        nock.table({"x": np.array([0, 2**40], "M8[D]")})


def test_arrow_columns_with_different_chunks_line_up():
    columns = {
        "a": pa.chunked_array([[1], [], [2, 3]]),
        "b": pl.Series("other", [{"f": 1}, None, {"f": 3}]),
        "c": pa.chunked_array([[4, 5], [6]]),
    }
    table = nock.table(columns, {"c": "int8"})
    assert table.to_pydict() == {"a": [1, 2, 3], "b": [{"f": 1}, None, {"f": 3}], "c": [4, 5, 6]}
    assert table["c"].type == "int8"
    assert nock.table([table[:1], pa.table(table[1:])]) == table


def values_of(column):
    return nock.table({"x": column})["x"].to_pylist()


def test_a_masked_field_leaves_the_rest_of_its_record():
    dtype = [("a", "i4"), ("b", "f8", (2,))]
    mask = [(0, (0, 1)), (1, (0, 0)), (1, (1, 1))]
    records = np.ma.array(np.array([(1, (2, 3))] * 3, dtype), mask=mask)
    expected = [{"a": 1, "b": [2, None]}, {"a": None, "b": [2, 3]}, None]
    assert values_of(records) == values_of(list(records)) == expected
    assert values_of([records]) == [expected]


@pytest.mark.parametrize("day", ["20000-01-01", "-0500-06-01", "0000-12-31"])
def test_a_timestamp_beyond_the_years_of_datetime_is_refused(day):
    value = pd.Timestamp(np.datetime64(day, "s"))
    with pytest.raises(nock.InvalidError, match=f"row 0: .* year {value.year};"):
        values_of([value])


@pytest.mark.parametrize("big", [10**30, -(10**20), 2**64, 10**74])
def test_a_decimal_column_has_room_for_big_ints(big):
    for values in ([big, Decimal("1.5")], [Decimal("1.5"), 1, big]):
        assert values_of(values) == values


@pytest.mark.parametrize("make", [pd.Categorical, pd.CategoricalIndex, pd.array])
@pytest.mark.parametrize("value", [2**53 + 1, "a", 1.5])
def test_the_missing_values_of_a_pandas_array_are_nulls(make, value):
    assert values_of(make([value, None])) == [value, None]


@pytest.mark.parametrize("code", "bhilqpBHILQPefd?")
def test_a_numpy_array_gives_one_column_whichever_way_it_lies(code):
    plain = np.arange(6).astype(code)
    expected = nock.table(pa.table({"x": plain}))
    unaligned = np.frombuffer(b"\0" + plain.tobytes(), code, offset=1)
    swapped = plain.astype(plain.dtype.newbyteorder())
    for array in plain, unaligned, swapped, plain.repeat(2)[::2], np.ma.array(plain):
        assert nock.table({"x": array}) == nock.table({"x": array}, {}) == expected
        assert nock.table({"x": array[:0]}) == expected[:0]
    mixed = nock.table({"x": plain, "y": pa.chunked_array([[1, 2], [3, 4, 5, 6]]), "z": [0] * 6})
    assert mixed["x"] == expected["x"]
    with pytest.raises(nock.InvalidError, match="'y' has 5 rows"):
        nock.table({"x": plain, "y": plain[1:]})
    held = sys.getrefcount(plain)
    table = nock.table({"x": plain})
    assert np.shares_memory(table["x"].to_numpy(), plain) == (code != "?")
    del table
    assert sys.getrefcount(plain) == held
