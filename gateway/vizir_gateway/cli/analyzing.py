"""`vizir analyze`."""

from typing import Annotated

import typer

from vizir.search.choice_text import parse_weights
from vizir_gateway.cli.options import JsonOption, LibraryOption, open_existing
from vizir_gateway.cli.reporting import (
    FoldersArgument,
    ReportsOption,
    SeedOption,
    check_reports,
    present,
    show_progress,
)


def analyze(
    folders: FoldersArgument = None,
    descriptors: Annotated[
        list[str] | None,
        typer.Option(
            "--descriptor",
            "--descriptors",
            "-d",
            metavar="NAME",
            help="A descriptor or scheme; repeat it for more. By default, all that the library holds.",
        ),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(help="Look at only so many items. By default 5,000, and at most 20,000.")
    ] = None,
    seed: SeedOption = 0,
    reports: ReportsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what each descriptor adds to the others. It needs no ground truth."""
    check_reports(reports)
    with open_existing(library) as opened:
        analysis = opened.analyze(
            parse_weights(descriptors),
            where={"folder": folders} if folders else None,
            sample=sample,
            seed=seed,
            progress=show_progress,
        )
    present(analysis, reports, as_json)
