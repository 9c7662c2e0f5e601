"""`vizir tune`."""

from typing import Annotated

import typer

from vizir.search.choice_text import parse_weights
from vizir_gateway.cli.options import DescriptorsOption, JsonOption, LibraryOption, open_existing
from vizir_gateway.cli.reporting import (
    FoldersArgument,
    ReplaceOption,
    ReportsOption,
    SaveOption,
    SeedOption,
    TruthOption,
    check_reports,
    offer_scheme,
    present,
    show_progress,
)
lazy from vizir.evaluation.saving import check_name


def tune(
    folders: FoldersArgument = None,
    descriptors: DescriptorsOption = None,
    labels: TruthOption = None,
    save: SaveOption = None,
    replace: ReplaceOption = False,
    folds: Annotated[int, typer.Option(help="Of the cross-validation.")] = 5,
    sample: Annotated[int, typer.Option(help="Look at no more items than this.")] = 1200,
    seed: SeedOption = 0,
    reports: ReportsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn a scheme from a ground truth."""
    check_reports(reports, labels)
    if save is not None:
        check_name(save)
    with open_existing(library) as opened:
        tuning = opened.tune(
            parse_weights(descriptors),
            truth=labels,
            where={"folder": folders} if folders else None,
            folds=folds,
            sample=sample,
            seed=seed,
            progress=show_progress,
        )
        present(tuning, reports, as_json)  # First, so that a name that is taken loses nothing.
        offer_scheme(opened, tuning, save, replace=replace, hint=tuning.is_new and not as_json)
