"""nock decodes the pages that other writers make, under every codec, encoding and page version."""

import datetime
import decimal
import io
import random

import arro3.io
import duckdb
import nock
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

CODECS = ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]
ENCODINGS = {
    "BOOLEAN": ["PLAIN", "RLE"],
    "INT32": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "FLOAT": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "DOUBLE": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}
COMMON_LEAVES = [
    *(pa.bool_(), pa.int8(), pa.uint16(), pa.int32(), pa.int64(), pa.uint64()),
    *(pa.float32(), pa.float64(), pa.string(), pa.binary(), pa.date32(), pa.timestamp("us")),
    *(pa.decimal128(7, 2), pa.decimal128(17, 0), pa.decimal128(27, 5)),
]
LEAVES = [
    *COMMON_LEAVES,
    *(pa.null(), pa.uint32(), pa.large_string(), pa.binary(3), pa.binary(16), pa.duration("s")),
    *(pa.decimal256(60, 3), pa.dictionary(pa.int32(), pa.string())),
]


def random_field(rng, name, depth, leaves):
    kind = rng.choice(["leaf", "list", "struct", "map"]) if depth else "leaf"
    if kind == "leaf":
        type = rng.choice(leaves)
    elif kind == "list":
        type = pa.list_(random_field(rng, "element", depth - 1, leaves))
    elif kind == "struct":
        names = "xyz"[: rng.randint(1, 3)]
        type = pa.struct([random_field(rng, name, depth - 1, leaves) for name in names])
    else:
        type = pa.map_(pa.int32(), random_field(rng, "value", depth - 1, leaves))
    return pa.field(name, type, pa.types.is_null(type) or rng.random() < 0.7)


def random_leaf(rng, type):
    spread = rng.choice([3, 3, 64])
    if pa.types.is_boolean(type):
        return rng.random() < 0.8
    if pa.types.is_integer(type):
        bits = min(spread, type.bit_width)
        return rng.getrandbits(bits) - (pa.types.is_signed_integer(type) << bits - 1)
    if pa.types.is_floating(type):
        return rng.getrandbits(min(spread, 20)) / 8
    if pa.types.is_decimal(type):
        most = 10 ** min(spread - 2, type.precision) - 1
        return decimal.Decimal(f"{rng.randint(-most, most)}e-{type.scale}")
    if pa.types.is_date(type):
        return datetime.date(2000, 1, 1) + datetime.timedelta(rng.getrandbits(min(spread, 12)))
    if pa.types.is_temporal(type):
        return rng.getrandbits(min(spread, 40))
    if pa.types.is_fixed_size_binary(type):
        return bytes(rng.choices(b"\0a\xff", k=type.byte_width))
    text = "".join(rng.choices("aé東", k=rng.randrange(spread)))
    return text.encode() if pa.types.is_binary(type) else text


def random_value(rng, field, nulls):
    type = field.type
    if pa.types.is_null(type) or (field.nullable and rng.random() < nulls):
        return None
    if pa.types.is_struct(type):
        return {child.name: random_value(rng, child, nulls) for child in type}
    if not pa.types.is_nested(type):
        return random_leaf(rng, type)
    count = rng.choice([0, 1, 1, 2, 5])
    if pa.types.is_map(type):
        return [(key, random_value(rng, type.item_field, nulls)) for key in range(count)]
    return [random_value(rng, type.value_field, nulls) for _ in range(count)]


def random_table(rng, leaves=LEAVES):
    schema = pa.schema([random_field(rng, name, rng.randrange(4), leaves) for name in "abcd"])
    rows, nulls = rng.choice([1, 70, 900, 5000]), rng.choice([0, 0.002, 0.3, 0.95])
    columns = {f.name: [random_value(rng, f, nulls) for _ in range(rows)] for f in schema}
    return pa.table(columns, schema)


