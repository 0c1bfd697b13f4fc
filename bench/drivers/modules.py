"""The Python libraries: nock, pyarrow, polars and DuckDB. driver.h describes the protocol.

Each class imports its own library and no other, so that a cold start pays for one. An operation
returns its rows as a table, or their number if there is nothing to save. One that
works batch by batch returns a `Last`.
"""

import gc
import os
import sys
import time

SETTINGS = dict(argument.split("=", 1) for argument in sys.argv[1:])
INPUT, CODEC = SETTINGS["input"], SETTINGS.get("codec")
THREADS, ROWS = int(SETTINGS["threads"]), int(SETTINGS["rows"])
MAPPED, VALIDATE = SETTINGS.get("mapped") == "1", SETTINGS["validate"] == "1"
NAMES = SETTINGS["names"].split() if "columns" in SETTINGS else None
COLUMN, BOTH = SETTINGS.get("column"), [INPUT, SETTINGS.get("other")]
STREAM = INPUT.endswith("s")
INTO, TEST, BY_BATCH = SETTINGS.get("into"), SETTINGS.get("test"), "by_batch" in SETTINGS
BATCH_ROWS = 65_536
FORM = next((form for form in ("csv", "jsonl", "parquet") if f".{form}" in INPUT), None)
ZSTD_LEVEL = 1 if CODEC == "zstd" else None


def length(table):
    if isinstance(table, dict):
        return len(next(iter(table.values())))
    return table.num_rows if hasattr(table, "num_rows") else len(table)


class Last:
    """Goes through batches, and keeps their number of rows and the last of them."""

    def __init__(self, batches):
        self.num_rows = 0
        for self.batch in batches:
            self.num_rows += length(self.batch)


def summary_row(nulls, low, high, mean, distinct):
    return {"nulls": nulls, "min": str(low), "max": str(high), "mean": mean, "distinct": distinct}


class OneColumn:
    """What the libraries do alike with one column. Each call takes too little to be timed alone."""

    def items(self, _):
        column = self.column
        return {COLUMN: [column[i] for i in range(ROWS)]}

    def from_numpy(self, _):
        make = self.from_lists
        for _ in range(int(SETTINGS["calls"])):
            table = make(None)
        return table

    def to_numpy(self, _):
        column = self.column
        for _ in range(int(SETTINGS["calls"])):
            values = column.to_numpy()
        return {COLUMN: values}


class Nock(OneColumn):
    def __init__(self):
        import nock

        self.nock = nock
        self.options = {"columns": NAMES, "memory_map": MAPPED, "threads": THREADS}

    def prepare(self):
        return PyArrow().prepare() if "foreign" in SETTINGS else self.read(None)

    def read(self, _):
        return self.nock.read(INPUT, **self.options)

    def load(self, _):
        return self.nock.read(INPUT, where=SETTINGS.get("condition"), **self.options)

    def drifted(self, _):
        return self.nock.read(BOTH, **self.options)

    def cast(self, _):
        return self.table.cast({"value": INTO})

    def summarize(self, _):
        return self.table.stats()

    def iterate(self, _):
        with self.nock.open(INPUT, **self.options) as reader:
            return sum(batch.num_rows for batch in reader)

    def head(self, _):
        return self.nock.read(INPUT, rows=slice(0, ROWS), **self.options).to_pylist()

    def objects(self, _):
        return self.table.to_pylist()

    def lists(self, _):
        return self.table.to_pydict()

    def from_lists(self, _):
        return self.nock.table(self.values)

    from_dicts = from_lists

    def write(self, path):
        self.nock.write(self.table, path, compression=CODEC, threads=THREADS)
        return length(self.table)

    parquet = write


