import gc
import gzip
import io
import mmap
import os
import pickle
import subprocess
import sys
from decimal import Decimal

import nock
import numpy as np
import pyarrow as pa
import pytest

framings = pytest.mark.parametrize("framing", ["file", "stream"])


class Trickle:
    """The least that a file object can be, with short reads."""

    def __init__(self, data):
        self.file = io.BytesIO(data)

    def read(self, size):
        return self.file.read(min(size, 7))


def open_descriptors():
    return len(os.listdir("/dev/fd"))


@framings
@pytest.mark.parametrize("memory_map", [False, True])
def test_every_kind_of_source_gives_the_table(table, encode, tmp_path, framing, memory_map):
    data = encode(table, framing)
    path = tmp_path / os.fsdecode(b"odd \xff name")
    path.write_bytes(data)
    spread = bytes(byte for pair in zip(data, data, strict=True) for byte in pair)
    buffers = [data, bytearray(data), memoryview(spread)[::2], memoryview(b"x" + data)[1:]]
    with path.open("rb") as buffered, path.open("rb", buffering=0) as raw:
        zipped = gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(data)))
        files = [buffered, raw, io.BytesIO(data), zipped, Trickle(data)]
        for source in [path, str(path), pa.py_buffer(data), *buffers, *files]:
            found = pa.table(nock.read(source, memory_map=memory_map))
            assert found.equals(table, check_metadata=True), source


@framings
@pytest.mark.parametrize("memory_map", [False, True])
def test_a_seekable_file_is_read_from_its_position(table, encode, tmp_path, framing, memory_map):
    path = tmp_path / "prefixed"
    path.write_bytes(b"header!" + encode(table, framing))
    with path.open("rb") as on_disk:
        for file in on_disk, io.BytesIO(path.read_bytes()):
            assert file.read(7) == b"header!"
            reader = nock.open(file, rows=slice(-10, None), memory_map=memory_map)
            assert file.read() == b""
            with pytest.raises(nock.Error, match=r"seek\(0\)"):
                nock.open(file)
            file.close()
            assert reader.num_rows == 10
            assert pa.table(reader) == pa.table(reader) == table[-10:]


@pytest.mark.parametrize(
    "rows", [slice(None), slice(25, 65), slice(-5, None), slice(-1), slice(9, 3), slice(90, 10**30)]
)
def test_rows_slice_as_lists_do(path, table, rows):
    with nock.open(path, rows=rows) as reader:
        assert reader.to_pylist() == table.to_pylist()[rows]
        assert reader.num_rows == len(range(100)[rows])


@framings
@pytest.mark.parametrize(
    "rows",
    [None, slice(None), slice(25, 65), slice(30, 60), slice(-5, None), slice(-1), slice(9, 3)],
)
def test_batches_by_index_are_those_of_a_loop(table, encode, framing, rows):
    batches = table.to_batches()
    batches.insert(1, batches[0][:0])
    sink = io.BytesIO()
    with (pa.ipc.new_file if framing == "file" else pa.ipc.new_stream)(
        sink, table.schema
    ) as writer:
        for i, batch in enumerate(batches):
            writer.write_batch(batch, custom_metadata={"page": str(i)})
    reader = nock.open(sink.getvalue(), rows=rows)
    looped = [(batch.to_pylist(), batch.metadata) for batch in reader]
    count = reader.num_batches
    indexed = [reader.batch(i) for i in range(-count, count)]
    assert [(batch.to_pylist(), batch.metadata) for batch in indexed] == looped * 2
    with pytest.raises(IndexError):
        reader.batch(count)


def test_every_name_of_a_wide_table_can_be_looked_up(encode):
    # At this size a search through all names or keys for each one would take hours.
    names = [f"column {i}" for i in range(40_000)]
    metadata = {f"key {i}": str(i) for i in range(200_000)}
    fields = [pa.field(name, pa.null()) for name in names]
    fields[0] = fields[0].with_metadata(metadata)
    table = nock.read(encode(pa.schema(fields, metadata).empty_table()))
    assert all(name in table and f"{name}!" not in table for name in names)
    assert [table[name].name for name in names] == names
    assert {key: table.schema.metadata[key] for key in metadata} == metadata
    assert {key: table.schema[0].metadata[key] for key in metadata} == metadata


