from os import PathLike
from socket import socket
from typing import Protocol, TypeAlias

from _typeshed import ReadableBuffer, SupportsRead, SupportsWrite

class HasStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

class HasArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...

class HasSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...

Data: TypeAlias = HasStream | HasArray | HasSchema
Source: TypeAlias = (
    str | PathLike[str] | PathLike[bytes] | ReadableBuffer | SupportsRead[bytes] | socket
)
Dest: TypeAlias = str | PathLike[str] | PathLike[bytes] | SupportsWrite[bytes] | socket
