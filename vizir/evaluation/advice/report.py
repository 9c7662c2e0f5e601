"""Advice for people."""

from collections.abc import Iterator, Sequence
from functools import partial

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from vizir.evaluation.advice.records import Advice, Rating
from vizir.evaluation.reports.outline import Grid, Plot, Report, Section, listed

_NAMED = 3
_MUTED = "#b9bccb"


def report(advice: Advice) -> Report:
    ratings, r_k = advice.ratings, f"R_{advice.options.k}"
    sample = f", judged on a sample of {advice.sampled:,}" if advice.sampled < advice.items else ""
    grid = Grid(
        ["descriptor", "agreement", "prominence", r_k, "coverage", "weight now", "recommended"],
        [
            [r.descriptor, r.agreement, r.prominence, r.r_k, r.coverage, r.start_weight, r.weight]
            for r in ratings
        ],
    )
    height = 0.9 + 0.24 * len(ratings)
    descriptors: list[str | Grid | Plot] = [
        Plot(
            f"Bars of each descriptor's agreement, prominence and {r_k}.",
            partial(_draw_ratings, advice),
            height,
        ),
        "Larger is better. Agreement is the share of an item's ten nearest neighbours that the other "
        "descriptors also name, beyond chance; of the three, it predicts quality best. Prominence is how "
        "many standard deviations closer the three nearest neighbours lie than the average item. "
        f"{r_k}, Stanchev's predictor, is how far neighbour {advice.options.k} lies beyond the first, over "
        "the mean distance; it is the least reliable. A descriptor's coverage is the share of items with it.",
        grid,
    ]
    sections = [Section("Descriptors", descriptors)]
    if advice.is_new:
        height = 0.9 + 0.32 * len(_weighted(advice))
        plot = Plot("Bars of each weight, now and as recommended.", partial(_draw_weights, advice), height)
        how = "To keep it, run vizir advise --save-as NAME. Then search with -d NAME."
        sections.insert(0, Section("Recommended scheme", [plot, how]))
    subject = f"{advice.items:,} items{sample}, without labels"
    return Report("Advice", subject, list(_conclusions(advice)), sections)


def _conclusions(advice: Advice) -> Iterator[str]:
    start = _start(advice)
    if advice.is_new and advice.prominence and advice.start_prominence:
        leading = sorted(advice.ratings, key=lambda rating: -rating.weight)[:_NAMED]
        names = listed([f"{rating.descriptor} ({rating.weight:.0%})" for rating in leading if rating.weight])
        yield (
            f"Use the recommended scheme, led by {names}. Its nearest neighbours stand out "
            f"{advice.prominence / advice.start_prominence - 1:.0%} more than with {start}. That is a "
            "prediction: with labels, vizir evaluate measures the gain."
        )
    else:
        yield f"Keep {start}: nothing here clearly promises to do better."
    compared = [rating for rating in advice.ratings if rating.agreement is not None]
    if len(compared) > _NAMED and not any(caution.about == "few-items" for caution in advice.warnings):
        best = listed([rating.descriptor for rating in compared[:_NAMED]])
        yield f"On their own, {best} promise most, and {compared[-1].descriptor} least."
    for caution in advice.warnings:
        yield f"Warning: {caution.text}"


def _start(advice: Advice) -> str:
    return "the default scheme" if advice.options.descriptors is None else "the given weights"


def _weighted(advice: Advice) -> list[Rating]:
    used = [rating for rating in advice.ratings if rating.weight or rating.start_weight]
    return sorted(used, key=lambda rating: (-rating.weight, -rating.start_weight))


def _draw_ratings(advice: Advice, figure: Figure) -> None:
    columns = {
        "Agreement": [rating.agreement for rating in advice.ratings],
        "Prominence": [rating.prominence for rating in advice.ratings],
        f"R_{advice.options.k}": [rating.r_k for rating in advice.ratings],
    }
    panels = figure.subplots(1, len(columns), sharey=True)
    for axes, (title, values) in zip(panels, columns.items(), strict=True):
        bars = axes.barh(range(len(values)), [value or 0 for value in values], 0.7)
        axes.bar_label(bars, ["none" if value is None else f"{value:.2f}" for value in values], padding=3)
        axes.set(title=title, xticks=[], xmargin=0.2)
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(length=0)
    _name_rows(panels[0], advice.ratings)


def _draw_weights(advice: Advice, figure: Figure) -> None:
    ratings, axes = _weighted(advice), figure.subplots()
    for offset, weights, label, color in (
        (-0.2, [rating.weight for rating in ratings], "Recommended", "C0"),
        (0.2, [rating.start_weight for rating in ratings], _start(advice).capitalize(), _MUTED),
    ):
        axes.barh([row + offset for row in range(len(ratings))], weights, 0.38, label=label, color=color)
    axes.set_xlabel("Weight")
    axes.grid(axis="x")
    axes.legend(loc="lower right")
    _name_rows(axes, ratings)


def _name_rows(axes: Axes, ratings: Sequence[Rating]) -> None:
    axes.set_yticks(range(len(ratings)), [f"{rating.descriptor:.48}" for rating in ratings])
    axes.set_ylim(len(ratings) - 0.4, -0.6)
