"""Arrow IPC files as the Spark data source "nock".

Spark finds `DefaultSource` by itself in any installed module whose name starts with `pyspark_`.
"""

from __future__ import annotations

import glob
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import nock
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql.datasource import (
    DataSource,
    DataSourceArrowWriter,
    DataSourceReader,
    InputPartition,
    WriterCommitMessage,
)
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema
from pyspark.sql.types import StructField, StructType

PARTITION_BYTES = 128 << 20
BATCH_ROWS = 65536

# Keyed by the name of a pyarrow type without its parameters.
NEAREST = {
    "uint8": pa.int16(),
    "uint16": pa.int32(),
    "uint32": pa.int64(),
    "uint64": pa.decimal128(20, 0),
    "halffloat": pa.float32(),
    "string_view": pa.string(),
    "binary_view": pa.binary(),
    "date64": pa.date32(),
    "time32": pa.string(),
    "time64": pa.string(),
}


def nearest_type(stored: pa.DataType) -> pa.DataType:
    """The Arrow type that holds the same values and that Spark has a name for."""
    kind = re.split(r"\W", str(stored))[0]
    if kind == "extension":
        return nearest_type(stored.storage_type)
    if kind in ("dictionary", "run_end_encoded"):
        return nearest_type(stored.value_type)
    if "list" in kind:
        return pa.list_(nearest_type(stored.value_type))
    if kind == "map":
        return pa.map_(nearest_type(stored.key_type), nearest_type(stored.item_type))
    if kind == "struct":
        return pa.struct([(field.name, nearest_type(field.type)) for field in stored])
    if kind.startswith("decimal"):
        scale = max(stored.scale, 0)
        precision = max(stored.precision - stored.scale, 0) + scale
        if precision <= 38:
            return pa.decimal128(precision, scale)
    if kind.startswith("decimal") or kind.endswith(("union", "interval")):
        raise TypeError(f"Spark has no type for {stored}")
    return NEAREST.get(kind, stored)


def spark_schema(path: Path, columns: list[str] | None) -> StructType:
    fields = []
    with nock.open(path, columns) as reader:
        for field in reader.schema:
            reader.schema.index(field.name)  # Spark cannot tell columns of one name apart
            try:
                data_type = from_arrow_type(nearest_type(pa.field(field).type))
            except TypeError as error:
                raise TypeError(
                    f"{path}: column {field.name!r}: {error}; the option `columns` leaves it out"
                ) from None
            fields.append(StructField(field.name, data_type))
    return StructType(fields)


def check_schema(path: Path, wanted: StructType) -> None:
    for found, field in zip(spark_schema(path, wanted.names), wanted, strict=True):
        if found.dataType.simpleString() != field.dataType.simpleString():
            raise TypeError(
                f"{path}: column {field.name!r} is {found.dataType.simpleString()}, "
                f"not {field.dataType.simpleString()}"
            )


def open_decoded(path: Path, columns: list[str]) -> nock.Reader:
    """Columns that pyarrow casts wrongly or not at all are read as their simple types."""
    types = {}
    with nock.open(path, columns) as reader:
        for field in reader.schema:
            # A map's simple type is a list, so pyarrow gets every map that it may manage.
            hard = "run_end_encoded<|list_view<"
            if "map<" not in field.type:
                hard += "|dictionary<|date64"
            if not re.search(hard, field.type):
                types[field.name] = "stored"
            elif re.search(r"decimal\d+[(\[]", field.type):
                types[field.name] = "decimal"
    return nock.open(path, columns, simple=True, types=types, threads=1)


def local_path(text: str) -> Path:
    if re.match(r"(?!file:)\w+://", text):
        raise ValueError(f"{text}: nock needs a path on a file system that all executors share")
    return Path(os.path.abspath(re.sub("^file:(//)?", "", text)))


def files_in(path: Path) -> list[Path]:
    """As in Spark's own sources, names that start with `.` or `_` are not data."""
    if not path.is_dir():
        return [path]
    children = (child for child in sorted(path.iterdir()) if child.name[0] not in "._")
    return [file for child in children for file in files_in(child)]


def files_named(text: str) -> list[Path]:
    path = local_path(text)
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
    files = [
        f for match in matches if match == path or match.name[0] != "_" for f in files_in(match)
    ]
    if not files:
        raise FileNotFoundError(f"{text}: no files to read")
    return list(dict.fromkeys(files))


@dataclass
class BatchRange(InputPartition):
    path: Path
    batches: range


