"""pyarrow, polars, DuckDB and arrow-rs read the Parquet that nock writes."""

import io
import math
import random
import re
import subprocess
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import arro3.io
import duckdb
import nock
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

EPOCH = datetime(1970, 1, 1)


def integers(kind):
    low = -(2 ** (kind.bit_width - 1)) if pa.types.is_signed_integer(kind) else 0
    return kind, lambda r: r.choice([low, 1, low + r.getrandbits(kind.bit_width)])


def decimals(make, digits, scale):
    most = 10**digits - 1
    return make(digits, scale), lambda r: Decimal(f"{r.randint(-most, most)}E{-scale}")


def text(r):
    return "".join(r.choices("ab é東🙂", k=r.choice([0, 1, 2, 5, 12, 40])))


def blob(r):
    return r.randbytes(r.choice([0, 1, 8, 16, 17, 32, 33, 70]))


def day(r):
    return date(1970, 1, 1) + timedelta(r.randint(-9999, 99999))


def moment(r):
    return EPOCH + timedelta(seconds=r.randint(-(10**9), 4 * 10**9))


def clock(r):
    return time(r.randrange(24), r.randrange(60), r.randrange(60))


# Each kind is a type and a function that draws a value. Every peer has these.
COMMON = [
    (pa.bool_(), lambda r: r.random() < 0.5),
    *(integers(pa.type_for_alias(f"{u}int{bits}")) for u in ("", "u") for bits in (8, 16, 32, 64)),
    (pa.float32(), lambda r: r.randint(-999, 999) / 8),
    (pa.float64(), lambda r: r.choice([r.gauss(0, 1), -0.0, math.inf])),
    decimals(pa.decimal128, 5, 2),
    decimals(pa.decimal128, 18, 0),
    decimals(pa.decimal128, 19, 3),
    decimals(pa.decimal128, 38, 10),
    (pa.date32(), day),
    (pa.time64("us"), clock),
    *((pa.timestamp(unit), moment) for unit in ("ms", "us", "ns")),
    (pa.timestamp("us", "UTC"), lambda r: moment(r).replace(tzinfo=UTC)),
    *((kind, text) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, blob) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
    (pa.binary(3), lambda r: r.randbytes(3)),
    (pa.dictionary(pa.int32(), pa.string()), text),
]
ARROW_ONLY = [
    (pa.null(), lambda r: None),
    (pa.float16(), lambda r: r.randint(-99, 99) / 8),
    decimals(pa.decimal32, 9, 2),
    decimals(pa.decimal64, 4, 1),
    decimals(pa.decimal256, 76, 0),
    (pa.date64(), day),
    (pa.time32("s"), clock),
    (pa.time32("ms"), clock),
    (pa.timestamp("s"), moment),
    (pa.timestamp("ms", "Asia/Tokyo"), lambda r: moment(r).replace(tzinfo=UTC)),
    (pa.duration("s"), lambda r: moment(r) - EPOCH),
    (pa.binary(8), lambda r: r.randbytes(8)),
    (pa.dictionary(pa.int16(), pa.string(), ordered=True), text),
    (pa.dictionary(pa.int32(), pa.int64()), lambda r: r.randrange(9)),
]


def random_field(r, name, leaves, depth):
    """A field and a function that draws its values."""
    shape = r.choice(["leaf", "list", "large", "struct", "map"]) if depth else "leaf"
    if shape == "leaf":
        kind, draw = r.choice(leaves)
    elif shape == "struct":
        parts = [random_field(r, key, leaves, depth - 1) for key in "xyz"[: r.randint(1, 3)]]
        kind = pa.struct(field for field, _ in parts)

        def draw(r):
            return {field.name: part(r) for field, part in parts}
    else:
        inner, item = random_field(r, "value" if shape == "map" else "element", leaves, depth - 1)
        make = {"list": pa.list_, "large": pa.large_list}.get(shape)
        kind = make(inner) if make else pa.map_(pa.string(), inner)

        def draw(r):
            return [item(r) if make else (f"k{i}", item(r)) for i in range(r.randrange(4))]

    nulls = 1 if kind == pa.null() else r.choice([0, 0, 0.1, 0.9])
    nullable = nulls > 0 or "dictionary" in str(kind) or "null" in str(kind) or r.random() < 0.5
    return pa.field(name, kind, nullable), lambda r: None if r.random() < nulls else draw(r)


