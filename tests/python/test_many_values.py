"""Columns long enough for blocks, shared objects and types that are guessed from the first rows."""

import copy
import gc
import json
import pickle
import random
import signal
import sys
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import nock
import numpy as np
import pyarrow as pa
import pytest
from dateutil.tz import tzoffset

ROWS = 1500
OSLO = ZoneInfo("Europe/Oslo")


def moment(r):
    return datetime.min + (datetime.max - datetime.min) * r.uniform(0.001, 0.999)


def word(r):
    return "".join(r.choices("ab\0é", k=r.choice([0, 1, 2, 3, 4, 7, 8, 9, 16, 17, 40])))


def maybe(make):
    return lambda r: None if r.random() < 0.2 else make(r)


def many(make):
    return lambda r: [maybe(make)(r) for _ in range(r.choice([0, 1, 2, 3] * 20 + [128, 129, 600]))]


KINDS = {
    "int64": lambda r: r.choice([-1, r.randrange(-(2**63), 2**63)]),
    "uint32": lambda r: r.getrandbits(32),
    "float64": lambda r: r.random(),
    "bool": lambda r: r.random() < 0.5,
    "utf8": word,
    "utf8_view": word,
    "binary": lambda r: word(r).encode(),
    "dictionary<int16, utf8>": word,
    "date32": lambda r: r.choice([date.min, date.max, moment(r).date()]),
    "time64[us]": lambda r: moment(r).time(),
    "timestamp[us]": moment,
    "timestamp[us, UTC]": lambda r: moment(r).replace(tzinfo=UTC),
    "duration[us]": lambda r: (moment(r) - moment(r)) * r.choice([1, 20]),
    "decimal256(76, 3)": lambda r: Decimal(
        f"{r.choice([1, -1]) * r.getrandbits(r.randrange(250))}E-3"
    ),
    "decimal32(9, 0)": lambda r: Decimal(r.choice([0, 999_999_999, -r.randrange(10**9)])),
    "list<int64>": many(lambda r: r.getrandbits(40)),
    "list_view<utf8>": many(word),
    "struct<a: list<float64>, b: utf8>": lambda r: {
        "a": maybe(many(random.Random.random))(r),
        "b": word(r),
    },
    "map<utf8, date32>": lambda r: [(word(r), maybe(lambda r: moment(r).date())(r))],
}


@pytest.mark.parametrize("type", KINDS)
def test_values_agree_with_pyarrow_both_ways(type):
    r = random.Random(type)
    values = [maybe(KINDS[type])(r) for _ in range(ROWS)]
    column = nock.table({"x": values}, {"x": type})["x"]
    assert pa.array(column).to_pylist() == values
    assert repr(column.to_pylist()) == repr(values)
    assert column[3:-5].to_pylist() == values[3:-5]
    assert nock.table([{"x": value} for value in values], {"x": type})["x"] == column


def test_every_day_of_four_centuries_is_itself():
    days = np.arange("1600-01-01", "2001-01-01", dtype="M8[D]")
    column = nock.table({"x": days})["x"]
    assert column.to_pylist() == days.tolist()
    assert nock.table({"x": days.tolist()})["x"] == column


def test_zones_and_folds_give_the_same_instants():
    class Python(tzinfo):
        def utcoffset(self, value):
            return timedelta(hours=value.hour - 12, microseconds=-7)

    start = datetime(2024, 10, 26, 20, tzinfo=UTC)
    local = [(start + timedelta(minutes=7 * i)).astimezone(OSLO) for i in range(100)]
    assert repr(nock.table({"x": local})["x"].to_pylist()) == repr(local)
    zones = [UTC, OSLO, Python(), Python(), timezone(-timedelta(seconds=1, microseconds=5))]
    values = [value.replace(tzinfo=zone) for zone in zones for value in local]
    assert nock.table({"x": values})["x"].to_pylist() == [v.astimezone(UTC) for v in values]


