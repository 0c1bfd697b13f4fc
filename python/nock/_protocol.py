"""The Arrow PyCapsule protocol: taking other libraries' data, and meeting their requests."""

from __future__ import annotations

from . import _nock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._schema import Schema

METHODS = (
    "__arrow_c_stream__",
    "__arrow_c_array__",
    "__arrow_c_device_stream__",
    "__arrow_c_device_array__",
    "__arrow_c_schema__",
)

# What is known of a producer, as exchange.c counts it.
NO_HINT, SEEMS_COLUMN, IS_COLUMN = range(3)


def speaks_protocol(data: object) -> bool:
    if type(data) is dict or type(data) is list:
        return False
    return hasattr(data, METHODS[0]) or any(hasattr(data, method) for method in METHODS)


def import_stream(data: Any, as_column: bool = False) -> _nock.StreamHandle:
    """With `as_column`, the stream has one column, which is a struct if the data is a table."""
    # In the protocol a struct column can look like a table, but only a column has one type.
    has_one_type = hasattr(type(data), "type") or hasattr(type(data), "dtype")
    hint = IS_COLUMN if as_column else SEEMS_COLUMN if has_one_type else NO_HINT
    if hasattr(data, "__arrow_c_stream__"):
        return _nock.import_stream(data.__arrow_c_stream__(), hint)
    if hasattr(data, "__arrow_c_array__"):
        return _nock.import_array(data.__arrow_c_array__(), hint)
    if hasattr(data, "__arrow_c_device_array__"):
        return _nock.import_array(data.__arrow_c_device_array__(), hint)
    if hasattr(data, "__arrow_c_device_stream__"):
        if as_column:
            raise TypeError("a device stream can be a table, but not a column")
        return _nock.import_device_stream(data.__arrow_c_device_stream__())
    return _nock.stream_of(_nock.import_schema(data.__arrow_c_schema__(), hint), ())


def as_requested(stream: _nock.StreamHandle, requested_schema: object) -> _nock.StreamHandle:
    if requested_schema is None:
        return stream
    return _nock.stream_cast(stream, _nock.import_schema(requested_schema, NO_HINT), False)


def refuse_device_options(options: dict[str, object]) -> None:
    """The protocol reserves keywords for later, and asks for this error if one is set."""
    if unknown := [name for name, value in options.items() if value is not None]:
        raise NotImplementedError(f"unsupported keywords: {', '.join(unknown)}")


class StreamProducer:
    """Gives the protocol's stream methods to a class that has a schema and a stream of batches."""

    __slots__ = ()
    schema: Schema

    def _stream(self) -> _nock.StreamHandle:
        raise NotImplementedError

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _nock.export_stream(as_requested(self._stream(), requested_schema))

    def __arrow_c_device_stream__(
        self, requested_schema: object = None, **options: object
    ) -> object:
        refuse_device_options(options)
        return _nock.export_device_stream(as_requested(self._stream(), requested_schema))
