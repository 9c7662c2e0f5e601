"""What a report says, apart from how it is shown. All text is plain: each format escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

lazy from matplotlib.figure import Figure

type Cell = str | int | float | None
# A dataclass reads its annotations but not an alias, and Matplotlib is slow to load.
type Drawing = Callable[[Figure], None]


@dataclass(frozen=True)
class Grid:
    """A table. People see floats to three places; a spreadsheet gets them whole."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    is_detail: bool = False  # Folded away on the page, and left out in a terminal.

    @property
    def is_numeric(self) -> list[bool]:
        """For each column."""
        columns = range(len(self.headings))
        return [any(isinstance(row[column], int | float) for row in self.rows) for column in columns]


@dataclass(frozen=True)
class Plot:
    """`draw` fills a figure that has the reports' style and a constrained layout."""

    description: str  # For those who cannot see it.
    draw: Drawing
    height: float = 3.4  # Inches. Every plot is 9 wide.


@dataclass(frozen=True)
class Section:
    heading: str
    parts: Sequence[str | Grid | Plot]  # Text is a paragraph.


@dataclass(frozen=True)
class Report:
    """A CSV file holds the `sheet`, or else the first grid."""

    title: str
    subject: str  # One line on what was looked at.
    conclusions: Sequence[str]
    sections: Sequence[Section]
    sheet: Grid | None = None

    @property
    def grids(self) -> list[Grid]:
        return [part for section in self.sections for part in section.parts if isinstance(part, Grid)]


def shown_cell(cell: Cell) -> str:
    if isinstance(cell, str) or cell is None:
        return cell or ""
    return f"{cell:,.3f}" if isinstance(cell, float) else f"{cell:,}"


def listed(names: Sequence[str]) -> str:
    """As in a sentence: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
