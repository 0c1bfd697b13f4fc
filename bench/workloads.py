"""What is measured, against whom, and what is aimed for beside the rule in report.py.

The settings that reach the drivers, beside `op`, `input`, `other`, `threads`, `rows` and `loops`:

    mapped, pipe      how the input is reached; by default it is copied from a file
    validate          0 skips the checks of values
    columns, names    the positions and names of the columns to read
    to, names         read these columns as this type; the peers cast all but their primitives
    simple            nock reads simple types instead
    skip              rows sliced off the front of each batch
    codec             of what is written; zstd is at level 1
    no_checksums      nock leaves out what the peers do not write
    rebatch           nock regroups rows, as it does by default, and does not keep batches as given
    schema, records   what nock builds, and whether its row builder takes whole records
    column            the one column that Python converts
    calls             how often Python repeats a call that takes very little
    foreign           the Python module writes a pyarrow table
    push              nock's push decoder reads the mapped input: `lend` it whole, or `feed` pieces
    into              the type that the column `value` is cast to
    condition, test   the rows to keep, as SQL, and the name that drivers/modules.py has for it
    by_batch          a Python peer works on one batch at a time, and not on the whole table
    quoted_nulls      polars is told that `""` is a null in CSV
    batch_rows        the rows in each batch that arrow-rs makes of text or Parquet
"""

import dataclasses
import itertools
from dataclasses import dataclass, field
from pathlib import Path

from data import BLOCK, Data


@dataclass(frozen=True)
class Entrant:
    label: str
    driver: str  # a target of bench/Makefile
    settings: dict = field(default_factory=dict)
    is_peer: bool = False  # whether it does the same work, and so counts in the ratio
    build: Path | None = None  # the build folder of another checkout of nock

    @property
    def is_limit(self):
        return self.driver in ("limits", "pages", "bare", "idle")

    def but(self, label, **settings):
        """A variant that is shown beside the peers."""
        return Entrant(label, self.driver, self.settings | settings)


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    data: Data
    against: list
    settings: dict
    targets: dict  # the least ratio to an entrant, by its label; that to BEST is 2 if not given
    nock: Entrant
    threads: int = 1
    other: Data | None = None
    loops: int = 1
    per: str | None = None  # "batch" or "row": the time shown is for one
    tier: str | None = None
    cold: bool = False  # each run is a new process
    memory: float | None = None  # the most that nock may take, in MB

    def scaled(self, scale):
        other = self.other and self.other.scaled(scale)
        return dataclasses.replace(self, data=self.data.scaled(scale), other=other)


BEST, BASELINE = "best", "baseline"
NOCK = Entrant("nock", "nock")
MODULE = Entrant("nock", "module", {"library": "nock"})
CPP = Entrant("C++", "arrow", is_peer=True)
RS = Entrant("arrow-rs", "arrow_rs", is_peer=True)
NANO = Entrant("nanoarrow", "nanoarrow", is_peer=True)
PYARROW = Entrant("pyarrow", "python", {"library": "pyarrow"}, is_peer=True)
POLARS = Entrant("polars", "python", {"library": "polars"}, is_peer=True)
DUCKDB = Entrant("DuckDB", "python", {"library": "duckdb"}, is_peer=True)
PEERS = [CPP, RS, NANO, PYARROW, POLARS, DUCKDB]

# Results that are dropped batch by batch stay in the cache, but each call has its cost.
BY_BATCH = [
    dataclasses.replace(peer.but(f"{peer.label} by batch", by_batch=1), is_peer=True)
    for peer in (PYARROW, POLARS)
]
# Not the same work: polars cannot be given a ZSTD level.
POLARS_OWN_LEVEL = POLARS.but(POLARS.label)
TRUSTED = NOCK.but("nock trusted", validate=0)
NO_CHECKSUMS = NOCK.but("nock without checksums", no_checksums=1)
ONE_THREAD = NOCK.but("nock on 1 thread", threads=1)
UNVALIDATED = PYARROW.but("pyarrow unvalidated", validate=0)
CPP_UNVALIDATED = CPP.but("C++ unvalidated", validate=0)