class PyArrow(OneColumn):
    def __init__(self):
        import pyarrow

        self.pa = pyarrow
        pyarrow.set_cpu_count(THREADS)

    def open(self, path=INPUT):
        source = self.pa.memory_map(path) if MAPPED else self.pa.OSFile(path)
        options = self.pa.ipc.IpcReadOptions(use_threads=THREADS > 1)
        return (self.pa.ipc.open_stream if STREAM else self.pa.ipc.open_file)(
            source, options=options
        )

    def checked(self, rows):
        if VALIDATE:
            rows.validate(full=True)
        return rows

    def prepare(self):
        return self.load(None) if FORM else self.read(None)

    def read(self, _):
        return self.checked(self.open().read_all())

    def drifted(self, _):
        tables = [self.checked(self.open(path).read_all()) for path in BOTH]
        return self.pa.concat_tables(tables, promote_options="permissive")

    def load_csv(self):
        from pyarrow import csv

        read = csv.open_csv if BY_BATCH else csv.read_csv
        return read(
            INPUT,
            read_options=csv.ReadOptions(use_threads=THREADS > 1),
            convert_options=csv.ConvertOptions(
                include_columns=NAMES, strings_can_be_null=True, null_values=[""]
            ),
        )

    def load_jsonl(self):
        from pyarrow import json

        read = json.open_json if BY_BATCH else json.read_json
        return read(INPUT, read_options=json.ReadOptions(use_threads=THREADS > 1))

    def load_parquet(self):
        import pyarrow.parquet as pq

        options = {"columns": NAMES, "use_threads": THREADS > 1}
        if TEST:
            return pq.read_table(INPUT, filters=[("id", ">=", int(TEST))], **options)
        file = pq.ParquetFile(INPUT, pre_buffer=False)
        return file.iter_batches(**options) if BY_BATCH else file.read(**options)

    def load(self, _):
        rows = getattr(self, f"load_{FORM}")()
        return Last(rows) if BY_BATCH else rows

    def parquet(self, path):
        import pyarrow.parquet as pq

        pq.write_table(self.table, path, compression=CODEC, compression_level=ZSTD_LEVEL)
        return length(self.table)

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

    def lists(self, _):
        return self.table.to_pydict()

    def items(self, _):
        column = self.column
        return {COLUMN: [column[i].as_py() for i in range(ROWS)]}

    def from_lists(self, _):
        return self.pa.Table.from_pydict(self.values)

    def from_dicts(self, _):
        return self.pa.Table.from_pylist(self.values)

    def split(self):
        return self.table.to_batches()

    def cast(self, _):
        import pyarrow.compute as pc

        if INTO.startswith("dictionary"):
            columns = (pc.dictionary_encode(part["value"]) for part in self.parts)
        else:
            columns = (pc.cast(part["value"], INTO) for part in self.parts)
        wrap = self.pa.RecordBatch if BY_BATCH else self.pa.Table
        return Last(wrap.from_arrays([column], ["value"]) for column in columns)

    def where(self, _):
        import pyarrow.compute as pc

        mask = {
            "number": lambda t: pc.greater(t["fare"], 30.0),
            "in": lambda t: pc.or_(
                pc.equal(t["status"], "cancelled"), pc.equal(t["status"], "refunded")
            ),
            "like": lambda t: pc.match_substring_regex(t["line"], "ERROR"),
            "compound": lambda t: pc.and_(
                pc.and_(pc.greater(t["fare"], 10.0), pc.equal(t["status"], "paid")),
                pc.or_kleene(pc.is_null(t["tip"]), pc.less(t["tip"], 5.0)),
            ),
        }[TEST]
        return Last(part.filter(mask(part)) for part in self.parts)

    def summarize(self, _):
        import pyarrow.compute as pc

        def row(column):
            low, high = pc.min_max(column).as_py().values()
            mean = pc.mean(column).as_py() if isinstance(low, int | float) else None
            return summary_row(
                column.null_count, low, high, mean, pc.count_distinct(column).as_py()
            )

        return [row(column) for column in self.table.columns]

    def write(self, path):
        options = self.pa.ipc.IpcWriteOptions(compression=CODEC, use_threads=THREADS > 1)
        with self.pa.ipc.new_file(path, self.table.schema, options=options) as writer:
            writer.write_table(self.table)
        return length(self.table)


