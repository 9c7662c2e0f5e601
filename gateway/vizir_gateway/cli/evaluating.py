"""`vizir evaluate`."""

import os
from typing import Annotated

import typer

import vizir
from vizir.paths import shown
from vizir.search.choice_text import parse_measures, parse_weights
from vizir_gateway.cli.options import (
    DescriptorsOption,
    JsonOption,
    LibraryOption,
    MeasuresOption,
    open_existing,
)
from vizir_gateway.cli.output import print_json, print_table, warn
from vizir_gateway.cli.reporting import (
    FoldersArgument,
    ReportsOption,
    SeedOption,
    TruthOption,
    check_reports,
    present,
    show_progress,
)
lazy from vizir.evaluation.quality.records import Evaluation
lazy from vizir.evaluation.trec import files_of_run

CompareOption = Annotated[
    list[str] | None,
    typer.Option(
        "--compare",
        "-c",
        metavar="METHOD",
        help="Another method, such as color, texture:euclidean, color=2,texture or default:rerank. "
        "Repeat it for more.",
    ),
]
EachDescriptorOption = Annotated[
    bool, typer.Option("--each-descriptor", help="Also each descriptor alone: those of -d, or all indexed.")
]
RunOption = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="Write the first method's rankings as a TREC run, and the truth as FILE.qrels."
    ),
]
EachMeasureOption = Annotated[bool, typer.Option("--each-measure", help="Also every distance measure.")]


def evaluate(
    folders: FoldersArgument = None,
    labels: TruthOption = None,
    descriptors: DescriptorsOption = None,
    measures: MeasuresOption = None,
    rerank: Annotated[bool, typer.Option("--rerank", help="Re-rank the first method's best hits.")] = False,
    compare: CompareOption = None,
    each_descriptor: EachDescriptorOption = False,
    each_measure: EachMeasureOption = False,
    rounds: Annotated[int, typer.Option(help="Simulate so many rounds of feedback.")] = 0,
    marks: Annotated[int, typer.Option(help="The items that are marked in a round.")] = 20,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The first method's feedback model.")
    ] = None,
    k: Annotated[int, typer.Option("-k", help="The rank for precision and recall.")] = 20,
    sample: Annotated[int | None, typer.Option(help="Query with only so many items.")] = None,
    seed: SeedOption = 0,
    reports: ReportsOption = None,
    run: RunOption = None,
    stored: Annotated[bool, typer.Option("--list", help="List the stored results instead.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score and compare ways to search, against a ground truth."""
    measure, by_descriptor = parse_measures(measures)
    if measure and by_descriptor:
        raise vizir.InvalidArgumentError("Give one measure for all descriptors, or one for each, not both.")
    if stored and (reports or run):
        raise vizir.InvalidArgumentError("--list writes no report.")
    check_reports(reports, labels)
    if run:
        _check_run(run, labels, *reports or ())
    with open_existing(library) as opened:
        if stored:
            _print_stored(opened.evaluations(), as_json)
            return
        result = opened.evaluate(
            parse_weights(descriptors),
            measure=measure or by_descriptor,
            rerank=rerank,
            model=model,
            compare=compare,
            each_descriptor=each_descriptor,
            each_measure=each_measure,
            truth=labels,
            where={"folder": folders} if folders else None,
            k=k,
            rounds=rounds,
            marks=marks,
            sample=sample,
            seed=seed,
            progress=show_progress,
        )
        if as_json and result.unmatched_count:
            warn(f"Names that match no item: {result.unmatched_count:,}. They are under `unmatched`.")
        present(result, reports, as_json)
        for file in opened.export_run(run, result, truth=labels) if run else ():
            warn(f"Wrote {file}")


def _check_run(run: str, *others: str | None) -> None:
    written = set(map(os.path.realpath, files_of_run(run)))
    for other in others:
        if other and os.path.realpath(other) in written:
            raise vizir.InvalidArgumentError(f"The run would replace {shown(other)}. Choose another name.")


def _print_stored(results: list[Evaluation], as_json: bool) -> None:
    if as_json:
        print_json(results)
    else:
        headings = "created state items classes queries k precision recall mAP by"
        print_table(headings.split(), map(_row, results))


def _row(evaluation: Evaluation) -> list[object]:
    options, others, unmatched = evaluation.options, len(evaluation.methods[1:]), evaluation.unmatched_count
    scores = evaluation.precision, evaluation.recall, evaluation.mean_average_precision
    by = [str(options.first), others and f"and {others:,} more", unmatched and f"({unmatched:,} unmatched)"]
    return [
        f"{evaluation.created.astimezone():%Y-%m-%d %H:%M}",
        evaluation.state,
        *(f"{number:,}" for number in (evaluation.items, evaluation.classes, evaluation.answered, options.k)),
        *(f"{score:.3f}" if evaluation.answered else "" for score in scores),
        " ".join(part for part in by if part),
    ]
