"""Columns as NumPy arrays. NumPy is imported only when one is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy

from . import _nock

if TYPE_CHECKING:
    from ._table import Column

TIMES = {
    "date64": "datetime64[ms]",
    "duration": "timedelta64[{}]",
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


def element_dtype(column: Column, element: str, unit: str) -> Any:
    if element in TIMES:
        return numpy.dtype(TIMES[element].format(unit))
    if element.rstrip("0123456789") in ("int", "uint", "float"):
        return numpy.dtype(element)
    raise TypeError(f"column {column.name!r} is {column.type}, which NumPy lacks; use to_pylist()")


def to_numpy(column: Column, copy: bool | None) -> Any:
    element, unit, dimensions = _nock.field_layout((column.schema._handle, 0))
    dtype = element_dtype(column, element, unit)
    row_shape = tuple(size for size, _ in dimensions)

    views = []
    for batch in filter(_nock.batch_length, column._batches):
        array = _nock.first_column(batch)
        address = _nock.array_address(array)
        if address is None:
            raise _nock.Error(f"column {column.name!r} has nulls; use to_pylist()")
        shape = (_nock.batch_length(batch), *row_shape)
        memory = Memory(array, address, dtype, shape)
        views.append(numpy.empty(shape, dtype) if 0 in shape else numpy.asarray(memory))

    if not views:
        values = numpy.empty((0, *row_shape), dtype)
    elif len(views) == 1 and not copy:
        values = views[0]
    elif copy is False:
        raise _nock.Error(f"column {column.name!r} has {len(views)} chunks, so it needs a copy")
    else:
        values = numpy.concatenate(views)
    return values.transpose(0, *(1 + meant for _, meant in dimensions))


def as_array(column: Column, dtype: Any, copy: bool | None) -> Any:
    """What `numpy.array` and `numpy.asarray` ask of a column."""
    stored = element_dtype(column, *_nock.field_layout((column.schema._handle, 0))[:2])
    if dtype is None or numpy.dtype(dtype) == stored:
        return to_numpy(column, copy)
    if copy is False:
        raise _nock.Error(
            f"column {column.name!r} is {column.type}, so {numpy.dtype(dtype)} needs a copy"
        )
    return to_numpy(column, None).astype(dtype)
