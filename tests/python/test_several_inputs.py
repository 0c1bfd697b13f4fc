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
