"""Columns to and from NumPy arrays. NumPy is imported only when it is needed."""

from __future__ import annotations

from functools import cache
from math import prod
from typing import TYPE_CHECKING, Any

import numpy

from . import _nock
from ._schema import Schema

if TYPE_CHECKING:
    from ._table import Column

NAT = -(2**63)

TIMES = {
    "date32": "datetime64[D]",
    "date64": "datetime64[ms]",
    "duration": "timedelta64[{}]",
    "time32": "timedelta64[{}]",
    "time64": "timedelta64[{}]",
    "timestamp": "datetime64[{}]",
}


@cache
def element_dtype(element: str, unit: str) -> Any:
    """None for what NumPy holds only as Python objects."""
    if element in TIMES:
        return numpy.dtype(TIMES[element].format(unit))
    if element.rstrip("0123456789") in ("int", "uint", "float", "bool"):
        return numpy.dtype(element)
    return None


@cache
def null_filler(dtype: Any) -> bytes:
    return numpy.array({"f": "nan", "m": "NaT", "M": "NaT"}.get(dtype.kind, 0), dtype).tobytes()


@cache
def schema_for(type: Any) -> _nock.SchemaHandle:
    """A schema of one column, from type text or from a dtype that has the name of its type."""
    return _nock.parse_type(type if isinstance(type, str) else type.name)


def unpacked(bits: Any, start: int, shape: tuple[int, ...]) -> Any:
    flags = numpy.unpackbits(bits, bitorder="little").view(bool)
    return flags[start : start + prod(shape)].reshape(shape)


def null_mask(validity: tuple[bytes, int], shape: tuple[int, ...]) -> Any:
    return unpacked(~numpy.frombuffer(validity[0], "u1"), validity[1], shape)


