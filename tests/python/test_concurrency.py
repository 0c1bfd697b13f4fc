"""Threads, fork, Ctrl-C and the end of the process. What could hang runs in a child process."""

import contextlib
import io
import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import nock
import pyarrow as pa
import pytest


@pytest.fixture
def long_file(tmp_path, encode):
    """The numbers below a million, in 100 compressed batches."""
    table = pa.Table.from_batches(pa.table({"n": pa.arange(0, 10**6)}).to_batches(10**4))
    path = tmp_path / "long.arrow"
    path.write_bytes(encode(table, "file", compression="zstd"))
    return path


def python(code, *arguments):
    return [sys.executable, "-c", "import nock, os, sys\n" + textwrap.dedent(code), *arguments]


def total(batches):
    return sum(int(batch["n"].to_numpy().sum()) for batch in batches)


TOTAL = sum(range(10**6))


def test_threads_can_share_a_reader_a_table_or_one_pass(long_file):
    reader = nock.open(long_file)
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(total, [reader, reader.read_all()] * 6)) == {TOTAL}
        assert sum(pool.map(total, [iter(reader)] * 6)) == TOTAL


def test_one_of_many_threads_gets_a_stream_that_can_be_read_once(table, encode):
    def attempt(reader):
        with contextlib.suppress(nock.Error):
            return reader.read_all().num_rows

    with ThreadPoolExecutor(6) as pool:
        for _ in range(20):
            reader = nock.open(io.BufferedReader(io.BytesIO(encode(table))))
            assert [rows for rows in pool.map(attempt, [reader] * 6) if rows is not None] == [100]


def test_closing_under_other_threads_gives_them_all_rows_or_an_error(long_file):
    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            with nock.open(long_file) as reader:
                passes = [pool.submit(total, reader) for _ in range(4)]
                reader.batch(50)
            for result in passes:
                with contextlib.suppress(nock.Error):
                    assert result.result() == TOTAL


def test_other_threads_run_while_nock_works(long_file):
    # With so long a switch interval, a thread runs only when the GIL is let go on purpose.
    code = """
        import threading, time
        ticks = []
        def tick():
            while True:
                ticks.append(None)
                time.sleep(0.0001)
        sys.setswitchinterval(1000)
        threading.Thread(target=tick, daemon=True).start()
        reader = nock.open(sys.argv[1], threads=1)
        table = reader.read_all()
        for work in reader.read_all, lambda: nock.write(table, sys.argv[1], compression="zstd:3"):
            ticks.clear()
            for attempt in range(50):
                work()
                if len(ticks) > 10 * (attempt + 1):
                    break
            else:
                sys.exit("the GIL was kept")
    """
    subprocess.run(python(code, long_file), check=True, timeout=60)


def test_forked_workers_can_use_what_the_parent_had_open(long_file):
    code = """
        def rows(batches):
            return sum(batch.num_rows for batch in batches)
        reader = nock.open(sys.argv[1], threads=4)
        table, begun = reader.read_all(), iter(reader)
        next(begun)
        children = []
        for i in range(4):
            if (child := os.fork()) == 0:
                nock.write(table, f"{sys.argv[1]}.{i}", compression="lz4", threads=4)
                copy = nock.open(f"{sys.argv[1]}.{i}", threads=4)
                assert (rows(reader), rows(copy)) == (10**6, 10**6)
                assert i % 2 or rows(begun) == 990_000
                sys.exit(0)
            children.append(child)
        assert rows(begun) == 990_000
        assert [os.waitpid(child, 0)[1] for child in children] == [0] * 4
    """
    subprocess.run(python(code, long_file), check=True, timeout=60)


def test_a_child_is_refused_the_loop_that_a_thread_of_its_parent_was_in(table, encode):
    code = """
        import io, signal, threading
        data = io.BytesIO(sys.stdin.buffer.read())
        inside, resume = threading.Event(), threading.Event()
        class Source:
            def read(self, size):
                if threading.current_thread() is not threading.main_thread():
                    inside.set()
                    resume.wait()
                return data.read(min(size, 8))
        batches = iter(nock.open(Source()))
        (thread := threading.Thread(target=next, args=[batches])).start()
        inside.wait()
        if (child := os.fork()) == 0:
            signal.alarm(20)
            try:
                next(batches)
            except nock.Error as error:
                os._exit(0 if "forked" in str(error) else 1)
            os._exit(1)
        resume.set()
        thread.join()
        assert os.waitpid(child, 0)[1] == 0
        assert sum(map(len, batches)) == 70
    """
    subprocess.run(python(code), input=encode(table), check=True, timeout=60)


