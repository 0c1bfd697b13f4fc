"""A program may refill its buffers, dicts and arrays as soon as nock has taken their rows."""

import io

import nock
import numpy as np
import pyarrow as pa
import pytest


def coded(buffer):
    return pa.DictionaryArray.from_arrays(np.arange(len(buffer), dtype="i4"), buffer)


def in_lists(values):
    return pa.ListArray.from_arrays(np.arange(len(values) + 1, dtype="i4"), values)


def long_views(buffer):
    """Every row is the same 304 bytes, at the start of the buffer."""
    view = np.array([304, buffer.view("i4")[0], 0, 0], "i4")
    buffers = [None, pa.py_buffer(np.tile(view, 2)), pa.py_buffer(buffer)]
    return pa.Array.from_buffers(pa.binary_view(), 2, buffers)


COLUMNS = {
    "plain": pa.array,
    "dictionary": coded,
    "list of dictionary": lambda buffer: in_lists(coded(buffer)),
    "dictionary in dictionary": lambda buffer: coded(in_lists(coded(buffer))),
    "views": long_views,
}
OPTIONS = [
    {},
    {"batch_rows": None},
    {"batch_rows": 30, "framing": "stream"},
    {"batch_rows": None, "framing": "stream", "compression": "zstd"},
    {"append": True},
    {"file_type": "jsonl"},
    {"file_type": "table"},
]


def refilled(make, size=40, reuse=True):
    buffer = np.zeros(size, "i8")
    for i in range(4):
        buffer[:] = np.arange(size) + i * size
        yield pa.record_batch({"x": make(buffer if reuse else buffer.copy())})
    buffer[:] = -1


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("kind", COLUMNS)
def test_a_refilled_buffer_gives_the_same_file_as_fresh_ones(tmp_path, kind, options):
    make = COLUMNS[kind]
    fresh = list(refilled(make, reuse=False))
    nock.write(fresh, tmp_path / "fresh", **options)
    nock.write(refilled(make), tmp_path / "generator", **options)
    reader = pa.RecordBatchReader.from_batches(fresh[0].schema, refilled(make))
    nock.write([reader], tmp_path / "reader", **options)
    with nock.Writer(tmp_path / "writer", **options) as writer:
        for batch in refilled(make):
            writer.write(batch)
    for name in ("generator", "reader", "writer"):
        assert (tmp_path / name).read_bytes() == (tmp_path / "fresh").read_bytes(), name


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_batches_that_threads_encode_are_done_with_too(compression):
    output = io.BytesIO()
    nock.write(refilled(pa.array, 100_000), output, compression=compression, threads=4)
    assert np.array_equal(nock.read(output.getvalue())["x"].to_numpy(), np.arange(400_000))


@pytest.mark.parametrize("schema", [None, "a: int64, b: list<int64>, c: struct<d: list<binary>>"])
def test_a_generator_may_refill_its_row(schema):
    def rows():
        row = {"a": 0, "b": np.zeros(1, "i8"), "c": {"d": [bytearray(1)]}}
        for i in range(3):
            row["a"] = row["b"][0] = row["c"]["d"][0][0] = i
            yield row

    expected = [{"a": i, "b": [i], "c": {"d": [bytes([i])]}} for i in range(3)]
    output = io.BytesIO()
    nock.write(rows(), output, schema=schema)
    assert nock.read(output.getvalue()).to_pylist() == expected
    assert nock.table({"row": rows()})["row"].to_pylist() == expected


def test_a_generator_of_unfit_values_gets_an_error():
    with pytest.raises(nock.InvalidError, match='column "a", row 1'):
        nock.table({"a": value} for value in (1, object()))
    endless = []
    endless += [endless, endless]
    with pytest.raises(nock.LimitError, match="deep"):
        nock.table({"a": iter([endless])})
