"""nock's warnings."""

from __future__ import annotations

import sys


class NoticeWarning(UserWarning):
    """A remark that is no error, such as that title rows were skipped or an index is lost."""

    __module__ = "nock"


class TornTailWarning(UserWarning):
    """An append cut off the unfinished last batch of a recording."""

    __module__ = "nock"


class FormulaGuardWarning(UserWarning):
    """CSV fields that a spreadsheet would run as formulas were written with a ``'`` before them."""

    __module__ = "nock"


def warn(message: str, category: type[Warning] = NoticeWarning) -> None:
    """Points at the first caller outside the package."""
    import warnings

    level, frame = 1, sys._getframe()
    while frame.f_globals.get("__package__") == __package__ and frame.f_back:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_of_lost_index() -> None:
    warn(
        "the pandas index is stored only as a range, which cannot be cut to these rows, so it is "
        "lost; store it as a column, as reset_index() does"
    )
