"""`vizir advise`."""

from typing import Annotated

import typer

import vizir
from vizir_gateway.cli.options import DescriptorsOption, JsonOption, LibraryOption, weights_from
from vizir_gateway.cli.output import warn
from vizir_gateway.cli.reporting import (
    FoldersArgument,
    ReportsOption,
    SeedOption,
    check_reports,
    present,
    show_progress,
)


def advise(
    folders: FoldersArgument = None,
    descriptors: DescriptorsOption = None,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save the recommended scheme under this name.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let --save replace a different scheme of that name.")
    ] = False,
    k: Annotated[int, typer.Option("-k", help="The rank in the predictor R_k.")] = 50,
    seed: SeedOption = 0,
    reports: ReportsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell which descriptors suit your pictures. It needs no labels."""
    from vizir.evaluation.advice.saving import check_name, save_recommended

    check_reports(reports)
    if save is not None:
        check_name(save)
    with vizir.open(library) as opened:
        where = {"folder": folders} if folders else None
        advice = opened.advise(weights_from(descriptors), where=where, k=k, seed=seed, progress=show_progress)
        present(advice, reports, as_json)  # First, so that a name that is taken loses nothing.
        if save is not None:
            save_recommended(opened, advice, save, replace=replace)
            warn(f"Saved the scheme {save}. Search with it: vizir search PICTURE -d {save}")
        elif advice.is_new and not as_json:
            warn("To keep the recommended scheme, add --save NAME.")
