"""nock.Writer, nock.recover, and what nock.write takes besides Arrow data."""

import io
import os

import nock
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def test_a_path_appears_only_when_the_writer_closes(tmp_path):
    path = tmp_path / "a.arrow"
    with nock.Writer(path) as writer:
        writer.write({"x": [0.5]})
        writer.write([{"x": None}, {"x": 2}])
        with pytest.raises(nock.InvalidError, match="row 1"):
            writer.write({"x": [3, "four"]})
        writer.flush()
        assert not path.exists()
    assert nock.read(path).to_pydict() == {"x": [0.5, None, 2]}
    writer.close()
    with pytest.raises(nock.Error, match="closed"):
        writer.write({"x": [1]})


def test_an_exception_or_a_dropped_writer_leaves_nothing(tmp_path):
    with pytest.raises(KeyError), nock.Writer(tmp_path / "a.arrow") as writer:
        writer.write({"x": [1]})
        raise KeyError
    nock.Writer(tmp_path / "b.arrow").write({"x": [1]})
    assert not os.listdir(tmp_path)


def test_a_recording_is_readable_after_each_flush(tmp_path):
    path = tmp_path / "log.arrows"
    writer = nock.Writer(path, "n: int8", record=True)
    for n in range(3):
        writer.write([(n,)])
        writer.sync()
        assert nock.read(path)["n"].to_pylist() == list(range(n + 1))
    writer.abandon()
    assert len(nock.open(path)) == 3


def test_flush_reaches_a_file_object():
    with nock.Writer(io.BufferedWriter(raw := io.BytesIO()), framing="stream") as writer:
        writer.write({"x": [1]})
        writer.flush()
        assert pa.ipc.open_stream(raw.getvalue()).read_next_batch().num_rows == 1


def test_a_forked_child_leaves_the_writer_alone(tmp_path):
    with nock.Writer(tmp_path / "a.arrow") as writer:
        writer.write({"x": [1]})
        if not (child := os.fork()):
            writer.abandon()
            os._exit(0)
        os.waitpid(child, 0)
    assert nock.read(tmp_path / "a.arrow").num_rows == 1


