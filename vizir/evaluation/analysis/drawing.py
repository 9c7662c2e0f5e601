"""The plots of an analysis. Matplotlib is imported only when one is drawn."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import LineCollection, PolyCollection
lazy from matplotlib.figure import Figure, FigureBase

from vizir.arrays import Array
from vizir.evaluation.analysis.records import Analysis, DescriptorAnalysis, Element, Merge, Summary
from vizir.maps.som import positions

PANELS_ACROSS, MAPS_ACROSS = 3, 5
_FACTORS_SHOWN = 16
_GREY = "#b4b6c2"

Results = Sequence[DescriptorAnalysis]


def novelty(results: Results, figure: Figure) -> None:
    ranked = sorted(results, key=lambda result: result.explained or 0)
    sources = list(dict.fromkeys([*(r.descriptor for r in ranked), *ranked[0].explained_by]))
    bars, table = figure.subplots(1, 2, sharey=True, width_ratios=[2, 3])
    new = [100 * (1 - (result.explained or 0)) for result in ranked]
    colors = [{"unknown": _GREY, "repeats": "C3"}.get(result.verdict, "C0") for result in ranked]
    bars.bar_label(bars.barh(range(len(new)), new, 0.7, color=colors), fmt="%.0f%%", padding=3)
    names = [f"{_short(result.descriptor)} [{number}]" for number, result in enumerate(ranked, 1)]
    bars.set_yticks(range(len(ranked)), names)
    bars.set(xlim=(0, 115), xticks=range(0, 101, 25), xlabel="New, in percent")
    _percentages(table, np.array([[r.explained_by.get(name, np.nan) for name in sources] for r in ranked]))
    numbers = [f"[{number}]" if number <= len(ranked) else "other" for number in range(1, len(sources) + 1)]
    table.set_xticks(range(len(sources)), numbers)
    table.set_xlabel("Percent that this descriptor predicts alone")


def factors(analysis: Analysis, figure: Figure) -> None:
    """Those that matter most if every descriptor counts the same: the strongest are a long row's."""
    shares, axes = np.array([factor.shares for factor in analysis.factors]), figure.subplots()
    shown = np.sort(np.argsort(-shares.sum(axis=1), kind="stable")[:_FACTORS_SHOWN]).tolist()
    _percentages(axes, shares[shown].T, darkest=shares.max())
    axes.set_yticks(range(len(analysis.descriptors)), [_short(r.descriptor) for r in analysis.descriptors])
    axes.set_xticks(
        range(len(shown)), [f"{n + 1}\n{analysis.factors[n].variance:.1%}" for n in shown], size=8
    )
    axes.set_xlabel("Factor after Varimax rotation, with its share of all variance")


def distributions(results: Results, figure: Figure) -> None:
    for result, axes in _panels(results, figure):
        picture = colormaps["Blues"](np.sqrt([element.bins for element in result.elements]))
        for column, element in zip(picture, result.elements, strict=True):
            column[np.equal(element.bins, 0)] = 1
            column[element.holes] = 0.9, 0.42, 0.3, 1
        extent = -0.5, len(picture) - 0.5, 0, 1
        axes.imshow(
            picture.swapaxes(0, 1), origin="lower", aspect="auto", extent=extent, interpolation="nearest"
        )
        _number_elements(axes, result.elements)


def moments(results: Results, figure: Figure) -> None:
    for result, axes in _panels(results, figure):
        mean, deviation = np.array([(element.mean, element.deviation) for element in result.elements]).T
        edges = np.arange(len(mean) + 1) - 0.5
        axes.stairs(mean + deviation, edges, baseline=mean - deviation, fill=True, alpha=0.3, color="C0")
        axes.stairs(mean, edges, baseline=None, color="C0", linewidth=0.8)
        axes.set(xlim=(edges[0], edges[-1]), ylim=(0, 1))
        _number_elements(axes, result.elements)


