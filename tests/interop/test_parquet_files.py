"""The files of apache/parquet-testing, and schemas from other writers, against pyarrow."""

import json
import os
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import arro3.io
import duckdb
import nock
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
    remarks = text.run(nock_command, "cat", tmp_path / "a.parquet").stderr.decode()
    assert re.findall(r"column (.): the order of its categories", remarks) == ["c"]


@pytest.mark.parametrize("kind", [pa.int64(), pa.float64(), pa.decimal128(25, 2)], ids=str)
def test_the_order_in_which_pyarrow_met_numbers_is_not_theirs(nock_command, tmp_path, kind):
    stars = pa.DictionaryArray.from_arrays([2, 0, 1], pa.array([3, 4, 5]).cast(kind), ordered=True)
    pq.write_table(pa.table({"stars": stars}), tmp_path / "a.parquet")
    found = read(nock_command, tmp_path / "a.parquet", "--where", "stars >= 4")
    assert found["stars"].to_pylist() == [5, 4]


def test_int96_beyond_nanoseconds_is_read_in_a_coarser_unit(nock_command, tmp_path):
    end = datetime(9999, 12, 31)
    table, path = pa.table({"t": [end], "s": [{"n": 1, "l": [end]}]}), tmp_path / "a.parquet"
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert "read it as timestamp[us]" in refusal(nock_command, path)
    types = "--type", "t=timestamp[s]", "--type", "s=struct<n: int64, l: list<timestamp[us]>>"
    assert read(nock_command, path, *types).to_pylist() == table.to_pylist()
    assert len(read(nock_command, path, *types, "--where", "t > '3000-01-01'")) == 1
    assert read(nock_command, path, "-c", "t", "--type", "t=date32")["t"][0].as_py() == end.date()


def test_text_that_is_not_utf8_is_read_as_binary(nock_command, tmp_path):
    latin = pa.array([b"caf\xe9", b"tea"])
    pq.write_table(pa.table({"s": latin.view(pa.string())}), path := tmp_path / "a.parquet")
    assert "UTF-8" in refusal(nock_command, path)
    assert read(nock_command, path, "--type", "s=binary")["s"].to_pylist() == latin.to_pylist()


def test_text_that_is_wanted_as_uuids_is_parsed(nock_command, tmp_path):
    ids = [UUID(int=7)]
    pq.write_table(pa.table({"u": [str(ids[0])]}), path := tmp_path / "a.parquet")
    choice = "u=extension<arrow.uuid, fixed_size_binary(16)>"
    assert read(nock_command, path, "--type", choice)["u"].to_pylist() == ids


def test_int96_drops_nanoseconds_only_if_asked_to_round(nock_command, tmp_path):
    table, path = pa.table({"t": pa.array([-1, 1999], pa.timestamp("ns"))}), tmp_path / "a.parquet"
    pq.write_table(table, path, use_deprecated_int96_timestamps=True)
    choice = "--type", "t=timestamp[us]"
    assert b"has nanoseconds" in text.run(nock_command, "cat", path, *choice, status=1).stderr
    assert read(nock_command, path, *choice, "--round")["t"].cast("int64").to_pylist() == [-1, 1]


def test_intervals_that_were_stored_as_such_are_so_again(nock_command, tmp_path):
    query = "select i, [i] as l from (values (interval '1 month 2 days 3.004 s'), (null)) t(i)"
    duckdb.sql(query).write_parquet(str(path := tmp_path / "a.parquet"))
    text.run(nock_command, "convert", path, copy := tmp_path / "b.parquet")
    assert duckdb.read_parquet(str(copy)).fetchall() == duckdb.sql(query).fetchall()
    assert read(nock_command, copy).equals(read(nock_command, path))


@pytest.mark.parametrize("parts", [(-1, 0, 0), (0, -1, 0), (0, 0, 1), (0, 0, 2**32 * 10**6)])
def test_an_interval_that_parquet_cannot_hold_is_not_changed(tmp_path, parts):
    marked = {"PARQUET:converted_type": "INTERVAL"}
    schema = pa.schema([pa.field("i", pa.month_day_nano_interval(), metadata=marked)])
    with pytest.raises(nock.Error, match="drop the field's metadata"):
        nock.write(pa.table([[parts]], schema), tmp_path / "a.parquet")


def test_an_arrow_schema_that_cannot_be_used_is_remarked_on(nock_command, tmp_path):
    pl.DataFrame({"a": [1]}, {"a": pl.Int128}).write_parquet(path := tmp_path / "a.parquet")
    assert b"has a type that Arrow lacks" in text.run(nock_command, "cat", path).stderr


@pytest.mark.parametrize("encoded", [True, False])
def test_a_dictionary_of_fixed_size_from_arrow_rs_has_its_values(nock_command, tmp_path, encoded):
    codes = pa.array([b"%04d" % (i // 2) for i in range(300)], pa.binary(4)).dictionary_encode()
    options = {"dictionary_page_size_limit": 100, "write_batch_size": 10}
    options["dictionary_enabled"] = encoded
    arro3.io.write_parquet(pa.table({"a": codes}), path := tmp_path / "a.parquet", **options)
    assert read(nock_command, path)["a"].to_pylist() == codes.to_pylist()


@pytest.mark.parametrize(
    "write",
    [
        nock.write,
        pq.write_table,
        arro3.io.write_parquet,
        lambda table, path: pl.DataFrame(table).write_parquet(path),
        lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
    ],
    ids=["nock", "pyarrow", "arrow-rs", "polars", "duckdb"],
)
@pytest.mark.parametrize("rows", [0, 100])
def test_files_joined_end_to_end_are_refused(nock_command, tmp_path, write, rows):
    for name, count in [("a", 100), ("b", rows)]:
        write(pa.table({"x": [name] * 100, "y": range(100)})[:count], tmp_path / f"{name}.parquet")
    joined = b"".join((tmp_path / f"{name}.parquet").read_bytes() for name in "ab")
    (tmp_path / "joined").write_bytes(joined)
    assert "joined end to end" in refusal(nock_command, tmp_path / "joined")