LIMIT = Entrant("limit", "limits")
SCAN, READ = LIMIT.but("mapped read", op="scan"), LIMIT.but("read()", op="read")
COPY, MEMCMP = LIMIT.but("copy", op="copy"), LIMIT.but("memcmp", op="memcmp")
WRITE, TOUCH = LIMIT.but("write()", op="write"), LIMIT.but("memory read", op="touch")
UNPACK_PAGES = Entrant("codec", "pages", {"op": "decompress"})
IDLE = Entrant("an idle program", "idle")
CONVERT, LISTS = LIMIT.but("copy by batch", op="convert"), LIMIT.but("bare C loop", op="lists")
PACK_PAGES = UNPACK_PAGES.but("codec + write()", op="compress")
BARE = Entrant("bare C loop", "bare", {"library": "bare"})
UNPACK, PACK = LIMIT.but("codec", op="decompress"), LIMIT.but("codec + write()", op="compress")

# The first four are about 250 MB each. Slower work gets fewer rows, to keep the run short.
MIXED, TEXT = Data("mixed", 26 * BLOCK), Data("text", 30 * BLOCK)
VIEWS, NESTED = Data("views", 28 * BLOCK), Data("nested", 36 * BLOCK)
MIXED_M, TEXT_M = MIXED.but(rows=6 * BLOCK), TEXT.but(rows=8 * BLOCK)
VIEWS_M, NESTED_M = VIEWS.but(rows=8 * BLOCK), NESTED.but(rows=6 * BLOCK)
MIXED_S, SMALL = MIXED.but(rows=2 * BLOCK), MIXED.but(rows=1_000)
TINY = MIXED_S.but(batch=16, stream=True)
JUNK, FOREIGN = Data("junk", 6 * BLOCK), Data("foreign", 2 * BLOCK)
TRIPS, OLDER_TRIPS = Data("trips", 16 * BLOCK), Data("older_trips", 16 * BLOCK)
UNUSUAL = {
    "mostly null": Data("sparse", 6 * BLOCK),
    "uneven views": Data("uneven_views", 8 * BLOCK),
    "deep": Data("deep", 4 * BLOCK),
    "unions and runs": Data("unions", 16 * BLOCK),
    "tensors": Data("tensors", 4 * BLOCK),
    "large dictionary": Data("large_dictionary", 32 * BLOCK),
    "changing dictionary": Data("changing", 32 * BLOCK, stream=True),
}

# What the manual shows: one row for each kind of work.
HEADLINES = [
    "map mixed",
    "map text",
    "map views",
    "read mixed",
    "read mixed, 2 threads",
    "map 16-row batches",
    "map mixed, zstd",
    "write mixed",
    "write mixed, zstd",
    "append int64",
    "append short string",
    "C Data, validated",
    "filter mixed",
    "CSV mixed",
    "JSON Lines mixed",
    "read CSV mixed",
    "read JSON Lines mixed",
    "read Parquet mixed, zstd",
    "write Parquet mixed, zstd",
]

WORKLOADS = []


def add(name, op, data, against, targets=None, nock=NOCK, **rest):
    """Keywords that are not members of Workload are settings."""
    members = {f.name: rest.pop(f.name) for f in dataclasses.fields(Workload) if f.name in rest}
    WORKLOADS.append(Workload(name, op, data, against, rest, targets or {}, nock, **members))


def validating():
    against = [CPP, RS, NANO, SCAN]
    for name, data in [("mixed", MIXED), ("nested", NESTED), ("text", TEXT), ("views", VIEWS)]:
        add(f"map {name}", "read", data, against, mapped=1, memory=2)
    for tier in ("portable", "avx2"):
        for name, data in [("mixed", MIXED_M), ("views", VIEWS_M), ("non-Latin", FOREIGN)]:
            add(f"map {name}, {tier}", "read", data, against, mapped=1, tier=tier)
    for name, data in {"junk under nulls": JUNK, "non-Latin": FOREIGN, **UNUSUAL}.items():
        add(f"map {name}", "read", data, against, mapped=1)
    add("map text, 2 threads", "read", TEXT, [*against, ONE_THREAD], mapped=1, threads=2)


