"""Read and write Apache Arrow IPC files and streams, with no other package needed."""

from ._files import Reader, open, read, write
from ._nock import Error, InvalidError, LimitError, TruncatedError, UnsupportedError
from ._nock import version as __version__
from ._schema import Field, Schema
from ._table import Array, Batch, Column, Table

__all__ = [
    "Array",
    "Batch",
    "Column",
    "Error",
    "Field",
    "InvalidError",
    "LimitError",
    "Reader",
    "Schema",
    "Table",
    "TruncatedError",
    "UnsupportedError",
    "__version__",
    "open",
    "read",
    "write",
]
