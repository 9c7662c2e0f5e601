"""What an evaluation shows, in plain sentences."""

import statistics
from collections.abc import Iterator

from vizir.evaluation.quality.records import Evaluation, MethodScores
from vizir.evaluation.statistics import LEVEL

_FEW_QUERIES = 30


def conclusions(evaluation: Evaluation) -> Iterator[str]:
    k, methods = evaluation.options.k, evaluation.methods
    yield (
        f"With {evaluation.options.first}, {evaluation.precision * k:.1f} of the first {k:,} hits are "
        f"relevant on average, which is {evaluation.recall:.0%} of what there is to find. "
        f"Its mAP is {evaluation.mean_average_precision:.3f}, where 1 is perfect."
    )
    if len(methods) > 1:
        yield _comparison(methods[0], methods[1:])
    if evaluation.options.each_descriptor and evaluation.options.each_measure:
        yield from _measures(methods[1 + len(evaluation.options.compare) :])
    if methods and methods[0].rounds:
        yield from _feedback(evaluation)
    if evaluation.answered < _FEW_QUERIES:
        yield f"With so few queries ({evaluation.answered}), these figures are rough."
    yield from evaluation.notes  # They name what matched no item.


def _comparison(first: MethodScores, others: tuple[MethodScores, ...]) -> str:
    clear = [m for m in others if m.p_value is not None and m.p_value < LEVEL]
    better = [m for m in clear if _mean(m) > _mean(first)]
    best = max(better or others, key=_mean)
    scored = f"has a mAP of {_mean(best):.3f} ({_mean(best) - _mean(first):+.3f})"
    if better:
        rest = f" Of the {len(others):,} others, {len(better):,} did so." if len(others) > 1 else ""
        return f"{best.name} {scored}, and beats it by more than chance.{rest}"
    verdict = "which is worse by more than chance" if best in clear else "which may be chance"
    if len(others) == 1:
        return f"{best.name} {scored}, {verdict}."
    return f"No other method is clearly better. The best of them, {best.name}, {scored}, {verdict}."


def _measures(methods: tuple[MethodScores, ...]) -> Iterator[str]:
    by_measure: dict[str, list[float]] = {}
    for scores in methods:
        if scores.method.measure:
            by_measure.setdefault(scores.method.measure, []).append(_mean(scores))
    if (descriptors := statistics.mode(map(len, by_measure.values()))) > 1:
        means = {
            name: statistics.fmean(each) for name, each in by_measure.items() if len(each) >= descriptors
        }
        best = ", ".join(f"{name} ({means[name]:.3f})" for name in sorted(means, key=lambda n: -means[n])[:3])
        yield f"The measures with the best mean mAP over the descriptors are {best}."


def _feedback(evaluation: Evaluation) -> Iterator[str]:
    first, *others = evaluation.methods
    last, marks = first.rounds[-1], evaluation.options.marks * len(first.rounds)
    if last.residual is None:
        yield f"After {marks:,} marks, nothing is left to find."
        return
    yield (
        f"After {marks:,} marks, the items that have none rank with a mAP of {last.residual.mean:.3f}, "
        f"against {last.unaided:.3f} without feedback."
    )
    if others:
        best = max(evaluation.methods, key=lambda method: method.rounds[-1].full.mean)
        yield f"With the marked items counted too, {best.name} ends best, at {best.rounds[-1].full.mean:.3f}."


def _mean(method: MethodScores) -> float:
    return method.mean_average_precision.mean
