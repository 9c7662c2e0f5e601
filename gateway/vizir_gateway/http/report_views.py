"""A report as the page shows it. The page's policy allows no frame, so it lays the parts out itself."""

from msgspec import Struct

from vizir.evaluation.reports.outline import Grid, Plot, Report, shown_cell
from vizir.search.schemes import Scheme
lazy from vizir.evaluation.reports.plots import address_of


class ParagraphView(Struct, tag="paragraph"):
    text: str


class TableView(Struct, tag="table"):
    headings: list[str]
    is_numeric: list[bool]
    rows: list[list[str]]
    is_detail: bool


class PlotView(Struct, tag="plot"):
    description: str
    address: str  # A data: URL.


class SectionView(Struct):
    heading: str
    parts: list[ParagraphView | TableView | PlotView]


class ReportView(Struct):
    """All text is plain. `scheme` is the one that it recommends."""

    title: str
    subject: str
    conclusions: list[str]
    sections: list[SectionView]
    scheme: Scheme | None


def view_of(report: Report, scheme: Scheme | None) -> ReportView:
    sections = [SectionView(section.heading, list(map(_part, section.parts))) for section in report.sections]
    return ReportView(report.title, report.subject, list(report.conclusions), sections, scheme)


def _part(part: str | Grid | Plot) -> ParagraphView | TableView | PlotView:
    if isinstance(part, str):
        return ParagraphView(part)
    if isinstance(part, Grid):
        rows = [list(map(shown_cell, row)) for row in part.rows]
        return TableView(list(part.headings), part.is_numeric, rows, part.is_detail)
    return PlotView(part.description, address_of(part))