def written(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


def read(source, **options):
    table = pa.table(nock.read(source, **options))
    table.validate(full=True)
    return table


def assert_reads(rng, source, expected):
    rows = expected.to_pylist()
    assert read(source, threads=rng.choice([1, 3])).to_pylist() == rows
    for _ in range(3):
        part = slice(*sorted(rng.randint(0, len(rows)) for _ in "ab"))
        assert read(source, rows=part, threads=rng.choice([1, 3])).to_pylist() == rows[part]


@pytest.mark.parametrize("seed", range(72))
def test_random_tables_of_pyarrow(seed, tmp_path):
    rng = random.Random(seed)
    table = random_table(rng)
    leaves = pq.ParquetFile(io.BytesIO(written(table[:0]))).schema
    encodings = {leaf.path: rng.choice(ENCODINGS[leaf.physical_type]) for leaf in leaves}
    uses_dictionary = rng.random() < 0.4
    data = written(
        table,
        compression=CODECS[seed % 6],
        data_page_version=["1.0", "2.0"][seed // 6 % 2],
        use_dictionary=uses_dictionary,
        column_encoding=None if uses_dictionary else encodings,
        dictionary_pagesize_limit=rng.choice([100, 2000, 1 << 20]),
        data_page_size=rng.choice([1, 500, 1 << 20]),
        write_batch_size=rng.choice([7, 1024]),
        row_group_size=rng.choice([333, 1 << 20]),
        write_page_index=rng.random() < 0.5,
        write_page_checksum=True,
    )
    (tmp_path / "table.parquet").write_bytes(data)
    assert read(data).schema == table.schema
    assert_reads(rng, rng.choice([data, tmp_path / "table.parquet"]), table)


def write_with_duckdb(rng, table, path):
    version = rng.choice(["v1", "v2"])
    duckdb.from_arrow(table).query("t", f"copy t to '{path}' (parquet_version {version})")


def write_with_polars(rng, table, path):
    pl.DataFrame(table).write_parquet(path, data_page_size=rng.choice([200, None]))


def write_with_arrow_rs(rng, table, path):
    version = rng.choice(["parquet_1_0", "parquet_2_0"])
    dictionaries = rng.random() < 0.5
    arro3.io.write_parquet(
        table,
        path,
        writer_version=version,
        dictionary_enabled=dictionaries,
        data_page_row_count_limit=100,
        write_batch_size=50,
    )


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("write", [write_with_duckdb, write_with_polars, write_with_arrow_rs])
def test_random_tables_of_other_writers(write, seed, tmp_path):
    rng = random.Random(seed)
    table, path = random_table(rng, COMMON_LEAVES), tmp_path / "table.parquet"
    write(rng, table, path)
    assert_reads(rng, path, table)


def test_lists_as_deep_as_the_limit_allows():
    type, value = pa.int8(), 7
    for _ in range(127):
        type, value = pa.list_(type), [value, None]
    data = written(pa.table({"a": pa.array([value, [], None], type)}), store_schema=False)
    assert nock.read(data).to_pylist() == [{"a": value}, {"a": []}, {"a": None}]


def test_a_dictionary_keeps_its_order_and_unused_entries():
    sizes = pa.DictionaryArray.from_arrays([2, None, 0] * 50_000, ["s", "m", "l"], ordered=True)
    found = read(written(pa.table({"size": sizes}), row_group_size=100_000))["size"]
    assert found.type.ordered
    assert all(chunk.dictionary.to_pylist() == ["s", "m", "l"] for chunk in found.chunks)
    assert found.to_pylist() == sizes.to_pylist()


@pytest.mark.parametrize("nested", [False, True])
def test_dictionaries_that_change_within_a_chunk_fit_their_narrow_indices(nested):
    def part(number):
        words = [f"{number}.{i}" if i % 9 else None for i in range(100)] * 3
        column = pa.array(words, pa.dictionary(pa.int8(), pa.string()))
        return pa.ListArray.from_arrays(range(0, 301, 3), column) if nested else column

    table = pa.table({"a": pa.chunked_array([part(number) for number in range(5)])})
    found = read(written(table))
    assert found.schema.types == table.schema.types
    assert found.to_pylist() == table.to_pylist()


def test_nulls_above_lists_of_a_fixed_size():
    pair = pa.field("pair", pa.list_(pa.int16(), 2), nullable=False)
    table = pa.table(
        {"a": pa.array([{"pair": [1, 2]}, None, {"pair": [3, None]}], pa.struct([pair]))}
    )
    assert read(written(table)).to_pylist() == table.to_pylist()


def test_a_column_above_2_gb_comes_in_small_batches():
    words = pa.DictionaryArray.from_arrays([0, 1] * 1100, ["a" * (1 << 20), "b" * (1 << 20)])
    table = pa.table({"id": range(2200), "word": words})
    data = written(table, store_schema=False, dictionary_pagesize_limit=1 << 30)
    rows = 0
    for batch in map(pa.record_batch, nock.open(data)):
        assert batch.nbytes < 200 << 20
        assert batch["id"].to_pylist() == list(range(rows, rows + len(batch)))
        assert batch["word"][0].as_py() == words[rows].as_py()
        assert pc.min(pc.binary_length(batch["word"])).as_py() == 1 << 20
        rows += len(batch)
    assert rows == 2200