class Polars(OneColumn):
    def __init__(self):
        os.environ["POLARS_MAX_THREADS"] = str(THREADS)
        import polars

        self.pl = polars

    def prepare(self):
        return self.load(None) if FORM else self.read(None)

    def scan(self):
        if FORM == "csv":
            nulls = [""] if SETTINGS.get("quoted_nulls") else None
            return self.pl.scan_csv(INPUT, try_parse_dates=True, null_values=nulls)
        scans = {"jsonl": self.pl.scan_ndjson, "parquet": self.pl.scan_parquet}
        return scans.get(FORM, self.pl.scan_ipc)(INPUT)

    def load(self, _):
        frame = self.scan().filter(self.pl.col("id") >= int(TEST)) if TEST else self.scan()
        frame = frame.select(NAMES) if NAMES else frame
        return Last(frame.collect_batches()) if BY_BATCH else frame.collect()

    def parquet(self, path):
        codec = "uncompressed" if CODEC == "none" else CODEC
        self.table.write_parquet(path, compression=codec, compression_level=ZSTD_LEVEL)
        return length(self.table)

    def read(self, _):
        return (self.pl.read_ipc_stream if STREAM else self.pl.read_ipc)(INPUT, columns=NAMES)

    def drifted(self, _):
        return self.pl.concat(map(self.pl.scan_ipc, BOTH), how="vertical_relaxed").collect()

    def head(self, _):
        return self.scan().head(ROWS).collect().to_dicts()

    def tail(self, _):
        return self.scan().tail(ROWS).collect().to_dicts()

    def count(self, _):
        return self.scan().select(self.pl.len()).collect().item()

    def objects(self, _):
        return self.table.to_dicts()

    def lists(self, _):
        return self.table.to_dict(as_series=False)

    def from_lists(self, _):
        return self.pl.DataFrame(self.values)

    def from_dicts(self, _):
        return self.pl.from_dicts(self.values)

    def split(self):
        return list(self.table.iter_slices(BATCH_ROWS))

    def cast(self, _):
        pl = self.pl
        into = {
            "int32": pl.Int32,
            "int64": pl.Int64,
            "float64": pl.Float64,
            "timestamp[ns]": pl.Datetime("ns"),
            "utf8": pl.String,
            "dictionary<int32, utf8>": pl.Categorical,
        }[INTO]
        return Last(part.to_series().cast(into).to_frame() for part in self.parts)

    def where(self, _):
        fare, tip, status, line = map(self.pl.col, ["fare", "tip", "status", "line"])
        mask = {
            "number": lambda: fare > 30,
            "in": lambda: (status == "cancelled") | (status == "refunded"),
            "like": lambda: line.str.contains("ERROR", literal=True),
            "compound": lambda: (fare > 10) & (status == "paid") & (tip.is_null() | (tip < 5)),
        }[TEST]()
        return Last(part.filter(mask) for part in self.parts)

    def summarize(self, _):
        def row(column):
            nulls, low, high = column.null_count(), column.min(), column.max()
            mean = column.mean() if isinstance(low, int | float) else None
            distinct = column.to_physical().approx_n_unique() - (nulls > 0)
            return summary_row(nulls, low, high, mean, distinct)

        return [row(column) for column in self.table]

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

    def prepare(self):
        self.db.from_arrow(PyArrow().prepare()).create("loaded")
        return self.db.table("loaded")

    def load(self, _):
        condition = SETTINGS.get("condition", "true")
        return self.batches(f"SELECT {', '.join(NAMES or '*')} FROM '{INPUT}' WHERE {condition}")

    def parquet(self, path):
        codec = "uncompressed" if CODEC == "none" else CODEC
        level = f", COMPRESSION_LEVEL {ZSTD_LEVEL}" if ZSTD_LEVEL else ""
        return self.copy(path, f"parquet, COMPRESSION {codec}{level}")

    def batches(self, query):
        return Last(self.db.sql(query).to_arrow_reader(BATCH_ROWS))

    def cast(self, _):
        into = {"float64": "double", "timestamp[ns]": "timestamp_ns", "utf8": "text"}.get(
            INTO, INTO
        )
        return self.batches(f"SELECT value::{into} AS value FROM loaded")

    def where(self, _):
        return self.batches(f"FROM loaded WHERE {SETTINGS['condition']}")

    def summarize(self, _):
        def figures(name, kind):
            c = f'"{name}"'
            mean = "NULL" if kind.id in ("varchar", "date", "timestamp") else f"avg({c}::double)"
            return f"count(*) - count({c}), min({c}), max({c}), {mean}, approx_count_distinct({c})"

        wanted = ", ".join(map(figures, self.table.columns, self.table.types))
        found = self.db.execute(f"SELECT {wanted} FROM loaded").fetchone()
        return [summary_row(*found[i : i + 5]) for i in range(0, len(found), 5)]

    def copy(self, path, form):
        return self.db.execute(f"COPY loaded TO ? (FORMAT {form})", [path]).fetchone()[0]

    def csv(self, path):
        return self.copy(path, "csv")

    def jsonl(self, path):
        return self.copy(path, "json")


