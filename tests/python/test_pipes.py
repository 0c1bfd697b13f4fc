"""Pipes, sockets and non-blocking file objects: where input ends, and that no byte is lost."""

import io
import os
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import nock
import pyarrow as pa
import pytest


@pytest.fixture
def on_wait(monkeypatch):
    """A list of functions. Each time that nock is about to wait, the next is called."""
    steps, new_poll = [], select.poll

    class Poll:
        def __init__(self):
            self.real = new_poll()
            self.register = self.real.register

        def poll(self):
            steps.pop(0)()
            assert self.real.poll(10_000)

    monkeypatch.setattr(select, "poll", Poll)
    return steps


def test_a_live_stream_gives_each_batch_as_it_arrives(table):
    read_end, write_end = os.pipe()
    seen = threading.Semaphore(0)
    in_time = []

    def produce():
        with open(write_end, "wb", 0) as pipe, pa.ipc.new_stream(pipe, table.schema) as writer:
            for batch in table.to_batches():
                writer.write_batch(batch)
                in_time.append(seen.acquire(timeout=10))

    producer = threading.Thread(target=produce)
    producer.start()
    with open(read_end, "rb") as pipe, nock.open(pipe) as reader:
        assert reader.num_rows is None
        for _ in reader:
            seen.release()
        with pytest.raises(nock.Error, match="once"):
            reader.read_all()
    producer.join()
    assert in_time == [True] * 4


@pytest.mark.parametrize("buffering", [0, -1])
def test_a_non_blocking_pipe_is_read_until_it_is_closed(table, encode, on_wait, buffering):
    data = encode(table)
    read_end, write_end = os.pipe()
    os.set_blocking(read_end, False)
    # The pipe runs dry at the start, inside a message, between messages and behind an end marker.
    for piece in data[:100], data[100:-8], data[-8:], data:
        on_wait.append(lambda piece=piece: os.write(write_end, piece))
    on_wait.append(lambda: os.close(write_end))
    with open(read_end, "rb", buffering) as pipe:
        assert pa.table(nock.read(pipe)) == pa.concat_tables([table, table])
    assert not on_wait


def test_nothing_yet_is_not_the_end_without_a_descriptor_either(table, encode):
    class Hesitant(io.RawIOBase):
        file, calls = io.BytesIO(encode(table)), 0

        def readable(self):
            return True

        def readinto(self, buffer):
            self.calls += 1
            return self.file.readinto(buffer[:500]) if self.calls % 3 == 0 else None

    assert pa.table(nock.read(io.BufferedReader(Hesitant()))) == table


@pytest.mark.parametrize("buffering", [0, -1, 1 << 20])
def test_a_non_blocking_destination_gets_every_byte(on_wait, buffering):
    table = pa.table({"n": range(100_000)})
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    received = []
    on_wait += [lambda: received.append(os.read(read_end, 1 << 20))] * 1000
    with open(write_end, "wb", buffering) as pipe:
        nock.write(table, pipe)
        assert received
    with open(read_end, "rb") as rest:
        assert pa.ipc.open_stream(b"".join(received) + rest.read()).read_all() == table


SOCKET_FILES = {
    "raw": lambda near: near.makefile("rb", 0),
    "small buffer": lambda near: near.makefile("rb", 512),
    "large buffer": lambda near: near.makefile("rb", 1 << 20),
    "both ways": lambda near: near.makefile("rwb"),
    "descriptor": lambda near: os.fdopen(near.fileno(), "rb", closefd=False),
}


@pytest.mark.parametrize("as_file", SOCKET_FILES.values(), ids=SOCKET_FILES)
def test_a_socket_stops_at_the_end_marker_and_leaves_the_rest(table, encode, as_file):
    near, far = socket.socketpair()
    near.settimeout(10)
    with near, far, as_file(near) as file:
        far.sendall(encode(table) + encode(table[:7]) + b"bye")
        assert [nock.read(file).num_rows for _ in range(2)] == [100, 7]
        assert file.read(3) == b"bye"


def test_a_socket_itself_works_at_both_ends(table):
    near, far = socket.socketpair()
    with near, far, ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            sent = pool.submit(nock.write, table, far)
            assert pa.table(nock.read(near)) == table
            sent.result()


def test_ending_input_reads_a_socket_until_it_is_closed(table, encode):
    near, far = socket.socketpair()
    with near, far:
        far.sendall(encode(table) * 2)
        far.shutdown(socket.SHUT_WR)
        assert nock.read(near, ending="input").num_rows == 200


def test_ending_marker_leaves_any_file_object_behind_the_marker(table, encode, tmp_path):
    data = encode(table) + encode(table.select(["id"])) + b"bye"
    (path := tmp_path / "glued").write_bytes(data)
    read_end, write_end = os.pipe()
    os.write(write_end, data)
    with open(read_end, "rb") as pipe, open(write_end, "wb"), path.open("rb") as on_disk:
        for file in pipe, on_disk, io.BytesIO(data):
            assert [len(nock.read(file, ending="marker").schema) for _ in range(2)] == [3, 1]
            assert file.read(3) == b"bye"
    for source in path, data:
        assert pa.table(nock.read(source, ending="marker")) == table


@pytest.mark.parametrize("rows", [slice(-35, None), slice(-1), slice(-70, -5), slice(-70, 50)])
def test_rows_can_count_from_the_end_of_a_pipe(table, encode, rows):
    read_end, write_end = os.pipe()
    with open(write_end, "wb") as pipe:
        pipe.write(encode(table))
    with open(read_end, "rb") as pipe:
        assert nock.read(pipe, rows=rows).to_pylist() == table.to_pylist()[rows]