def reading():
    for name, data in [("mixed", MIXED), ("text", TEXT)]:
        against = [CPP, RS, NANO, POLARS, CPP_UNVALIDATED, TRUSTED, READ]
        add(f"read {name}", "read", data, against, memory=50)
        against = [CPP, RS, NANO, POLARS, CPP_UNVALIDATED, ONE_THREAD, READ]
        add(f"read {name}, 2 threads", "read", data, against, threads=2)
    add("read 1,000 rows", "read", SMALL, [CPP, RS, NANO, POLARS, READ], loops=20)
    add("map 16-row batches", "read", TINY, [CPP, RS, NANO, SCAN], mapped=1, per="batch")
    add("read 16-row batches", "read", TINY, [CPP, RS, NANO, READ], per="batch")
    lent, fed = NOCK.but(NOCK.label, push="lend"), NOCK.but("nock fed 64 KiB", push="feed")
    pushed = [NANO, fed, SCAN], None, lent
    add("push 16-row batches", "read", TINY, *pushed, mapped=1, per="batch")

    add("map 5,000 columns", "read", Data("wide", 16), [CPP, RS, NANO, SCAN], mapped=1, loops=3)
    two = {"columns": "3 40", "names": "c3 c40"}
    add("read 2 of 50 columns", "read", Data("fifty", 6 * BLOCK), [CPP, RS, POLARS, READ], **two)
    add("read a pipe", "read", MIXED_M.but(stream=True), [CPP, RS, NANO, READ], pipe=1)
    big_endian = Data("numbers", 8 * BLOCK, stream=True, big_endian=True)
    add("read big-endian", "read", big_endian, [CPP, NANO, READ])
    add("keep 1 column of 20, lz4", "keep", MIXED.but(codec="lz4"), [], memory=60)


def writing():
    peers = [CPP, RS, NANO, POLARS, WRITE]
    add("write mixed", "write", MIXED, peers, rebatch=1)
    add("write 1,000 rows", "write", SMALL, peers, rebatch=1)
    add("write 16-row batches", "write", TINY, [CPP, RS, NANO, WRITE], per="batch")
    for name, data, against in [
        ("rebatched", MIXED_M.but(batch=10_000), [RS, NANO]),
        ("rebatched from 16 rows", TINY, [RS, NANO]),
        ("junk under nulls", JUNK, [RS, NANO]),
        ("views", VIEWS_M, [RS, NANO, POLARS]),
    ]:
        against = [CPP, *against, WRITE]
        add(f"write {name}", "write", data, against, rebatch=1)
    for name, data in {"text": TEXT_M, "nested": NESTED_M, **UNUSUAL}.items():
        # Batch by batch, nanoarrow repeats a dictionary, which a file does not allow.
        against = [CPP, RS, WRITE] + [NANO] * (name != "large dictionary")
        add(f"write {name}", "write", data, against, rebatch=1)
    add("write odd slices", "write", MIXED_M, [CPP, RS, WRITE], skip=3)
    add("append 1,000 rows to a file", "append", MIXED_M, [CPP], other=SMALL, mapped=1, validate=0)


def compressing(codec):
    small = MIXED.but(rows=BLOCK, batch=64, stream=True)
    against = [CPP, RS, NANO, UNPACK]
    add(f"read 64-row batches, {codec}", "read", small.but(codec=codec), against)
    against = [CPP, RS, NANO, NO_CHECKSUMS, PACK]
    add(f"write 64-row batches, {codec}", "write", small, against, codec=codec)
    polars = POLARS if codec == "lz4" else POLARS_OWN_LEVEL
    for name, data in [("mixed", MIXED.but(rows=4 * BLOCK)), ("text", TEXT.but(rows=4 * BLOCK))]:
        packed, label = data.but(codec=codec), f"{name}, {codec}"
        against = [CPP, RS, NANO, POLARS, TRUSTED, UNPACK]
        add(f"map {label}", "read", packed, against, mapped=1)
        against = [CPP, RS, NANO, polars, NO_CHECKSUMS, PACK]
        add(f"write {label}", "write", data, against, codec=codec, rebatch=1)
        data = data.but(rows=8 * BLOCK)
        targets = {ONE_THREAD.label: 1.8}
        two = {"targets": targets, "threads": 2}
        against = [CPP, POLARS, ONE_THREAD, UNPACK]
        add(f"read {label}, 2 threads", "read", data.but(codec=codec), against, **two)
        against = [CPP, ONE_THREAD, NO_CHECKSUMS, PACK] + [POLARS] * (codec == "lz4")
        add(f"write {label}, 2 threads", "write", data, against, **two, codec=codec, rebatch=1)


