"""The Python libraries: nock, pyarrow, polars and DuckDB. driver.h describes the protocol.

Each class imports its own library and no other, so that a cold start pays for one. An operation
returns its rows as a table, or their number if there is nothing to save.
"""

import os
import sys
import time

SETTINGS = dict(argument.split("=", 1) for argument in sys.argv[1:])
INPUT, CODEC = SETTINGS["input"], SETTINGS.get("codec")
THREADS, ROWS = int(SETTINGS["threads"]), int(SETTINGS["rows"])
MAPPED, VALIDATE = SETTINGS.get("mapped") == "1", SETTINGS["validate"] == "1"
NAMES = SETTINGS["names"].split() if "columns" in SETTINGS else None
STREAM = INPUT.endswith("s")


def length(table):
    return table.num_rows if hasattr(table, "num_rows") else len(table)


class Nock:
    def __init__(self):
        import nock

        self.nock = nock
        self.options = {"columns": NAMES, "memory_map": MAPPED, "threads": THREADS}

    def load(self):
        return PyArrow().load() if "foreign" in SETTINGS else self.read(None)

    def read(self, _):
        return self.nock.read(INPUT, **self.options)

    def iterate(self, _):
        with self.nock.open(INPUT, **self.options) as reader:
            return sum(batch.num_rows for batch in reader)

    def head(self, _):
        return self.nock.read(INPUT, rows=slice(0, ROWS), **self.options).to_pylist()

    def objects(self, _):
        return self.table.to_pylist()

    def write(self, path):
        self.nock.write(self.table, path, compression=CODEC, threads=THREADS)
        return length(self.table)


class PyArrow:
    def __init__(self):
        import pyarrow

        self.pa = pyarrow
        pyarrow.set_cpu_count(THREADS)

    def open(self):
        source = self.pa.memory_map(INPUT) if MAPPED else self.pa.OSFile(INPUT)
        options = self.pa.ipc.IpcReadOptions(use_threads=THREADS > 1)
        return (self.pa.ipc.open_stream if STREAM else self.pa.ipc.open_file)(
            source, options=options
        )

    def checked(self, rows):
        if VALIDATE:
            rows.validate(full=True)
        return rows

    def load(self):
        return self.read(None)

    def read(self, _):
        return self.checked(self.open().read_all())

    def iterate(self, _):
        return sum(self.checked(batch).num_rows for batch in self.open())

    def head(self, _):
        return self.open().get_batch(0).slice(0, ROWS).to_pylist()

    def tail(self, _):
        reader = self.open()
        return reader.get_batch(reader.num_record_batches - 1)[-ROWS:].to_pylist()

    def count(self, _):
        reader = self.open()
        return sum(reader.get_batch(i).num_rows for i in range(reader.num_record_batches))

    def objects(self, _):
        return self.table.to_pylist()

    def write(self, path):
        options = self.pa.ipc.IpcWriteOptions(compression=CODEC, use_threads=THREADS > 1)
        with self.pa.ipc.new_file(path, self.table.schema, options=options) as writer:
            writer.write_table(self.table)
        return length(self.table)


class Polars:
    def __init__(self):
        os.environ["POLARS_MAX_THREADS"] = str(THREADS)
        import polars

        self.pl = polars

    def load(self):
        return self.read(None)

    def read(self, _):
        return (self.pl.read_ipc_stream if STREAM else self.pl.read_ipc)(INPUT, columns=NAMES)

    def head(self, _):
        return self.pl.scan_ipc(INPUT).head(ROWS).collect().to_dicts()

    def tail(self, _):
        return self.pl.scan_ipc(INPUT).tail(ROWS).collect().to_dicts()

    def count(self, _):
        return self.pl.scan_ipc(INPUT).select(self.pl.len()).collect().item()

    def objects(self, _):
        return self.table.to_dicts()

    def write(self, path):
        self.table.write_ipc(path, compression=CODEC or "uncompressed")
        return length(self.table)

    def csv(self, path):
        self.table.write_csv(path)
        return length(self.table)

    def jsonl(self, path):
        self.table.write_ndjson(path)
        return length(self.table)


class DuckDB:
    """DuckDB reads Arrow files only through an extension, so pyarrow fills its table."""

    def __init__(self):
        import duckdb

        self.db = duckdb.connect(config={"threads": THREADS})

    def load(self):
        self.db.from_arrow(PyArrow().load()).create("loaded")

    def copy(self, path, form):
        return self.db.execute(f"COPY loaded TO ? (FORMAT {form})", [path]).fetchone()[0]

    def csv(self, path):
        return self.copy(path, "csv")

    def jsonl(self, path):
        return self.copy(path, "json")


def save(rows, path):
    import pyarrow

    table = pyarrow.Table.from_pylist(rows) if isinstance(rows, list) else pyarrow.table(rows)
    with pyarrow.ipc.new_stream(path, table.schema) as writer:
        writer.write_batch(table.to_batches()[-1])


def main():
    libraries = {"nock": Nock, "pyarrow": PyArrow, "polars": Polars, "duckdb": DuckDB}
    library = libraries[SETTINGS["library"]]()
    if SETTINGS["op"] in ("write", "csv", "jsonl", "objects"):
        library.table = library.load()
    operation = getattr(library, SETTINGS["op"])
    print("ready", flush=True)
    for line in sys.stdin:
        verb, path = line.rstrip("\n").split(" ", 1)
        start = time.perf_counter_ns()
        for _ in range(1 if verb == "check" else int(SETTINGS["loops"])):
            rows = operation(path)
            if not isinstance(rows, int):
                if verb == "check":
                    save(rows, path)
                rows = length(rows)
        print(time.perf_counter_ns() - start, rows, flush=True)
    os._exit(0)


main()
