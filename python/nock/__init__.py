"""Read and write tables as Apache Arrow, Parquet, CSV and JSON, with no other package needed."""

from ._nock import Error, InvalidError, LimitError, TruncatedError, UnsupportedError
from ._nock import version as __version__
from ._opening import open, read
from ._reading import Reader
from ._schema import Field, Schema
from ._table import Array, Batch, Column, Table
from ._warnings import FormulaGuardWarning, NoticeWarning, TornTailWarning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._building import table
    from ._writing import Recovery, Writer, recover, write
else:

    def __getattr__(name):
        """Loads the code that makes and writes tables at its first use, to keep importing quick."""
        if name not in __all__:
            raise AttributeError(f"module 'nock' has no attribute {name!r}")
        from . import _building, _writing

        value = globals()[name] = getattr(_building if name == "table" else _writing, name)
        return value

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Array",
    "Batch",
    "Column",
    "Error",
    "Field",
    "FormulaGuardWarning",
    "InvalidError",
    "LimitError",
    "NoticeWarning",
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