def building():
    columns = {
        "id": ("int64", "int64"),
        "fare": ("nullable double", "float64"),
        "name": ("short string", "utf8"),
        "city": ("dictionary string", "dictionary<int32, utf8>"),
        "stops": ("short list", "list<int64>"),
    }
    common = {"data": Data("values"), "loops": 8, "per": "row"}
    for column, (name, kind) in columns.items():
        common["against"] = [CPP, RS] + [NANO] * (column != "city") + [LISTS] * (column == "stops")
        schema = f"{column}: {kind}"
        add(f"append {name}", f"build_{column}", schema=schema, **common)
    schema = ", ".join(f"{column}: {kind}" for column, (_, kind) in columns.items())
    common |= {"against": [CPP, RS], "schema": schema, "loops": 2}
    add("row builder, by column", "build_rows", **common)
    add("row builder, by record", "build_rows", records=1, **common)


def transforming():
    exchange = {"op": "exchange", "data": MIXED.but(rows=16), "loops": 2_000}
    add("C Data, trusted", against=[CPP, RS, NANO], validate=0, **exchange)
    add("C Data, validated", against=[CPP, RS, NANO], **exchange)
    for name, data, column, to in [
        ("dictionary decode", Data("categories", 32 * BLOCK), "city", "utf8"),
        ("decimal to float64", Data("decimals", 32 * BLOCK), "price", "float64"),
        ("view to large_utf8", VIEWS_M, "line", "large_utf8"),
        ("uneven view to large_utf8", UNUSUAL["uneven views"], "line", "large_utf8"),
    ]:
        cast = {"to": to, "names": column, "mapped": 1, "validate": 0}
        # Views of text that lies in one piece become offsets, and the text is not read.
        add(name, "read", data, [CPP, RS] + [SCAN] * (data != VIEWS_M), **cast)
    add("map simple types", "read", MIXED_M, [CPP, RS], to="large_utf8", simple=1, mapped=1)
    many = MIXED.but(rows=400_000, batch=4, stream=True)
    add("join 100,000 batches", "concat", many, [CPP, RS, NANO], validate=0)
    add("join large batches", "concat", MIXED_M, [CPP, RS, COPY])
    add("join odd slices", "concat", NESTED_M, [CPP, RS, COPY], skip=3)
    add("equal mixed", "equal", MIXED, [CPP, RS, MEMCMP], other=MIXED, validate=0)
    for name, data in [("nested", NESTED_M), ("views", VIEWS_M), ("junk under nulls", JUNK)]:
        add(f"equal {name}", "equal", data, [CPP, RS, MEMCMP], other=data)
    for name, data in [("mixed", MIXED_M), ("nested", NESTED_M), ("views", VIEWS_M)]:
        for op in ("take", "filter"):
            # Arrow C++ has no such kernels for views.
            against = [RS] if data == VIEWS_M else [CPP, RS, TOUCH]
            add(f"{op} {name}", op, data, against, other=Data("picks"))


def computing():
    peers = [PYARROW, POLARS, *BY_BATCH]
    for name, shape, blocks, into, others in [
        ("int32 to int64", "int32s", 32, "int64", [DUCKDB, TOUCH]),
        ("int64 to int32", "int64s", 32, "int32", [DUCKDB, TOUCH]),
        ("int64 to float64", "int64s", 32, "float64", [DUCKDB, CONVERT]),
        ("timestamp units", "times", 32, "timestamp[ns]", [DUCKDB, CONVERT]),
        ("text to int64", "integer_text", 8, "int64", [DUCKDB]),
        ("text to float64", "float_text", 8, "float64", [DUCKDB]),
        ("float64 to text", "floats", 4, "utf8", [DUCKDB]),
        # DuckDB casts only to an ENUM whose values it has been told.
        ("utf8 to dictionary", "cities", 8, "dictionary<int32, utf8>", []),
    ]:
        add(f"cast {name}", "cast", Data(shape, blocks * BLOCK), peers + others, into=into)
    for test, data, condition in [
        ("number", TRIPS, "fare > 30"),
        ("in", TRIPS, "status in ('cancelled', 'refunded')"),
        ("like", TEXT.but(rows=4 * BLOCK), "line like '%ERROR%'"),
        ("compound", TRIPS, "fare > 10 and status = 'paid' and (tip is null or tip < 5)"),
    ]:
        add(f"where {test}", "where", data, [*peers, DUCKDB, TOUCH], test=test, condition=condition)
    add("read drifted files", "drifted", TRIPS, [PYARROW, POLARS], other=OLDER_TRIPS, mapped=1)
    add("summarize mixed", "summarize", MIXED_S, [PYARROW, POLARS, DUCKDB])


