"""Files whose types differ, against what pyarrow and pandas make of the same tables."""

import itertools
import resource
import subprocess
from datetime import datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

NUMBERS = [pa.int8(), pa.uint8(), pa.int32(), pa.uint32(), pa.int64(), pa.float32(), pa.float64()]
FAMILIES = [
    ([1, None, 100], NUMBERS),
    ([Decimal("1.5"), None], [pa.decimal128(3, 1), pa.decimal128(20, 8), pa.decimal256(50, 2)]),
    (["a", None], [pa.string(), pa.large_string()]),
    ([b"ab", None], [pa.binary(2), pa.binary(), pa.large_binary()]),
    ([datetime(2024, 2, 29)], [pa.timestamp("s"), pa.timestamp("us"), pa.timestamp("ns")]),
    ([[1, 2], None], [pa.list_(pa.int8(), 2), pa.list_(pa.int16()), pa.large_list(pa.int8())]),
    ([[("k", 1)]], [pa.map_(pa.string(), pa.int8()), pa.map_(pa.string(), pa.int64())]),
]


def save(table, path):
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


@pytest.fixture
def join(nock_command, tmp_path):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    def run(*tables):
        (tmp_path / "in").mkdir(exist_ok=True)
        for i, table in enumerate(tables):
            save(table, tmp_path / "in" / f"{i:04}.arrow")
        command = [nock_command, "convert", "--force", tmp_path / "in", tmp_path / "out.arrow"]
        done = subprocess.run(command, capture_output=True, text=True, preexec_fn=few_descriptors)
        if done.returncode:
            return done.stderr
        return pa.ipc.open_file((tmp_path / "out.arrow").read_bytes()).read_all()

    return run


@pytest.mark.parametrize(("values", "types"), FAMILIES)
def test_common_types_are_those_of_pyarrow(join, values, types):
    for pair in itertools.combinations(types, 2):
        tables = [pa.table({"x": pa.array(values, type_)}) for type_ in pair]
        assert join(*tables) == pa.concat_tables(tables, promote_options="permissive"), pair


def test_integers_meet_the_floats_that_pandas_makes_of_them_for_a_null(join):
    frames = [pd.DataFrame({"n": [1, 2**53]}), pd.DataFrame({"n": [3, None]})]
    tables = [pa.Table.from_pandas(frame, preserve_index=False) for frame in frames]
    for order in (1, -1):
        joined = join(*tables[::order]).to_pandas()
        pd.testing.assert_frame_equal(joined, pd.concat(frames[::order], ignore_index=True))
    message = join(tables[1], pa.table({"n": [1, 2**53 + 1]}))
    assert "0001.arrow" in message
    assert "column n, row 1: 9007199254740993 does not fit float64" in message


def test_pandas_reads_joined_frames_as_it_would_join_them(join):
    frames = [
        pd.DataFrame({"n": pd.array([1], "int8"), "t": [None], "key": [5]}).set_index("key"),
        pd.DataFrame({"t": ["b"], "n": pd.array([200], "uint8"), "key": [7]}).set_index("key"),
    ]
    frames[0].index = frames[0].index.astype("int32")
    joined = join(*(pa.Table.from_pandas(f, preserve_index=True) for f in frames)).to_pandas()
    assert joined.index.name == "key"
    assert joined.index.tolist() == [5, 7]
    assert joined["n"].dtype == "int16"
    assert joined["n"].tolist() == [1, 200]
    assert joined["t"].fillna("").tolist() == ["", "b"]


def test_a_thousand_drifted_files_convert_with_few_descriptors(join):
    def month(i):
        columns = {
            "id": pa.array([i % 100], NUMBERS[i % 5]),
            "city": pa.DictionaryArray.from_arrays(pa.array([0], pa.int8()), [f"city {i}"]),
            "at": pa.array(
                [0], pa.timestamp(("s", "ms")[i % 2], ("UTC", "+00:00", "Etc/UTC")[i % 3])
            ),
        }
        return pa.table(dict(reversed(columns.items())) if i % 7 == 6 else columns)

    joined = join(*map(month, range(1000)))
    wanted = [pa.int64(), pa.dictionary(pa.int16(), pa.string()), pa.timestamp("ms", "UTC")]
    assert joined.schema.types == wanted
    assert joined["id"].to_pylist() == [i % 100 for i in range(1000)]
    assert joined["city"].to_pylist() == [f"city {i}" for i in range(1000)]


def test_categories_that_change_in_a_pipe_or_an_append_are_read_by_pandas(nock_command, tmp_path):
    def table(names, sizes):
        size = pd.Categorical(sizes[:1] * len(names), sizes, ordered=True)
        return pa.Table.from_pandas(pd.DataFrame({"name": pd.Categorical(names), "size": size}))

    def convert(*options, tables):
        stream = pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, tables[0].schema) as writer:
            for each in tables:
                writer.write_table(each)
        command = [nock_command, "convert", *options, "-", tmp_path / "out.arrow"]
        subprocess.run(command, input=stream.getvalue().to_pybytes(), check=True)
        return pd.read_feather(tmp_path / "out.arrow")

    names = [f"name {i:03}" for i in range(300)]
    parts = [table(names[:100], ["m", "xl"]), table(names[100:200], ["m", "l", "xl"])]
    frame = convert(tables=parts)
    assert frame["name"].tolist() == names[:200]
    assert frame["size"].cat.categories.tolist() == ["m", "l", "xl"]
    frame = convert("--append", tables=[table(names[200:], ["s", "m"])])
    assert frame["name"].tolist() == names
    assert frame["size"].tolist() == ["m"] * 200 + ["s"] * 100
    assert frame["size"].cat.categories.tolist() == ["s", "m", "l", "xl"]
