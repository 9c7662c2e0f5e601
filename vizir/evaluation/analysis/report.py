"""The outline of an analysis's report."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import get_args

from vizir.evaluation.analysis import drawing
from vizir.evaluation.analysis.conclusions import closest, conclusions_of
from vizir.evaluation.analysis.records import Analysis, DescriptorAnalysis, Distribution, Summary
from vizir.evaluation.reports.outline import Cell, Grid, Plot, Report, Section

_VERDICTS = {
    "new": "much",
    "partly-new": "some",
    "repeats": "little",
    "constant": "nothing",
    "unknown": "cannot tell",
}


def report(analysis: Analysis) -> Report:
    together, results = analysis.together, analysis.descriptors
    assert together
    items = f"{together.items:,} items"
    if together.items < analysis.population:
        items = f"A sample of {together.items:,} from {analysis.population:,} items"
    subject = f"{items}, {len(results)} descriptor{'s' * (len(results) > 1)}, {together.length:,} elements"
    if together.examined < together.length:
        subject += f" ({together.examined:,} examined: of long rows, a random part)"
    sections = [
        _overview(analysis, together),
        *_novelty(analysis),
        _values(analysis),
        *(_structure(analysis, together) if together.varying > 1 else ()),
        _elements(analysis),
    ]
    return Report("Analysis of the descriptions", subject, conclusions_of(analysis, together), sections)


def _overview(analysis: Analysis, together: Summary) -> Section:
    def figures(s: Summary) -> list[Cell]:
        return [s.examined, s.varying, s.redundancy, s.sensitivity, s.completeness]

    headings = "descriptor", "elements", "varying", "redundancy", "sensitivity", "completeness"
    rows = [
        [result.descriptor, *figures(result.summary), result.explained, _VERDICTS[result.verdict]]
        for result in analysis.descriptors
    ]
    return Section(
        "Overview",
        [
            Grid([*headings, "explained", "adds"], [*rows, ["all together", *figures(together), None, None]]),
            "An element is one number of a description. Redundancy is the number of varying elements for "
            "each independent factor. Sensitivity is their mean standard deviation: 0.29 if values spread "
            "evenly over the whole range. Completeness is the share of that range which is used. Explained "
            "is the share of a descriptor that the others predict.",
        ],
    )


def _novelty(analysis: Analysis) -> Iterator[Section]:
    results = [result for result in analysis.descriptors if result.explained is not None]
    if results:
        yield Section(
            "What each descriptor adds",
            [
                "The bar is the part of a descriptor that the others cannot predict, on items that the "
                "prediction has not seen. It is grey where there are too few items to trust it. The table "
                "beside it shows how many percent of that descriptor each other one predicts alone.",
                Plot(
                    "The new share of each descriptor, and how much each other one predicts of it.",
                    partial(drawing.novelty, results),
                    1.2 + 0.3 * len(results),
                ),
                "A descriptor whose elements have no fixed meaning, such as the nth colour of a palette or "
                "the nth point of an outline, is hard to predict and so looks newer than it is.",
            ],
        )


def _values(analysis: Analysis) -> Section:
    def row(result: DescriptorAnalysis) -> list[Cell]:
        types, summary = Counter(element.distribution for element in result.elements), result.summary
        counts = [types[name] for name in get_args(Distribution)]
        return [result.descriptor, summary.items, summary.distinct, *counts, summary.with_holes]

    results = analysis.descriptors
    headings = ["descriptor", "items", "distinct", *get_args(Distribution), "with holes"]
    return Section(
        "Sensitivity and completeness",
        [
            "Each column is an element, from the bottom of its range to the top. The darker a tenth of the "
            "range, the more items have a value there: a tall blue column tells items apart, and a single "
            "dark spot does not. Red marks a hole, an unused stretch between used ones. "
            "A white stripe is a tenth in which no whole number falls.",
            Plot(
                "The ten-bin distribution of every element.",
                partial(drawing.distributions, results),
                0.3 + 1.35 * ceil(len(results) / drawing.PANELS_ACROSS),
            ),
            "The mean of each element, with one standard deviation to either side.",
            Plot(
                "The mean and deviation of every element.",
                partial(drawing.moments, results),
                0.3 + 1.15 * ceil(len(results) / drawing.PANELS_ACROSS),
            ),
            "How many elements have each type of distribution:",
            Grid(headings, [row(result) for result in results], is_detail=True),
        ],
    )


def _structure(analysis: Analysis, together: Summary) -> Iterator[Section]:
    results = analysis.descriptors
    summaries = [(result.descriptor, result.summary, closest(result)) for result in results]
    yield Section(
        "Factors",
        [
            "A factor is one thing that makes many elements rise and fall together. A column that is dark "
            "in several rows is a property which those descriptors all measure. The numbers are the percent "
            "of a descriptor's variance that a factor holds.",
            Plot(
                "The share of each descriptor's variance that each of the main factors holds.",
                partial(drawing.factors, analysis),
                1.1 + 0.26 * len(results),
            ),
            "The factors of each descriptor by itself, and the redundancy that unrelated numbers would show:",
            Grid(
                ["descriptor", "factors", "their variance", "redundancy", "by chance", "best predicted by"],
                [
                    [name, s.factors, s.factor_variance, s.redundancy, s.chance_redundancy, other]
                    for name, s, other in [*summaries, ("all together", together, None)]
                ],
                is_detail=True,
            ),
        ],
    )
    yield Section(
        "Elements that behave alike",
        [
            "Each tree joins elements at the height of 1 − their correlation. Branches that join near 0 say "
            "the same thing, so a low tree is a redundant descriptor.",
            Plot(
                "Single-linkage dendrograms of all elements, and of each descriptor's.",
                partial(drawing.dendrograms, results, together),
                2.8 + 1.1 * ceil(len(results) / drawing.PANELS_ACROSS),
            ),
            "On this self-organising map, elements that behave alike lie close. Every panel is the same "
            "map, darker where the descriptor has more elements. A descriptor that covers much of it "
            "measures many things, and two that cover the same cells measure the same.",
            Plot(
                "Where each descriptor's elements lie on a self-organising map.",
                partial(drawing.maps, analysis),
                0.2 + 1.7 * ceil((len(results) + 1) / drawing.MAPS_ACROSS),
            ),
        ],
    )


def _elements(analysis: Analysis) -> Section:
    rows: list[list[Cell]] = [
        [
            result.descriptor,
            *(element.number, element.mean, element.deviation, element.distribution),
            ", ".join(f"{bin / 10:g}–{(bin + 1) / 10:g}" for bin in element.holes),
            None if element.factor is None else element.factor + 1,
            element.loading,
        ]
        for result in analysis.descriptors
        for element in result.elements
    ]
    headings = "descriptor", "element", "mean", "deviation", "distribution", "holes", "factor", "loading"
    return Section("Every element", [Grid(headings, rows, is_detail=True)])