def random_table(seed, leaves):
    """Each batch is a slice, and has dictionaries of its own."""
    r = random.Random(seed)
    columns = [random_field(r, name, leaves, r.randrange(4)) for name in "abcd"]
    schema = pa.schema([field for field, _ in columns], {"seed": str(seed)})
    batches = [
        pa.record_batch([[draw(r) for _ in range(rows)] for _, draw in columns], schema)[3:]
        for rows in r.choices([3, 4, 30, 150], k=3)
    ]
    return pa.Table.from_batches(batches, schema)


def written(table, **options):
    nock.write(table, buffer := io.BytesIO(), file_type="parquet", **options)
    return pa.BufferReader(buffer.getvalue())


def read(source):
    table = pq.ParquetFile(source, page_checksum_verification=True).read()
    table.validate(full=True)
    return table


def is_valid(table):
    """Under a null struct, pyarrow puts index 0 even into an empty dictionary."""
    try:
        table.validate(full=True)
    except pa.ArrowException:
        return False
    return True


def random_tables(count, leaves):
    return filter(is_valid, (random_table(seed, leaves) for seed in range(count)))


@pytest.mark.parametrize("codec", ["none", "zstd", "snappy", "gzip", "brotli", "lz4"])
def test_pyarrow_gets_what_it_gets_from_its_own_file(codec):
    for table in random_tables(200 if codec == "zstd" else 20, COMMON + ARROW_ONLY):
        found = read(written(table, compression=codec))
        assert found.to_pylist() == table.to_pylist(), table.schema
        pq.write_table(table.slice(0, 0), own := io.BytesIO())
        assert found.schema == pq.read_schema(own)
        assert found.schema.metadata == table.schema.metadata


def by_polars(path):
    return pl.read_parquet(path).to_arrow()


def by_duckdb(path):
    with duckdb.connect() as connection:
        return pa.table(connection.read_parquet(str(path)))


def by_arrow_rs(path):
    return pa.table(arro3.io.read_parquet(path))


PEERS = [by_polars, by_duckdb, by_arrow_rs]


def comparable(value):
    """polars gives a map as a list of structs."""
    if isinstance(value, dict):
        return [comparable(part) for part in value.values()]
    return [comparable(part) for part in value] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("peer", PEERS)
