import gzip
import io
import os
import subprocess
import threading
import warnings
from pathlib import Path

import nock
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def read_file(source):
    return pa.ipc.open_file(source).read_all()


def read_stream(source):
    return pa.ipc.open_stream(source).read_all()


def lengths(table):
    return [len(batch) for batch in table.to_batches()]


class Pieces(list):
    """The least that a file object can be. It keeps what it is given."""

    write = list.append


def test_framing_follows_the_destination_unless_it_is_given(table, tmp_path):
    for name, framing, read in [
        ("a.arrow", None, read_file),
        ("a.arrows", None, read_stream),
        ("b.arrow", "Stream", read_stream),
        ("b.arrows", "FILE", read_file),
    ]:
        nock.write(table, tmp_path / name, framing)
        by_path = (tmp_path / name).read_bytes()
        with (tmp_path / name).open("wb") as file:
            nock.write(table, file, framing)
        assert (tmp_path / name).read_bytes() == by_path
        assert read(by_path).equals(table, check_metadata=True)

    buffer, pieces = io.BytesIO(), Pieces()
    nock.write(table, buffer)
    nock.write(table, pieces)
    assert read_file(buffer) == read_stream(b"".join(pieces)) == table


@pytest.mark.parametrize("mode", ["wb", "w+b", "r+b", "ab"])
def test_a_file_object_carries_on_behind_the_data(table, tmp_path, mode):
    expected = io.BytesIO()
    nock.write(table, expected)
    path = tmp_path / "wrapped"
    path.touch()
    with path.open(mode) as file:
        file.write(b"before")
        nock.write(table, file)
        assert file.tell() == 6 + expected.tell()
        file.write(b"after")
    assert path.read_bytes() == b"before" + expected.getvalue() + b"after"


def test_wrappers_and_short_writes_get_every_byte(table, tmp_path):
    class Short(io.RawIOBase):
        data = b""

        def write(self, data):
            self.data += bytes(data[:100])
            return min(len(data), 100)

    nock.write(table, short := Short())
    assert read_stream(short.data) == table
    with gzip.open(tmp_path / "zipped", "wb") as file:
        nock.write(table, file)
    assert read_file(gzip.decompress((tmp_path / "zipped").read_bytes())) == table


def test_a_file_object_that_can_seek_gets_a_growing_dictionary_as_a_path_does(tmp_path):
    words = pa.chunked_array([pa.array([word]).dictionary_encode() for word in "abc"])
    nock.write(words, path := tmp_path / "out.arrow", batch_rows=None)
    expected = path.read_bytes()
    nock.write(words, buffer := io.BytesIO(), batch_rows=None)
    assert buffer.getvalue() == expected
    for mode in "wb", "w+b", "ab":
        path.unlink()
        with path.open(mode) as file:
            nock.write(words, file, batch_rows=None)
        assert path.read_bytes() == expected, mode


def test_a_named_pipe_works_at_both_ends(table, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=nock.write, args=(table, pipe))
    writer.start()
    assert pa.table(nock.read(pipe)) == table
    writer.join()


@pytest.mark.parametrize("compression", ["lz4", "zstd", "ZSTD:9"])
def test_compression_shrinks_the_file(compression):
    table = pa.table({"n": [7] * 10000})
    nock.write(table, buffer := io.BytesIO(), compression=compression)
    assert buffer.tell() < 8000
    assert read_file(buffer) == table


def test_batch_rows_sets_the_bounds_and_none_keeps_them(table, path):
    for batch_rows, expected in (65536, [100]), (40, [40, 40, 20]), (None, [30, 30, 30, 10]):
        nock.write(table, path, batch_rows=batch_rows)
        assert lengths(read_file(path)) == expected


def test_a_long_batch_is_cut_only_where_batch_rows_says(path):
    table = pa.table({"n": pa.nulls(1_000_000, pa.int8())})
    for batch_rows, expected in (None, [10**6]), (300_001, [300_001] * 3 + [99_997]):
        nock.write(table, path, batch_rows=batch_rows)
        assert lengths(read_file(path)) == expected


def test_metadata_joins_the_schemas(table, path):
    nock.write(table, path, metadata={"é": "x", b"raw": b"\xff\0"})
    expected = {b"source": b"meter", "é".encode(): b"x", b"raw": b"\xff\0"}
    assert read_file(path).schema.metadata == expected
    nock.write(pa.table({"n": [1]}), path, metadata=nock.read(path).schema.metadata)
    assert read_file(path).schema.metadata == expected


