"""What a subject is given, what it yields, and how that is printed."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_COMPARISONS = {"<": operator.lt, "≤": operator.le, "≥": operator.ge}

Target = tuple[Literal["<", "≤", "≥"], float]


@dataclass(frozen=True)
class Options:
    items: int = 1_000_000


@dataclass(frozen=True)
class Row:
    """One figure. Without a target it is only reported. `detail` holds the figures behind it."""

    what: str
    measured: float
    unit: str = ""
    target: Target | None = None
    detail: str = ""

    @property
    def missed(self) -> bool:
        return self.target is not None and not _COMPARISONS[self.target[0]](self.measured, self.target[1])

    def cells(self) -> tuple[str, ...]:
        target = f"{self.target[0]} {self.target[1]:g}" if self.target else ""
        verdict = "NO" if self.missed else "yes" if self.target else ""
        return self.what, f"{self.measured:.3g} {self.unit}", target, verdict, self.detail


def print_table(rows: Sequence[Row]) -> None:
    """In Markdown, ready for docs/performance.md."""
    print_markdown([("What", "Measured", "Target", "Met", "Detail"), *(row.cells() for row in rows)])


def print_markdown(lines: list[tuple[str, ...]]) -> None:
    """The first line is the heading."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    for line in lines:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)), "|")
    print(flush=True)
