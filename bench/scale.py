"""Time, memory and bytes read at the usual size and at ten times that.

`bench/run.sh scale` runs it; further arguments are regular expressions that pick cases.
It needs 15 GB of room in build/, and 8 GB of memory to make the inputs.
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import shapes
from measure import peak_memory

BUILD = Path(__file__).resolve().parent.parent / "build"
ROWS = 65_536


def write(path, batches, stream=False, deltas=False):
    batches = iter(batches)
    first = next(batches)
    options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=deltas, allow_64bit=True)
    with (pa.ipc.new_stream if stream else pa.ipc.new_file)(
        path, first.schema, options=options
    ) as out:
        out.write_batch(first)
        for batch in batches:
            out.write_batch(batch)


def fifty(rows):
    return pa.record_batch({f"c{i}": np.arange(rows) for i in range(50)})


def lines(rows, kind):
    return pc.utf8_lpad(pa.array(np.arange(rows)).cast(kind), 92, "x")


def many_batches(path, times):
    write(path, [fifty(ROWS)] * (20 * times))


def one_batch(path, times):
    rows = 4_500_000 * times
    ids = pa.array(np.arange(rows), mask=np.arange(rows) % 10 == 0)
    write(path, [pa.record_batch({"id": ids, "line": lines(rows, pa.large_utf8())})])


def long_column(path, times):
    write(path, [pa.record_batch({"line": lines(ROWS, pa.utf8())})] * (45 * times))


def tiny_batches(path, times):
    batch = pa.record_batch({"id": [1, 2], "city": pa.array(["a", "b"]).dictionary_encode()})
    write(path, [batch] * (100_000 * times), stream=True)


def wide(path, times):
    values = [pa.array([1, None]), pa.array(["a", "b"]), pa.array(["a", "b"]).dictionary_encode()]
    write(path, [pa.record_batch({f"c{i}": values[i % 3] for i in range(10_000 * times)})] * 2)


def many_deltas(path, times):
    """pyarrow compares whole dictionaries for each delta, so the messages are repeated as bytes."""
    count = 10_000 * times
    words = pa.array(["#0000000", "#0000001"])
    parts = [pa.DictionaryArray.from_arrays(pa.array([i], "int32"), words[: i + 1]) for i in (0, 1)]
    write(path, (pa.record_batch({"word": part}) for part in parts), stream=True, deltas=True)
    *start, delta, batch = (
        m.serialize().to_pybytes() for m in pa.ipc.MessageReader.open_stream(path.read_bytes())
    )
    with path.open("wb") as out:
        out.write(b"".join(start))
        for i in range(1, count):
            out.write(
                delta.replace(b"#0000001", b"#%07d" % i) + batch[:-8] + i.to_bytes(8, "little")
            )


def trips(times):
    part = pl.from_arrow(pa.table(shapes.trips(np.random.default_rng(1), 16 * ROWS)))
    return pl.concat([part] * times)


def csv(path, times):
    trips(times).write_csv(path)


def jsonl(path, times):
    trips(times).write_ndjson(path)


def parquet(path, times):
    trips(times).write_parquet(path, row_group_size=16 * ROWS * times)


ON_ANY_TYPE = ["convert --to parquet IN OUT", "stats IN", "count --where fare>30 IN", "head IN"]

# The input, its size at ten times the usual, and the commands that are run on it.
CASES = [
    (csv, "10 million rows of CSV", ON_ANY_TYPE),
    (jsonl, "10 million rows of JSON Lines", ON_ANY_TYPE),
    (parquet, "10 million rows in one row group", ON_ANY_TYPE),
    (
        many_batches,
        "5 GB in 200 batches",
        ["convert IN OUT", "validate IN", "head IN", "tail IN", "convert --append TEN_ROWS IN"],
    ),
    (
        one_batch,
        "5 GB in one batch",
        ["convert IN OUT", "convert --simple --type line=utf8 --rows 0:-1 IN OUT", "head IN"],
    ),
    (long_column, "3 GB of utf8", ["convert --batch-rows 100000000 --batch-bytes 8G IN OUT"]),
    (
        tiny_batches,
        "a million batches",
        [
            "count IN",
            "convert IN OUT",
            "convert --keep-batches --framing stream IN OUT",
            "recover IN OUT",
        ],
    ),
    (
        wide,
        "100,000 columns",
        [
            "validate IN",
            "convert IN OUT",
            "convert --simple IN OUT",
            "cat IN",
            "info IN",
            "diff IN IN",
        ],
    ),
    (
        many_deltas,
        "100,000 deltas",
        [
            "validate IN",
            "convert --keep-batches IN OUT",
            "convert --keep-batches --deltas --framing stream IN OUT",
            "convert --simple IN OUT",
            "cat IN",
        ],
    ),
]


def run(line, source, folder):
    """The processor's seconds, and the peak of anonymous memory in MB."""
    output = folder / "out.arrow"
    words = line.split()
    if "TEN_ROWS" in words:
        subprocess.run([BUILD / "nock", "convert", "--rows", "0:10", source, output], check=True)
    names = {"IN": source, "OUT": output, "TEN_ROWS": output}
    process = subprocess.Popen(
        [BUILD / "nock", *(names.get(word, word) for word in words)], stdout=subprocess.DEVNULL
    )
    ended = os.pidfd_open(process.pid)
    peak = peak_memory(process, ended)
    _, status, usage = os.wait4(process.pid, 0)
    os.close(ended)
    process.returncode = status
    output.unlink(missing_ok=True)
    if status:
        sys.exit(f"nock {line} failed")
    return f"{usage.ru_utime + usage.ru_stime:.3f} s, {peak / 1e6:.0f} MB"