def test_a_repeated_name_is_in_the_schema_but_selects_nothing(encode):
    table = nock.read(encode(pa.table([[1], [2]], names=["n", "n"])))
    assert [name in table for name in ("n", "n\0", "\ud800", 0)] == [True, False, False, False]
    with pytest.raises(KeyError):
        table["n"]


def test_columns_come_in_the_order_asked(path, table):
    assert pa.table(nock.read(path, columns=["city", "id"])) == table.select(["city", "id"])
    assert nock.read(path, columns="fare").column_names == ["fare"]
    assert nock.read(path, columns=[]).to_pylist() == [{}] * 100


def test_simple_and_types_choose_what_columns_read_as(encode):
    data = encode(pa.table({"name": ["a"], "price": [Decimal("1.25")]}))
    with pytest.raises(nock.Error, match="price"):
        nock.read(data, simple=True)
    table = nock.read(data, simple=True, types={"price": "float64"})
    assert [field.type for field in table.schema] == ["large_utf8", "float64"]
    assert table.to_pylist() == [{"name": "a", "price": 1.25}]


def test_readers_tables_and_batches_answer_the_same_questions(path, table):
    reader = nock.open(path)
    for rows in reader, nock.read(path), nock.read(path, rows=slice(30)), reader.batch(0):
        expected = table[: rows.num_rows]
        assert rows.schema.names == ["id", "fare", "city"]
        assert rows.schema.metadata == {"source": "meter"}
        assert "fare" in rows
        assert rows["city"].to_pylist() == list(rows[-1]) == expected["city"].to_pylist()
        assert rows.to_pylist() == expected.to_pylist()
        assert [batch.num_rows for batch in rows] == [len(b) for b in expected.to_batches()]
        with pytest.raises(KeyError, match="fare"):
            rows["fares"]
        with pytest.raises(IndexError):
            rows[3]
    assert reader.num_batches == 4
    assert reader.batch(-1)["id"].to_pylist() == list(range(90, 100))
    with pytest.raises(IndexError):
        reader.batch(4)


def test_repr_shows_types_and_the_first_rows(path):
    table = nock.read(path)
    for word in "100 rows", "fare", "float64", "東京", "90 more":
        assert word in repr(table)
    assert "2.25" in repr(table["fare"])
    assert repr(table.schema["id"]) == "<nock.Field id: int64>"
    assert "city: utf8" in repr(nock.open(path))


def test_repr_keeps_control_characters_from_the_terminal(encode):
    table = nock.read(encode(pa.table({"\x1b[2J": ["\x1b[2J"]})))
    for thing in table, table[0], table.schema, table.schema[0]:
        assert "\x1b" not in repr(thing)


@pytest.mark.parametrize("memory_map", [False, True])
def test_data_outlives_its_reader_and_its_source(path, table, memory_map):
    with nock.open(path.read_bytes(), memory_map=memory_map) as reader:
        column = reader["city"]
    with nock.open(path, memory_map=memory_map) as reader:
        batch = next(iter(reader))
    del reader
    path.unlink()
    gc.collect()
    assert column.to_pylist() == table["city"].to_pylist()
    assert batch.to_pylist() == table[:30].to_pylist()


def test_a_closed_reader_refuses_work_and_holds_no_descriptor(path):
    before = open_descriptors()
    with path.open("rb") as file, nock.open(path) as reader, nock.open(file):
        batches = iter(reader)
    with pytest.raises(ValueError, match="closed"):
        next(batches)
    with pytest.raises(ValueError, match="closed"):
        reader.read_all()
    del batches
    assert open_descriptors() == before


def test_bytes_are_shared_and_a_buffer_that_can_change_is_copied(table, encode):
    data = encode(table)
    start = pa.py_buffer(data).address
    assert start < pa.table(nock.read(data))["id"].chunk(0).buffers()[1].address < start + len(data)

    mutable = bytearray(data)
    view, array = memoryview(mutable).toreadonly(), np.frombuffer(mutable, "u1")
    array.flags.writeable = False
    found = [nock.read(source) for source in (mutable, view, array, pa.py_buffer(view))]
    mutable[:] = bytes(len(data))
    assert [pa.table(rows) for rows in found] == [table] * 4


