"""Random tables of random nested types, between pyarrow and nock in both directions."""

import io
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import nock
import pyarrow as pa
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

names = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4)
texts, blobs = st.text(max_size=20), st.binary(max_size=20)


def decimals(make, precision, scale):
    digits = st.integers(1 - 10**precision, 10**precision - 1)
    return make(precision, scale), digits.map(lambda n: Decimal(f"{n}E{-scale}"))


# Each kind is a type and a strategy for its values.
LEAVES = [
    (pa.null(), st.none()),
    (pa.bool_(), st.booleans()),
    (pa.int8(), st.integers(-128, 127)),
    (pa.uint16(), st.integers(0, 65535)),
    (pa.int64(), st.integers(-(2**63), 2**63 - 1)),
    (pa.uint64(), st.integers(0, 2**64 - 1)),
    (pa.float16(), st.floats(width=16, allow_nan=False)),
    (pa.float64(), st.floats(allow_nan=False)),
    decimals(pa.decimal32, 9, 2),
    decimals(pa.decimal128, 38, 10),
    decimals(pa.decimal256, 76, 0),
    (pa.date32(), st.dates()),
    (pa.date64(), st.dates()),
    (pa.time64("us"), st.times()),
    (pa.timestamp("us"), st.datetimes()),
    (
        pa.timestamp("us", "Asia/Tokyo"),
        st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)),
    ),
    (pa.duration("us"), st.timedeltas(timedelta(-(10**8)), timedelta(10**8))),
    (pa.month_day_nano_interval(), st.tuples(*[st.integers(-(2**31), 2**31 - 1)] * 3)),
    *((kind, texts) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, blobs) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
    (pa.binary(3), st.binary(min_size=3, max_size=3)),
    (pa.dictionary(pa.int16(), pa.string()), texts),
]


def list_of(make, kind):
    return make(kind[0]), st.lists(st.none() | kind[1], max_size=3)


def pair_of(kind):
    return pa.list_(kind[0], 2), st.lists(st.none() | kind[1], min_size=2, max_size=2)


def map_of(kind):
    entries = st.lists(st.tuples(texts, st.none() | kind[1]), max_size=3)
    return pa.map_(pa.string(), kind[0]), entries


def struct_of(fields):
    values = st.fixed_dictionaries({name: st.none() | kind[1] for name, kind in fields.items()})
    return pa.struct({name: kind[0] for name, kind in fields.items()}), values


def nested(kinds):
    lists = st.sampled_from([pa.list_, pa.large_list, pa.list_view, pa.large_list_view])
    return st.one_of(
        st.builds(list_of, lists, kinds),
        kinds.map(pair_of),
        kinds.map(map_of),
        st.dictionaries(names, kinds, min_size=1, max_size=3).map(struct_of),
    )


@st.composite
def tables(draw):
    """Each batch is a slice, and has dictionaries of its own."""
    kinds = st.recursive(st.sampled_from(LEAVES), nested, max_leaves=4)
    row_type, rows = struct_of(draw(st.dictionaries(names, kinds, min_size=1, max_size=4)))
    batches = [
        pa.RecordBatch.from_struct_array(pa.array(values, row_type))[draw(st.integers(0, 3)) :]
        for values in draw(st.lists(st.lists(rows, max_size=12), max_size=3))
    ]
    schema = pa.schema(row_type, draw(st.dictionaries(names, blobs, max_size=2)))
    table = pa.Table.from_batches(batches, schema)
    try:
        table.validate(full=True)
    except pa.ArrowException:
        reject()  # under a null struct, pyarrow puts index 0 even into an empty dictionary
    return table


repeatable = settings(
    max_examples=200,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
codecs = st.sampled_from([None, "lz4", "zstd"])


def assert_same(found, expected):
    found.validate(full=True)
    assert found.schema == expected.schema
    assert (found.schema.metadata or {}) == (expected.schema.metadata or {})
    assert found.to_pylist() == expected.to_pylist()


@repeatable
@given(tables(), st.sampled_from(["file", "stream"]), codecs, st.none() | st.integers(1, 9))
def test_pyarrow_reads_what_nock_writes(table, framing, compression, batch_rows):
    nock.write(table, buffer := io.BytesIO(), framing, compression, batch_rows)
    reopen = pa.ipc.open_file if framing == "file" else pa.ipc.open_stream
    assert_same(reopen(buffer.getvalue()).read_all(), table)


@repeatable
@given(tables(), codecs, st.integers(-20, 20), st.integers(-20, 40))
def test_nock_reads_what_pyarrow_writes(encode, table, compression, start, stop):
    data = encode(table, compression=compression)
    assert_same(pa.table(nock.read(data)), table)
    expected = [row for batch in table.to_batches() for row in batch.to_pylist()]
    assert nock.read(data, rows=slice(start, stop)).to_pylist() == expected[start:stop]
