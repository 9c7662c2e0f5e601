"""`vizir advise`."""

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
    check_reports,
    offer_scheme,
    present,
    show_progress,
)
lazy from vizir.evaluation.saving import check_name


def advise(
    folders: FoldersArgument = None,
    descriptors: DescriptorsOption = None,
    save: SaveOption = None,
    replace: ReplaceOption = False,
    k: Annotated[int, typer.Option("-k", help="The rank in the predictor R_k.")] = 50,
    seed: SeedOption = 0,
    reports: ReportsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell which descriptors suit your pictures. It needs no ground truth."""
    check_reports(reports)
    if save is not None:
        check_name(save)
    with open_existing(library) as opened:
        where = {"folder": folders} if folders else None
        advice = opened.advise(
            parse_weights(descriptors), where=where, k=k, seed=seed, progress=show_progress
        )
        present(advice, reports, as_json)  # First, so that a name that is taken loses nothing.
        offer_scheme(opened, advice, save, replace=replace, hint=advice.is_new and not as_json)
