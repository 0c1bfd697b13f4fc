import decimal
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import nock
import numpy as np
import pyarrow as pa
import pytest


@pytest.fixture
def column(encode):
    """A function that gives nock's column for a pyarrow array."""
    return lambda array: nock.read(encode(pa.table({"x": array})))["x"]


OSLO = ZoneInfo("Europe/Oslo")
WIDE = Decimal("-" + "9" * 70 + ".000001")


@pytest.mark.parametrize(
    ("stored", "arrow_type", "expected"),
    [
        (2**64 - 1, pa.uint64(), 2**64 - 1),
        (1.5, pa.float16(), 1.5),
        ("a\0é", pa.string_view(), "a\0é"),
        (WIDE, pa.decimal256(76, 6), WIDE),
        (Decimal("12E3"), pa.decimal32(5, -3), Decimal("12E3")),
        (-1, pa.date32(), date(1969, 12, 31)),
        (-86_400_000, pa.date64(), date(1969, 12, 31)),
        (86_399_999_999_000, pa.time64("ns"), time(23, 59, 59, 999_999)),
        (-1, pa.duration("ms"), timedelta(milliseconds=-1)),
        (-1, pa.timestamp("us"), datetime(1969, 12, 31, 23, 59, 59, 999_999)),
        (0, pa.timestamp("s", "UTC"), datetime(1970, 1, 1, tzinfo=UTC)),
        (
            0,
            pa.timestamp("s", "-03:30"),
            datetime(1969, 12, 31, 20, 30, tzinfo=timezone(-timedelta(hours=3.5))),
        ),
        (
            1729992600,
            pa.timestamp("s", "Europe/Oslo"),
            datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=OSLO),
        ),
        (UUID(int=5).bytes, pa.uuid(), UUID(int=5)),
        (7, pa.bool8(), True),
        ([("k", 1), ("k", 2)], pa.map_(pa.string(), pa.int8()), [("k", 1), ("k", 2)]),
        ({"on": [0]}, pa.struct({"on": pa.list_(pa.date32())}), {"on": [date(1970, 1, 1)]}),
    ],
)
def test_values_are_pythons_own(column, stored, arrow_type, expected):
    storage = pa.array([stored, None], getattr(arrow_type, "storage_type", arrow_type))
    with decimal.localcontext(prec=3):
        assert repr(column(storage.view(arrow_type)).to_pylist()) == repr([expected, None])


def test_an_interval_has_named_parts(column):
    (value,) = column(pa.array([(1, -2, 3)], pa.month_day_nano_interval()))
    assert (value.months, value.days, value.nanoseconds) == (1, -2, 3)


def test_encodings_give_their_values(column):
    days, expected = pa.array([1, None], pa.date32()), date(1970, 1, 2)
    dictionary = pa.DictionaryArray.from_arrays([1, 0, None], days)
    runs = pa.RunEndEncodedArray.from_arrays([2, 3], days)
    union = pa.UnionArray.from_sparse(
        pa.array([9, 4], pa.int8()), [pa.array(["a", "b"]), days], type_codes=[4, 9]
    )
    assert column(dictionary).to_pylist() == [None, expected, None]
    assert column(runs).to_pylist() == [expected, expected, None]
    assert column(union).to_pylist() == [expected, "b"]


@pytest.mark.parametrize(
    ("stored", "arrow_type"),
    [
        (1, pa.timestamp("ns")),
        (1, pa.duration("ns")),
        (1, pa.time64("ns")),
        (86_400, pa.time32("s")),
        (-1, pa.time32("s")),
        (2**31 - 1, pa.date32()),
        (2**63 - 1, pa.timestamp("s", "UTC")),
        (-(2**63), pa.duration("s")),
    ],
)
def test_a_value_that_python_cannot_hold_is_an_error_that_names_its_row(encode, stored, arrow_type):
    integers = pa.array([0, stored], pa.int32() if arrow_type.bit_width == 32 else pa.int64())
    table = nock.read(encode(pa.table({"at": integers.view(arrow_type)})))
    with pytest.raises((nock.Error, OverflowError)) as caught:
        table.to_pylist()
    assert caught.value.__notes__ == ["in field 'at'", "in row 1"]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../etc", "Europe"])
def test_an_unknown_zone_is_an_error(column, zone):
    with pytest.raises(nock.Error, match="zone"):
        column(pa.array([0]).view(pa.timestamp("s", zone))).to_pylist()


def test_repeated_names_are_not_merged(encode):
    table = nock.read(encode(pa.table([[1], [2]], names=["n", "n"])))
    with pytest.raises(nock.Error, match="one name"):
        table.to_pylist()
    assert table[1].to_pylist() == [2]


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8", "f2", "f4", "f8", "M8[ns]", "m8[s]"])
def test_numpy_views_the_same_memory(encode, dtype):
    values = np.arange(20).astype(dtype)
    column = nock.read(encode(pa.table({"x": values})), rows=slice(3, None))["x"]
    address = pa.chunked_array(column).chunk(0).to_numpy().ctypes.data
    view = np.asarray(column, copy=False)
    assert np.array(column).flags.writeable
    del column
    assert (view.ctypes.data, view.dtype, view.flags.writeable) == (address, values.dtype, False)
    np.testing.assert_array_equal(view, values[3:])


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_tensors_keep_their_shape(encode, axes):
    stored = np.arange(120, dtype="f4").reshape(5, 2, 3, 4)
    tensor = pa.fixed_shape_tensor(pa.float32(), (2, 3, 4), permutation=[i - 1 for i in axes[1:]])
    array = pa.FixedSizeListArray.from_arrays(stored.ravel(), 24).view(tensor)
    view = nock.read(encode(pa.table({"x": array})), rows=slice(1, 4))["x"].to_numpy(copy=False)
    np.testing.assert_array_equal(view, stored.transpose(axes)[1:4])


def test_numpy_joins_chunks_only_where_a_copy_is_allowed(path, column):
    ids = nock.read(path)["id"]
    np.testing.assert_array_equal(np.asarray(ids, "f4"), np.arange(100))
    with pytest.raises(ValueError, match="4 chunks"):
        ids.to_numpy(copy=False)
    assert column(pa.array([], pa.list_(pa.int8(), 3))).to_numpy().shape == (0, 3)


def test_numpy_changes_the_dtype_only_where_a_copy_is_allowed(column):
    numbers = column(pa.array([1, 2]))
    assert np.shares_memory(np.asarray(numbers, "i8", copy=False), numbers.to_numpy())
    assert np.asarray(numbers, "f4").tolist() == [1.0, 2.0]
    for dtype in "f8", ">i8", object:
        with pytest.raises(ValueError, match="copy"):
            np.asarray(numbers, dtype, copy=False)
