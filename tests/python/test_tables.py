"""Picking from, changing, comparing and showing tables, and reading several inputs."""

import ctypes
import gc
import itertools
import pickle
import random
from datetime import date, datetime, time
from decimal import Decimal

import nock
import numpy as np
import pyarrow as pa
import pytest


def test_rows_are_picked_as_from_a_list(table):
    ours, rows = nock.table(table), table.to_pylist()
    for part in slice(25, 65), slice(-3, None), slice(9, 2), slice(None, None, -7):
        assert ours[part].to_pylist() == rows[part]
        assert ours["id"][part].to_pylist() == list(range(100))[part]
    assert (ours.row(30), ours.row(-1), ours["city"][31]) == (rows[30], rows[-1], "東京")
    assert ours.take(np.array([99, 0])).to_pylist() == [rows[99], rows[0]]
    assert ours["id"].take([None, 3]).to_pylist() == [None, 3]
    assert ours.take([]) == ours[:0]
    assert pa.record_batch(next(iter(ours))[:0]).num_rows == 0
    assert nock.table([ours] * 9).take([899, 1]).to_pylist() == [rows[99], rows[1]]
    with pytest.raises(IndexError):
        ours.row(100)
    with pytest.raises(nock.Error):
        ours.take([100])


def test_columns_are_selected_renamed_and_cast(table):
    ours = nock.table(table)
    assert ours.select(["city", 0]).to_pydict() == table.select([2, 0]).to_pydict()
    swapped = ours.rename({"id": "fare", "fare": "id"})
    assert swapped["fare"] == ours["id"] and swapped.schema.metadata == {"source": "meter"}
    with pytest.raises(nock.Error, match="several columns"):
        ours.rename({"id": "fare"})
    with pytest.raises(nock.InvalidError, match=r"fare.*row 1"):
        ours.cast({"fare": "int8"})
    assert ours.cast({"fare": "int8"}, round=True)["fare"][3] == 1
    assert ours["id"].cast("utf8")[99] == "99"


def test_equality_is_by_value_whatever_the_batches(table):
    ours = nock.table(table)
    assert ours == nock.table(table.combine_chunks())
    assert ours != ours[:99] and ours[1:] != ours[:99] and ours != ours.cast({"id": "int8"})
    assert ours["id"][:0] != ours["fare"][:0]


def test_text_stays_text_in_html():
    html = nock.table({"<b>": [{"<i>": "<script>&"}] * 11})._repr_html_()
    assert not any(tag in html for tag in ("<b>", "<i>", "<script>"))
    assert html.count("&lt;script&gt;&amp;") == 10 and "11 rows" in html


@pytest.mark.parametrize(
    ("values", "type", "expected"),
    [
        ([True, False], "bool", np.array([True, False])),
        ([True, None], "bool", np.ma.array([True, False], mask=[0, 1])),
        ([1, None], "int8", np.ma.array([1, 0], "i1", mask=[0, 1])),
        ([1, None], "float32", np.array([1, np.nan], "f4")),
        ([date(1969, 12, 31), None], "date32", np.array([-1, "NaT"], "M8[D]")),
        ([time(0, 1), None], "time32[s]", np.array([60, "NaT"], "m8[s]")),
        (["a", None], "utf8", np.array(["a", None], object)),
        ([1.5, None], pa.dictionary(pa.int8(), pa.float64()), np.array([1.5, np.nan])),
    ],
)
def test_to_numpy_converts_what_it_cannot_share(values, type, expected):
    column = nock.table({"x": values * 6}, {"x": type})["x"][10:]
    assert repr(column.to_numpy()[:2].tolist()) == repr(expected.tolist())
    assert column.to_numpy().dtype == expected.dtype
    with pytest.raises(nock.Error, match="needs a copy"):
        column.to_numpy(copy=False)


def test_numpy_never_drops_a_mask():
    column = nock.table({"x": [1, None]})["x"]
    with pytest.raises(nock.Error, match="masked"):
        np.asarray(column)
    assert np.isnan(np.asarray(column, float)).tolist() == [False, True]


def test_nanoseconds_are_cut_on_request():
    table = nock.table({"t": [-1]}, "t: timestamp[ns]")
    with pytest.raises(nock.Error, match="cut_nanoseconds=True"):
        table.to_pylist()
    assert table.to_pydict(cut_nanoseconds=True) == {
        "t": [datetime(1969, 12, 31, 23, 59, 59, 999999)]
    }


