"""File objects among several inputs."""

import gzip
import io
import pickle
import socket

import nock
import pytest


def stored(*values, framing="file"):
    nock.write({"n": list(values)}, file := io.BytesIO(), framing)
    return file.getvalue()


@pytest.mark.parametrize("memory_map", [False, True])
def test_plain_files_are_read_from_their_position_as_often_as_wanted(tmp_path, memory_map):
    (tmp_path / "a").write_bytes(b"12345678" + stored(1, 2))
    with open(tmp_path / "a", "rb") as file:
        file.read(8)
        reader = nock.open([file, io.BytesIO(stored(3)), stored(4)], memory_map=memory_map)
        assert file.read() == b""
        file.seek(3)
        assert reader.to_pydict() == {"n": [1, 2, 3, 4]}
        assert file.read(2) == b"45"
    assert (len(reader), reader.to_pydict()) == (4, {"n": [1, 2, 3, 4]})
    with pytest.raises(TypeError, match="paths"):
        pickle.dumps(reader)


@pytest.mark.parametrize("framing", ["file", "stream"])
def test_other_file_objects_are_read_once(framing):
    def unzipped(*values):
        return gzip.open(io.BytesIO(gzip.compress(stored(*values, framing=framing))))

    reader = nock.open([unzipped(1), stored(2), unzipped(3)])
    assert reader.num_rows is None
    assert reader.to_pydict() == {"n": [1, 2, 3]}
    with pytest.raises(nock.Error) as caught:
        reader.read_all()
    assert caught.value.detail == "not_seekable"


def test_a_socket_needs_to_be_told_where_it_ends():
    near, far = socket.socketpair()
    with near, far:
        far.sendall(stored(2, framing="stream") + b"bye")
        with pytest.raises(nock.Error, match="ending="):
            nock.read([stored(1), near])
        assert nock.read([stored(1), near], ending="marker").to_pydict() == {"n": [1, 2]}
        assert near.recv(3) == b"bye"


def test_errors_name_the_input_or_pass_through():
    class Broken:
        def read(self, size):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        nock.read([stored(1), Broken()])
    with pytest.raises(nock.InvalidError, match="<input 1>"):
        nock.read([stored(1), io.BytesIO(stored(2)[:20])])
    with pytest.raises(TypeError, match="not int"):
        nock.read([stored(1), 5])


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Two folders, each with a folder `p` of two files. The first is the working folder."""
    for value in 1, 2:
        (tmp_path / str(value) / "p").mkdir(parents=True)
        for name in "0.arrow", "1.arrow":
            nock.write({"a": [value]}, tmp_path / str(value) / "p" / name)
    monkeypatch.chdir(tmp_path / "1")


@pytest.mark.parametrize("source", ["p", ["p/0.arrow", "p/1.arrow"]], ids=str)
def test_a_reader_keeps_its_files_when_the_working_folder_changes(folders, monkeypatch, source):
    reader = nock.open(source)
    monkeypatch.chdir("../2")
    for _ in range(2):
        assert reader.to_pydict() == {"a": [1, 1]}


def test_the_count_of_rows_follows_the_files_as_a_pass_does(folders):
    reader = nock.open("p")
    assert reader.num_rows == 2
    nock.write({"a": [3]}, "p/1.arrow", append=True)
    assert reader.num_rows == len(reader.read_all()) == 3


@pytest.mark.parametrize(
    "opened",
    [
        lambda: nock.open(["p/0.arrow", "p/1.arrow"]),
        lambda: iter(nock.open("p/0.arrow")),
        lambda: (batch[:1] for batch in nock.open("p/0.arrow")),
        lambda: [nock.open("p/1.arrow"), nock.open("p/0.arrow")],
    ],
)
def test_no_kind_of_reader_replaces_a_file_that_has_grown(folders, opened):
    data = opened()
    nock.write({"a": [3]}, "p/0.arrow", append=True)
    with pytest.raises(nock.Error) as caught:
        nock.write(data, "p/0.arrow")
    assert caught.value.detail == "input_changed"
    assert nock.read("p/0.arrow").to_pydict() == {"a": [1, 3]}
    nock.write(opened(), "p/0.arrow")


def test_an_output_in_the_folder_that_is_read_does_not_double_its_rows(folders):
    nock.write(nock.open("p"), "p/all.arrow")
    with pytest.raises(nock.Error, match="lies in the folder that is read"):
        nock.write(nock.open("p"), "p/all.arrow")
    assert len(nock.read("p/all.arrow")) == 2


@pytest.mark.parametrize("years", [[2024], [2023, 2024]], ids=str)
def test_the_names_of_folders_become_columns(tmp_path, years):
    for year in years:
        (tmp_path / "kind=x" / f"year={year}").mkdir(parents=True)
        nock.write({"a": [1]}, path := tmp_path / "kind=x" / f"year={year}" / "part.parquet")
    reader = nock.open(tmp_path / "kind=x")
    for found in reader, pickle.loads(pickle.dumps(reader)):
        assert found.to_pydict() == {"a": [1] * len(years), "year": years}
        assert found.num_rows == len(years)
    assert nock.read([tmp_path / "kind=x"], where="year > 2023").num_rows == 1
    assert nock.read([path]).column_names == ["a"]
