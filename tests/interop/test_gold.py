"""The command against Apache Arrow's gold integration files."""

import gzip
import json
import os
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
import text_values as text

FOLDER = Path(os.environ.get("ARROW_TEST_DATA", ""), "arrow-ipc-stream/integration")
NAMES = sorted(
    str(path.relative_to(FOLDER))
    for ending in ("arrow_file", "stream")
    for path in FOLDER.glob(f"*/*.{ending}")
)
UUID_EXTENSION = {"key": "ARROW:extension:name", "value": "arrow.uuid"}
UNITS = {"SECOND": "s", "MILLISECOND": "ms", "MICROSECOND": "us", "NANOSECOND": "ns"}


@pytest.fixture(params=NAMES or ["none"])
def gold(request, gold_folder):
    return FOLDER / request.param


def scalar(kind, value):
    unit = UNITS.get(kind.get("unit"))
    match kind["name"]:
        case "int":
            return int(value)
        case "floatingpoint":
            return text.Float(value, {"HALF": 16, "SINGLE": 32, "DOUBLE": 64}[kind["precision"]])
        case "binary" | "largebinary" | "fixedsizebinary":
            return text.binary(bytes.fromhex(value))
        case "decimal":
            return Decimal(f"{value}e{-kind['scale']}")
        case "date":
            return text.date64(int(value)) if unit else text.date(value)
        case "time":
            return text.time(int(value), unit)
        case "timestamp":
            return text.timestamp(int(value), unit, kind.get("timezone"))
        case "duration":
            return text.duration(int(value), unit)
        case "interval" if kind["unit"] == "YEAR_MONTH":
            return text.interval(value)
        case "interval" if kind["unit"] == "DAY_TIME":
            return text.interval(0, value["days"], value["milliseconds"] * 10**6)
        case "interval":
            return text.interval(value["months"], value["days"], int(value["nanoseconds"]))
    assert kind["name"] in ("bool", "utf8", "largeutf8")
    return value


def view(column, i, is_text):
    entry = column["VIEWS"][i]
    if "INLINED" in entry:
        data = entry["INLINED"].encode() if is_text else bytes.fromhex(entry["INLINED"])
    else:
        data = bytes.fromhex(column["VARIADIC_DATA_BUFFERS"][entry["BUFFER_INDEX"]])
        data = data[entry["OFFSET"] :][: entry["SIZE"]]
    return data.decode() if is_text else text.binary(data)


def slot(field, column, children, i):
    kind = field["type"]
    offsets = column.get("OFFSET")
    match kind["name"]:
        case "null":
            return None
        case "utf8view" | "binaryview":
            return view(column, i, kind["name"] == "utf8view")
        case "list" | "largelist":
            return children[0][int(offsets[i]) : int(offsets[i + 1])]
        case "map":
            entries = children[0][offsets[i] : offsets[i + 1]]
            return [text.record(["key", "value"], entry.values()) for entry in entries]
        case "listview" | "largelistview":
            return children[0][int(offsets[i]) :][: int(column["SIZE"][i])]
        case "fixedsizelist":
            return children[0][i * kind["listSize"] :][: kind["listSize"]]
        case "struct":
            return text.record([f["name"] for f in field["children"]], [c[i] for c in children])
        case "union":
            member = children[kind["typeIds"].index(column["TYPE_ID"][i])]
            return member[offsets[i] if offsets else i]
        case "runendencoded":
            return next(value for end, value in zip(*children, strict=True) if i < end)
        case "fixedsizebinary" if UUID_EXTENSION in field.get("metadata", []):
            return text.hex_uuid(bytes.fromhex(column["DATA"][i]))
    return scalar(kind, column["DATA"][i])


def values(field, column, dictionaries):
    valid = column.get("VALIDITY", [1] * column["count"])
    if encoding := field.get("dictionary"):
        entries = values({**field, "dictionary": None}, dictionaries[encoding["id"]], dictionaries)
        return [
            entries[int(i)] if ok else None for i, ok in zip(column["DATA"], valid, strict=True)
        ]
    pairs = zip(field["children"], column.get("children", []), strict=True)
    children = [values(*pair, dictionaries) for pair in pairs]
    return [slot(field, column, children, i) if ok else None for i, ok in enumerate(valid)]


def expected_rows(path):
    gold = json.loads(gzip.decompress(path.with_suffix(".json.gz").read_bytes()))
    dictionaries = {d["id"]: d["data"]["columns"][0] for d in gold.get("dictionaries", [])}
    fields = gold["schema"]["fields"]
    for batch in gold["batches"]:
        columns = [
            values(*pair, dictionaries) for pair in zip(fields, batch["columns"], strict=True)
        ]
        for i in range(batch["count"]):
            yield text.record([field["name"] for field in fields], [c[i] for c in columns])


def is_fully_valid(table):
    try:
        table.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def test_the_gold_files_are_all_there(gold_folder):
    assert len(NAMES) >= 94


def test_json_lines_hold_the_values_of_the_gold_json(nock_command, gold):
    expected = list(expected_rows(gold))
    assert text.json_lines(nock_command, gold) == expected
    assert text.json_lines(nock_command, "-", input=gold.read_bytes()) == expected


def test_pyarrow_finds_every_conversion_valid_and_equal_to_the_original(nock_command, gold):
    original = text.read_with_pyarrow(gold.read_bytes())
    for framing, codec in text.CONVERSIONS:
        converted = text.convert(nock_command, gold, framing, codec)
        # Some gold files hold decimals beyond their precision or dates off midnight.
        converted.validate(full=is_fully_valid(original))
        assert converted.schema.equals(original.schema, check_metadata=True)
        assert converted.equals(original, check_metadata=True), (framing, codec)


def test_a_future_version_is_refused(nock_command, gold_folder):
    path = gold_folder / "forward-compatibility/schema_v6.arrow"
    message = text.run(nock_command, "schema", path, status=1).stderr.decode()
    assert "V6" in message