def test_schemas_and_readers_of_paths_pickle(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    reader = nock.open(path.name, ["id"], slice(5, 9))
    saved = pickle.dumps((reader, reader.schema, reader.schema[0]))
    monkeypatch.chdir("/")
    copy, schema, field = pickle.loads(saved)
    assert copy.to_pydict() == {"id": [5, 6, 7, 8]} and len(copy) == 4
    assert (schema, schema.metadata, field.name) == (reader.schema, {"source": "meter"}, "id")
    with pytest.raises(TypeError, match="paths"):
        pickle.dumps(nock.open(path.read_bytes()))


def test_a_requested_schema_is_met_or_refused(path, table):
    wanted = pa.schema({"id": pa.int8(), "fare": pa.float32(), "city": pa.large_utf8()})
    for data in nock.open(path), nock.read(path):
        assert pa.RecordBatchReader.from_stream(data, wanted).read_all() == table.cast(wanted)
    capsule = nock.read(path)["id"].__arrow_c_stream__(pa.int8().__arrow_c_schema__())
    assert pa.ChunkedArray._import_from_c_capsule(capsule).type == pa.int8()
    with pytest.raises(nock.Error):
        nock.open(path).batch(0).__arrow_c_array__(pa.schema({"x": "i1"}).__arrow_c_schema__())


def test_the_device_protocol_works_both_ways(table):
    def only(method, data):
        return type("Only", (), {method: lambda _, *args: getattr(data, method)(*args)})()

    ours, theirs = nock.table(table), table.to_batches()[0]
    batch = next(iter(ours))
    assert pa.record_batch(only("__arrow_c_device_array__", batch)) == theirs
    assert pa.array(only("__arrow_c_device_array__", batch["id"])) == theirs["id"]
    assert nock.table(only("__arrow_c_device_array__", theirs)) == batch
    assert nock.table(only("__arrow_c_device_stream__", ours)) == ours
    with pytest.raises(NotImplementedError, match="stream"):
        batch.__arrow_c_device_array__(stream=1)


def test_another_device_is_refused_by_name():
    capsules = pa.array([1]).__arrow_c_device_array__()
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    device_type = 6 * 8 + 5 * ctypes.sizeof(ctypes.c_void_p)  # its offset in ArrowDeviceArray
    ctypes.c_int32.from_address(
        pointer_of(capsules[1], b"arrow_device_array") + device_type
    ).value = 2
    on_gpu = type("OnGpu", (), {"__arrow_c_device_array__": lambda self: capsules})()
    with pytest.raises(nock.UnsupportedError, match="CUDA"):
        nock.table({"x": on_gpu})


def test_several_inputs_meet_in_their_common_types(tmp_path):
    nock.write({"n": [1]}, tmp_path / "a.arrow", schema="n: int8")
    nock.write({"n": [300, 4], "s": ["x", "y"]}, tmp_path / "b.arrow")
    with pytest.raises(nock.InvalidError, match="unify=True"):
        nock.read(tmp_path)
    reader = nock.open(tmp_path, rows=slice(2), unify=True)
    for again in reader, reader, pickle.loads(pickle.dumps(reader)):
        assert (again.to_pydict(), len(again)) == ({"n": [1, 300], "s": [None, "x"]}, 2)
    inputs = [(tmp_path / "b.arrow").read_bytes(), tmp_path / "a.arrow"]
    assert nock.read(inputs, ["n"], where="n < 5").to_pydict() == {"n": [4, 1]}


def test_where_round_and_stats(path):
    reader = nock.open(path, ["fare"], where="id >= 98", types={"fare": "int8"}, round=True)
    assert (reader.to_pydict(), reader.num_rows) == ({"fare": [24, 25]}, None)
    assert sum(map(len, list(reader))) == 2
    stats = nock.open(path).stats()
    assert stats == nock.read(path).stats()
    assert stats.select(["column", "nulls", "max"]).row(2) == {
        "column": "city",
        "nulls": 33,
        "max": "東京",
    }


def test_every_index_finds_its_row_among_uneven_chunks():
    r = random.Random(1)
    for count in range(12):
        ends = list(itertools.accumulate(r.choices([0, 0, 1, 2, 5], k=count), initial=0))
        chunks = [list(range(*pair)) for pair in itertools.pairwise(ends)]
        table = nock.table({"x": pa.chunked_array(chunks, pa.int64())})
        column, rows = table["x"], range(ends[-1])
        for i in range(-len(rows), len(rows)):
            assert column[i] == column[np.int8(i)] == table.row(i)["x"] == rows[i]
        assert list(reversed(column)) == list(reversed(rows))
        for i in len(rows), -len(rows) - 1, 2**70, -(2**70):
            with pytest.raises(IndexError, match=f"no row {i} among {len(rows)}"):
                column[i]
        with pytest.raises(TypeError):
            column[0.0]


def test_a_value_does_not_depend_on_those_asked_for_before():
    table = nock.table({"t": np.array([1, 1000], "M8[ns]"), "d": [Decimal("1.5"), Decimal(2)]})
    for _ in range(2):
        with pytest.raises(nock.Error) as caught:
            table.row(0)
        assert caught.value.__notes__ == ["in field 't'", "in row 0"]
        assert table.row(0, cut_nanoseconds=True)["t"].microsecond == 0
        held = gc.get_objects()
        assert table.row(1)["d"] == 2 and held