def printing():
    one, text = MIXED.but(rows=BLOCK), TEXT.but(rows=4 * BLOCK)
    csv, jsonl = (WRITE.but(WRITE.label, op="print", form=form) for form in ("csv", "jsonl"))
    add("CSV mixed", "csv", one, [CPP, RS, POLARS, DUCKDB, csv], {BEST: 3})
    add("JSON Lines mixed", "jsonl", one, [RS, POLARS, DUCKDB, jsonl], {BEST: 3})
    add("CSV mixed, 2 threads", "csv", MIXED_S, [CPP, POLARS, DUCKDB, csv], threads=2)
    add("JSON Lines mixed, 2 threads", "jsonl", MIXED_S, [POLARS, DUCKDB, jsonl], threads=2)
    add("CSV text", "csv", text, [CPP, RS, POLARS, DUCKDB, csv])
    for name, data in [("nested", NESTED), ("non-Latin", FOREIGN)]:
        add(f"JSON Lines {name}", "jsonl", data.but(rows=BLOCK), [RS, POLARS, DUCKDB, jsonl])


def stored(form):
    """The tables of the rows for CSV, JSON Lines and Parquet, by name."""
    tables = {"mixed": MIXED, "text": TEXT, "nested": NESTED, "trips": Data("trips")}
    return {name: data.but(rows=4 * BLOCK, form=form) for name, data in tables.items()}


def parsing():
    csv, jsonl = stored("csv"), stored("jsonl")
    modules = [PYARROW, BY_BATCH[0], POLARS, DUCKDB]
    peers, thrice = [RS, *modules, READ], {BEST: 3}
    add("read CSV mixed", "load", csv["mixed"], peers, thrice, memory=50)
    add("read CSV text", "load", csv["text"], peers)
    add("read CSV narrow", "load", Data("int64s", 16 * BLOCK, form="csv"), peers)
    add("read CSV 5,000 columns", "load", Data("wide", 500, form="csv"), peers)
    add("read CSV quoted", "load", csv["trips"].but(style="quoted"), peers, quoted_nulls=1)
    add("read CSV non-Latin", "load", FOREIGN.but(rows=BLOCK, form="csv"), peers)
    add("read CSV 1,000 rows", "load", SMALL.but(form="csv"), peers, loops=5)
    add("read CSV 2 of 20 columns", "load", csv["mixed"], peers, columns="0 9", names="id fare")
    # arrow-rs has no reader for compressed text.
    unpacking = [*modules, UNPACK.but(UNPACK.label, op="unpack_text")]
    for codec in ("gzip", "zstd"):
        add(f"read CSV, {codec}", "load", csv["trips"].but(codec=codec), unpacking)
    # About twice the text that nock keeps between its two passes.
    large = csv["trips"].but(rows=16 * BLOCK, codec="gzip")
    add("read CSV, gzip, large", "load", large, unpacking)
    jsonl["mixed"] = jsonl["mixed"].but(rows=2 * BLOCK)
    jsonl["nested"] = jsonl["nested"].but(rows=2 * BLOCK)
    add("read JSON Lines mixed", "load", jsonl["mixed"], peers, thrice, memory=50)
    add("read JSON Lines nested", "load", jsonl["nested"], peers, thrice)
    add("read JSON Lines text", "load", jsonl["text"], peers)
    add("read JSON Lines non-Latin", "load", FOREIGN.but(rows=BLOCK, form="jsonl"), peers)
    add("read JSON Lines 1,000 rows", "load", SMALL.but(form="jsonl"), peers, loops=5)
    two = [PYARROW, POLARS, DUCKDB, ONE_THREAD], {ONE_THREAD.label: 1.8}
    add("read CSV mixed, 2 threads", "load", csv["mixed"], *two, threads=2)
    add("read JSON Lines mixed, 2 threads", "load", jsonl["mixed"], *two, threads=2)