def bytes_read(path, columns=None, rows=None):
    """What the copying reader asks of the system, through the first members of its options."""
    library = ctypes.CDLL(str(BUILD / "libnock.so"))
    library.nock_open.restype = library.nock_stream_next.restype = ctypes.c_void_p
    names = columns and (ctypes.c_char_p * (len(columns) + 1))(*columns)
    span = rows and (ctypes.c_int64 * 2)(*rows)
    options = (ctypes.c_void_p * 64)(*(part and ctypes.addressof(part) for part in (names, span)))
    error = ctypes.create_string_buffer(512)

    def so_far():
        return int(Path("/proc/self/io").read_text().split()[1])

    before = so_far()
    stream = ctypes.c_void_p(library.nock_open(bytes(path), options, error))
    while batch := library.nock_stream_next(stream, error):
        library.nock_batch_release(ctypes.c_void_p(batch))
    library.nock_stream_release(stream)
    if any(error.raw[:4]):
        sys.exit(error.raw[8:].rstrip(b"\0").decode())
    return f"{so_far() - before:,} of {path.stat().st_size:,} bytes"


def main():
    print("| input | work | a tenth of it | all of it |\n|---|---|---|---|")
    for make, name, commands in CASES:
        if sys.argv[1:] and not any(re.search(wanted, name) for wanted in sys.argv[1:]):
            continue
        results = {}
        for times in (1, 10):
            with tempfile.TemporaryDirectory(dir=BUILD) as folder:
                source = Path(folder) / f"in.{make.__name__}"  # only text goes by its suffix
                make(source, times)
                if make is many_batches:
                    results.setdefault("read 2 of 50 columns", []).append(
                        bytes_read(source, columns=[b"c3", b"c40"])
                    )
                if make in (many_batches, one_batch):
                    results.setdefault("read 10 rows from the middle", []).append(
                        bytes_read(source, rows=(1_000_000, 1_000_010))
                    )
                for line in commands:
                    results.setdefault(f"`{line}`", []).append(run(line, source, Path(folder)))
        for work, (tenth, whole) in results.items():
            print(f"| {name} | {work} | {tenth} | {whole} |", flush=True)


if __name__ == "__main__":
    main()
