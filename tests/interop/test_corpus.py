"""The command against awkward files from many writers, and against invalid ones."""

import csv
import io
import json
import os
import re
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
import text_values as text

VALID = sorted(p.name for p in Path(os.environ.get("NOCK_TEST_CORPUS", ""), "valid").glob("*"))
GLUED = "streams_concatenated.arrows"
REFUSALS = {
    "decompressed_length_mismatch.arrows": ["408", "400"],
    "dictionary_index_out_of_range.arrows": ["column x", "row 2"],
    "dictionary_replaced_in_file.arrow": ["replace", "stream"],
    "empty_file.arrow": ["empty"],
    "feather_v1.arrow": ["Feather V1"],
    "footer_missing.arrow": ["footer", "recover"],
    "null_count_wrong.arrows": ["column x", r"\b1\b", r"\b2\b"],
    "offsets_decreasing.arrows": ["column x", "row 1"],
    "offsets_past_data.arrow": ["column x"],
    "polars_int128.arrow": ["column x", "128"],
    "run_ends_not_increasing.arrows": ["column x"],
    "truncated_mid_body.arrows": ["truncated"],
    "utf8_latin1_value.arrow": ["column x", "row 1"],
    "view_outside_buffer.arrow": ["column x", "row 1"],
}


@pytest.fixture(params=VALID or ["none"])
def case(request, corpus_folder):
    """A valid file, its plain twin, and the options that reading it needs."""
    path = corpus_folder / "valid" / request.param
    twin = corpus_folder / "expected" / path.with_suffix(".arrows").name
    return path, twin, ["--first-stream"] if path.name == GLUED else []


def time_as_text(scalar):
    kind = scalar.type
    if pa.types.is_interval(kind):
        return text.interval(*scalar.value)
    if pa.types.is_date(kind):
        return text.date(scalar.value) if kind == pa.date32() else text.date64(scalar.value)
    if pa.types.is_timestamp(kind):
        return text.timestamp(scalar.value, kind.unit, kind.tz)
    return (text.time if pa.types.is_time(kind) else text.duration)(scalar.value, kind.unit)


def as_text(scalar):
    wrappers = pa.DictionaryScalar | pa.UnionScalar | pa.RunEndEncodedScalar | pa.ExtensionScalar
    if not scalar.is_valid:
        return None
    if isinstance(scalar, pa.UuidScalar):
        return str(scalar.as_py())
    if isinstance(scalar, wrappers):
        return as_text(scalar.value)
    if isinstance(scalar, pa.MapScalar):
        return [text.record(["key", "value"], as_text(entry).values()) for entry in scalar.values]
    if isinstance(scalar, pa.ListScalar):
        return [as_text(item) for item in scalar.values]
    if isinstance(scalar, pa.StructScalar):
        names = [field.name for field in scalar.type]
        return text.record(names, [as_text(scalar[i]) for i in range(len(names))])
    if pa.types.is_temporal(scalar.type):
        return time_as_text(scalar)
    value = scalar.as_py()
    if pa.types.is_floating(scalar.type):
        return text.Float(value, scalar.type.bit_width)
    return text.binary(value) if isinstance(value, bytes) else value


def rows_of(table):
    columns = [[as_text(scalar) for scalar in column] for column in table.columns]
    return [text.record(table.schema.names, [c[i] for c in columns]) for i in range(len(table))]


def parsed_field(field):
    return (
        field
        if field in ("NaN", "Infinity", "-Infinity")
        else json.loads(field, parse_float=Decimal)
    )


def test_the_corpus_is_all_there(corpus_folder):
    assert len(VALID) >= 40
    invalid = {path.name for path in (corpus_folder / "invalid").iterdir()}
    assert invalid - {"parquet_renamed.arrow"} == set(REFUSALS)  # Parquet is told by its content


def test_diff_finds_a_file_equal_to_its_twin(nock_command, case):
    path, twin, options = case
    assert text.run(nock_command, "diff", "--with-metadata", *options, path, twin).stdout == b""


def test_json_lines_hold_the_values_of_the_twin(nock_command, case):
    path, twin, options = case
    expected = rows_of(text.read_with_pyarrow(twin.read_bytes()))
    assert text.json_lines(nock_command, *options, path) == expected
    assert text.json_lines(nock_command, *options, "-", input=path.read_bytes()) == expected
    assert text.run(nock_command, "count", *options, path).stdout == b"%d\n" % len(expected)


def test_csv_has_a_field_for_each_value_and_holds_text_as_it_is(nock_command, case):
    path, twin, options = case
    table = text.read_with_pyarrow(twin.read_bytes())
    output = text.run(nock_command, "cat", "--to", "csv", "--verbatim", *options, path).stdout
    header, *lines = csv.reader(io.StringIO(output.decode(), newline=""), strict=True)
    assert header == table.schema.names
    for line, row in zip(lines, rows_of(table), strict=True):
        # Python reads a lone null as a line without fields.
        for field, value in zip(line or [""] * len(header), row.values(), strict=True):
            found = field if isinstance(value, str) or not field else parsed_field(field)
            assert found == ("" if value is None else value)


def test_pyarrow_finds_every_conversion_valid_and_equal_to_the_twin(nock_command, case):
    path, twin, options = case
    table = text.read_with_pyarrow(twin.read_bytes())
    expected = text.json_lines(nock_command, twin)
    for framing, codec in text.CONVERSIONS:
        converted = text.convert(nock_command, path, framing, codec, *options)
        converted.validate(full=True)
        assert converted.schema == table.schema
        assert converted.schema.metadata == table.schema.metadata
        assert [f.metadata for f in converted.schema] == [f.metadata for f in table.schema]
        # Table.equals() compares dictionaries too, which a conversion may merge.
        assert converted.equals(table) or rows_of(converted) == expected


def test_a_second_stream_of_another_schema_is_not_dropped_silently(nock_command, corpus_folder):
    for command in ("cat", "count", "info", "validate"):
        message = text.run(nock_command, command, corpus_folder / "valid" / GLUED, status=1).stderr
        assert re.search(rb"second stream.*schema", message)
        assert b"--first-stream" in message


@pytest.mark.parametrize("name", REFUSALS)
def test_an_invalid_file_is_refused_with_its_cause(nock_command, corpus_folder, tmp_path, name):
    path = corpus_folder / "invalid" / name
    for arguments in (["validate", path], ["cat", path], ["convert", path, tmp_path / "out"]):
        message = text.run(nock_command, *arguments, status=1).stderr.decode()
        assert str(path) in message
        for pattern in REFUSALS[name]:
            assert re.search(pattern, re.sub("['\"]", "", message.replace(str(path), "")), re.I)
    assert not list(tmp_path.iterdir())
