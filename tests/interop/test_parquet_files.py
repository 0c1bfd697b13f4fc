"""The files of apache/parquet-testing, and schemas from other writers, against pyarrow."""

import json
import os
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import text_values as text

FOLDER = os.environ.get("PARQUET_TEST_DATA")
FILES = sorted(p.relative_to(FOLDER) for p in Path(FOLDER).rglob("*.parquet*")) if FOLDER else []
# What pyarrow cannot read, or reads wrongly, has a test of its own below.
APART = {"incorrect_map_schema", "int96_from_spark", "large_string_map.brotli"}


def read(command, path, *options):
    stream = text.run(command, "cat", path, "--to", "arrow", *options).stdout
    table = pa.ipc.open_stream(stream).read_all()
    table.validate(full=True)
    return table


def refusal(command, path):
    return text.run(command, "validate", path, status=1).stderr.decode()


def same(found, expected):
    """Equality, in which NaN equals NaN."""
    return found.equals(expected) or repr(found.to_pylist()) == repr(expected.to_pylist())


@pytest.mark.parametrize("name", [p for p in FILES if p.stem not in APART] or ["none"], ids=str)
def test_a_file_has_the_values_that_pyarrow_finds(nock_command, parquet_folder, name):
    path = parquet_folder / name
    if path.suffix == ".json":
        return
    if path.suffix == ".encrypted":
        assert "is encrypted" in refusal(nock_command, path)
    elif "corrupt-checksum" in path.name:
        assert "checksum" in refusal(nock_command, path).replace(str(path), "")
    else:
        found, expected = read(nock_command, path), pq.read_table(path)
        assert found.schema.equals(expected.schema)
        assert same(found, expected)
        for field, peer in zip(found.schema, expected.schema, strict=True):
            key = b"PARQUET:field_id"
            assert (field.metadata or {}).get(key) == (peer.metadata or {}).get(key)
        assert text.run(nock_command, "count", path).stdout.split()[0] == b"%d" % len(expected)


def test_nullable_map_keys_are_read(nock_command, parquet_folder):
    table = read(nock_command, parquet_folder / "incorrect_map_schema.parquet")
    assert dict(table["my_map"][0].as_py()) == {"parent": "another", "name": "report"}


def test_int96_from_spark_does_not_wrap(nock_command, parquet_folder):
    column = read(nock_command, parquet_folder / "int96_from_spark.parquet")[0]
    assert column.type == pa.timestamp("us")
    assert column.cast("int64").to_pylist() == [
        1704141296123456,
        1704070800000000,
        253402225200000000,
        1735599600000000,
        None,
        9089380393200000000,
    ]


def test_the_plain_columns_of_an_encrypted_file_are_read(nock_command, parquet_folder):
    path = parquet_folder / "encrypt_columns_plaintext_footer.parquet.encrypted"
    names = ["boolean_field", "int32_field"]
    assert read(nock_command, path, "-c", ",".join(names)).equals(
        pq.read_table(path, columns=names)
    )


def test_an_unknown_logical_type_is_remarked_on(nock_command, parquet_folder):
    done = text.run(nock_command, "cat", parquet_folder / "unknown-logical-type.parquet")
    assert b"column with unknown type: its logical type is unknown" in done.stderr


def test_geometry_has_the_reference_system_of_the_file(nock_command, parquet_folder):
    path = next(parquet_folder.rglob("crs-projjson.parquet"))
    metadata = read(nock_command, path).schema.field("geometry").metadata
    assert metadata[b"ARROW:extension:name"] == b"geoarrow.wkb"
    assert json.loads(metadata[b"ARROW:extension:metadata"])["crs"]["id"]["code"] == 5070


