"""`vizir evaluate`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import vizir
from vizir_gateway.cli.options import (
    DescriptorsOption,
    JsonOption,
    LibraryOption,
    MeasuresOption,
    measures_from,
    weights_from,
)
from vizir_gateway.cli.output import print_json, print_table

if TYPE_CHECKING:
    from vizir.evaluation.quality.records import Evaluation


def evaluate(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FOLDER]...", help="Only the items that were indexed below these."),
    ] = None,
    descriptors: DescriptorsOption = None,
    measures: MeasuresOption = None,
    k: Annotated[int, typer.Option("-k", help="The rank for precision and recall.")] = 20,
    sample: Annotated[int | None, typer.Option(help="Query with only so many items.")] = None,
    seed: Annotated[int, typer.Option(help="Draws the sample.")] = 0,
    stored: Annotated[bool, typer.Option("--list", help="List the stored results instead.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure how well pictures find the others of their folder."""
    measure, by_descriptor = measures_from(measures)
    if measure and by_descriptor:
        raise vizir.InvalidArgumentError("Give one measure for all descriptors, or one for each, not both.")
    with vizir.open(library) as opened:
        if stored:
            results = opened.evaluations()
        else:
            result = opened.evaluate(
                weights_from(descriptors),
                measure=measure or by_descriptor,
                where={"folder": folders} if folders else None,
                k=k,
                sample=sample,
                seed=seed,
                progress=_show_progress if sys.stderr.isatty() else None,
            )
            results = [result]
    if as_json:
        print_json(results if stored else result)
    else:
        headings = [
            "created",
            "state",
            "items",
            "classes",
            "queries",
            "k",
            "precision",
            "recall",
            "mAP",
            "by",
        ]
        print_table(headings, map(_row, results))


def _show_progress(evaluation: "Evaluation") -> None:
    counts = f"{evaluation.answered:,} of {evaluation.queries:,} queries"
    line = "" if evaluation.has_ended else counts if evaluation.queries else "Waiting for a worker"
    print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)


def _row(evaluation: "Evaluation") -> list[object]:
    options = evaluation.options
    scores = evaluation.precision, evaluation.recall, evaluation.mean_average_precision
    weights = (options.descriptors or {"default": 1}).items()
    method = [name if weight == 1 else f"{name}={weight:g}" for name, weight in weights]
    method += filter(None, [options.measure, *map("=".join, options.measures.items())])
    return [
        f"{evaluation.created.astimezone():%Y-%m-%d %H:%M}",
        evaluation.state,
        *(f"{number:,}" for number in (evaluation.items, evaluation.classes, evaluation.answered, options.k)),
        *(f"{score:.3f}" if evaluation.answered else "" for score in scores),
        ", ".join(method),
    ]
