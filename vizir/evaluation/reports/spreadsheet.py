"""A report's main table as CSV."""

import csv
from io import StringIO

from vizir.evaluation.reports.outline import Cell, Grid
from vizir.paths import shown

_FORMULA_SIGNS = "=", "+", "-", "@"


def csv_of(grid: Grid) -> str:
    """The byte order mark tells Excel that it is UTF-8."""
    text = StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        map(_inert, row) for row in (grid.headings, *grid.rows)
    )
    return "\ufeff" + text.getvalue()


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    text = shown(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