def test_a_read_only_mapping_is_copied_since_its_file_can_change(path, table):
    with (
        path.open("r+b", 0) as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
    ):
        found = nock.read(mapped)
        file.write(bytes(len(mapped)))
        assert pa.table(found) == table


def test_a_shared_buffer_is_let_go_with_the_last_array(table, encode):
    mutable = bytearray(encode(table))
    found = nock.read(mutable, memory_map=True)
    with pytest.raises(BufferError):
        mutable.clear()
    del found
    mutable.clear()


@framings
def test_an_exception_in_read_reaches_the_caller_as_it_is(table, encode, framing):
    problem = LookupError("the link dropped")
    data = encode(table, framing)

    class Failing(Trickle):
        def read(self, size):
            if self.file.tell() > len(data) // 2:
                raise problem
            return super().read(size)

    for consume in nock.read, lambda source: nock.write(nock.open(source), io.BytesIO()):
        with pytest.raises(LookupError) as caught:
            consume(Failing(data))
        assert caught.value is problem
    with pytest.raises(Exception, match="the link dropped"):
        pa.table(nock.open(Failing(data)))


@pytest.mark.parametrize(
    ("result", "error"),
    [("text", TypeError), (None, BlockingIOError), (bytes(1 << 21), ValueError)],
    ids=["text", "nothing", "too much"],
)
def test_a_read_method_that_misbehaves_is_an_error(result, error):
    with pytest.raises(error):
        nock.read(type("Odd", (), {"read": lambda self, size: result})())


def test_errors_have_the_class_of_their_cause(path, tmp_path, table, encode):
    with pytest.raises(FileNotFoundError, match="absent"):
        nock.read(tmp_path / "absent")
    with pytest.raises(NotADirectoryError):
        nock.read(path / "inside")
    with pytest.raises(nock.TruncatedError):
        nock.read(encode(table)[:-100])
    with pytest.raises(nock.InvalidError, match=r"city.*UTF-8") as caught:
        nock.read(encode(table).replace(b"Oslo", b"Os\xffo"))
    assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args
    with pytest.raises(nock.Error, match="fare"):
        nock.read(path, columns=["fares"])
    with path.open() as text, pytest.raises(TypeError, match="binary mode"):
        nock.read(text)


def test_errors_carry_their_detail(path):
    with pytest.raises(nock.Error) as caught:
        nock.read(path, columns=["fares"])
    assert (
        caught.value.detail == pickle.loads(pickle.dumps(caught.value)).detail == "no_such_column"
    )
    with pytest.raises(FileNotFoundError) as caught:
        nock.read(path.with_name("absent"))
    assert caught.value.detail is nock.Error("made by hand").detail is None


@pytest.mark.parametrize(
    "options",
    [
        {"source": 3.5},
        {"source": "a\0b"},
        {"rows": (1, 2)},
        {"rows": slice(0, 9, 2)},
        {"rows": slice("a")},
        {"columns": [1]},
        {"columns": ["id\0"]},
        {"types": {"id": int}},
        {"threads": 0},
        {"ending": "never"},
    ],
)
def test_wrong_arguments_are_refused(path, options):
    with pytest.raises((TypeError, ValueError)):
        nock.read(**{"source": path, **options})


def test_data_can_be_pickled(path):
    table = nock.read(path)
    for rows in table, next(iter(table)), table["city"]:
        copy = pickle.loads(pickle.dumps(rows))
        assert (type(copy), copy.schema) == (type(rows), rows.schema)
        assert copy.to_pylist() == rows.to_pylist()


def test_import_loads_no_module_that_start_up_has_not():
    code = "import sys; old = {*sys.modules}; import nock; print(*{*sys.modules} - old)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.split(".")[0] for name in loaded} <= {"nock", "__future__", "errno"}


def test_drop_metadata_lets_glued_streams_that_disagree_be_read(encode):
    tables = [pa.table({"x": [1]}, metadata={"huggingface": labels}) for labels in ("ab", "ba")]
    glued = b"".join(bytes(encode(table, "stream")) for table in tables)
    with pytest.raises(nock.InvalidError, match=r"huggingface.*drop_metadata"):
        nock.read(glued)
    table = nock.read(glued, drop_metadata=["huggingface"])
    assert (table.num_rows, dict(table.schema.metadata)) == (2, {})