class Reader(DataSourceReader):
    def __init__(self, files: list[Path], schema: StructType, options: Mapping[str, str]) -> None:
        self.files, self.schema = files, schema
        self.partition_bytes = int(options.get("partitionBytes", PARTITION_BYTES))
        self.truncate = options.get("truncateTimes", "").lower() == "true"
        if self.partition_bytes < 1:
            raise ValueError("partitionBytes must be at least 1")

    def partitions(self) -> list[BatchRange]:
        ranges = []
        for path in self.files:
            check_schema(path, self.schema)
            with nock.open(path) as reader:
                count = reader.num_batches or 0
            parts = max(1, min(count, -(-path.stat().st_size // self.partition_bytes)))
            bounds = (count * i // parts for i in range(parts + 1))
            ranges += [BatchRange(path, range(*pair)) for pair in pairwise(bounds)]
        return ranges

    def read(self, partition: BatchRange) -> Iterator[pa.RecordBatch]:
        wanted = to_arrow_schema(self.schema, timezone="UTC")
        with open_decoded(partition.path, self.schema.names) as reader:
            for i in partition.batches:
                batch = pa.record_batch(reader.batch(i))
                for start in range(0, batch.num_rows, BATCH_ROWS):
                    part = batch.slice(start, BATCH_ROWS)
                    if batch.num_rows > BATCH_ROWS:  # a copy, so that offsets fit in 32 bits
                        part = pa.concat_batches([part])
                    columns = [self.cast(partition.path, part[f.name], f) for f in wanted]
                    yield pa.RecordBatch.from_arrays(columns, schema=wanted)

    def cast(self, path: Path, column: pa.Array, field: pa.Field) -> pa.Array:
        options = pc.CastOptions(field.type, allow_time_truncate=self.truncate)
        try:
            if not field.nullable and column.null_count:
                raise ValueError("it has nulls, which the schema forbids")
            column = pc.cast(column, options=options)
            if "decimal" in str(field.type):
                column.validate(full=True)  # Spark must not meet more digits than the precision
            return column
        except (pa.ArrowException, ValueError) as error:
            hint = "; the option `truncateTimes` allows it" if "lose data" in str(error) else ""
            raise ValueError(f"{path}: column {field.name!r}: {error}{hint}") from None


@dataclass
class Part(WriterCommitMessage):
    path: Path
    empty: bool


def rename_all(moves: list[tuple[Path, Path]]) -> None:
    """Makes every move, or none."""
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise


class Writer(DataSourceArrowWriter):
    """Tasks write into a hidden folder beside the target, which only `commit` touches."""

    def __init__(self, schema: StructType, overwrite: bool, options: Mapping[str, str]) -> None:
        self.target = local_path(options["path"]).resolve()
        self.schema, self.overwrite = schema, overwrite
        self.compression = options.get("compression")
        self.batch_rows = int(options.get("batchRows", BATCH_ROWS))
        self.one_file = self.target.is_file() or (
            self.target.suffix in (".arrow", ".arrows") and not self.target.is_dir()
        )
        if not overwrite and self.target.is_dir():
            for existing in files_in(self.target)[:1]:
                check_schema(existing, schema)
                if len(spark_schema(existing, None)) != len(schema):
                    raise TypeError(f"{existing}: it has columns that the DataFrame lacks")
        self.job = uuid.uuid4().hex
        self.staging = self.target.with_name(f".nock-{self.job}")
        self.staging.mkdir(parents=True)

    def write(self, iterator: Iterator[pa.RecordBatch]) -> Part:
        task = TaskContext.get()
        name = f"part-{task.partitionId():05}-{self.job}-{task.taskAttemptId()}.arrow"
        first = next(iterator, None)
        if first is None:
            data = to_arrow_schema(self.schema, timezone="UTC")
        else:
            data = pa.RecordBatchReader.from_batches(first.schema, chain([first], iterator))
        nock.write(data, self.staging / name, None, self.compression, self.batch_rows, threads=1)
        return Part(self.staging / name, first is None)

    def commit(self, messages: list[Part]) -> None:
        parts = [part.path for part in messages if not part.empty] or [messages[0].path]
        if self.one_file:
            self.join(parts)
        elif self.target.exists() and not self.overwrite:
            rename_all([(part, self.target / part.name) for part in parts])
        else:
            new, old = self.staging / "new", self.staging / "old"
            new.mkdir()
            moves = [(part, new / part.name) for part in parts]
            if self.target.exists():
                shutil.copymode(self.target, new)
                moves.append((self.target, old))
            rename_all([*moves, (new, self.target)])
        shutil.rmtree(self.staging, ignore_errors=True)

    def join(self, parts: list[Path]) -> None:
        batches = (pa.record_batch(batch) for part in parts for batch in nock.open(part))
        data = pa.RecordBatchReader.from_batches(pa.schema(nock.open(parts[0]).schema), batches)
        nock.write(
            data, self.target, None, self.compression, self.batch_rows, append=not self.overwrite
        )

    def abort(self, messages: list[Part | None]) -> None:
        if (self.staging / "old").exists() and not self.target.exists():
            (self.staging / "old").rename(self.target)  # `commit` was killed between two renames
        shutil.rmtree(self.staging, ignore_errors=True)


class DefaultSource(DataSource):
    @classmethod
    def name(cls) -> str:
        return "nock"

    def files(self) -> list[Path]:
        paths = json.loads(self.options.get("paths", "[]"))
        if "path" in self.options:
            paths.append(self.options["path"])
        if not paths:
            raise ValueError("nock needs a path to load")
        return [file for path in paths for file in files_named(path)]

    def schema(self) -> StructType:
        columns = self.options.get("columns")
        names = None if columns is None else [name.strip() for name in columns.split(",")]
        return spark_schema(self.files()[0], names)

    def reader(self, schema: StructType) -> Reader:
        return Reader(self.files(), schema, self.options)

    def writer(self, schema: StructType, overwrite: bool) -> Writer:
        if "path" not in self.options:
            raise ValueError("nock needs a path to save to")
        return Writer(schema, overwrite, self.options)
