"""Columns to and from NumPy arrays. NumPy is imported only when it is needed."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy

from . import _nock, _values
from ._schema import Schema
from ._table import Column

TIMES = {
    "date32": "datetime64[D]",
    "date64": "datetime64[ms]",
    "duration": "timedelta64[{}]",
    "time32": "timedelta64[{}]",
    "time64": "timedelta64[{}]",
    "timestamp": "datetime64[{}]",
}


class Memory:
    """The base of a NumPy view, which keeps the Arrow array alive."""

    def __init__(self, array: object, address: int, dtype: Any, shape: tuple[int, ...]) -> None:
        self.array = array
        self.__array_interface__ = {
            "version": 3,
            "data": (address, True),
            "typestr": dtype.str,
            "shape": shape,
        }


def element_dtype(element: str, unit: str) -> Any:
    """None for what NumPy holds only as Python objects."""
    if element in TIMES:
        return numpy.dtype(TIMES[element].format(unit))
    if element.rstrip("0123456789") in ("int", "uint", "float", "bool"):
        return numpy.dtype(element)
    return None


def unpacked(bits: Any, start: int, shape: tuple[int, ...]) -> Any:
    flags = numpy.unpackbits(bits, bitorder="little").view(bool)
    return flags[start : start + prod(shape)].reshape(shape)


def null_mask(validity: tuple[bytes, int], shape: tuple[int, ...]) -> Any:
    return unpacked(~numpy.frombuffer(validity[0], "u1"), validity[1], shape)


def joined(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else numpy.concatenate(arrays)


def chunk_view(batch: _nock.BatchHandle, dtype: Any, row_shape: tuple[int, ...]) -> tuple[Any, Any]:
    """The stored values of a chunk, and the mask of its nulls or None."""
    array = _nock.first_column(batch)
    shape = (_nock.batch_length(batch), *row_shape)
    if dtype.kind == "b":
        (bits, start), rows = _nock.bool_bits(array)
        return unpacked(numpy.frombuffer(bits, "u1"), start, shape), rows and null_mask(rows, shape)
    address, rows, elements = _nock.array_memory(array)
    memory = Memory(array, address, dtype, shape)
    view = numpy.empty(shape, dtype) if 0 in shape else numpy.asarray(memory)
    if not rows and not elements:
        return view, None
    if rows and not row_shape:
        return view, null_mask(rows, shape)
    mask = null_mask(elements, shape) if elements else numpy.zeros(shape, bool)
    if rows:
        mask |= null_mask(rows, (shape[0], *(1 for _ in row_shape)))
    return view, mask


def to_numpy(column: Column, copy: bool | None) -> Any:
    def allow_copy(reason: str) -> None:
        if copy is False:
            raise _nock.Error(f"column {column.name!r} {reason}, so it needs a copy")

    if decoded := _nock.decoded_schema((column.schema._handle, 0)):
        allow_copy(f"is {column.type}")
        if element_dtype(*_nock.field_layout((decoded, 0))[:2]) is not None or _nock.decoded_schema(
            (decoded, 0)
        ):
            plain = Column(column.schema, column._batches)._cast(Schema(decoded), False)
            return to_numpy(plain, True)
    element, unit, dimensions = _nock.field_layout((column.schema._handle, 0))
    stored = dtype = element_dtype(element, unit)
    row_shape = tuple(size for size, _ in dimensions)
    if dtype is None or element in ("bool", "date32", "time32"):
        allow_copy(f"is {column.type}")
        if dtype is None or (element == "bool" and row_shape):
            objects = numpy.empty(len(column), object)
            _nock.to_pylist(column.schema._handle, column._batches, 0, False, _values, objects)
            return objects
        stored = dtype if element == "bool" else numpy.dtype("i4")

    batches = filter(_nock.batch_length, column._batches)
    chunks = [chunk_view(batch, stored, row_shape) for batch in batches]
    has_nulls = any(mask is not None for _, mask in chunks)
    if has_nulls or len(chunks) > 1:
        allow_copy("has nulls" if has_nulls else f"has {len(chunks)} chunks")
    if not chunks:
        values = numpy.empty((0, *row_shape), dtype)
    elif len(chunks) == 1 and (element == "bool" or not (copy or has_nulls or stored != dtype)):
        values = chunks[0][0]
    else:
        values = numpy.concatenate([view for view, _ in chunks], dtype=dtype, casting="unsafe")
    if has_nulls:
        nulls = joined(
            [numpy.zeros(view.shape, bool) if mask is None else mask for view, mask in chunks]
        )
        filler = {"f": "nan", "m": "NaT", "M": "NaT"}.get(dtype.kind, 0)
        _nock.fill_masked(values.view("u1"), nulls, numpy.array(filler, dtype).tobytes())
        if dtype.kind in "iub":
            values = numpy.ma.MaskedArray(values, nulls)
    return values.transpose(0, *(1 + meant for _, meant in dimensions))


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
    if is_date or times is not values:
        changed = (counts.astype(times.dtype).astype(values.dtype) != values) & (values == values)
        if changed.any():
            row = changed.argmax()
            raise _nock.InvalidError(f"column {name!r}, row {row}: {values[row]} is out of range")
    return (
        "date32" if is_date else f"{'timestamp' if kind == 'M' else 'duration'}[{wanted}]",
        counts,
    )


def from_numpy(array: Any, name: str) -> Column | None:
    """A column that shares the array's memory if it can, or None if it takes Python values."""
    if not array.ndim:
        raise TypeError(f"column {name!r} is a NumPy array without a dimension")
    kind = array.dtype.kind
    if kind not in ("iuf" if array.ndim > 1 else "iufbmM") or array.itemsize > 8:
        return None
    nulls: Any = numpy.ma.getmaskarray(array) if numpy.ma.is_masked(array) else None
    values: Any = numpy.ascontiguousarray(array, array.dtype.newbyteorder("=")).ravel()
    type, length = values.dtype.name, values.size
    if kind == "b":
        values = numpy.packbits(values, bitorder="little")
    elif kind in "mM":
        if nulls is not None:
            values = numpy.where(nulls, values.dtype.type("NaT"), values)
        nulls = numpy.isnat(values)
        type, values = stored_times(values, name)

    null_rows: Any = None
    if array.ndim > 1 and nulls is not None:
        null_rows = nulls.reshape(len(array), -1).all(axis=1)
        nulls = nulls.reshape(len(array), -1) & ~null_rows[:, None]
    schema, batch = _nock.column_of_buffer(type, length, memoryview(values), validity_bits(nulls))
    if array.ndim > 1:
        schema, batch = _nock.column_of_tensors(
            batch, len(array), array.shape[1:], validity_bits(null_rows)
        )
    return Column(Schema(schema), (batch,))
