"""An analysis in a few plain sentences."""

from collections.abc import Iterator, Sequence

from vizir.evaluation.analysis.novelty import FEWEST_ITEMS
from vizir.evaluation.analysis.records import Analysis, DescriptorAnalysis, Summary
from vizir.evaluation.reports.outline import listed

_BLIND = 0.5  # Up to this share of varying elements, or of different rows, a descriptor sees little.
_LITTLE_RANGE = 0.3
_MOST_NAMED = 4


def conclusions_of(analysis: Analysis, together: Summary) -> list[str]:
    if not together.varying:
        return ["All these items have the same descriptions, so no search can tell them apart."]
    results = analysis.descriptors
    return [
        *_novelty(results),
        *_sensitivity(results, together),
        _redundancy(together),
        *_completeness(results),
        *analysis.notes,
    ]


def closest(result: DescriptorAnalysis) -> str | None:
    """The descriptor that explains most of it, if that is worth naming."""
    name = max(result.explained_by, key=result.explained_by.__getitem__, default=None)
    return name if name and result.explained_by[name] >= 0.05 else None


def _novelty(results: Sequence[DescriptorAnalysis]) -> Iterator[str]:
    if sum(result.verdict != "constant" for result in results) < 2:
        return
    ranked = sorted(results, key=lambda result: result.explained or 0)
    if repeating := [result for result in reversed(ranked) if result.verdict == "repeats"]:
        named = [f"{r.descriptor} ({r.explained:.0%}{_mostly(r)})" for r in repeating]
        advice = "You can probably do without it."
        if repeating[1:]:
            advice = "Try doing without one at a time, since they may be repeating each other."
        yield f"The other descriptors predict nearly all of {_listed(named)}. {advice}"
    elif all(result.verdict != "unknown" for result in results):
        yield "No descriptor merely repeats the others: each adds something of its own."
    if new := [result for result in ranked if result.verdict == "new"]:
        named = [f"{result.descriptor} ({1 - (result.explained or 0):.0%} new)" for result in new]
        yield (
            f"The others miss most of what is in {_listed(named)}. "
            "Noise is new too, so check with vizir evaluate or vizir advise that it helps a search."
        )
    if unknown := [result.descriptor for result in results if result.verdict == "unknown"]:
        yield (
            f"There are too few different items to tell what is new in {_listed(unknown)}. "
            f"It takes at least {FEWEST_ITEMS}, and often twice as many as a descriptor has elements."
        )


def _mostly(result: DescriptorAnalysis) -> str:
    name = closest(result)
    return f", most of it from {name}" if name and result.explained_by[name] >= 0.5 else ""


def _sensitivity(results: Sequence[DescriptorAnalysis], together: Summary) -> Iterator[str]:
    blind = []
    for result in results:
        summary = result.summary
        if summary.varying <= _BLIND * summary.examined:
            still = summary.examined - summary.varying
            blind.append(f"{result.descriptor} ({still:,} of {summary.examined:,} elements never change)")
        elif summary.distinct < _BLIND * together.distinct:
            rows = round(summary.distinct * summary.items)
            blind.append(f"{result.descriptor} ({rows:,} different rows for {summary.items:,} items)")
    if blind:
        yield (
            f"These items look much alike to {_listed(blind)}. Colour descriptors see monochrome "
            "pictures that way. Do not search this collection with such a descriptor alone."
        )


def _redundancy(together: Summary) -> str:
    assert together.redundancy and together.chance_redundancy
    found = (
        f"The {together.varying:,} numbers that vary from item to item come down to {together.factors:,} "
        f"independent ones, which hold {together.factor_variance:.0%} of the variation: "
        f"a redundancy of {together.redundancy:.1f}:1."
    )
    chance = f"unrelated numbers would show {together.chance_redundancy:.1f}:1 on this many items"
    if together.redundancy < 1.25 * together.chance_redundancy:
        return f"{found} That means little, since {chance}."
    return f"{found} For comparison, {chance}."


def _completeness(results: Sequence[DescriptorAnalysis]) -> Iterator[str]:
    narrow = [
        f"{result.descriptor} ({result.summary.completeness:.0%})"
        for result in results
        if result.summary.varying and result.summary.completeness < _LITTLE_RANGE
    ]
    if narrow:
        yield (
            f"Only a small part of the possible values occurs in {_listed(narrow)}. "
            "That needs no action, unless you are writing the descriptor: its range could be narrower."
        )


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return listed(names)
