"""The C Data and C Stream interfaces against pyarrow, polars and DuckDB, through ctypes."""

import ctypes
import datetime
import decimal
import gc
import struct
from ctypes import CFUNCTYPE, POINTER, addressof, byref, c_char, c_int, c_int64, c_size_t, c_void_p

import duckdb
import polars
import polars.testing
import pyarrow as pa
import pytest

libc = ctypes.CDLL(None)
libc.malloc.restype = c_void_p
libc.malloc.argtypes = [c_size_t]
libc.free.argtypes = [c_void_p]
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
STREAM = b"arrow_array_stream"
Allocate = CFUNCTYPE(c_void_p, c_void_p, c_size_t)
Deallocate = CFUNCTYPE(None, c_void_p, c_void_p)


class Error(ctypes.Structure):
    _fields_ = [("code", c_int), ("os_error", c_int), ("message", c_char * 504), ("detail", c_int)]


class Allocator(ctypes.Structure):
    _fields_ = [("allocate", Allocate), ("deallocate", Deallocate), ("context", c_void_p)]


class ArrowArray(ctypes.Structure):
    pass


ArrowArray._fields_ = [
    *((name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", POINTER(c_void_p)),
    ("children", POINTER(POINTER(ArrowArray))),
    ("dictionary", POINTER(ArrowArray)),
    ("release", c_void_p),
    ("private_data", c_void_p),
]
ArrowSchema = c_void_p * 9
ArrowArrayStream = c_void_p * 5


class NockError(Exception):
    pass


class Nock:
    """libnock, with a record of the memory that it holds."""

    def __init__(self, path):
        self.lib = ctypes.CDLL(str(path))
        self.live = set()
        self.allocator = Allocator(Allocate(self.allocate), Deallocate(self.deallocate))

    def allocate(self, _context, size):
        memory = libc.malloc(size)
        self.live.add(memory)
        return memory

    def deallocate(self, _context, memory):
        self.live.remove(memory)
        libc.free(memory)

    def call(self, name, *arguments):
        function, error = self.lib[f"nock_{name}"], Error()
        function.restype = c_void_p
        result = function(*arguments, byref(error))
        if error.code:
            raise NockError(error.message.decode())
        return c_void_p(result)

    def round_trip(self, value):
        """Takes a pyarrow batch or array into nock and out again, and checks its addresses."""
        is_batch = isinstance(value, pa.RecordBatch)
        kind, data_kind = ("schema", "batch") if is_batch else ("type", "array")
        schema, array = ArrowSchema(), ArrowArray()
        value._export_to_c(addressof(array), addressof(schema))
        before = addresses(array)
        description = self.call(f"{kind}_import", byref(schema))
        try:
            data = self.call(f"{data_kind}_import", byref(array), description, None)
            self.call(f"{kind}_export", description, byref(schema))
        finally:
            self.lib[f"nock_{kind}_release"](description)
        self.call(f"{data_kind}_export", data, byref(array))
        self.lib[f"nock_{data_kind}_release"](data)
        after = addresses(array)
        result = (pa.RecordBatch if is_batch else pa.Array)._import_from_c(
            addressof(array), addressof(schema)
        )
        seen = seen_by_pyarrow(result)
        for position, address in after.items():
            # An empty buffer points at zeros of nock's own, and a view's sizes are listed afresh.
            if position[-1] < 2 or address in seen:
                assert address == before[position]
        return result


def addresses(array, path=()):
    """The buffers of every node that has slots, by path and number."""
    count = array.n_buffers if array.length else 0
    found = {(*path, i): array.buffers[i] for i in range(count) if array.buffers[i]}
    for i in range(array.n_children):
        found |= addresses(array.children[i].contents, (*path, i))
    if array.dictionary:
        found |= addresses(array.dictionary.contents, (*path, "dictionary"))
    return found


def seen_by_pyarrow(value):
    array = value.to_struct_array() if isinstance(value, pa.RecordBatch) else value
    return {buffer.address for buffer in array.buffers() if buffer and buffer.size}


class Through:
    """A stream that goes from any producer through nock to any consumer."""

    def __init__(self, nock, source):
        self.nock, self.source, self.exported = nock, source, []

    def __arrow_c_stream__(self, requested_schema=None):
        capsule = self.source.__arrow_c_stream__()
        stream = self.nock.call("stream_import", c_void_p(capsule_pointer(capsule, STREAM)), None)
        self.exported.append(ArrowArrayStream())
        self.nock.call("stream_export", stream, byref(self.exported[-1]))
        return new_capsule(addressof(self.exported[-1]), STREAM, None)

    def __del__(self):
        for stream in self.exported:
            if stream[3]:
                CFUNCTYPE(None, c_void_p)(stream[3])(addressof(stream))


@pytest.fixture
def nock(libnock_path):
    """Fails the test if nock or pyarrow holds more memory after it than before."""
    gc.collect()
    library, held = Nock(libnock_path), pa.total_allocated_bytes()
    library.lib.nock_allocator_set(byref(library.allocator))
    yield library
    gc.collect()
    library.lib.nock_allocator_set(None)
    assert not library.live
    assert pa.total_allocated_bytes() == held


def check_slices(nock, value):
    options = {"check_metadata": True} if isinstance(value, pa.RecordBatch) else {}
    for start, length in [(0, None), (1, None), (3, 5), (5, 0), (9, 3)]:
        part = value.slice(min(start, len(value)), length)
        assert nock.round_trip(part).equals(part, **options)


def test_every_gold_batch_comes_back_equal_and_uncopied(nock, gold_folder):
    paths = sorted(gold_folder.glob("arrow-ipc-stream/integration/*/*.stream"))
    assert paths
    aligned = pa.ipc.IpcReadOptions(ensure_alignment=pa.ipc.Alignment.DataTypeSpecific)
    for path in paths:
        for batch in pa.ipc.open_stream(path.read_bytes(), options=aligned):
            check_slices(nock, batch)
            check_slices(nock, batch.to_struct_array())


def awkward_arrays():
    words = pa.array(["a", None, "a word that no view holds", "é"] * 4)
    numbers = pa.array(range(16), mask=[i % 5 == 0 for i in range(16)])
    mask = pa.array([i % 3 == 0 for i in range(15)])
    inner = pa.StructArray.from_arrays([words[1:], numbers[1:]], ["w", "n"], mask=mask)
    codes = pa.array([5, 9] * 7, pa.int8())
    return [
        words.cast(pa.string_view()),
        words.dictionary_encode(),
        pa.nulls(16),
        pa.StructArray.from_arrays([inner[1:], pa.nulls(14)], ["inner", "none"], mask=mask[1:]),
        pa.FixedSizeListArray.from_arrays(inner[1:], 2, mask=mask[2:9]),
        pa.UnionArray.from_sparse(codes, [inner[1:], words[2:]], ["s", "w"], [5, 9]),
        pa.RunEndEncodedArray.from_arrays([2, 3, 9, 16], inner[3:7]),
        pa.ListViewArray.from_arrays([4, 0, 2] * 4, [3, 5, 0] * 4, inner),
        pa.array([[("k", 1.5)], None, []] * 4, pa.map_(pa.utf8(), pa.float32(), keys_sorted=True)),
        pa.array([bytes(range(16)), None] * 6, pa.uuid()),
    ]


def test_offsets_at_every_level_come_back_equal_and_uncopied(nock):
    for array in awkward_arrays():
        check_slices(nock, array)
        nock.round_trip(array[3:]).validate(full=True)


def test_invalid_text_is_refused_and_released(nock):
    text = pa.array([b"fine", b"\xff"]).view(pa.utf8())
    with pytest.raises(NockError, match="column t, row 1: invalid UTF-8"):
        nock.round_trip(pa.record_batch({"t": text}))


def trips():
    table = pa.table(
        {
            "id": range(6),
            "city": pa.array(["Oslo", None, "a city with a long name"] * 2).dictionary_encode(),
            "fare": [decimal.Decimal("1.50"), None] * 3,
            "day": [datetime.date(2024, 2, 29)] * 6,
            "stops": [[{"name": "a name that no view holds", "ok": True}], None, []] * 2,
            "pair": pa.array([[1, 2], [3, None]] * 3, pa.list_(pa.int8(), 2)),
            "nothing": pa.nulls(6),
        }
    )
    return pa.Table.from_batches(table.slice(1).to_batches(max_chunksize=2))


def test_polars_consumes_and_produces_a_stream(nock):
    frame = polars.DataFrame(Through(nock, trips()))
    assert frame.to_dicts() == trips().to_pylist()
    polars.testing.assert_frame_equal(polars.DataFrame(Through(nock, frame[1:])), frame[1:])


def test_polars_is_not_misled_by_what_lies_under_nulls(nock):
    def with_null(type_, *buffers):
        return pa.Array.from_buffers(type_, 3, [pa.py_buffer(b) for b in (b"\5", *buffers)])

    sound, outside = (struct.pack("<i4sii", 20, b"aaaa", at, at) for at in (0, 1 << 20))
    indices = with_null(pa.int32(), struct.pack("<3i", 0, 1 << 30, 0))
    table = pa.table(
        {
            "view": with_null(pa.string_view(), sound + outside + sound, b"a" * 20),
            "text": with_null(pa.utf8(), struct.pack("<4i", 0, 1, 2, 3), b"a\xf0a"),
            "coded": pa.DictionaryArray.from_arrays(indices, ["a"]),
        }
    )
    frame = polars.DataFrame(Through(nock, table))
    found = frame.select(polars.all().cast(polars.String).str.contains("a"))
    assert found.rows() == [(True,) * 3, (None,) * 3, (True,) * 3]


def test_duckdb_consumes_and_produces_a_stream(nock):
    expected = trips().to_pylist()
    with duckdb.connect() as database:
        database.register("trips", Through(nock, trips()))
        database.execute("CREATE TABLE copy AS SELECT * FROM trips")
        database.unregister("trips")
        assert pa.table(Through(nock, database.sql("FROM copy"))).to_pylist() == expected


def test_a_producers_error_reaches_the_consumer(nock):
    def batches():
        yield pa.record_batch({"n": [1]})
        raise ValueError("the source dried up")

    source = pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches())
    through = Through(nock, source)
    with pa.RecordBatchReader.from_stream(through) as reader:
        assert reader.read_next_batch().num_rows == 1
        with pytest.raises(pa.ArrowInvalid, match="the source dried up"):
            reader.read_next_batch()