@pytest.mark.parametrize("offset", [None, 3, timedelta(days=2)])
def test_a_zone_without_a_proper_offset_is_refused(offset):
    zone = type("Zone", (tzinfo,), {"utcoffset": lambda self, value: offset})()
    with pytest.raises(nock.InvalidError, match="row 0"):
        nock.table({"x": [datetime(2024, 1, 1, tzinfo=zone)]}, {"x": "timestamp[us, UTC]"})


def test_a_zone_that_empties_the_list_does_no_harm():
    class Emptying(tzinfo):
        def utcoffset(self, value):
            values.clear()
            return timedelta(0)

    values = [datetime(2024, 1, 1, tzinfo=Emptying()) for _ in range(300)]
    assert len(nock.table({"x": values}, {"x": "timestamp[us, UTC]"})) == 1


LATE = [
    *(None, 1, 2**63, 1.0, 1.5, True, "a", b"a", date.min, datetime.min, time(), timedelta(1)),
    *(np.datetime64(1, "ns"), UUID(int=2**128 - 1), bytes(16), Decimal("1.50"), Decimal("1.500")),
    *([], [1], (1.0,), (1, 2, 3), {"a": 1}, {"b": 1, "a": 1.0}),
]


@pytest.mark.parametrize("first", LATE, ids=repr)
def test_a_late_value_counts_as_much_as_an_early_one(first):
    def outcome(data):
        try:
            table = nock.table(data)
        except nock.InvalidError:
            return None
        return table[-2:]

    for last in LATE:
        expected, values = outcome({"x": [first, last]}), [first] * 300 + [last]
        assert outcome({"x": values}) == expected, last
        assert outcome([{"x": value} for value in values]) == expected, last


def test_keys_may_come_late_and_in_any_order():
    rows = [{"a": 1, "b": 2}] * 100 + [{"b": 3, "a": 4}, {"b": 5}, {"a": 6, "c": 7}]
    assert nock.table(rows, {"c": "int8"})[-3:].to_pydict() == {
        "a": [4, None, 6],
        "b": [3, 5, None],
        "c": [None, None, 7],
    }


@pytest.mark.parametrize(
    ("type", "bad"),
    [("int64", "a"), ("int64", 2**63), ("int64 not null", None), ("float64", 2**53 + 1)],
)
def test_an_unfit_value_in_a_block_is_named(type, bad):
    values = [1.0 if type == "float64" else 1] * ROWS
    values[700] = bad
    with pytest.raises(nock.InvalidError, match='"x", row 700'):
        nock.table({"x": values}, f"x: {type}")
    with pytest.raises(nock.InvalidError, match=r'"x\[700\]", row 0'):
        nock.table({"x": [values]}, f"x: list<{type}>")


def test_the_first_row_that_python_cannot_hold_is_named_and_hidden_values_are_not_read():
    late, early = np.zeros(ROWS, "M8[ns]"), np.zeros(ROWS, "M8[ns]")
    late[710] = early[705] = 1
    rows = pa.StructArray.from_arrays([late, early], "ab")
    with pytest.raises(nock.Error) as caught:
        nock.table({"x": pa.chunked_array([rows[:300], rows[300:]])}).to_pylist()
    assert caught.value.__notes__ == ["in field 'b'", "in field 'x'", "in row 705"]
    hidden = pa.StructArray.from_arrays([late], "a", mask=pa.array(late != late[0]))
    assert nock.table({"x": hidden})["x"].to_pylist()[710] is None


@pytest.mark.parametrize("width", [1, 28, 29, 40])
def test_rows_are_plain_dicts_that_do_not_affect_each_other(width):
    names = ["__class__", *map(str, range(width - 1))]
    expected = [{name: [i % 2] for name in names} for i in range(ROWS)]
    rows = nock.table(expected).to_pylist()
    assert json.dumps(rows) == json.dumps(expected)
    assert pickle.loads(pickle.dumps(rows)) == copy.deepcopy(rows) == expected
    rows[0]["new"] = 1
    rows[0]["__class__"].append(1)
    del rows[1]["__class__"]
    assert rows[2:] == expected[2:]
    assert {type(row) for row in rows} == {dict}