def test_batch_metadata_survives_a_copy(table):
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_batch(table.to_batches()[0], custom_metadata={"page": "1"})
    nock.write(nock.open(sink.getvalue()), copy := io.BytesIO())
    assert [batch.metadata for batch in nock.read(copy.getvalue())] == [{"page": "1"}]


def test_append_adds_rows_and_refuses_another_schema(table, path):
    nock.write(table, path, append=True)
    before = path.read_bytes()
    assert read_file(before) == pa.concat_tables([table, table])
    with pytest.raises(nock.Error):
        nock.write(table.select(["id"]), path, append=True)
    with pytest.raises(nock.Error, match="path"):
        nock.write(table, io.BytesIO(), append=True)
    assert path.read_bytes() == before


def test_an_append_keeps_the_compression_unless_one_is_given(tmp_path):
    table, path = pa.table({"n": [7] * 10000}), tmp_path / "out.arrow"
    nock.write(table, path, compression="zstd")
    nock.write(table, path, append=True)
    assert path.stat().st_size < 20_000
    nock.write(table, path, compression="none", append=True)
    assert path.stat().st_size > 80_000
    assert read_file(path) == pa.concat_tables([table] * 3)


# Records the rows of one file in another, and stops without finishing.
RECORDER = """
#include <nock/nock.h>
int main(int argc, char **argv) {
    nock_error err = {0};
    nock_stream *stream = nock_open(argv[1], NULL, &err);
    nock_write_options options = {.record = true, .batch_rows = NOCK_BATCHES_AS_GIVEN};
    nock_writer *writer = nock_create(argv[2], nock_stream_schema(stream), &options, &err);
    nock_writer_drain(writer, stream, &err);
    return !nock_writer_flush(writer, &err);
}
"""


def test_an_append_warns_of_the_torn_tail_that_it_cuts(table, path, tmp_path, libnock_path):
    recorder, recording = tmp_path / "recorder", tmp_path / "recording.arrows"
    flags = [f"-I{Path(__file__).parents[2]}/include", f"-Wl,-rpath,{libnock_path.parent}"]
    command = ["cc", *flags, "-o", recorder, "-xc", "-", "-xnone", libnock_path]
    subprocess.run(command, input=RECORDER, text=True, check=True)
    subprocess.run([recorder, path, recording], check=True)
    data = recording.read_bytes()
    recording.write_bytes(bytes(4).join(data.rsplit(b"Oslo", 1)))

    with pytest.warns(nock.TornTailWarning, match=r"recording\.arrows.* bytes") as seen:
        nock.write(table, recording, append=True)
    assert [warning.filename for warning in seen] == [__file__]
    with warnings.catch_warnings(action="error"):
        nock.write(table, recording, append=True)
    assert read_stream(recording.read_bytes()) == pa.concat_tables([table[:90], table, table])


@pytest.mark.parametrize("sink_fails", [False, True])
def test_a_stream_that_an_exception_stops_looks_truncated(sink_fails):
    batch, has_stopped = pa.record_batch({"i": range(300_000)}), []

    def batches():
        yield from [batch, batch]
        has_stopped.append(True)
        raise RuntimeError("the source has died")

    class Sink(io.BytesIO):
        def write(self, data):
            if sink_fails and len(data) == 16 and has_stopped:
                raise OSError("the sink has died too")
            return super().write(data)

    with pytest.raises(Exception, match="the source has died"):
        nock.write(pa.RecordBatchReader.from_batches(batch.schema, batches()), sink := Sink())
    if not sink_fails:
        with pytest.raises((OSError, pa.ArrowInvalid)):
            read_stream(sink.getvalue())


def test_an_append_refuses_a_truncated_file_that_is_no_recording(table, path):
    path.write_bytes(truncated := path.read_bytes()[:-400])
    with pytest.raises(nock.TruncatedError, match="recover"):
        nock.write(table, path, append=True)
    assert path.read_bytes() == truncated


def test_an_append_needs_drop_metadata_where_meanings_differ(path):
    def labelled(labels):
        return pa.table([[0]], pa.schema([pa.field("n", pa.int8(), metadata={"labels": labels})]))

    nock.write(labelled("cat dog"), path)
    with pytest.raises(nock.InvalidError, match=r"labels.*drop_metadata") as caught:
        nock.write(labelled("dog cat"), path, append=True)
    assert caught.value.detail == "metadata_differs"
    nock.write(labelled("dog cat"), path, append=True, drop_metadata=["labels"])
    assert (len(read_file(path)), read_file(path).field("n").metadata or {}) == (2, {})


def test_drop_metadata_leaves_keys_out(table, path):
    nock.write(table, path, metadata={"kept": "1"}, drop_metadata=["source"])
    assert read_file(path).schema.metadata == {b"kept": b"1"}


