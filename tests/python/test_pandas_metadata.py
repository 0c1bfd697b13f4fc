"""pandas reads back what nock has cast, renamed or cut, as the metadata stays true."""

import io
import subprocess
import warnings

import nock
import pandas as pd
import pyarrow as pa
import pytest

BIG = 2**60 + 1
FRAME = pd.DataFrame(
    {
        "a": pd.array([BIG, None], "UInt64"),
        "c": [1.5, 2.0],
        "s": ["001", "2"],
        "t": pd.date_range("2024", periods=2, tz="Europe/Oslo"),
    },
    index=pd.Index([10, 25], name="k", dtype="int32"),
)


def written(data):
    sink = io.BytesIO()
    nock.write(data, sink)
    return sink.getvalue()


def stored(frame):
    return written(pa.Table.from_pandas(frame))


def to_pandas(data):
    return pa.table(data).to_pandas()


@pytest.fixture
def convert(nock_command):
    def run(frame, *options):
        command = [nock_command, "convert", *options, "-", "-"]
        done = subprocess.run(command, input=stored(frame), capture_output=True, check=True)
        return to_pandas(nock.read(done.stdout))

    return run


def test_pandas_does_not_undo_a_cast(convert):
    types = {"a": "int64", "s": "int64", "t": "timestamp[us, Asia/Tokyo]"}
    for frame in (
        to_pandas(nock.read(stored(FRAME), types=types)),
        to_pandas(nock.read(stored(FRAME)).cast(types)),
        convert(FRAME, *(f"--type={name}={text}" for name, text in types.items())),
    ):
        assert frame["a"].dtype == "Int64"
        assert frame["a"][10] == BIG
        assert frame["s"].tolist() == [1, 2]
        assert str(frame["t"].dt.tz) == "Asia/Tokyo"


@pytest.mark.parametrize("names", [{"a": "z"}, {"k": "key"}, {"a": "c", "c": "a"}])
def test_a_renamed_column_keeps_its_dtype_and_role(names):
    expected = FRAME.rename(columns=names).rename_axis(index=names)
    pd.testing.assert_frame_equal(to_pandas(nock.read(stored(FRAME)).rename(names)), expected)


def test_a_column_does_not_inherit_from_a_dropped_one(convert):
    expected = FRAME.drop(columns="a").rename(columns={"c": "a"})
    pd.testing.assert_frame_equal(convert(FRAME, "--drop=a", "--rename=c=a"), expected)
    assert "k" in convert(FRAME, "--drop=k", "--rename=c=k").columns


@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]"])
@pytest.mark.parametrize("step", [1, -1])
def test_the_dtype_that_holds_nulls_wins_a_join(dtype, step):
    frames = [pd.DataFrame({"a": [BIG]}), pd.DataFrame({"a": pd.array([BIG, None], dtype)})]
    joined = to_pandas(nock.read([stored(frame) for frame in frames[::step]]))
    assert joined["a"].dtype == dtype
    assert joined["a"].dropna().tolist() == [BIG, BIG]


@pytest.mark.parametrize("step", [1, -1])
def test_a_filtered_frame_unifies_with_a_whole_one(step):
    whole = pd.DataFrame({"a": [5, 6, 7, 8]})
    inputs = [stored(whole[:1]), stored(whole.iloc[[0, 1, 3]])][::step]
    joined = to_pandas(nock.read(inputs, unify=True))
    assert list(joined.columns) == ["a"]
    assert joined[joined.index.notna()]["a"].to_dict() == {0: 5, 1: 6, 3: 8}
    assert joined[joined.index.isna()]["a"].tolist() == [5]


def test_a_refused_join_says_where_the_metadata_differs():
    frames = [pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]})]
    for frame, unit in zip(frames, ("m", "km"), strict=True):
        frame.attrs["unit"] = unit
    with pytest.raises(nock.Error, match=r"see its attributes\.unit"):
        nock.read([stored(frame) for frame in frames])


def test_labels_become_text_if_they_must(convert):
    numbered = pd.DataFrame({0: [1], 1: [2]})
    assert convert(numbered, "--rename=0=5").columns.tolist() == [5, 1]
    assert convert(numbered, "--rename=0=x").columns.tolist() == ["x", "1"]
    paired = pd.DataFrame({("a", "b"): [1], ("a", "c"): [2]})
    assert convert(paired, "--rename=#0=x").columns.tolist() == ["x", "('a', 'c')"]


def test_a_row_range_cuts_a_named_index():
    frame = pd.DataFrame({"v": [1, 2, 3]}, index=pd.RangeIndex(100, 103, name="id"))
    for read in (nock.read, nock.open):
        cut = read(stored(frame), rows=slice(1, None))
        pd.testing.assert_frame_equal(to_pandas(cut), frame[1:])
        pd.testing.assert_frame_equal(to_pandas(nock.read(written(cut))), frame[1:])


YEARS = pd.DataFrame({"v": [1, 2, 3, 4]}, index=pd.RangeIndex(2000, 2020, 5, name="year"))


@pytest.mark.parametrize("rows", [slice(1, 3), slice(-1, None), slice(None), slice(3, 1)], ids=str)
def test_a_slice_of_a_table_cuts_a_named_index(rows):
    table = nock.read(stored(YEARS))
    for cut in table[rows], next(iter(table))[rows], nock.read(written(table[rows])):
        pd.testing.assert_frame_equal(to_pandas(cut), YEARS[rows])


@pytest.mark.parametrize(
    "pick",
    [
        lambda data: nock.read(data)[::-1],
        lambda data: nock.read(data).take([3, 0, 1, 2]),
        lambda data: nock.read(data, where="v > 2"),
        lambda data: nock.read([data], where="v > 2"),
    ],
)
def test_rows_that_are_no_range_lose_a_named_index_with_a_warning(pick):
    with pytest.warns(nock.NoticeWarning, match="pandas index") as caught:
        frame = to_pandas(pick(stored(YEARS)))
    assert [warning.filename for warning in caught] == [__file__]
    assert frame.index.tolist() == list(range(len(frame)))
    with warnings.catch_warnings(action="error"):
        pick(stored(YEARS.reset_index()))