@pytest.mark.parametrize("append", [False, True])
@pytest.mark.parametrize("framing", ["file", "stream"])
def test_a_daemon_thread_that_is_writing_at_exit_harms_nothing(
    table, encode, tmp_path, framing, append
):
    code = f"""
        import threading
        data, begun = sys.stdin.buffer.read(), threading.Event()
        class Endless:
            rest, copies = b"", 0
            def read(self, size):
                if not self.rest:
                    self.rest, self.copies = data, self.copies + 1
                if self.copies == 500:
                    begun.set()
                piece, self.rest = self.rest[:size], self.rest[size:]
                return piece
        def work():
            nock.write(nock.open(Endless()), sys.argv[1], batch_rows=100, append={append})
        threading.Thread(target=work, daemon=True).start()
        begun.wait()
    """
    (path := tmp_path / "target").write_bytes(encode(table, framing))
    result = subprocess.run(python(code, path), input=encode(table), stderr=-1, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")
    reopen = pa.ipc.open_file if framing == "file" else pa.ipc.open_stream
    assert reopen(path.read_bytes()).read_all() == pa.table(nock.read(path)) == table
    assert list(tmp_path.iterdir()) == [path]
    nock.write(table, path, append=True)
    assert reopen(path.read_bytes()).read_all() == pa.concat_tables([table, table])


def test_data_can_be_released_by_a_thread_that_the_gil_waits_for(path):
    # PyDLL keeps the GIL during a call, so the release runs on a thread that cannot get it.
    code = """
        import ctypes
        data = bytearray(open(sys.argv[1], "rb").read())
        capsule = nock.read(data, memory_map=True).__arrow_c_stream__()
        api, libc = ctypes.pythonapi, ctypes.PyDLL(None)
        api.PyCapsule_GetPointer.restype = ctypes.POINTER(ctypes.c_void_p)
        stream = api.PyCapsule_GetPointer(ctypes.py_object(capsule), b"arrow_array_stream")
        thread = ctypes.c_void_p()
        libc.pthread_create(ctypes.byref(thread), None, ctypes.c_void_p(stream[3]), stream)
        libc.pthread_join(thread, None)
        nock.read(sys.argv[1])
        data.clear()
    """
    subprocess.run(python(code, path), check=True, timeout=60)


def test_the_process_ends_cleanly_with_data_still_out(long_file):
    code = """
        import pyarrow, polars
        data = open(sys.argv[1], "rb").read()
        begun = iter(nock.open(open(sys.argv[1], "rb"), threads=4))
        kept = next(begun), polars.DataFrame(nock.read(data)), pyarrow.table(nock.open(data))
        stream = pyarrow.RecordBatchReader.from_stream(nock.open(data))
    """
    result = subprocess.run(python(code, long_file), capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")


# Left alone, each of these would take longer than the test waits.
ENDLESS = {
    "a silent pipe": "nock.read(sys.stdin.buffer)",
    "a silent pipe by name": "nock.read('/dev/stdin')",
    "a full pipe": "nock.write(table, os.fdopen(os.pipe()[1], 'wb'))",
    "many batches out": "nock.write(nock.open(stream * 30), out, None, 'zstd:15', threads=1)",
    "one batch out": "nock.write(nulls, out, batch_rows=10)",
    "values": "nulls.to_pylist()",
}


@pytest.mark.parametrize("work", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_interrupts_and_leaves_no_output(long_file, encode, work):
    nulls = pa.table({"n": pa.Array.from_buffers(pa.null(), 2**31 - 1, [None])})
    code = f"""
        import io, signal
        table, out = nock.read(sys.argv[1]), sys.argv[1] + ".out"
        nock.write(table, buffer := io.BytesIO(), "stream", "zstd")
        stream, nulls = buffer.getvalue(), nock.read({encode(nulls)})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        {work}
    """
    with subprocess.Popen(python(code, long_file), stdin=-1, stderr=-1) as child:
        try:
            assert child.wait(20) == -signal.SIGINT
        finally:
            child.kill()
        assert b"KeyboardInterrupt" in child.stderr.read()
    assert os.listdir(long_file.parent) == [long_file.name]


def test_ctrl_c_interrupts_a_long_read(encode):
    # A signal handler runs within read_all() only if nock asks for it to.
    code = """
        import signal
        reader, calls = nock.open(sys.stdin.buffer.read(), threads=1), []
        def handler(*_):
            calls.append(None)
            if len(calls) == 2:
                raise KeyboardInterrupt
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
        try:
            reader.read_all()
        except KeyboardInterrupt:
            signal.setitimer(signal.ITIMER_REAL, 0)
        else:
            sys.exit("it was not interrupted")
    """
    table = pa.table({"text": pa.repeat("é" * 500, 1000)})
    schema = table.schema.serialize().to_pybytes()
    batch = encode(table, compression="zstd")[len(schema) : -8]
    subprocess.run(python(code), input=schema + batch * 4000, check=True, timeout=60)