def joined(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else numpy.concatenate(arrays)


def chunk_view(batch: _nock.BatchHandle, dtype: Any, row_shape: tuple[int, ...]) -> tuple[Any, Any]:
    """The stored values of a chunk, and the mask of its nulls or None."""
    if dtype.kind == "b":
        (bits, start), rows = _nock.bool_bits(batch)
        shape: tuple[int, ...] = (_nock.batch_length(batch),)
        return unpacked(numpy.frombuffer(bits, "u1"), start, shape), rows and null_mask(rows, shape)
    memory, rows, elements = _nock.column_memory(batch)
    view = numpy.frombuffer(memory, dtype)
    if row_shape:
        view = view.reshape(_nock.batch_length(batch), *row_shape)
    if not rows and not elements:
        return view, None
    shape = view.shape
    if rows and not row_shape:
        return view, null_mask(rows, shape)
    mask = null_mask(elements, shape) if elements else numpy.zeros(shape, bool)
    if rows:
        mask |= null_mask(rows, (shape[0], *(1 for _ in row_shape)))
    return view, mask


def allow_copy(column: Column, copy: bool | None, reason: str | None = None) -> None:
    if copy is False:
        reason = reason or f"is {column.type}"
        raise _nock.Error(f"column {column.name!r} {reason}, so it needs a copy")


def to_numpy(column: Column, copy: bool | None) -> Any:
    element, unit, dimensions = _nock.field_layout((column.schema._handle, 0))
    stored = dtype = element_dtype(element, unit)
    if dtype is None or element in ("bool", "date32", "time32"):
        allow_copy(column, copy)
        if dtype is None or (element == "bool" and dimensions):
            return without_dtype(column)
        stored = dtype if element == "bool" else numpy.dtype("i4")
    elif not (copy or dimensions) and (memory := column._whole_memory()):
        column.schema._viewer = numpy.frombuffer, dtype
        return numpy.frombuffer(memory, dtype)

    row_shape = tuple(size for size, _ in dimensions) if dimensions else ()
    views: list[Any] = []
    masks = {}
    for batch in filter(_nock.batch_length, column._batches):
        view, mask = chunk_view(batch, stored, row_shape)
        views.append(view)
        if mask is not None:
            masks[len(views) - 1] = mask
    if masks or len(views) > 1:
        allow_copy(column, copy, "has nulls" if masks else f"has {len(views)} chunks")
    if not views:
        values = numpy.empty((0, *row_shape), dtype)
    elif len(views) == 1 and (element == "bool" or not (copy or masks or stored is not dtype)):
        values = views[0]
    else:
        # NumPy is slow to convert integers to times, but not to other integers.
        counts = "i8" if stored is not dtype else dtype
        values = numpy.concatenate(views, dtype=counts).view(dtype)
    if masks:
        values = with_nulls(values, views, masks)
    return values.transpose(0, *(1 + meant for _, meant in dimensions)) if dimensions else values


def with_nulls(values: Any, views: list[Any], masks: dict[int, Any]) -> Any:
    """`values` is a copy of all views, of which those with nulls have a mask."""
    nulls = joined(
        [masks[i] if i in masks else numpy.zeros(view.shape, bool) for i, view in enumerate(views)]
    )
    _nock.fill_masked(values.view("u1"), nulls, null_filler(values.dtype))
    return numpy.ma.MaskedArray(values, nulls) if values.dtype.kind in "iub" else values


def without_dtype(column: Column) -> Any:
    """An encoding of numbers or times gives those, and anything else Python objects."""
    handle = column.schema._handle
    if (decoded := _nock.decoded_schema((handle, 0))) and (
        element_dtype(*_nock.field_layout((decoded, 0))[:2]) is not None
        or _nock.decoded_schema((decoded, 0))
    ):
        return to_numpy(column._cast(Schema(decoded), False), True)
    objects = numpy.empty(len(column), object)
    _nock.to_pylist(handle, column._batches, 0, False, objects)
    return objects


def as_array(column: Column, dtype: Any, copy: bool | None) -> Any:
    """What `numpy.array` and `numpy.asarray` ask of a column."""
    values = to_numpy(column, copy)
    if isinstance(values, numpy.ma.MaskedArray):
        # NumPy would drop the mask, and with it the nulls.
        if dtype is None or numpy.dtype(dtype).kind not in "fO":
            raise _nock.Error(f"column {column.name!r} has nulls; to_numpy() gives a masked array")
        filler: Any = numpy.nan if numpy.dtype(dtype).kind == "f" else None
        return numpy.where(values.mask, filler, values.data.astype(dtype))
    if dtype is None or numpy.dtype(dtype) == values.dtype:
        return values
    if copy is False:
        raise _nock.Error(
            f"column {column.name!r} is {column.type}, so {numpy.dtype(dtype)} needs a copy"
        )
    return values.astype(dtype)


def validity_bits(nulls: Any) -> bytes | None:
    if nulls is None or not nulls.any():
        return None
    return bytes(numpy.packbits(~nulls.ravel(), bitorder="little"))


def stored_times(values: Any, name: str) -> tuple[str, Any]:
    """The Arrow type for datetime64 or timedelta64 values, and the counts that it stores."""
    kind, (unit, _) = values.dtype.kind, numpy.datetime_data(values.dtype)
    is_date = kind == "M" and unit in "YMWD"
    wanted = "D" if is_date else "s" if unit in "WDhm" else unit
    if wanted not in ("D", "s", "ms", "us", "ns"):
        raise _nock.InvalidError(f"column {name!r}: no Arrow type holds a {values.dtype}")
    times = values.astype(f"{kind}8[{wanted}]", copy=False)
    counts = times.view("i8").astype("i4") if is_date else times.view("i8")
    is_narrowed = is_date and (counts != times.view("i8")).any()
    if is_narrowed or times is not values:
        changed = (counts.astype(times.dtype).astype(values.dtype) != values) & (values == values)
        if changed.any():
            row = changed.argmax()
            raise _nock.InvalidError(f"column {name!r}, row {row}: {values[row]} is out of range")
    return (
        "date32" if is_date else f"{'timestamp' if kind == 'M' else 'duration'}[{wanted}]",
        counts,
    )


def from_numpy(array: Any, name: str) -> _nock.Handles | None:
    """A column that shares the array's memory if it can, or None if it takes Python values."""
    dtype, rank = array.dtype, array.ndim
    if not rank:
        raise TypeError(f"column {name!r} is a NumPy array without a dimension")
    kind = dtype.kind
    if kind not in ("iuf" if rank > 1 else "iufbmMU") or (dtype.itemsize > 8 and kind != "U"):
        return None
    nulls: Any = None
    if type(array) is not numpy.ndarray and numpy.ma.is_masked(array):
        nulls = numpy.ma.getmaskarray(array)
    if not dtype.isnative:
        dtype = dtype.newbyteorder("=")
    values: Any = numpy.ascontiguousarray(array, dtype)
    if kind == "U":
        codes = values.view("u1") if dtype.itemsize else b""
        return _nock.column_of_code_points(len(values), codes, validity_bits(nulls))
    stored, length = dtype, values.size
    if kind == "b":
        values = numpy.packbits(values, bitorder="little")
    elif kind in "mM":
        if nulls is not None:
            values = numpy.where(nulls, values.dtype.type("NaT"), values)
        nulls = values.view("i8") == NAT
        stored, values = stored_times(values, name)

    null_rows: Any = None
    if rank > 1 and nulls is not None:
        null_rows = nulls.reshape(len(array), -1).all(axis=1)
        nulls = nulls.reshape(len(array), -1) & ~null_rows[:, None]
    schema = schema_for(stored)
    flat = _nock.batch_of_buffer(schema, length, values, validity_bits(nulls))
    if rank == 1:
        return schema, (flat,)
    return _nock.column_of_tensors(flat, len(array), array.shape[1:], validity_bits(null_rows))
