"""Arrow IPC files as the Spark data source "nock".

Spark finds `DefaultSource` by itself in any installed module whose name starts with `pyspark_`.
"""

from __future__ import annotations

import errno
import glob
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from types import SimpleNamespace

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
from pyspark.sql.pandas import types as conversions
from pyspark.sql.types import DataType, StructField, StructType, YearMonthIntervalType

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


def allow_year_month_intervals() -> None:
    """Fills a gap in pyspark, whose JVM side exchanges these intervals in both directions.

    pyspark checks the batches of a source against `to_arrow_type`, which has no case for them.
    """
    original = conversions.to_arrow_type

    def to_arrow_type(dt: DataType, **options: object) -> pa.DataType:
        if isinstance(dt, YearMonthIntervalType):
            # pyarrow has no function that makes this type, so nock supplies it.
            schema = nock.Schema(nock._nock.parse_schema("months: interval_months"))
            return pa.field(schema[0]).type
        return original(dt, **options)

    try:
        original(YearMonthIntervalType())
    except TypeError:
        conversions.to_arrow_type = to_arrow_type


allow_year_month_intervals()


def is_tagged(struct: pa.DataType) -> bool:
    """Whether metadata marks a struct as a Spark type of its own, such as variant."""
    tests = conversions.is_variant, conversions.is_geometry, conversions.is_geography
    return any(test(struct) for test in tests)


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
        return pa.struct([f.with_type(nearest_type(f.type)).with_nullable(True) for f in stored])
    if kind.startswith("decimal"):
        scale = max(stored.scale, 0)
        precision = max(stored.precision - stored.scale, 0) + scale
        if precision <= 38:
            return pa.decimal128(precision, scale)
    if kind.startswith("decimal") or kind.endswith(("union", "time_interval", "nano_interval")):
        raise TypeError(f"Spark has no type for {stored}")
    return NEAREST.get(kind, stored)


def nullable_type(stored: pa.DataType, for_comparing: bool = False) -> pa.DataType:
    """The same layout, with nulls allowed wherever Spark allows them.

    `for_comparing` also hides which zone a timestamp has, and treats a tagged struct as any other.
    """

    def child(field: pa.Field) -> pa.Field:
        return field.with_type(nullable_type(field.type, for_comparing)).with_nullable(True)

    if pa.types.is_map(stored):
        key = child(stored.key_field).with_nullable(False)
        return pa.map_(key, child(stored.item_field), stored.keys_sorted)
    if pa.types.is_list(stored):
        return pa.list_(child(stored.value_field))
    if pa.types.is_struct(stored) and (for_comparing or not is_tagged(stored)):
        return pa.struct(map(child, stored))
    if pa.types.is_timestamp(stored) and stored.tz and for_comparing:
        return pa.timestamp(stored.unit, "UTC")
    return stored


def nullable_schema(schema: pa.Schema) -> pa.Schema:
    fields = (f.with_type(nullable_type(f.type)).with_nullable(True) for f in schema)
    return pa.schema(fields, schema.metadata)


