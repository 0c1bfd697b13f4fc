"""Read and write Apache Arrow IPC files and streams, with no other package needed."""

from ._building import table
from ._nock import Error, InvalidError, LimitError, TruncatedError, UnsupportedError
from ._nock import version as __version__
from ._reading import Reader, open, read
from ._schema import Field, Schema
from ._table import Array, Batch, Column, Table
from ._writing import FormulaGuardWarning, Recovery, TornTailWarning, Writer, recover, write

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
    "Recovery",
    "Schema",
    "Table",
    "TornTailWarning",
    "TruncatedError",
    "UnsupportedError",
    "Writer",
    "__version__",
    "open",
    "read",
    "recover",
    "table",
    "write",
]
