"""The study's results, and its raw judgements, as reports."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import astuple
lazy from matplotlib.figure import Figure
lazy from scipy.stats import spearmanr

from vizir.evaluation.reports.outline import Cell, Grid, Plot, Report, Section
from vizir.evaluation.study.records import Judgement, Standing, Study
from vizir.paths import shown

_FEW_TRIALS = 20
_HEADINGS = "descriptor", "trials", "rejected", "participants", "RQ", "SQ", "RR", "R_k"
_PANELS = {
    "rank_quality": "RQ (smaller is better)",
    "score_quality": "SQ (larger is better)",
    "random_ratio": "RR (smaller is better)",
    "predictor": "R_k (the prediction)",
}
_LEGEND = (
    "RQ is how far the descriptor's ranks lie from the participant's, from 0 to 1. SQ is the sum of the "
    "scores given to what it retrieved, from 0 to 9. RR is the share of the chosen pictures that were random "
    "ones. R_k, with k = 50, needs no people: a larger one is meant to predict a better descriptor."
)


def report(study: Study) -> Report:
    parts: list[str | Grid | Plot] = [Grid(_HEADINGS, list(map(astuple, study.standings))), _LEGEND]
    if judged := [standing for standing in study.standings if standing.trials]:
        height = 0.9 + 0.3 * len(judged)
        parts.append(Plot("RQ, SQ, RR and R_k of each descriptor", partial(_draw, judged), height))
    subject = (
        f"{_counted(study.trials, 'accepted trial')} and {study.rejected:,} rejected, by "
        f"{_counted(study.participants, 'participant')} on {_counted(study.pictures, 'picture')}."
    )
    return Report("User study", subject, [*_conclusions(judged), *study.notes], [Section("Results", parts)])


def raw_report(judgements: Sequence[Judgement]) -> Report:
    of_trial = "trial", "participant", "descriptor", "dealt", "handed_in", "accepted", "query"
    headings = *of_trial, "item", "source", "rank", "score"
    rows: list[list[Cell]] = [
        [
            judgement.id,
            judgement.participant,
            judgement.descriptor,
            judgement.dealt.isoformat(timespec="seconds"),
            judgement.handed_in.isoformat(timespec="seconds"),
            int(judgement.accepted),
            judgement.query,
            choice.item,
            {0: "query", None: "random"}.get(choice.rank, "retrieved"),
            choice.rank,
            choice.score,
        ]
        for judgement in judgements
        for choice in judgement.choices
    ]
    sections = [Section("Chosen pictures", [Grid(headings, rows)])]
    return Report("Judgements of the user study", f"{_counted(len(judgements), 'trial')}.", [], sections)


def _conclusions(judged: list[Standing]) -> list[str]:
    if not judged:
        return ["No trial has been accepted yet. Participants take part at /study, under vizir serve."]
    best, sentences = judged[0], []
    if len(judged) > 1 and best.score_quality != judged[1].score_quality:
        sentences.append(f"So far, what {best.descriptor} retrieved has scored highest.")
    pairs = [(standing.predictor, standing.score_quality) for standing in judged if standing.predictor]
    if len(pairs) > 2 and all(len(set(column)) > 1 for column in zip(*pairs, strict=True)):
        sentences.append(
            f"Over {len(pairs)} descriptors, the rank correlation of R_k with SQ is "
            f"{spearmanr(pairs).statistic:.2f}. A perfect predictor would have 1."
        )
    if (fewest := min(standing.trials for standing in judged)) < _FEW_TRIALS:
        sentences.append(f"Some figures rest on only {_counted(fewest, 'trial')}, so gaps may be chance.")
    return sentences


def _draw(judged: list[Standing], figure: Figure) -> None:
    rows = range(len(judged))
    for axes, (field, title) in zip(figure.subplots(1, 4, sharey=True), _PANELS.items(), strict=True):
        values = [getattr(standing, field) or 0 for standing in judged]
        axes.barh(rows, values, 0.6, color="C1" if field == "predictor" else "C0")
        axes.set(title=title, xlim=(0, None), ylim=(len(judged) - 0.5, -0.5))
        axes.set_yticks(rows, [shown(standing.descriptor) for standing in judged])
        axes.grid(axis="x")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