def test_conversions_leave_no_references_and_the_collector_as_it_was():
    values = [{"a": None, "b": [True, None], "c": "x", "d": date.min, "e": UUID(int=1)}] * ROWS
    table = nock.table(values)

    def counts():
        nock.table(table.to_pylist())["c"].to_numpy()
        gc.collect()
        return np.array([sys.getrefcount(None), sys.getrefcount(True), sys.getallocatedblocks()])

    counts()
    assert abs(counts() - counts()).max() < 100
    assert gc.isenabled()
    gc.disable()
    try:
        table.to_pylist()
        assert not gc.isenabled()
    finally:
        gc.enable()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
def test_a_signal_handler_sees_no_unfinished_list_and_can_stop_a_conversion():
    def handler(number, frame):
        assert gc.isenabled()
        for found in gc.get_objects(0):
            if type(found) is list:
                found.copy()  # which crashes on an empty place
        raise ZeroDivisionError

    table = nock.table({"x": [[[1] * 300] * 300] * 30})
    previous = signal.signal(signal.SIGVTALRM, handler)
    try:
        with pytest.raises(ZeroDivisionError):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.005)
            while True:
                table.to_pylist()
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert gc.isenabled()


@pytest.mark.parametrize("order", "<>")
def test_numpy_text_is_the_text_of_its_items(order):
    texts = ["", "a", "a\0b", "é߿ࠀ", "\U0010ffff😀", "plain ASCII of some length"]
    array = np.array(texts, f"{order}U30")
    assert nock.table({"x": array})["x"].to_pylist() == texts
    assert nock.table({"x": array[::-2]})["x"].to_pylist() == texts[::-2]
    masked = np.ma.array(array, mask=[False, True] * 3)
    assert nock.table({"x": masked})["x"].to_pylist() == masked.tolist()
    with pytest.raises(nock.InvalidError, match="row 1"):
        nock.table({"x": np.array(["a", "\ud800"])})


@pytest.mark.parametrize("type", ["utf8", "large_utf8", "utf8_view"])
def test_many_distinct_texts_come_back_whether_or_not_they_are_ascii(type):
    texts = [f"{i:x}" * (i % 4) + "é" * (i % 5000 == 4999) for i in range(30_000)]
    column = nock.table({"x": texts}, {"x": type})["x"]
    assert column.to_pylist() == texts
    assert column[7:].to_pylist() == texts[7:]
    assert column[:40].to_pylist() == texts[:40]


@pytest.mark.parametrize("share", [0, 0.01, 0.2, 0.9])
@pytest.mark.parametrize("longest", [3, 200, 20_000])
def test_stretches_of_ascii_end_at_the_right_text(share, longest):
    r = random.Random(longest)

    def text():
        ends = [r.choice("é語") if r.random() < share / 2 else "" for _ in range(2)]
        return (str(r.random()) * 1200)[2 : 2 + r.randrange(longest)].join(ends)

    for count in 1, 4, 5, 200, 200, 200:
        texts = [text() for _ in range(count)]
        assert nock.table({"x": texts})["x"].to_pylist() == texts
        holey = [None if r.random() < 0.3 else text for text in texts]
        table = nock.table({"x": holey, "y": holey}, {"y": "dictionary<int16, utf8>"})
        assert table.to_pydict() == {"x": holey, "y": holey}
        order = r.sample(range(count), count)
        shuffled = pa.DictionaryArray.from_arrays(order, texts)
        assert nock.table({"x": shuffled})["x"].to_pylist() == [texts[i] for i in order]


def test_days_of_every_year_and_folded_times_are_read():
    days = [date.fromordinal(n) for n in range(1, date.max.toordinal() + 1, 37)]
    days += [date(year, 3, 1) - timedelta(1) for year in range(100, 10_000, 100)]
    assert pa.table(nock.table({"x": days})) == pa.table({"x": days})
    folded = {"time": [time(2, 30, fold=1)], "at": [datetime(2024, 10, 27, 2, 30, fold=1)]}
    assert pa.table(nock.table(folded)) == pa.table(folded)


def test_a_fixed_offset_of_dateutil_is_kept():
    table = nock.table({"at": [datetime(2024, 1, 1, tzinfo=tzoffset(None, 3600))]})
    assert pa.table(table)["at"].type.tz == "+01:00"