COLUMNS = [
    (pa.null(), None),
    (pa.int8(), -128),
    (pa.uint16(), 65535),
    (pa.uint64(), 2**64 - 1),
    (pa.float16(), 1.5),
    (pa.decimal32(5, 2), Decimal("-1.25")),
    (pa.decimal64(12, 2), Decimal("-1.25")),
    (pa.decimal256(50, 2), Decimal("-1.25")),
    (pa.date64(), date(1969, 12, 31)),
    (pa.time32("s"), time(1, 2, 3)),
    (pa.timestamp("s", "Asia/Tokyo"), datetime(2024, 2, 29)),
    (pa.timestamp("ns"), datetime(2024, 2, 29)),
    (pa.duration("ms"), timedelta(days=-1)),
    (pa.large_string(), "é"),
    (pa.string_view(), "é" * 20),
    (pa.large_binary(), b"\xff"),
    (pa.dictionary(pa.int8(), pa.string(), ordered=True), "a"),
    (pa.dictionary(pa.uint16(), pa.int64()), 7),
    (pa.large_list(pa.field("element", pa.int16(), nullable=False)), [1, 2]),
    (pa.list_view(pa.int16()), [1, None]),
    (pa.list_(pa.float32(), 2), [1, 2]),
    (pa.map_(pa.string(), pa.duration("s"), keys_sorted=True), [("a", timedelta(seconds=1))]),
    (pa.uuid(), bytes(range(16))),
    (pa.json_(), "{}"),
    (pa.fixed_shape_tensor(pa.int8(), [1, 2]), [1, 2]),
]


def table_of(kind, value):
    if isinstance(kind, pa.BaseExtensionType):
        column = pa.ExtensionArray.from_storage(kind, pa.array([value], kind.storage_type))
    else:
        column = pa.array([value], kind)
    field = pa.field("x", kind, metadata={"unit": "m", "PARQUET:field_id": "7"})
    return pa.table([column], pa.schema([field], {"source": "a test"}))


@pytest.mark.parametrize(("kind", "value"), COLUMNS, ids=str)
def test_the_arrow_schema_restores_what_pyarrow_wrote(nock_command, tmp_path, kind, value):
    table = table_of(kind, value)
    pq.write_table(table, tmp_path / "a.parquet")
    found = read(nock_command, tmp_path / "a.parquet")
    assert found.equals(table)
    assert found.schema.metadata == table.schema.metadata
    assert found.schema.field(0).metadata == table.schema.field(0).metadata


def test_logical_types_become_extensions_and_intervals(nock_command, tmp_path):
    path = tmp_path / "a.parquet"
    duckdb.sql(f"""copy (select uuid() as u, '[1]'::json as j, 42::variant as v,
        interval '1 month 2 days 3 seconds' as i) to '{path}' (field_ids {{u: 5}})""")
    table = read(nock_command, path)
    assert table.schema.types[:2] == [pa.uuid(), pa.json_()]
    assert table.schema.field("u").metadata == {b"PARQUET:field_id": b"5"}
    assert "arrow.parquet.variant" in text.run(nock_command, "schema", path).stdout.decode()
    assert tuple(table["i"][0].as_py()) == (1, 2, 3_000_000_000)


@pytest.mark.parametrize("unit", ["us", "ns"])
def test_int96_has_the_unit_that_was_written(nock_command, tmp_path, unit):
    year = 3000 if unit == "us" else 2000
    table = pa.table({"x": pa.array([datetime(year, 1, 1)], pa.timestamp(unit, "UTC"))})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert read(nock_command, tmp_path / "a.parquet").equals(table)


def test_the_types_of_polars_come_back(nock_command, tmp_path):
    frame = pl.DataFrame(
        {"e": ["b", "a"], "c": ["x", None], "l": [[1, 2], [3, 4]], "t": [time(1), None]},
        {"e": pl.Enum(["b", "a"]), "c": pl.Categorical, "l": pl.Array(pl.Int8, 2), "t": pl.Time},
    )
    frame.write_parquet(tmp_path / "a.parquet")
    found = pl.from_arrow(read(nock_command, tmp_path / "a.parquet"))
    assert found.schema == frame.schema
    assert found.equals(frame)


def test_an_order_that_was_not_stored_is_not_claimed(nock_command, tmp_path):
    sizes = pa.DictionaryArray.from_arrays([1, 0], ["small", "large"], ordered=True)
    table = pa.table({"a": sizes, "b": [1, 2], "c": sizes, "d": sizes})
    pq.write_table(table, tmp_path / "a.parquet", use_dictionary=["a", "d"])
    found = read(nock_command, tmp_path / "a.parquet")
    assert [found[name].type.ordered for name in "acd"] == [True, False, True]
    assert found.to_pylist() == table.to_pylist()
