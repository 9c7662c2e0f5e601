"""What `evaluate`, `analyze`, `advise` and `tune` share: their options, progress and output."""

import os
import sys
import textwrap
from typing import Annotated

import typer

from vizir.errors import InvalidArgumentError
from vizir.paths import shown
from vizir_gateway.cli.output import print_json, print_table, warn
lazy from vizir import Advice, Library, Tuning
lazy from vizir.evaluation.assessment import Assessment
lazy from vizir.evaluation.reports.outline import shown_cell
lazy from vizir.evaluation.reports.writing import Reported, checked_format, write_report
lazy from vizir.evaluation.saving import save_recommended

FoldersArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FOLDER]...", help="Only the items that were indexed below these."),
]
TruthOption = Annotated[
    str | None,
    typer.Option(
        "--truth",
        metavar="folders|tags|FILE",
        help="What counts as relevant: the same folder (the default), a shared tag, or a CSV or qrels file.",
    ),
]
SeedOption = Annotated[int, typer.Option(help="The same seed draws the same samples.")]
ReportsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--report", "-o", metavar="FILE", help="Write a report: .html, .csv or .json. Repeat it for more."
    ),
]
SaveOption = Annotated[
    str | None, typer.Option("--save-as", metavar="NAME", help="Save the recommended scheme under this name.")
]
ReplaceOption = Annotated[
    bool, typer.Option("--replace", help="Let --save-as replace a different scheme of that name.")
]
_LINE = 100


def check_reports(files: list[str] | None, *inputs: str | None) -> None:
    """Before the work starts. `inputs` are files that a report must not replace."""
    for file in files or ():
        checked_format(file)
        if any(os.path.realpath(file) == os.path.realpath(read) for read in inputs if read):
            raise InvalidArgumentError(f"The report would replace {shown(file)}. Choose another name.")


def show_progress(assessment: Assessment) -> None:
    if sys.stderr.isatty():
        lines = {"queued": "Waiting for a worker", "running": f"{assessment.done:.0%}"}
        print(f"\r\033[K{lines.get(assessment.state, '')}", end="", file=sys.stderr, flush=True)


def present(result: Reported, files: list[str] | None, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        _print_report(result)
    for file in files or ():
        write_report(file, result)
        warn(f"Wrote {file}")


def offer_scheme(
    library: Library, result: Advice | Tuning, name: str | None, *, replace: bool, hint: bool
) -> None:
    """Saves the recommended scheme, or with `hint` says how to."""
    if name is not None:
        save_recommended(library, result, name, replace=replace)
        warn(f"Saved the scheme {name}. Search with it: vizir search PICTURE -d {name}")
    elif hint:
        warn("To keep the recommended scheme, add --save-as NAME.")


def _print_report(result: Reported) -> None:
    report = result.report()
    print(shown(report.subject))
    for grid in report.grids:
        if not grid.is_detail:
            print()
            print_table(grid.headings, ([shown_cell(cell) for cell in row] for row in grid.rows))
    print()
    for sentence in report.conclusions:
        print(textwrap.fill(shown(sentence), _LINE, break_on_hyphens=False, break_long_words=False))
