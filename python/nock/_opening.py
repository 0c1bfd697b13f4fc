"""Opening a source: the options of `open` and `read`, and the reader that suits the source."""

from __future__ import annotations

import codecs
import os
import stat

from . import _nock
from ._file_objects import absolute, can_block, origins_of, status_of
from ._reading import InOrder, Joined, Reader
from ._schema import Schema, as_schema
from ._sources import inputs_of, open_object, open_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, Unpack

    from ._protocols import Source, TextOptions
    from ._table import Table

END = 2**63 - 1  # as a bound of rows
SPELLINGS = {
    "-sig": "",
    "-le": "le",
    "-be": "be",
    "iso8859": "iso-8859",
    "iso2022": "iso-2022",
    "mac-roman": "macintosh",
}


def _bounds(rows: slice | None) -> tuple[int, ...]:
    """The start and stop of a slice, or nothing if it takes every row."""
    if rows is None:
        return ()
    if not isinstance(rows, slice):
        raise TypeError(f"rows must be a slice, not {type(rows).__name__}")
    if rows.step not in (None, 1):
        raise ValueError("rows cannot have a step")
    bounds = (rows.start or 0, END if rows.stop is None else rows.stop)
    start, stop = (max(-END, min(bound, END)) for bound in bounds)
    return () if (start, stop) == (0, END) else (start, stop)


def positive(name: str, value: int | None) -> int:
    """A positive option, or 0 for None."""
    if value is not None and value < 1:
        raise ValueError(f"{name} must be at least 1, or None")
    return value or 0


def texts_of(texts: Iterable[str] | None) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else () if texts is None else tuple(texts)


def _iconv_name(encoding: str) -> str:
    """Python has spellings of its own, such as latin-1. Any other name is left to iconv."""
    try:
        name = codecs.lookup(encoding).name.replace("_", "-")
    except LookupError:
        return encoding
    for python, iconv in SPELLINGS.items():
        name = name.replace(python, iconv)
    return name


def _text_options(
    schema: Any = None,
    delimiter: str | None = None,
    quote: str | None = None,
    header: bool = True,
    skip: int | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    nulls: Iterable[str] | None = None,
    encoding: str | None = None,
    sample_rows: int | None = None,
    comment: str | None = None,
    fill_rows: bool = False,
    keep_empty_rows: bool = False,
    skip_footer: int = 0,
    escapes: str | None = None,
    **unknown: object,
) -> tuple[object, ...]:
    """In the order of read_options.c, where 0 means that a number is not given."""
    if unknown:
        raise TypeError(f"reading has no option {next(iter(unknown))!r}")
    if schema is not None and not isinstance(schema := as_schema(schema), Schema):
        raise TypeError("schema must have every column; give the types of only some as `types`")
    if skip is not None and skip < 0:
        raise ValueError("skip cannot be negative")
    lines = 0 if skip is None else skip or -1
    texts = None if nulls is None else texts_of(nulls)
    encoding = encoding and _iconv_name(encoding)
    sample = positive("sample_rows", sample_rows)
    first = schema, delimiter, quote, header, lines, decimal, date_format, texts, encoding, sample
    return *first, comment, fill_rows, keep_empty_rows, skip_footer, escapes


def _options(
    columns: Iterable[str] | None,
    simple: bool,
    types: Mapping[str, str] | None,
    threads: int | None,
    drop_metadata: Iterable[str],
    where: str | None,
    round: bool,
    file_type: str | None,
    text: TextOptions,
) -> _nock.ReadOptions:
    return (
        None if columns is None else texts_of(columns),
        simple,
        tuple(types.items()) if types else (),
        positive("threads", threads),
        texts_of(drop_metadata),
        where,
        round,
        file_type,
        _text_options(**text) if text else None,
    )


