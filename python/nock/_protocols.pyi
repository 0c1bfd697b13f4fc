from collections.abc import Iterable, Mapping
from os import PathLike
from socket import socket
from typing import Any, Protocol, TypeAlias, TypedDict

from _typeshed import ReadableBuffer, SupportsRead, SupportsWrite

class HasStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

class HasArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...

class HasSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...

class HasDeviceStream(Protocol):
    def __arrow_c_device_stream__(self) -> object: ...

class HasDeviceArray(Protocol):
    def __arrow_c_device_array__(self) -> tuple[object, object]: ...

class TextOptions(TypedDict, total=False):
    schema: str | HasSchema | None
    delimiter: str | None
    quote: str | None
    header: bool
    skip: int | None
    decimal: str | None
    date_format: str | None
    nulls: Iterable[str] | None
    encoding: str | None
    sample_rows: int | None
    comment: str | None
    fill_rows: bool
    keep_empty_rows: bool
    skip_footer: int
    escapes: str | None

Arrow: TypeAlias = HasStream | HasArray | HasSchema | HasDeviceStream | HasDeviceArray
Data: TypeAlias = Arrow | Mapping[str, Any] | Iterable[Any]
Types: TypeAlias = str | HasSchema | Mapping[str, str | HasSchema]
Path: TypeAlias = str | PathLike[str] | PathLike[bytes]
Source: TypeAlias = (
    str | PathLike[str] | PathLike[bytes] | ReadableBuffer | SupportsRead[bytes] | socket
)
Dest: TypeAlias = str | PathLike[str] | PathLike[bytes] | SupportsWrite[bytes] | socket
