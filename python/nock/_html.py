"""Tables as HTML, for notebooks."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from . import _nock

if TYPE_CHECKING:
    from ._table import _Rows

MAX_COLUMNS = 40
CELL_WIDTH = 60


def to_html(rows: _Rows, max_rows: int) -> str:
    columns = range(min(len(rows.schema), MAX_COLUMNS))
    fields = [rows.schema[i] for i in columns]
    head = "".join(
        f"<th>{escape(f.name)}<br><small>{escape(f.type[:CELL_WIDTH])}"
        f"{'…' * (len(f.type) > CELL_WIDTH)}</small></th>"
        for f in fields
    )
    body = "".join(
        "<tr>"
        + "".join(f"<td>{escape(_nock.cell_text(batch, i, row, CELL_WIDTH))}</td>" for i in columns)
        + "</tr>"
        for batch in rows._range(0, min(max_rows, rows.num_rows))
        for row in range(_nock.batch_length(batch))
    )
    count, width = rows.num_rows, len(rows.schema)
    size = f"{count:,} row{'s' * (count != 1)}, {width:,} column{'s' * (width != 1)}"
    # The classes keep notebooks from typesetting what lies between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{size}</p></div>"
    )