def open(
    source: Source | Sequence[Source],
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
    *,
    ending: str | None = None,
    drop_metadata: Iterable[str] = (),
    where: str | None = None,
    round: bool = False,
    unify: bool = False,
    file_type: str | None = None,
    **text: Unpack[TextOptions],
) -> Reader:
    """Opens Arrow IPC or Parquet, told by content, or CSV, TSV or JSON, told by the name's suffix.

    source: a path, a bytes-like object, a socket, or a binary file object from its position on.
        Also a folder, or a list of sources, which meet in their common types.
    columns: the names of the columns to read, in the order wanted.
    rows: a slice of the rows, without a step.
    simple: read one type for each kind of value, such as large_utf8 for all text.
    types: the types that columns are to be read as, such as ``{"price": "float64"}``.
    memory_map: point into the source instead of copying. It must not change while in use.
    threads: the threads at work; None means one a core, at most 8.
    ending: "marker" stops at a stream's end marker and leaves the rest unread, and "input" reads
        until the source is closed. None means "marker" for a socket and otherwise "input".
    drop_metadata: keys to leave out of the metadata of the schema and its fields.
    where: keep those of `rows` that meet a condition such as ``"fare > 10 and city = 'Oslo'"``.
    round: let `types` round values, instead of refusing one that would change.
    unify: take the columns and struct fields that some of several inputs lack, as nulls.
    file_type: "arrow", "parquet", "csv", "tsv", "jsonl" or "json", where the name does not tell.

    These are for text, and are worked out from it if they are not given:

    schema: a whole schema or its text, so that no type is inferred.
    delimiter, quote: in CSV, the characters between and around fields; a quote of "" means none.
    header: in CSV, False if the first row holds values.
    skip: in CSV, the lines before the header.
    skip_footer: in CSV, the lines behind the table.
    escapes: in CSV, the fields in which a backslash escapes: "quoted" or "all".
    decimal: in CSV, the decimal mark.
    nulls: in CSV, the texts that stand for a null.
    comment: in CSV, the character that starts a row to be skipped.
    fill_rows: in CSV, give a row with too few fields nulls, instead of refusing it.
    keep_empty_rows: in CSV, read a row without any value as nulls, instead of skipping it.
    date_format: how dates are written, such as "%d/%m/%Y".
    encoding: such as "latin1"; None means UTF-8.
    sample_rows: infer types from only this many rows; None means all.
    """
    options = _options(
        columns, simple, types, threads, drop_metadata, where, round, file_type, text
    )
    return open_for_pickling(source, options, _bounds(rows), memory_map, ending, unify)


def _open(
    source: Any,
    options: _nock.ReadOptions,
    bounds: tuple[int, ...],
    mapped: bool,
    ending: str | None,
    unify: bool,
) -> Reader:
    if ending not in (None, "marker", "input"):
        raise ValueError(f"ending must be 'marker', 'input' or None, not {ending!r}")
    single = Reader if options[5] is None else InOrder
    if isinstance(source, (str, os.PathLike)):
        status = status_of(path := os.fsencode(source))
        if not status or not stat.S_ISDIR(status.st_mode):
            return single(
                open_path(path, status, mapped, ending, options), bounds, ((path, status, False),)
            )
        source = [source]
    if isinstance(source, (list, tuple)):
        inputs, origins = inputs_of(source, mapped, ending)
        return Joined(inputs, (mapped, ending == "marker", unify), options, bounds, origins)
    origins = origins_of(source)
    return single(open_object(source, mapped, ending, options), bounds, origins)


def open_for_pickling(source: Any, options: _nock.ReadOptions, *rest: Any) -> Reader:
    """As _open(), but the reader of a path knows how to open it again."""
    reader = _open(source, options, *rest)
    reader._threads = options[3]
    if isinstance(source, (str, os.PathLike)) and not isinstance(reader, Joined):
        path, status = absolute(os.fsencode(source)), reader._origins[0][1]
        reader._origins = ((path, status, False),)
        if not can_block(status):
            reader._arguments = os.fsdecode(path), options, *rest
    return reader


def read(
    source: Source | Sequence[Source],
    columns: Iterable[str] | None = None,
    rows: slice | None = None,
    simple: bool = False,
    types: Mapping[str, str] | None = None,
    memory_map: bool = False,
    threads: int | None = None,
    *,
    ending: str | None = None,
    drop_metadata: Iterable[str] = (),
    where: str | None = None,
    round: bool = False,
    unify: bool = False,
    file_type: str | None = None,
    **text: Unpack[TextOptions],
) -> Table:
    """Reads all batches of a source. The options are those of `open`."""
    options = _options(
        columns, simple, types, threads, drop_metadata, where, round, file_type, text
    )
    reader = _open(source, options, _bounds(rows), memory_map, ending, unify)
    try:
        return reader.read_all()
    finally:
        reader.close()