TEXTS = {"csv": b"n,s\r\n1,a\r\n", "jsonl": b'{"n":1,"s":"a"}\n'}


@pytest.mark.parametrize("kind", TEXTS)
def test_the_file_type_follows_the_suffix_unless_it_is_given(tmp_path, kind):
    table, path = pa.table({"n": [1], "s": ["a"]}), tmp_path / f"out.{kind}"
    nock.write(table, path)
    assert path.read_bytes() == TEXTS[kind]
    with path.open("wb") as file:
        nock.write(table, file)
    assert path.read_bytes() == TEXTS[kind]
    with gzip.open(f"{path}.gz", "wb") as file:
        nock.write(table, file)
    assert gzip.decompress(path.with_name(f"{path.name}.gz").read_bytes()) == TEXTS[kind]
    nock.write(table, buffer := io.BytesIO(), file_type=kind)
    assert buffer.getvalue() == TEXTS[kind]
    nock.write(table, path, file_type="arrow")
    assert read_file(path) == table
    with pytest.raises(nock.Error, match="compression"):
        nock.write(table, path, compression="zstd")


@pytest.mark.filterwarnings("error")
def test_verbatim_turns_the_formula_guard_and_its_warning_off(tmp_path):
    nock.write(pa.table({"s": ["=1+1"]}), path := tmp_path / "out.csv", verbatim=True)
    assert path.read_bytes() == b"s\r\n=1+1\r\n"


def test_the_formula_guard_warns_with_its_count(tmp_path):
    table, path, memory = pa.table({"s": ["=1+1", "a", "@A1"]}), tmp_path / "a.csv", io.BytesIO()
    with open(tmp_path / "b.csv", "wb") as file:
        for dest in path, file, memory:
            with pytest.warns(nock.FormulaGuardWarning, match="2 fields.*verbatim=True") as seen:
                nock.write(table, dest, file_type="csv")
            assert [warning.filename for warning in seen] == [__file__]
    assert path.read_bytes() == memory.getvalue() == b"s\r\n'=1+1\r\na\r\n'@A1\r\n"


@pytest.mark.parametrize("name", ["out.xlsx", "out.arrow.gz"])
def test_a_name_that_promises_another_format_is_refused(table, tmp_path, name):
    path = tmp_path / name
    with pytest.raises(nock.Error) as caught:
        nock.write(table, path)
    assert (caught.value.detail, path.exists()) == ("unknown_file_type", False)
    with path.open("wb") as file, pytest.raises(nock.Error, match=name):
        nock.write(table, file)
    assert path.read_bytes() == b""
    nock.write(table, path, framing="file")
    assert read_file(path.read_bytes()) == table


def test_a_reader_does_not_replace_its_file_once_that_has_changed(table, path):
    reader = nock.open(path)
    nock.write(table, path, append=True)
    with pytest.raises(nock.Error) as caught:
        nock.write(reader, path)
    assert (caught.value.detail, len(read_file(path))) == ("input_changed", 200)


def test_a_file_can_be_rewritten_from_its_own_reader(table, path):
    nock.write(nock.open(path, columns=["id"], memory_map=True), path, compression="zstd")
    assert read_file(path) == table.select(["id"])


def test_anything_that_speaks_the_protocol_can_be_written(path):
    class OnlyArray:
        def __arrow_c_array__(self, requested_schema=None):
            return pa.record_batch({"n": [1, 2]}).__arrow_c_array__()

    columns = {"n": [1, 2]}
    for data in pl.DataFrame(columns), pd.DataFrame(columns), OnlyArray(), pl.Series("n", [1, 2]):
        nock.write(data, path)
        assert read_file(path).to_pydict() == columns
    for data in pa.array([1, 2]), pa.chunked_array([[1], [2]]), nock.read(path)["n"]:
        nock.write(data, path)
        assert read_file(path)[0].to_pylist() == [1, 2]
    nock.write(pa.schema({"n": pa.int8()}), path)
    assert read_file(path) == pa.schema({"n": pa.int8()}).empty_table()


@pytest.mark.parametrize("values", [[{"a": 1}, None], [{"a": 1}, {"a": 2}]])
def test_a_lone_struct_column_stays_one_column(path, values):
    chunked = pa.chunked_array([values[:1], values[1:]], pa.struct({"a": pa.int64()}))
    sliced = pl.Series("s", [{"a": 0}, *values])[1:]
    for data in pa.array(values), chunked, sliced, pl.Series(values), pd.Series(values):
        nock.write(data, path)
        assert [column.to_pylist() for column in read_file(path)] == [values]


