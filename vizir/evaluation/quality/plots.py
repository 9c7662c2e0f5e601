"""The plots of an evaluation. Each takes the first method first, and the others best first."""

import textwrap
from collections.abc import Sequence

import numpy as np
lazy from matplotlib.figure import Figure

from vizir.evaluation.quality.records import MethodScores
from vizir.evaluation.reports.outline import Plot

_MOST_LINES = 6
_GREY = "#8c8c8c"
_FEWEST_IN_A_MATRIX = 12


def intervals(methods: Sequence[MethodScores]) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axvline(methods[0].mean_average_precision.mean, color=_GREY, linewidth=0.8, linestyle=":")
        for place, method in enumerate(methods):
            score, color = method.mean_average_precision, f"C{place}" if place < _MOST_LINES else _GREY
            axes.barh(place, score.mean, 0.6, color=color, alpha=0.55)
            ends = [score.mean if end is None else end for end in (score.low, score.high)]
            axes.plot(ends, [place, place], color="black", linewidth=1.2)
            axes.annotate(
                f"{score.mean:.3f}", (ends[1], place), (5, 0), textcoords="offset points", va="center"
            )
        axes.set_yticks(range(len(methods)), [_label(method) for method in methods])
        axes.set(xlim=(0, 1.06), ylim=(len(methods) - 0.4, -0.6), xlabel="mAP, with its 95% interval")
        axes.grid(axis="x")

    return Plot("The mean average precision of each method", draw, 0.75 + 0.28 * len(methods))


def curves(methods: Sequence[MethodScores]) -> Plot:
    def draw(figure: Figure) -> None:
        axes, recall = figure.subplots(), np.linspace(0, 1, len(methods[0].curve))
        for method in methods[:_MOST_LINES]:
            axes.plot(recall, method.curve, marker=".", label=_label(method), clip_on=False)
        if rest := [method.curve for method in methods[_MOST_LINES:]]:
            label = f"range of the other {len(rest)}"
            axes.fill_between(recall, np.min(rest, 0), np.max(rest, 0), color=_GREY, alpha=0.2, label=label)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Interpolated precision")
        axes.grid()
        figure.legend(loc="outside right upper")

    return Plot("Precision against recall", draw)


def feedback(methods: Sequence[MethodScores]) -> Plot:
    def draw(figure: Figure) -> None:
        full, residual = figure.subplots(1, 2, sharex=True, sharey=True)
        rounds = range(len(methods[0].rounds) + 1)
        for place, method in enumerate(methods[:_MOST_LINES]):
            start, color = method.mean_average_precision.mean, f"C{place}"
            scores = [(r.full.mean, r.residual and r.residual.mean, r.unaided) for r in method.rounds]
            kept, removed, unaided = np.array([(start,) * 3, *scores], float).T
            full.plot(rounds, kept, "o-", color=color, label=_label(method), clip_on=False)
            residual.plot(rounds, removed, "o-", color=color, clip_on=False)
            residual.plot(rounds, unaided, ":", color=color)
        full.set(title="Full", ylabel="mAP", ylim=(0, 1), xticks=rounds)
        residual.set(title="Residual (dotted: without feedback)")
        for axes in full, residual:
            axes.set_xlabel("Round")
            axes.grid()
        figure.legend(loc="outside right upper")

    return Plot("The mean average precision after each round of feedback", draw)


def matrix(methods: Sequence[MethodScores]) -> Plot | None:
    """Measures against descriptors, if many of each were tried."""
    cells = {
        (m.method.measure, next(iter(m.method.descriptors))): m.mean_average_precision.mean
        for m in methods
        if m.method.measure and m.method.descriptors and len(m.method.descriptors) == 1
    }
    measures, names = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    if len(cells) < _FEWEST_IN_A_MATRIX or min(len(measures), len(names)) < 2:
        return None
    scores = np.array([[cells.get((measure, name), np.nan) for name in names] for measure in measures])
    order = np.lexsort((-np.nanmean(scores, axis=1), np.isnan(scores).any(axis=1)))
    scores, best = scores[order], np.nanmax(scores, axis=0)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        shares = scores / np.maximum(best, 1e-9)
        axes.pcolormesh(shares, cmap="Blues", vmin=0.5, vmax=1.15, edgecolors="white", linewidth=0.5)
        for row, column in np.argwhere(~np.isnan(scores)):
            share = shares[row, column]
            color, weight = "white" if share > 0.88 else "black", "bold" if share == 1 else "normal"
            text = f"{scores[row, column]:.3f}"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=color, weight=weight)
        labels = [textwrap.fill(name, 12) for name in names]
        axes.set_xticks(np.arange(len(names)) + 0.5, labels, rotation=90 if len(names) > 8 else 0)
        axes.set_yticks(np.arange(len(measures)) + 0.5, [measures[row] for row in order])
        axes.invert_yaxis()
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)

    return Plot("The mean average precision of each measure on each descriptor", draw, 1 + len(measures) / 5)


def _label(method: MethodScores) -> str:
    return method.name if len(method.name) <= 44 else f"{method.name[:21]}…{method.name[-22:]}"