class Bare:
    """The loops of bare.c, over the buffers of a column that pyarrow has read, or over objects."""

    def __init__(self):
        import ctypes

        self.c, self.loop = ctypes, None
        self.library = ctypes.PyDLL(os.environ["BARE_LIBRARY"])
        self.library.start()

    def prepare(self):
        return PyArrow().prepare()

    def arguments_for(self, array):
        def address(buffer):
            return self.c.c_void_p(buffer.address)

        buffers = array.buffers()
        if not array.type.num_fields:
            return address(buffers[1]), address(buffers[-1])
        from nock._dicts import empty_row

        model = empty_row(3)
        for field in array.type.value_type:
            model[field.name] = None
        used = (self.c.c_void_p * 6)(*(address(buffers[i]) for i in (1, 4, 5, 7, 8, 9)))
        return used, self.c.py_object(model)

    def lists(self, _):
        if not self.loop:
            array = self.table[COLUMN].chunk(0)
            kind = str(array.type).replace("<", "[").split("[")[0]
            self.loop = getattr(self.library, f"from_{kind}")
            self.loop.restype = self.c.py_object
            self.arguments = *self.arguments_for(array), self.c.c_ssize_t(len(array))
        return {COLUMN: self.loop(*self.arguments)}

    def from_lists(self, _):
        if not self.loop:
            self.loop = self.library.read_objects
            room = self.c.create_string_buffer(2 * os.path.getsize(INPUT))
            self.arguments = self.c.py_object(self.values), room
        self.loop(*self.arguments)
        return ROWS

    from_dicts = from_lists


def chosen(table):
    return table.select([COLUMN]) if COLUMN else table


def save(rows, path):
    import pyarrow

    rows = rows.batch if isinstance(rows, Last) else rows
    table = pyarrow.Table.from_pylist(rows) if isinstance(rows, list) else pyarrow.table(rows)
    with pyarrow.ipc.new_stream(path, table.schema) as writer:
        writer.write_batch(table.to_batches()[-1])


def pin_arenas():
    """Python gives an arena of small objects back to the system once it is empty. Whether making
    objects then costs page faults depends on the gaps that a library's imports happened to leave.
    The few objects that this returns keep 64 MB of arenas, so that no library pays for them."""
    return [bytes(400) for _ in range(150_000)][::500]


def main():
    libraries = {"nock": Nock, "pyarrow": PyArrow, "polars": Polars, "duckdb": DuckDB}
    library = (libraries | {"bare": Bare})[SETTINGS["library"]]()
    op = SETTINGS["op"]
    if op in ("write", "csv", "jsonl", "parquet", "objects", "lists", "cast", "where", "summarize"):
        library.table = chosen(library.prepare())
        library.parts = library.split() if BY_BATCH else [library.table]
    elif op in ("items", "to_numpy"):
        column = library.prepare()[COLUMN]
        library.column = column.chunk(0) if isinstance(library, PyArrow) else column
    elif op in ("from_lists", "from_dicts"):
        table = chosen(PyArrow().prepare())
        library.values = table.to_pydict() if op == "from_lists" else table.to_pylist()
    elif op == "from_numpy":
        library.values = {COLUMN: PyArrow().prepare()[COLUMN].to_numpy()}
    operation = getattr(library, op)
    print("ready", flush=True)
    for done, line in enumerate(sys.stdin):
        # The first run shows how much memory is needed.
        if done == 1 and op in ("objects", "lists", "items"):
            library.pins = pin_arenas()
            gc.freeze()  # so that a collection does not cost more after a larger import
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