def test_a_dictionary_that_a_lone_columns_chunks_share_is_checked_once(path):
    # Checking it for each chunk would go through 2 TB.
    words = pa.array(["é" * (10 << 20)])
    chunk = pa.DictionaryArray.from_arrays(pa.array([0], pa.int8()), words)
    nock.write(pa.chunked_array([chunk] * 100_000), path)
    assert nock.open(path).num_rows == 100_000


def test_a_failing_producer_leaves_the_old_file(table, path):
    def batches():
        yield table.to_batches()[0]
        raise RuntimeError("the query failed")

    before = path.read_bytes()
    for append in False, True:
        with pytest.raises((nock.Error, OSError), match="the query failed"):
            data = pa.RecordBatchReader.from_batches(table.schema, batches())
            nock.write(data, path, batch_rows=10, append=append)
        assert path.read_bytes() == before
        assert list(path.parent.iterdir()) == [path]


def test_malformed_data_is_refused(path):
    with pytest.raises(nock.InvalidError, match="UTF-8"):
        nock.write(pa.table({"text": pa.array([b"\xff"]).view(pa.string())}), path)


def test_forbidden_nulls_are_refused_unless_they_come_from_a_file(encode, path):
    table = pa.table([[1, None]], pa.schema([pa.field("n", pa.int64(), nullable=False)]))
    with pytest.raises(nock.InvalidError) as caught:
        nock.write(table, path)
    assert caught.value.detail == "null_not_allowed"
    stored = nock.read(encode(table))
    for data in stored, stored["n"]:
        nock.write(data, path)
        assert read_file(path) == table


def test_a_used_capsule_is_refused(table, path):
    capsule = table.__arrow_c_stream__()
    data = type("Same", (), {"__arrow_c_stream__": lambda self: capsule})()
    nock.write(data, path)
    with pytest.raises(ValueError, match="unused"):
        nock.write(data, path)


def test_failures_of_the_destination_reach_the_caller(table, tmp_path):
    class Failing:
        def write(self, data):
            raise LookupError("the link dropped")

    with pytest.raises(LookupError, match="the link dropped"):
        nock.write(table, Failing())
    with pytest.raises(FileNotFoundError):
        nock.write(table, tmp_path / "absent" / "out.arrow")
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end, "wb", 0) as pipe, pytest.raises(BrokenPipeError):
        nock.write(table, pipe)


@pytest.mark.parametrize(
    "options",
    [
        {"data": [1, 2]},
        {"dest": b"bytes"},
        {"dest": io.StringIO()},
        {"framing": "feather"},
        {"compression": "gzip"},
        {"file_type": "xlsx"},
        {"drop_metadata": [1]},
        {"batch_rows": 0},
        {"metadata": {"n": 1}},
        {"threads": -1},
    ],
)
def test_wrong_arguments_are_refused(table, tmp_path, options):
    with pytest.raises((TypeError, ValueError)):
        nock.write(**{"data": table, "dest": tmp_path / "out.arrow", **options})
    assert not list(tmp_path.iterdir())


def test_a_file_object_that_takes_part_of_the_bytes_is_given_the_rest(table):
    class Sips(list):
        def write(self, data):
            self.append(bytes(data[:100]))
            return len(self[-1])

    nock.write(table, sips := Sips(), "stream")
    nock.write(table, pieces := Pieces(), "stream")
    assert b"".join(sips) == b"".join(pieces)


@pytest.mark.parametrize("kind", ["file object", "descriptor", "column"])
def test_nothing_read_through_a_reader_undoes_an_append(path, kind):
    nock.write(pa.table({"i": [1]}), path)
    with open(os.open(path, os.O_RDONLY) if kind == "descriptor" else path, "rb") as file:
        data = nock.open(path)["i"] if kind == "column" else nock.open(file)
    nock.write(pa.table({"i": [2]}), path, append=True)
    with pytest.raises(nock.Error, match="changed since"):
        nock.write(data, path)
    assert nock.read(path)["i"].to_pylist() == [1, 2]


def test_metadata_that_a_glued_stream_makes_untrue_is_not_written(encode, path):
    tables = [pa.table({"x": [1]}, metadata={"unit": unit}) for unit in ("m", "ft")]
    glued = b"".join(bytes(encode(table, "stream")) for table in tables)
    with pytest.raises(nock.InvalidError, match="unit"):
        nock.write(nock.open(glued), path)
    nock.write(nock.open(glued), path, file_type="csv")
    nock.write(nock.open(glued), path, drop_metadata=["unit"])
    assert nock.read(path).num_rows == 2