def relabelled(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """The same buffers under another schema of the same layout."""
    capsules = schema.__arrow_c_schema__(), batch.__arrow_c_array__()[1]
    return pa.record_batch(SimpleNamespace(__arrow_c_array__=lambda _=None: capsules))


def stream_as(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pa.RecordBatchReader:
    return pa.RecordBatchReader.from_batches(schema, (relabelled(b, schema) for b in batches))


def arrow_schema(path: Path) -> pa.Schema:
    with nock.open(path) as reader:
        return pa.schema(reader.schema)


def batches_in(paths: list[Path]) -> Iterator[pa.RecordBatch]:
    """Opens each file only when its first batch is wanted."""
    for path in paths:
        with nock.open(path) as reader:
            yield from map(pa.record_batch, reader)


def spark_schema(path: Path, columns: list[str] | None) -> StructType:
    fields = []
    with nock.open(path, columns) as reader:
        for field in map(pa.field, reader.schema):
            reader.schema.index(field.name)  # Spark cannot tell columns of one name apart
            try:
                data_type = conversions.from_arrow_type(nearest_type(field.type))
            except TypeError as error:
                raise TypeError(
                    f"{path}: column {field.name!r}: {error}; the option `columns` leaves it out"
                ) from None
            metadata = conversions.from_arrow_metadata(field.metadata)
            fields.append(StructField(field.name, data_type, metadata=metadata))
    return StructType(fields)


def columns_in(path: Path, names: list[str] | None) -> list[str] | None:
    """Those of the names that the file has."""
    stored = set(arrow_schema(path).names)
    return None if names is None else [name for name in names if name in stored]


def as_stored(schema: StructType) -> StructType:
    """Several Spark types share one Arrow type, as `interval day` and `interval hour` do."""
    arrow = (conversions.to_arrow_type(field.dataType, timezone="UTC") for field in schema)
    types = (conversions.from_arrow_type(nearest_type(each)) for each in arrow)
    return StructType(list(map(StructField, schema.names, types)))


def common_schema(first: StructType, later: StructType, path: Path, unify: bool) -> StructType:
    """nock's common schema of the two, whose columns keep the metadata that they first had."""
    if first.simpleString() == later.simpleString():
        return first
    arrow = (
        conversions.to_arrow_schema(as_stored(each), timezone="UTC") for each in (first, later)
    )
    try:
        common = nock.read([each.serialize().to_pybytes() for each in arrow], unify=unify).schema
    except nock.Error as error:
        cause = re.search("column .*", str(error))
        raise TypeError(f"{path}: {cause[0] if cause else error}") from None
    metadata = {field.name: field.metadata for field in [*later, *first]}
    return StructType(
        [
            StructField(
                f.name, conversions.from_arrow_type(nearest_type(f.type)), True, metadata[f.name]
            )
            for f in map(pa.field, common)
        ]
    )


def check_schema(path: Path, wanted: StructType, unify: bool) -> None:
    """The file's columns must go into the wanted ones with no value changed."""
    expected = as_stored(wanted)
    found = spark_schema(path, columns_in(path, wanted.names) if unify else wanted.names)
    for field, common in zip(expected, common_schema(expected, found, path, unify), strict=True):
        if common.dataType.simpleString() != field.dataType.simpleString():
            raise TypeError(
                f"{path}: column {field.name!r} is {found[field.name].dataType.simpleString()}, "
                f"not {wanted[field.name].dataType.simpleString()}"
            )


def is_set(options: Mapping[str, str], name: str) -> bool:
    return options.get(name, "").lower() == "true"


def open_decoded(path: Path, columns: list[str] | None) -> nock.Reader:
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
    """As in Hadoop, whatever stands before a colon that no slash precedes is a scheme."""
    path = re.sub(r"(?i)^file:(//(localhost)?(?=/)|(?=/[^/]))", "", text)
    if not path or re.match(r"[^/]*:", path):
        raise ValueError(
            f"{text!r} is not a local path; nock needs a file system that all executors mount"
        )
    return Path(os.path.abspath(path))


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
        self.truncate, self.unify = is_set(options, "truncateTimes"), is_set(options, "unify")
        if self.partition_bytes < 1:
            raise ValueError("partitionBytes must be at least 1")

    def partitions(self) -> list[BatchRange]:
        ranges = []
        for path in self.files:
            check_schema(path, self.schema, self.unify)
            with nock.open(path) as reader:
                count = reader.num_batches or 0
            parts = max(1, min(count, -(-path.stat().st_size // self.partition_bytes)))
            bounds = (count * i // parts for i in range(parts + 1))
            ranges += [BatchRange(path, range(*pair)) for pair in pairwise(bounds)]
        return ranges

    def read(self, partition: BatchRange) -> Iterator[pa.RecordBatch]:
        wanted = conversions.to_arrow_schema(self.schema, timezone="UTC")
        with open_decoded(partition.path, columns_in(partition.path, wanted.names)) as reader:
            for i in partition.batches:
                batch = pa.record_batch(reader.batch(i))
                for start in range(0, batch.num_rows, BATCH_ROWS):
                    part = batch.slice(start, BATCH_ROWS)
                    if batch.num_rows > BATCH_ROWS:  # a copy, so that offsets fit in 32 bits
                        part = pa.concat_batches([part])
                    columns = [self.cast(partition.path, part, f) for f in wanted]
                    yield pa.RecordBatch.from_arrays(columns, schema=wanted)

    def cast(self, path: Path, batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
        is_there = batch.schema.get_field_index(field.name) >= 0
        column = batch[field.name] if is_there else pa.nulls(batch.num_rows, field.type)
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


def sync(path: Path) -> None:
    """Waits until the storage holds a file's bytes, or a folder's names."""
    fd = os.open(path, os.O_RDONLY)
    try:
        os.fsync(fd)
    except OSError as error:
        if error.errno != errno.EINVAL:  # which means that the file system has nothing to sync
            raise
    finally:
        os.close(fd)


def make_folder(path: Path) -> None:
    """Makes a folder and its missing parents, so that they survive a power cut."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        sync(path.parent)


def rename_all(moves: list[tuple[Path, Path]]) -> None:
    """Makes every move and syncs the folders moved into, or else takes every move back."""
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
        for folder in dict.fromkeys(target.parent for _, target in moves):
            sync(folder)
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
        if not overwrite and self.target.exists():
            for existing in [file for file in files_in(self.target) if file.stat().st_size][:1]:
                common_schema(spark_schema(existing, None), as_stored(schema), existing, False)
        self.job = uuid.uuid4().hex
        self.staging = self.target.with_name(f".nock-{self.job}")
        make_folder(self.staging)

    def write(self, iterator: Iterator[pa.RecordBatch]) -> Part:
        task = TaskContext.get()
        name = f"part-{task.partitionId():05}-{self.job}-{task.taskAttemptId()}.arrow"
        first = next(iterator, None)
        if first is None:
            schema, batches = conversions.to_arrow_schema(self.schema, timezone="UTC"), iterator
        else:
            schema, batches = first.schema, chain([first], iterator)
        # As in Spark's own sources every column is nullable, so that any rows can be appended.
        data = stream_as(nullable_schema(schema), batches)
        nock.write(data, self.staging / name, None, self.compression, self.batch_rows, threads=1)
        if not self.one_file:
            sync(self.staging / name)
        return Part(self.staging / name, first is None)

    def commit(self, messages: list[Part]) -> None:
        parts = [part.path for part in messages if not part.empty] or [messages[0].path]
        if self.one_file:
            self.commit_file(parts)
        elif self.target.exists() and not self.overwrite:
            rename_all([(part, self.target / part.name) for part in parts])
        else:
            self.replace_folder(parts)
        shutil.rmtree(self.staging, ignore_errors=True)

    def replace_folder(self, parts: list[Path]) -> None:
        """Leaves the old folder in the staging folder, and the new one synced in its place."""
        new, old = self.staging / "new", self.staging / "old"
        new.mkdir()
        moves = [(new, self.target)]
        if self.target.exists():
            shutil.copystat(self.target, new)
            moves.insert(0, (self.target, old))
        rename_all([(part, new / part.name) for part in parts])
        rename_all(moves)

    def commit_file(self, parts: list[Path]) -> None:
        if not self.overwrite and self.target.exists() and self.target.stat().st_size:
            self.append_to_file(parts)
        else:
            data = stream_as(arrow_schema(parts[0]), batches_in(parts))
            self.write_target(data, append=not self.overwrite)
        sync(self.target)
        sync(self.target.parent)

    def append_to_file(self, parts: list[Path]) -> None:
        """The rows take the file's column order, types, nullability and metadata."""
        stored, given = arrow_schema(self.target), arrow_schema(parts[0])

        def incoming(field: pa.Field) -> pa.Field:
            """nock casts a column whose type differs in more than zones and nullability."""
            own = given.field(field.name).type
            is_alike = nullable_type(field.type, for_comparing=True) == nullable_type(
                own, for_comparing=True
            )
            return field if is_alike else field.with_type(own)

        schema = pa.schema(map(incoming, stored), stored.metadata)

        def rows(paths: list[Path]) -> Iterator[pa.RecordBatch]:
            return (batch.select(stored.names) for batch in batches_in(paths))

        try:
            self.write_target(stream_as(schema, rows(parts)), append=True)
        except nock.Error as error:
            if error.detail != "null_not_allowed":
                raise
            # An append cannot change the schema, so the file is written anew to allow the nulls.
            with self.target.open("rb") as file:
                framing = "file" if file.read(6) == b"ARROW1" else "stream"
            loose = nullable_schema(stored)
            new = (relabelled(batch, nullable_schema(schema)).cast(loose) for batch in rows(parts))
            data = stream_as(loose, chain(rows([self.target]), new))
            self.write_target(data, framing=framing)

    def write_target(
        self, data: pa.RecordBatchReader, append: bool = False, framing: str | None = None
    ) -> None:
        options = framing, self.compression, self.batch_rows
        nock.write(data, self.target, *options, append=append, file_type="arrow")

    def abort(self, messages: list[Part | None]) -> None:
        old = self.staging / "old"
        if old.exists() and not self.target.exists():
            rename_all([(old, self.target)])  # `commit` was killed between two renames
        if not old.exists():  # otherwise the new folder is not known to be synced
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
        unify = is_set(self.options, "unify")

        def schema_of(path: Path) -> StructType:
            return spark_schema(path, columns_in(path, names) if unify else names)

        first, *others = self.files()
        schema = schema_of(first)
        for path in others:
            schema = common_schema(schema, schema_of(path), path, unify)
        for name in set(names or ()) - set(schema.names):
            raise TypeError(f"no file has the column {name!r}")
        return schema if names is None else StructType([schema[name] for name in names])

    def reader(self, schema: StructType) -> Reader:
        return Reader(self.files(), schema, self.options)

    def writer(self, schema: StructType, overwrite: bool) -> Writer:
        if "path" not in self.options:
            raise ValueError("nock needs a path to save to")
        return Writer(schema, overwrite, self.options)
