"""The outside test files, written as text and read back under their schemas."""

import json
import os
from pathlib import Path

import nock
import pytest

GOLD = Path(os.environ.get("ARROW_TEST_DATA", ""), "arrow-ipc-stream/integration")
CORPUS = Path(os.environ.get("NOCK_TEST_CORPUS", ""), "expected")
# Strict validation refuses these files too.
BREAK_THEIR_SCHEMA = {
    "0.14.1/generated_decimal": "does not fit decimal128",
    "1.0.0-bigendian/generated_decimal": "does not fit decimal128",
    "1.0.0-bigendian/generated_datetime": '"24:00:00" as time32',
    "expected/nulls_in_non_nullable_fields": "a null in a non-nullable field",
}


def assert_reads_back(run, path, text):
    """Unions are left out, since text does not show which member a value is."""
    fields = json.loads(run("schema", "--json", path))["fields"]
    kept = [f"#{i}" for i, field in enumerate(fields) if "union<" not in field["type"]]
    if fields and not kept:
        return
    table, copy = text.with_name("table.arrows"), text.with_name("found.arrows")
    run("convert", *(["-c", ",".join(kept)] if len(kept) < len(fields) else []), path, table)
    run("convert", *(["--verbatim"] if text.suffix == ".csv" else []), table, text)
    schema = nock.read(table).schema
    if cause := BREAK_THEIR_SCHEMA.get(f"{path.parent.name}/{path.stem}"):
        with pytest.raises(nock.InvalidError, match=cause):
            nock.read(text, schema=schema)
        return
    found = nock.read(text, schema=schema)
    nock.write(found, copy)
    assert run("cat", copy) == run("cat", table)


@pytest.mark.parametrize(
    "name", sorted(str(p.relative_to(GOLD)) for p in GOLD.glob("*/*.stream")) or ["none"]
)
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_gold_tables_read_back_under_their_schema(run, gold_folder, tmp_path, name, suffix):
    assert_reads_back(run, GOLD / name, tmp_path / f"table.{suffix}")


@pytest.mark.parametrize("name", sorted(p.name for p in CORPUS.glob("*.arrows")) or ["none"])
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_corpus_tables_read_back_under_their_schema(run, corpus_folder, tmp_path, name, suffix):
    assert_reads_back(run, CORPUS / name, tmp_path / f"table.{suffix}")