def dendrograms(results: Results, together: Summary, figure: Figure) -> None:
    halves = figure.add_gridspec(2, height_ratios=[2.8, 1.1 * ceil(len(results) / PANELS_ACROSS)])
    upper, lower = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    tree, owners = upper.subplots(2, sharex=True, height_ratios=[2, 3])
    order = _tree(tree, together.dendrogram)
    tree.set_title("All together. Below the tree: whose element each leaf is")
    owner = np.repeat(np.arange(len(results)), [result.summary.varying for result in results])[order]
    leaves = np.arange(len(owner))
    owners.vlines(leaves, owner - 0.4, owner + 0.4, linewidth=max(0.5, 300 / len(owner)), rasterized=True)
    owners.set_ylim(len(results) - 0.5, -0.5)
    owners.grid(axis="y")
    owners.set_yticks(range(len(results)), [_short(result.descriptor) for result in results], fontsize=7)
    owners.tick_params(length=0)
    for result, axes in _panels(results, lower):
        if result.summary.dendrogram:
            _tree(axes, result.summary.dendrogram)
        axes.set(xticks=[], yticks=[0, 0.5, 1])


def maps(analysis: Analysis, figure: Figure) -> None:
    side, results = analysis.map_side, analysis.descriptors
    angles = np.radians(np.arange(30, 390, 60))
    hexagons = positions(side, side)[:, None] + np.column_stack([np.cos(angles), np.sin(angles)]) / np.sqrt(3)
    panels = [("all together", [element for result in results for element in result.elements])]
    panels += [(result.descriptor, result.elements) for result in results]
    for number, (name, elements) in enumerate(panels, 1):
        counts = np.bincount([e.cell for e in elements if e.cell is not None], minlength=side * side)
        colors = colormaps["Blues"](0.3 + 0.7 * counts / counts.max(initial=1))
        colors[counts == 0] = 0.94, 0.94, 0.95, 1
        axes = figure.add_subplot(ceil(len(panels) / MAPS_ACROSS), MAPS_ACROSS, number, aspect="equal")
        cells = PolyCollection(list(hexagons), facecolors=colors, edgecolors="white", linewidths=0.4)
        cells.set_rasterized(True)
        axes.add_collection(cells)
        axes.autoscale(tight=True)
        axes.set_title(_short(name, 28), fontsize=8)
        axes.set_axis_off()


def _panels(results: Results, figure: FigureBase) -> Iterator[tuple[DescriptorAnalysis, Axes]]:
    across = min(len(results), PANELS_ACROSS)
    for number, result in enumerate(results, 1):
        axes = figure.add_subplot(ceil(len(results) / across), across, number)
        axes.set_title(_short(result.descriptor), fontsize=9)
        axes.tick_params(labelsize=7)
        yield result, axes


def _number_elements(axes: Axes, elements: Sequence[Element]) -> None:
    places = sorted({0, len(elements) // 2, len(elements) - 1})
    axes.set_xticks(places, [str(elements[place].number) for place in places])
    axes.set_yticks([0, 0.5, 1])


def _percentages(axes: Axes, shares: Array, darkest: float = 1) -> None:
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=darkest, aspect="auto", interpolation="nearest")
    text: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 7.5, "in_layout": False}
    for row, column in np.argwhere(shares >= 0.05):
        share = shares[row, column]
        axes.text(
            column, row, f"{100 * share:.0f}", color="white" if share > 0.55 * darkest else "black", **text
        )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _tree(axes: Axes, merges: Sequence[Merge]) -> Array:
    """Returns the leaves in order. SciPy's own drawing recurses, too deeply for single linkage's chains."""
    sizes = [1] * (len(merges) + 1)
    for merge in merges:
        sizes.append(sizes[merge.left] + sizes[merge.right])
    steps = [
        (m.left, m.right, m.distance, size) for m, size in zip(merges, sizes[-len(merges) :], strict=True)
    ]
    order: Array = leaves_list(np.array(steps, float))
    tops, lines = [(float(x), 0.0) for x in np.argsort(order)], []
    for merge in merges:
        left, right = tops[merge.left], tops[merge.right]
        lines.append([left, (left[0], merge.distance), (right[0], merge.distance), right])
        tops.append(((left[0] + right[0]) / 2, merge.distance))
    axes.add_collection(LineCollection(lines, linewidths=0.5, colors="C0", rasterized=True))
    axes.set(xlim=(-0.5, len(order) - 0.5), ylim=(0, max(1, 1.05 * merges[-1].distance)), xticks=[])
    return order


def _short(name: str, longest: int = 36) -> str:
    """Cut in the middle, since parameters at the end tell variants apart."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"
