"""The input files. Each follows from the seed and its description, and a peer writes it."""

import dataclasses
import hashlib
import struct
import zlib
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import shapes

BLOCK = 65_536
CSV_STYLES = {"": {}, "quoted": {"quote_style": "always", "line_terminator": "\r\n"}}
DELTAS = {"id": "DELTA_BINARY_PACKED", "at": "DELTA_BINARY_PACKED", "fare": "BYTE_STREAM_SPLIT"}
DELTAS |= {"status": "DELTA_BYTE_ARRAY", "city": "DELTA_LENGTH_BYTE_ARRAY"}
PARQUET_STYLES = {
    "": {},
    "plain": {"use_dictionary": False},
    "delta": {"use_dictionary": False, "column_encoding": DELTAS, "data_page_version": "2.0"},
    "tiny": {"row_group_size": 200},
    "indexed": {"row_group_size": 2 * BLOCK, "write_page_index": True},
}


@dataclasses.dataclass(frozen=True)
class Data:
    shape: str  # a function in shapes.py
    rows: int = BLOCK
    batch: int = BLOCK
    codec: str | None = None
    stream: bool = False
    big_endian: bool = False
    damaged: bool = False  # the last log line at level INFO is not UTF-8
    form: str | None = None  # the suffix of a file that is not Arrow: csv, jsonl or parquet
    style: str = ""  # a key of CSV_STYLES or PARQUET_STYLES

    def but(self, **changes):
        return dataclasses.replace(self, **changes)

    def plain(self):
        """The same rows, in the form that is quickest to read."""
        return Data(self.shape, self.rows, stream=self.shape == "changing")

    def scaled(self, scale):
        if self.rows <= BLOCK or scale == 1:
            return self
        return self.but(rows=max(2, round(self.rows * scale / BLOCK)) * BLOCK)


def read(path):
    source = pa.memory_map(str(path))
    return (pa.ipc.open_stream if path.suffix == ".arrows" else pa.ipc.open_file)(source).read_all()


def swapped(batch):
    def swap(column):
        validity, values = column.buffers()
        flipped = np.frombuffer(values, f"u{column.type.byte_width}").byteswap()
        buffers = [validity, pa.py_buffer(flipped)]
        return pa.Array.from_buffers(column.type, len(column), buffers)

    return pa.record_batch([swap(column) for column in batch.columns], schema=batch.schema)


def mark_big_endian(stream):
    """pyarrow writes only its own byte order, so this gives the schema a vtable that says big."""
    (size,) = struct.unpack_from("<i", stream, 4)
    header = bytearray(stream[8 : 8 + size])

    def get(form, at):
        return struct.unpack_from(form, header, at)[0]

    def slot(table, index):
        return get("<H", table - get("<i", table) + 4 + 2 * index)

    message = get("<I", 0)
    link = message + slot(message, 2)
    schema = link + get("<I", link)
    flag = size + 8 - schema
    header += struct.pack("<4Hh6x", 8, flag + 2, flag, slot(schema, 1), 1)
    struct.pack_into("<i", header, schema, schema - size)
    return stream[:4] + struct.pack("<i", len(header)) + header + stream[8 + size :]


def write_other_form(table, data, path):
    """pyarrow writes Parquet, and polars text, since pyarrow quotes all text and has no JSON."""
    if data.form == "parquet":
        pq.write_table(table, path, compression=data.codec or "none", **PARQUET_STYLES[data.style])
        return
    frame = pl.from_arrow(table)
    text = frame.write_csv(**CSV_STYLES[data.style]) if data.form == "csv" else frame.write_ndjson()
    with pa.output_stream(path, compression=data.codec) as file:
        file.write(text.encode())


class Store:
    """Makes each file when it is first asked for, and keeps it."""

    def __init__(self, cache, seed):
        sources = Path(__file__).read_bytes() + Path(shapes.__file__).read_bytes()
        self.folder = cache / "data" / f"{seed}-{hashlib.sha256(sources).hexdigest()[:8]}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.seed = seed

    def path(self, data):
        name = f"{data.shape}-{data.rows}-{data.batch}-{data.codec or 'raw'}"
        suffix = ".arrows" if data.stream else ".arrow"
        if data.form:
            packing = {"gzip": ".gz", "zstd": ".zst"} if data.form != "parquet" else {}
            suffix = f"{data.style}.{data.form}{packing.get(data.codec, '')}"
        path = self.folder / (name + "-be" * data.big_endian + "-bad" * data.damaged + suffix)
        if not path.exists():
            partial = path.with_suffix(".partial")
            self.write(data, partial)
            partial.rename(path)
        return path

    def table(self, data):
        return read(self.path(data.plain()))

    def batches(self, data):
        if data != data.plain():
            return self.table(data).to_batches(data.batch)
        rng = np.random.default_rng([self.seed, zlib.crc32(data.shape.encode())])
        return pa.table(getattr(shapes, data.shape)(rng, data.rows)).to_batches(BLOCK)

    def write(self, data, path):
        if data.form:
            write_other_form(self.table(data), data, path)
            return
        batches = self.batches(data)
        options = pa.ipc.IpcWriteOptions(compression=data.codec)
        create = pa.ipc.new_stream if data.stream else pa.ipc.new_file
        with create(path, batches[0].schema, options=options) as writer:
            for batch in batches:
                writer.write_batch(swapped(batch) if data.big_endian else batch)
        if data.big_endian:
            path.write_bytes(mark_big_endian(path.read_bytes()))
        if data.damaged:
            path.write_bytes(b"IN\xffO".join(path.read_bytes().rsplit(b"INFO", 1)))
