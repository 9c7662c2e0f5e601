"""The report of an evaluation."""

from collections.abc import Iterator, Sequence

from vizir.evaluation.quality import plots
from vizir.evaluation.quality.conclusions import conclusions
from vizir.evaluation.quality.records import Estimate, Evaluation, MethodScores
from vizir.evaluation.reports.outline import Cell, Grid, Report, Section

_MOST_SHOWN = 16


def report(evaluation: Evaluation) -> Report:
    truth, k = evaluation.options.truth, evaluation.options.k
    classes = f", classes: {evaluation.classes:,}" if evaluation.classes else ""
    subject = (
        f"Items: {evaluation.items:,}{classes}, queries: {evaluation.answered:,}. "
        f"Ground truth: {truth.name or truth.source}."
    )
    if not evaluation.methods:  # Earlier versions stored only three means.
        scores = evaluation.mean_average_precision, evaluation.precision, evaluation.recall
        grid = Grid(["method", "mAP", f"P@{k}", f"R@{k}"], [[str(evaluation.options.first), *scores]])
        return Report("Evaluation", subject, list(conclusions(evaluation)), [Section("Scores", [grid])])
    first, *others = evaluation.methods
    methods = [first, *sorted(others, key=lambda method: -method.mean_average_precision.mean)]
    sheet = _sheet(evaluation, methods)
    return Report(
        "Evaluation", subject, list(conclusions(evaluation)), list(_sections(evaluation, methods)), sheet
    )


def _sections(evaluation: Evaluation, methods: Sequence[MethodScores]) -> Iterator[Section]:
    k, shown = evaluation.options.k, methods[:_MOST_SHOWN]
    legend = (
        f"P@{k} and R@{k} are precision and recall in the first {k:,} hits. ANMRR is best at 0, and the "
        "other scores at 1. The time is that of one search."
    )
    if len(methods) > 1:
        legend += " The gain is in mAP over the first method, and is more than chance if p is below 0.05."
    if len(shown) < len(methods):
        legend += f" These are the first method and the best {len(shown) - 1} of {len(methods) - 1:,} others."
    yield Section("Scores", [plots.intervals(shown), _scores(shown, k), legend])
    if matrix := plots.matrix(methods):
        text = "The mAP of each pair. The darker, the nearer to the best measure for that descriptor."
        yield Section("Measures and descriptors", [text, matrix])
    yield Section("Precision and recall", [plots.curves(methods)])
    if evaluation.options.rounds:
        text = (
            f"In each round, a simulated user marks the best {evaluation.options.marks:,} items that have no "
            "mark. The full ranking keeps them, which flatters any learner. The residual one leaves them out."
        )
        yield Section("Feedback", [text, plots.feedback(methods), _rounds(shown)])
    text = (
        "A cluster is a run of relevant hits: the fewer for a query, the better. Mean cluster distance sets "
        "the clusters' distances against those of all relevant items. Pollution counts the irrelevant items "
        "that tie with relevant ones, for each cluster."
    )
    rows: list[list[Cell]] = [[m.name, m.clusters, m.cluster_distance, m.cluster_pollution] for m in methods]
    headings = ["method", "clusters", "mean cluster distance", "pollution"]
    yield Section("Clusters", [text, Grid(headings, rows, is_detail=len(shown) < len(methods))])
    if len(shown) < len(methods):
        yield Section("Every method", [_scores(methods, k, is_detail=True)])
    if evaluation.unmatched:
        names = [[name] for name in evaluation.unmatched]
        text = f"{len(names):,} of {evaluation.unmatched_count:,} are listed."
        yield Section("Names that match no item", [text, Grid(["name"], names, is_detail=True)])


def _scores(methods: Sequence[MethodScores], k: int, is_detail: bool = False) -> Grid:
    compared = slice(None if len(methods) > 1 else -2)
    headings = ["method", "mAP", "95% interval", f"P@{k}", f"R@{k}", "ANMRR", "bull's-eye", "time"]
    rows: list[list[Cell]] = [
        [
            m.name,
            m.mean_average_precision.mean,
            _interval(m.mean_average_precision),
            *(score.mean for score in (m.precision, m.recall, m.anmrr, m.bulls_eye)),
            None if m.query_seconds is None else f"{m.query_seconds * 1000:,.1f} ms",
            *_compared(m.gain, m.p_value),
        ]
        for m in methods
    ]
    return Grid([*headings, "gain", "p"][compared], [row[compared] for row in rows], is_detail)


def _rounds(methods: Sequence[MethodScores]) -> Grid:
    compared = slice(None if len(methods) > 1 else -2)
    headings = ["method", "round", "full mAP", "residual mAP", "without feedback", "full gain", "p"]
    rows: list[list[Cell]] = [
        [
            m.name,
            number,
            r.full.mean,
            getattr(r.residual, "mean", None),
            r.unaided,
            *_compared(r.gain, r.p_value),
        ]
        for m in methods
        for number, r in enumerate(m.rounds, 1)
    ]
    return Grid(headings[compared], [row[compared] for row in rows])


def _interval(score: Estimate) -> Cell:
    return None if score.low is None else f"{score.low:.3f}–{score.high:.3f}"


def _compared(gain: Estimate | None, p_value: float | None) -> list[Cell]:
    if gain is None or p_value is None:
        return [None, None]
    return [f"{gain.mean:+.3f}", "<0.001" if p_value < 0.001 else f"{p_value:.3f}"]


def _sheet(evaluation: Evaluation, methods: Sequence[MethodScores]) -> Grid:
    rows = [_figures(method, evaluation.options.k) for method in methods]
    if evaluation.unmatched:
        rows[0] |= {
            "unmatched": evaluation.unmatched_count,
            "unmatched names": "; ".join(evaluation.unmatched),
        }
    return Grid(list(rows[0]), [[row.get(heading) for heading in rows[0]] for row in rows])


def _figures(m: MethodScores, k: int) -> dict[str, Cell]:
    figures: dict[str, Cell] = {"method": m.name}

    def add(name: str, score: Estimate | None) -> None:
        for ending, part in (("", "mean"), (" low", "low"), (" high", "high")):
            figures[name + ending] = getattr(score, part, None)

    add("mAP", m.mean_average_precision)
    add(f"P@{k}", m.precision)
    add(f"R@{k}", m.recall)
    add("ANMRR", m.anmrr)
    add("bull's-eye", m.bulls_eye)
    add("gain", m.gain)
    figures |= {"p": m.p_value, "seconds a search": m.query_seconds, "clusters": m.clusters}
    figures |= {"mean cluster distance": m.cluster_distance, "cluster pollution": m.cluster_pollution}
    figures |= {f"precision at recall {step / 10:g}": value for step, value in enumerate(m.curve)}
    for number, scores in enumerate(m.rounds, 1):
        add(f"round {number} full mAP", scores.full)
        add(f"round {number} residual mAP", scores.residual)
        figures[f"round {number} without feedback"] = scores.unaided
        figures[f"round {number} p"] = scores.p_value
    return figures