def parquet():
    tables = stored("parquet")
    peers = [RS, PYARROW, BY_BATCH[0], POLARS, DUCKDB]
    # polars makes views and copies no string, so being ahead of it is the aim.
    aims = {BEST: 1, RS.label: 2, PYARROW.label: 2, BY_BATCH[0].label: 2}

    def read(name, data, targets=aims, against=peers, **rest):
        add(f"read Parquet {name}", "load", data, against, targets, **rest)

    for name in ("mixed", "nested"):
        read(name, tables[name])
        for codec in ("snappy", "zstd"):
            read(f"{name}, {codec}", tables[name].but(codec=codec))
    for codec in ("snappy", "zstd"):
        against = [*peers, UNPACK_PAGES.but(UNPACK_PAGES.label, codec=codec)]
        read(f"text, {codec}", tables["text"].but(codec=codec), None, against)
    for codec in ("lz4", "gzip", "brotli"):
        against = [*peers, UNPACK_PAGES.but(UNPACK_PAGES.label, codec=codec)]
        read(f"trips, {codec}", tables["trips"].but(codec=codec), None, against)
    read("plain encoding", tables["mixed"].but(style="plain"))
    read("delta encodings", tables["trips"].but(style="delta"))
    read("mostly null", Data("sparse", 4 * BLOCK, form="parquet"))
    read("5,000 columns", Data("wide", 500, form="parquet"))
    read("200-row groups", tables["mixed"].but(rows=BLOCK, style="tiny"))
    read("1,000 rows", SMALL.but(form="parquet"), loops=5)
    read("2 of 20 columns", tables["mixed"], columns="0 9", names="id fare")
    skipping = {"condition": f"id >= {2 * BLOCK - 5_000}", "test": 2 * BLOCK - 5_000}
    indexed = tables["trips"].but(rows=2 * BLOCK, style="indexed", codec="zstd")
    read("with a condition", indexed, None, [PYARROW, POLARS, DUCKDB], **skipping)
    two = [PYARROW, POLARS, DUCKDB, ONE_THREAD]
    packed = tables["mixed"].but(codec="zstd")
    read("mixed, zstd, 2 threads", packed, {BEST: 1, ONE_THREAD.label: 1.8}, two, threads=2)

    peers = [RS, PYARROW, POLARS, DUCKDB, PACK_PAGES]
    for name, codec in [
        *itertools.product(("mixed", "nested"), ("none", "zstd")),
        ("text", "zstd"),
    ]:
        label = name if codec == "none" else f"{name}, {codec}"
        add(f"write Parquet {label}", "parquet", tables[name].plain(), peers, codec=codec)
    add("write Parquet 1,000 rows", "parquet", SMALL, peers, codec="zstd")
    scaling = {"targets": {ONE_THREAD.label: 1.8}, "threads": 2, "codec": "zstd"}
    add("write Parquet mixed, zstd, 2 threads", "parquet", packed.plain(), two, **scaling)


def commanding():
    def command(name, line, op, data, against, targets=None, **rest):
        nock = Entrant("nock", "command", {"line": line})
        add(f"nock {name}", op, data, against, targets, nock, cold=True, threads=2, **rest)

    # The peers do not validate, and the native ones only slice the rows and turn none into text.
    glance = {"mapped": 1, "validate": 0}
    first, modules = [CPP, RS, PYARROW, POLARS, IDLE], [PYARROW, POLARS, IDLE]
    command("head, small file", "head -n 10 {input}", "head", SMALL, first, **glance)
    command("head, large file", "head -n 10 {input}", "head", MIXED, first, **glance)
    command("tail", "tail -n 10 {input}", "tail", MIXED, modules, **glance)
    command("count", "count {input}", "count", MIXED, modules, **glance)
    against = [CPP, RS, NANO, PYARROW, SCAN]
    command("validate", "validate {input}", "read", MIXED, against, mapped=1)
    line = "diff {input} {other}"
    command("diff", line, "equal", MIXED_M, [CPP, RS], other=MIXED_M.but(stream=True), mapped=1)
    line = "convert {input} {output}"
    command("convert", line, "write", MIXED, [CPP, RS, POLARS, WRITE], mapped=1, memory=200)
    line += " --compression zstd"
    command("convert, zstd", line, "write", MIXED_M, [CPP, RS, PACK], mapped=1, codec="zstd")
    command("cat, CSV", "cat --to csv {input}", "csv", MIXED_S, [CPP, POLARS], mapped=1)
    command("cat, JSON Lines", "cat {input}", "jsonl", MIXED_S, [RS, POLARS], mapped=1)
    line, csv = "convert {input} {output}", stored("csv")["mixed"]
    command("convert, CSV to Parquet", line, "parquet", csv, [PYARROW, POLARS], codec="zstd")
    packed = stored("parquet")["mixed"].but(codec="zstd")
    command("convert, Parquet to Arrow", line, "write", packed, [PYARROW, POLARS])
    command("stats", "stats --to arrow {input}", "summarize", MIXED_S, [PYARROW, POLARS], mapped=1)
    line, test = "count --where {condition} {input}", {"test": "number", "condition": "fare > 30"}
    command(
        "count with a condition", line, "where", TRIPS, [POLARS], **test, columns="2", names="fare"
    )
    command("head, CSV", "head -n 10 {input}", "head", csv, [POLARS])
    command("head, Parquet", "head -n 10 {input}", "head", packed, [POLARS])


