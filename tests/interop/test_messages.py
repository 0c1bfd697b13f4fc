"""The push decoder, the encoder and the C Device interface against pyarrow."""

import ctypes
import struct
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest
from programs import compile_c

KINDS = {1: "schema", 2: "dictionary", 3: "record batch", 4: "end"}
WHOLE = 1 << 24


@pytest.fixture(scope="module")
def recode(tmp_path_factory, libnock_path):
    program = tmp_path_factory.mktemp("messages") / "program"
    compile_c(Path(__file__).with_name("messages_program.c"), program, libnock_path)
    return lambda stream, *args: subprocess.check_output([program, *map(str, args)], input=stream)


def messages_of(output):
    """The kind of each message but the end marker, and its bytes in a stream."""
    at = 0
    while True:
        kind, header, body = struct.unpack_from("<3q", output, at)
        at += 24 + header + body
        if KINDS[kind] == "end":
            assert (header, body, at) == (0, 0, len(output))
            return
        yield KINDS[kind], struct.pack("<ii", -1, header) + output[at - header - body : at]


def test_gold_streams_decode_alike_in_any_pieces_and_pyarrow_reads_each_message(
    gold_folder, recode
):
    paths = sorted(gold_folder.glob("arrow-ipc-stream/integration/*/*.stream"))
    assert paths
    for path in paths:
        print(path)
        stream = path.read_bytes()
        output = recode(stream, WHOLE)
        assert recode(stream, 1) == output
        assert recode(stream, 0) == output
        messages = list(messages_of(output))
        for kind, framed in messages:
            assert pa.ipc.read_message(pa.py_buffer(framed)).type == kind
        expected = list(pa.ipc.open_stream(stream))
        assert list(pa.ipc.open_stream(b"".join(framed for _, framed in messages))) == expected
        if all(kind != "dictionary" for kind, _ in messages):
            schema, *batches = (pa.ipc.read_message(framed) for _, framed in messages)
            schema = pa.ipc.read_schema(schema)
            assert [pa.ipc.read_record_batch(batch, schema) for batch in batches] == expected


def test_pyarrow_reads_a_self_contained_batch_behind_the_schema_alone(recode):
    cities = pa.array(["Oslo", "Lima", None, "Oslo"]).dictionary_encode()
    batch = pa.record_batch({"city": cities, "lists": pa.ListArray.from_arrays(range(5), cities)})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        for _ in range(3):
            writer.write(batch)
    schema, *rest = messages_of(recode(sink.getvalue().to_pybytes(), WHOLE, "self-contained"))
    assert [kind for kind, _ in rest] == ["dictionary", "dictionary", "record batch"] * 3
    late = b"".join(framed for _, framed in [schema, *rest[-3:]])
    assert list(pa.ipc.open_stream(late)) == [batch]


def test_a_batch_passes_through_the_device_interface_both_ways(libnock_path):
    nock = ctypes.CDLL(str(libnock_path))
    for function in nock.nock_schema_import, nock.nock_batch_import_device:
        function.restype = ctypes.c_void_p
    err, c_schema, c_array = (ctypes.create_string_buffer(size) for size in (512, 72, 128))
    given = pa.record_batch({"id": [1, None, 3], "city": ["Oslo", "", None]})
    given._export_to_c_device(ctypes.addressof(c_array), ctypes.addressof(c_schema))
    schema = ctypes.c_void_p(nock.nock_schema_import(c_schema, err))
    batch = ctypes.c_void_p(nock.nock_batch_import_device(c_array, schema, None, err))
    nock.nock_batch_export_device(batch, c_array, err)
    nock.nock_batch_release(batch)
    nock.nock_schema_release(schema)
    assert not any(err.raw)
    found = pa.RecordBatch._import_from_c_device(ctypes.addressof(c_array), given.schema)
    assert found.is_cpu
    assert found == given