def test_peers_read_random_nested_tables(peer, tmp_path):
    for table in random_tables(60, COMMON):
        nock.write(table, path := tmp_path / "random.parquet")
        assert comparable(peer(path).to_pylist()) == comparable(table.to_pylist()), table.schema


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Many pages in two row groups, with dictionaries that last, give way and never start."""
    rng, rows = np.random.default_rng(1), 200_000
    ids = pa.array(np.arange(rows))
    sizes = rng.poisson(2, rows)
    elements = pa.array(rng.integers(0, 70_000, sizes.sum()), mask=rng.random(sizes.sum()) < 0.1)
    table = pa.table(
        {
            "id": ids,
            "unsigned": pa.array(np.arange(rows, dtype=np.uint64) << np.uint64(46)),
            "late": pa.array(rng.random(rows), mask=np.arange(rows) < 40_000),
            "flag": pa.array(rng.random(rows) < 0.5, mask=rng.random(rows) < 0.1),
            "few": pa.array(rng.integers(0, 50, rows)).cast(pa.string()),
            "long": pc.utf8_lpad(ids.cast(pa.string()), 80, "é"),
            "key": pc.utf8_lpad(ids.cast(pa.string()), 20, "0"),
            "money": pa.array(np.arange(rows) - 999).cast(pa.decimal128(30, 2)),
            "list": pa.ListArray.from_arrays(np.cumsum([0, *sizes]), elements),
        }
    )
    path = tmp_path_factory.mktemp("parquet") / "large.parquet"
    with nock.Writer(path) as writer:
        writer.write(table[:150_000])
        writer.flush()
        writer.write(table[150_000:])
    assert pq.read_metadata(path).num_row_groups == 2
    return table, path


@pytest.mark.parametrize("peer", [read, *PEERS])
def test_peers_read_many_pages(large, peer):
    table, path = large
    assert peer(path).cast(table.schema).equals(table)


@pytest.mark.parametrize(
    "condition",
    [
        "id >= 150000",
        f"unsigned > {2**63}",
        "late is null",
        "money < -1",
        "key = '00000000000000160000'",
        f"long = '{'é' * 75}16384'",
    ],
)
def test_peers_that_skip_by_statistics_lose_no_row(large, condition):
    table, path = large
    query = f"select id from source where {condition} order by id"
    with duckdb.connect() as connection:
        connection.register("source", table)
        expected = connection.sql(query).fetchall()
        assert expected
        assert connection.sql(query.replace("source", f"'{path}'")).fetchall() == expected
    assert pl.SQLContext(source=pl.scan_parquet(path)).execute(query).collect().rows() == expected


def test_statistics_are_those_of_pyarrow():
    """pyarrow cannot write sliced views, and counts a dictionary's unused entries."""
    kinds = [kind for kind in COMMON + ARROW_ONLY if not re.search("view|dict", str(kind[0]))]
    for table in random_tables(100, kinds):
        if not table.num_rows:
            continue
        pq.write_table(table, own := io.BytesIO(), store_decimal_as_integer=True)
        found, expected = (pq.read_metadata(file).row_group(0) for file in (written(table), own))
        for i in range(expected.num_columns):
            mine, theirs = found.column(i).statistics, expected.column(i).statistics
            if theirs is None or not theirs.has_min_max:
                assert mine is None or not mine.has_min_max
            elif mine.physical_type == "BYTE_ARRAY":
                assert theirs.min_raw.startswith(mine.min_raw)
                assert len(mine.min_raw) >= min(len(theirs.min_raw), 61)
                assert mine.max_raw >= theirs.max_raw
                assert mine.max_raw[:60] == theirs.max_raw[:60]
            else:
                assert (mine.min, mine.max) == (theirs.min, theirs.max)
            if theirs is not None:
                assert (mine.null_count, mine.num_values) == (theirs.null_count, theirs.num_values)


def test_ordered_categories_come_back_in_order_from_every_row_group():
    sizes = pa.array(["small", "medium", "large", "huge"])
    with nock.Writer(buffer := io.BytesIO(), file_type="parquet") as writer:
        for indices in ([2, 0], [1, None]):
            column = pa.DictionaryArray.from_arrays(
                pa.array(indices, pa.int8()), sizes, ordered=True
            )
            writer.write(pa.table({"size": column}))
            writer.flush()
    found = read(buffer).to_pandas()["size"]
    assert found.cat.ordered
    assert list(found.cat.categories) == sizes.to_pylist()
    assert list(found.cat.codes) == [2, 0, 1, -1]


def test_other_layouts_give_their_values():
    runs = pc.run_end_encode(pa.array(["a", "a", None, "b"]))
    views = pa.ListViewArray.from_arrays([1, 0, 0, 2], [2, 3, 0, 1], pa.array([1, None, 3]))
    pairs = pa.array([[1, 2], [3, None], [5, 6], [7, 8]], pa.list_(pa.int8(), 2))
    nested = pa.DictionaryArray.from_arrays(pa.array([1, 1, None, 0]), pa.array([[1], [2, 3]]))
    null_entry = pa.DictionaryArray.from_arrays(pa.array([0, 1, None, 0]), pa.array(["x", None]))
    table = pa.table([runs, views, pairs, nested, null_entry], list("abcde"))
    assert read(written(table)).to_pylist() == table.to_pylist()


def test_a_pipe_gets_the_same_bytes_as_a_file(large, nock_command, tmp_path):
    nock.write(large[0], source := tmp_path / "in.arrow")
    subprocess.run([nock_command, "convert", source, tmp_path / "out.parquet"], check=True)
    piped = subprocess.check_output([nock_command, "convert", source, "-", "--to", "parquet"])
    assert piped == (tmp_path / "out.parquet").read_bytes()