def test_write_takes_iterables(tmp_path, table):
    path = tmp_path / "a.arrow"
    for data in table.to_batches(), iter([table[:7], table[7:]]), iter(table.to_pylist()):
        nock.write(data, path)
        assert nock.read(path) == nock.table(table)
    nock.write(iter(()), path, append=True)
    assert len(nock.open(path)) == 100
    with pytest.raises(nock.InvalidError, match="row 70000"):
        nock.write(((n // 70000 * 200,) for n in range(70001)), path, schema="n: int8")


def test_appended_values_take_the_types_of_the_file(tmp_path):
    nock.write({"x": [1]}, path := tmp_path / "a.arrow", schema="x: int8")
    with nock.Writer(path, append=True) as writer:
        writer.write([{"x": None}])
        writer.write([{"x": 2}])
    nock.write({"x": [3]}, path, append=True)
    assert nock.read(path) == nock.table({"x": [1, None, 2, 3]}, "x: int8")


def test_unify_writes_nulls_for_missing_columns(tmp_path):
    with nock.Writer(path := tmp_path / "a.arrow", "x: int8, y: utf8", unify=True) as writer:
        writer.write({"x": [1]})
        writer.write(pa.table({"y": ["a"]}))
    with pytest.raises(nock.InvalidError):
        nock.write({"x": [2]}, path, append=True)
    nock.write({"x": [2]}, path, append=True, unify=True)
    assert nock.read(path).to_pydict() == {"x": [1, None, 2], "y": [None, "a", None]}


def test_text_options():
    options = {"file_type": "tsv", "header": False, "null": "NA", "line_end": "\n"}
    nock.write({"a": [1, None], "b": ["x", "y"]}, file := io.BytesIO(), **options)
    assert file.getvalue() == b"1\tx\nNA\ty\n"


def test_recover_saves_the_whole_batches(tmp_path, table, encode):
    (tmp_path / "cut.arrows").write_bytes(encode(table)[:-30])
    report = nock.recover(tmp_path / "cut.arrows", tmp_path / "saved.arrow")
    assert (report.rows, report.batches) == (90, 3) and report.lost_bytes
    assert nock.read(tmp_path / "saved.arrow") == nock.table(table[:90])


@pytest.mark.parametrize("zones", [(None, "Asia/Tokyo"), ("UTC", None)])
@pytest.mark.parametrize("nested", [False, True])
def test_timestamps_neither_gain_nor_lose_a_zone(tmp_path, zones, nested):
    def part(zone):
        times = pa.array([0], pa.timestamp("us", zone))
        if nested:
            records = pa.StructArray.from_arrays([times.dictionary_encode()], ["t"])
            times = pa.ListArray.from_arrays([0, 1], records)
        return {"x": times}

    first, other = map(part, zones)
    path, schema = tmp_path / "a.arrow", nock.table(first).schema
    for data in (other, pa.table(other)):
        for given in (None, schema):
            with nock.Writer(path, given) as writer:
                writer.write(first)
                with pytest.raises(nock.InvalidError) as refusal:
                    writer.write(data)
                assert refusal.value.detail == "schema_differs"
        with pytest.raises(nock.InvalidError):
            nock.write(data, path, append=True)
        with pytest.raises(nock.InvalidError, match="zone"):
            nock.table(data, schema)
    assert nock.read(path) == nock.table(first)
    nock.write(other, tmp_path / "b.arrow")
    with pytest.raises(nock.InvalidError, match="timestamp"):
        nock.read([path, tmp_path / "b.arrow"])
    with pytest.raises(nock.InvalidError, match="timestamp"):
        nock.table([pa.table(first), pa.table(other)])
    assert nock.table(other).cast(schema) == nock.table(first)


@pytest.mark.parametrize("unify", [False, True])
@pytest.mark.parametrize("wrap", [dict, pa.table])
def test_typed_columns_in_a_dict_are_cast_as_those_of_a_table(wrap, unify):
    with nock.Writer(file := io.BytesIO(), unify=unify) as writer:
        writer.write({"n": [1], "s": ["a"]})
        writer.write(wrap({"s": pa.array(["b"], pa.string_view()), "n": np.array([2], "i1")}))
        for unfit in {"n": pa.array(["3"]), "s": ["c"]}, {"n": [3], "s": np.array([4])}:
            with pytest.raises(nock.InvalidError) as caught:
                writer.write(wrap(unfit))
            assert caught.value.detail == "schema_differs"
    assert nock.read(file.getvalue()).to_pydict() == {"n": [1, 2], "s": ["a", "b"]}

    with nock.Writer(file := io.BytesIO(), {"n": "int8"}, unify=unify) as writer:
        for text in "12":
            writer.write(wrap({"n": pa.array([text])}))
    assert nock.read(file.getvalue()).to_pydict() == {"n": [1, 2]}


def test_bare_columns_take_the_metadata_of_the_writers_fields():
    schema = pa.schema([pa.field("n", pa.int64(), False, {"unit": "km"})], {"geo": "{}"})
    with nock.Writer(file := io.BytesIO()) as writer:
        writer.write(pa.table({"n": [1]}, schema))
        writer.write({"n": np.array([2], "i1")})
        with pytest.raises(nock.InvalidError):
            writer.write({"n": pa.array([None], pa.int64())})
    assert pa.table(nock.read(file.getvalue())).equals(pa.table({"n": [1, 2]}, schema), True)


@pytest.mark.parametrize("compression", [None, "none", "snappy", "gzip:9", "brotli"])
def test_parquet_takes_its_options(tmp_path, table, compression):
    nock.write(table, path := tmp_path / "a.parquet", compression=compression, row_group_rows=40)
    stored = pq.ParquetFile(path)
    groups = [stored.metadata.row_group(i) for i in range(stored.num_row_groups)]
    assert [group.num_rows for group in groups] == [40, 40, 20]
    codec = {None: "zstd", "none": "uncompressed", "gzip:9": "gzip"}.get(compression, compression)
    assert groups[0].column(0).compression == codec.upper()
    assert stored.read() == table


def test_a_row_group_ends_at_a_flush_or_at_its_size():
    with nock.Writer(file := io.BytesIO(), file_type="parquet", row_group_bytes=1 << 18) as writer:
        writer.write({"n": [1]})
        writer.flush()
        writer.write({"n": np.random.default_rng(1).integers(2**62, size=200_000)})
    footer = pq.ParquetFile(file).metadata
    assert (footer.num_rows, footer.row_group(0).num_rows) == (200_001, 1)
    assert footer.num_row_groups > 2
    with pytest.raises(nock.Error, match=r"row.group"):
        nock.write({"n": [1]}, io.BytesIO(), row_group_rows=1)


def test_a_refused_write_says_how_many_rows_it_has_written(tmp_path):
    good, bad = pa.table({"x": [1, 2]}), pa.table({"x": [0.5]})

    def failing():
        yield good[:1]
        raise KeyError

    with nock.Writer(path := tmp_path / "a.arrow") as writer:
        writer.write(good)
        with pytest.raises(nock.InvalidError, match="first 4 rows were written") as caught:
            writer.write([good, good, pa.table({"y": [1]}), good])
        assert caught.value.detail
        with pytest.raises(nock.InvalidError, match="first 2 rows were written"):
            writer.write(pa.table({"x": pa.chunked_array([[1.0, 2.0], [0.5]])}))
        with pytest.raises(KeyError) as own:
            writer.write(failing())
        assert own.value.__notes__ == ["the first row was written before this error"]
        with pytest.raises(nock.InvalidError) as caught:
            writer.write([bad, good])
        assert "written" not in str(caught.value)
    assert len(nock.open(path)) == 2 + 4 + 2 + 1
    with pytest.raises(nock.InvalidError) as caught:
        nock.write([good, bad], path)
    assert "written" not in str(caught.value)


@pytest.mark.parametrize("name", ["a.arrow", "a.arrows"])
def test_a_file_is_not_appended_to_itself_while_it_is_read(tmp_path, name):
    (folder := tmp_path / "folder").mkdir()
    nock.write({"x": [1, 2]}, path := folder / name)
    os.link(path, link := tmp_path / name)
    before = path.read_bytes()
    with path.open("rb") as file:
        for source in path, link, folder, [link, path], file:
            reader = nock.open(source)
            for data in reader, iter(reader), [reader]:
                with pytest.raises(nock.Error, match="appended to itself"):
                    nock.write(data, path, append=True)
    with path.open("ab") as file, pytest.raises(nock.Error, match="appended to itself"):
        nock.write(nock.open(path), file)
    assert path.read_bytes() == before
    with nock.Writer(path, append=True) as writer:
        writer.write(nock.read(path))
        with pytest.raises(nock.Error, match="appended to itself"):
            writer.write(nock.open(link))
    assert nock.read(path)["x"].to_pylist() == [1, 2, 1, 2]