def scripting():
    def python(name, op, data, against=(PYARROW, POLARS), **rest):
        add(f"Python {name}", op, data, list(against), nock=MODULE, **rest)

    bounded = [PYARROW, POLARS, BARE]
    python("start and head", "head", SMALL, cold=True)
    python("read", "read", MIXED_M, [PYARROW, POLARS, UNVALIDATED], threads=2)
    python("read, mapped", "read", MIXED_M, [PYARROW], mapped=1)
    python("read, zstd", "read", MIXED_M.but(codec="zstd"), [PYARROW, POLARS, UNPACK], threads=2)
    python("read 1,000 rows", "read", SMALL, loops=20)
    python("16-row batches", "iterate", TINY, [PYARROW], per="batch")
    for name, rows, loops in [("", 10_000, 1), (", 10 rows", 10, 100)]:
        data = MIXED.but(rows=rows)
        python(f"to_pylist{name}", "objects", data, loops=loops)
        python(f"to_pydict{name}", "lists", data, loops=loops)
        python(f"table from lists{name}", "from_lists", data, bounded, loops=loops)
        python(f"table from row dicts{name}", "from_dicts", data, bounded, loops=loops)
    fares = {"data": MIXED.but(rows=BLOCK), "column": "fare"}
    python("table from NumPy, 1,000 times", "from_numpy", calls=1_000, **fares)
    python("to_numpy, 1,000 times", "to_numpy", calls=1_000, **fares)
    python("column[i]", "items", per="row", **fares)
    for name, shape, column, limits in [
        ("int64", "mixed", "id", [BARE]),
        ("float64", "mixed", "fare", [BARE]),
        ("short text", "mixed", "token", [BARE]),
        ("long text", "text", "line", [BARE]),
        ("dates", "mixed", "day", []),
        ("times", "clocks", "clock", [BARE]),
        ("datetimes", "mixed", "at", [BARE]),
        ("decimals", "decimals", "price", []),
        ("nested", "nested", "items", [BARE]),
    ]:
        data = Data(shape, 20_000)
        python(f"{name} out", "lists", data, [PYARROW, POLARS, *limits], column=column, per="row")
        python(f"{name} in", "from_lists", data, bounded, column=column, per="row")
    python("read drifted files", "drifted", TRIPS, other=OLDER_TRIPS, mapped=1)
    python("cast text to float64", "cast", Data("float_text", 8 * BLOCK), into="float64")
    python("summarize", "summarize", MIXED_S)
    python("write", "write", MIXED_M, [PYARROW, POLARS, WRITE])
    python("write a pyarrow table", "write", MIXED_M, [PYARROW, WRITE], foreign=1)
    python("write 1,000 rows", "write", SMALL, [PYARROW, POLARS, WRITE])
    for form, name in [("csv", "CSV"), ("jsonl", "JSON Lines"), ("parquet", "Parquet")]:
        python(f"read {name}", "load", MIXED_S.but(form=form), [PYARROW, POLARS, READ], threads=2)
        python(f"read {name} 1,000 rows", "load", SMALL.but(form=form), loops=5)
    python("write Parquet", "parquet", MIXED_S, codec="zstd", threads=2)


def proofs(drivers):
    """Reads of bad UTF-8, with the entrants that are counted as validating and must refuse it."""
    entrants = [e for e in (NOCK, MODULE, CPP, RS, NANO, PYARROW, POLARS) if e.driver in drivers]
    for mapped in (0, 1):
        data = Data("text", 1_000, damaged=True)
        yield Workload("proof", "read", data, entrants, {"mapped": mapped}, {}, NOCK)


validating()
reading()
writing()
compressing("lz4")
compressing("zstd")
building()
transforming()
computing()
printing()
parsing()
parquet()
commanding()
scripting()
