"""Read and write Apache Arrow IPC files and streams, with no other package needed."""

from ._nock import Error, InvalidError, LimitError, TruncatedError, UnsupportedError
from ._nock import version as __version__
from ._reading import Reader, open, read
from ._schema import Field, Schema
from ._table import Array, Batch, Column, Table
from ._writing import FormulaGuardWarning, TornTailWarning, write

__all__ = [
    "Array",
    "Batch",
    "Column",
    "Error",
    "Field",
    "FormulaGuardWarning",
    "InvalidError",
    "LimitError",
    "Reader",
    "Schema",
    "Table",
    "TornTailWarning",
    "TruncatedError",
    "UnsupportedError",
    "__version__",
    "open",
    "read",
    "write",
]
