"""A report as one HTML file that needs nothing else and runs no script."""

from html import escape
from importlib.resources import files

from vizir.evaluation.reports.outline import Cell, Grid, Plot, Report, Section, shown_cell
from vizir.paths import shown
lazy from vizir.evaluation.reports.plots import address_of

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page_of(report: Report) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>VizIR: {_text(report.title)}</title>
<style>{files(__package__).joinpath("page.css").read_text("utf-8")}</style>
<h1>{_text(report.title)}</h1>
<p class="subject">{_text(report.subject)}</p>
<div class="conclusions">{"".join(map(_part, report.conclusions))}</div>
{"".join(map(_section, report.sections))}
</html>
"""


def _section(section: Section) -> str:
    return f"<section><h2>{_text(section.heading)}</h2>{''.join(map(_part, section.parts))}</section>\n"


def _part(part: str | Grid | Plot) -> str:
    if isinstance(part, str):
        return f"<p>{_text(part)}</p>"
    if isinstance(part, Grid):
        return _grid(part)
    return f'<img alt="{_text(part.description)}" src="{address_of(part)}">'


def _grid(grid: Grid) -> str:
    numeric = grid.is_numeric

    def line(tag: str, cells: list[Cell]) -> str:
        return "<tr>" + "".join(
            f"<{tag}{' class=number' if is_number else ''}>{_text(shown_cell(cell))}</{tag}>"
            for cell, is_number in zip(cells, numeric, strict=True)
        )

    lines = [line("th", list(grid.headings)), *(line("td", list(row)) for row in grid.rows)]
    table = f'<div class="grid"><table>{"".join(lines)}</table></div>'
    return (
        f"<details><summary>{len(grid.rows):,} rows</summary>{table}</details>" if grid.is_detail else table
    )


def _text(text: str) -> str:
    return escape(shown(text))
