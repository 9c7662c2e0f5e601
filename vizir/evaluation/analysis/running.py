"""Takes the statistics of a sample of the descriptions, step by step."""

from collections.abc import Generator, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.evaluation.analysis import novelty, structure
from vizir.evaluation.analysis.elements import describe_elements, rounded
from vizir.evaluation.analysis.records import (
    DEFAULT_SAMPLE,
    FEWEST_ITEMS,
    Analysis,
    AnalysisOptions,
    DescriptorAnalysis,
    Factor,
    Summary,
)
from vizir.evaluation.analysis.sampling import Sample, empty_samples, standardised
from vizir.evaluation.workbench import Workbench
from vizir.search.rows import stored_rows

_ITEMS_AT_ONCE = 250


def run(bench: Workbench, analysis: Analysis) -> Iterator[Analysis]:
    work = _Work(analysis)
    for done in work.steps(bench):
        yield replace(analysis, state="running", done=done)
    yield replace(work.found, state="done", done=1.0)


class _Work:
    """Each stage adds to `found`, and yields the share of the whole that is done."""

    def __init__(self, analysis: Analysis) -> None:
        self.found, self._seed = analysis, analysis.options.seed

    def steps(self, bench: Workbench) -> Iterator[float]:
        samples = yield from self._read(bench)
        examined = sum(len(sample.numbers) for sample in samples)
        standard = np.zeros((len(samples[0].digests), examined), np.float32)
        results: list[DescriptorAnalysis] = []
        width = 0
        for sample in samples:
            own = standardised(sample.values)
            standard[sample.present, width : width + own.shape[1]] = own
            width += own.shape[1]
            result = _by_element(sample)
            yield 0.1 + 0.2 * (len(results) + 0.5) / len(samples)
            results.append(_with_own_structure(result, own, self._seed) if own.size else result)
            yield 0.1 + 0.2 * len(results) / len(samples)
        standard = standard[:, :width]
        # An item that occurs twice must not be used to predict itself.
        items = {digests: row for row, digests in enumerate(zip(*(s.digests for s in samples), strict=True))}
        together = _together([result.summary for result in results], len(standard), len(items))
        self.found = replace(self.found, descriptors=results, together=together)
        if width:
            yield from self._find_structure(standard, together)
            different = sorted(items.values())
            present = np.column_stack([sample.present for sample in samples])
            yield from self._find_novelty(standard[different], present[different])

    def _read(self, bench: Workbench) -> Generator[float, None, list[Sample]]:
        options = self.found.options
        where = options.where.or_at("shot")
        ids = [item.id for item in bench.library.sample(options.sample or DEFAULT_SAMPLE, where, self._seed)]
        if len(ids) < FEWEST_ITEMS:
            raise InvalidArgumentError(f"An analysis needs {FEWEST_ITEMS} items or more, not {len(ids)}.")
        ids.sort()
        descriptors = _descriptors(bench, options)
        samples = empty_samples(descriptors, self._seed)
        for first in range(0, len(ids), _ITEMS_AT_ONCE):
            yield 0.1 * first / len(ids)
            rows = stored_rows(bench.store, ids[first : first + _ITEMS_AT_ONCE], descriptors)
            for sample in samples:
                sample.add(rows[sample.descriptor])
        rare = [sample.descriptor.label for sample in samples if sample.present.sum() < FEWEST_ITEMS]
        if len(rare) == len(samples):
            raise InvalidArgumentError(
                f"An analysis needs {FEWEST_ITEMS} items or more that have the same installed descriptor."
            )
        note = f"Left out, since fewer than {FEWEST_ITEMS} of these items have them: {', '.join(rare)}."
        self.found = replace(self.found, population=bench.library.count(where), notes=[note] if rare else [])
        return [sample for sample in samples if sample.descriptor.label not in rare]

    def _find_structure(self, standard: Array, together: Summary) -> Iterator[float]:
        correlation = structure.correlations(standard)
        yield 0.32
        eigenvalues, loadings = structure.components(correlation)
        yield 0.38
        together = _with_structure(together, standard, correlation, eigenvalues, self._seed)
        yield 0.44
        rotated = structure.varimax(loadings[:, : min(together.factors, structure.MOST_ROTATED)])
        yield 0.48
        side, cells = structure.map_cells(loadings, self._seed)
        results, blocks = self.found.descriptors, _blocks(self.found.descriptors)
        factors = [
            Factor(rounded(squares.mean()), [rounded(_mean(squares[block])) for block in blocks])
            for squares in rotated.T**2
        ]
        placed = [_placed(result, rotated[b], cells[b]) for result, b in zip(results, blocks, strict=True)]
        self.found = replace(
            self.found, together=together, descriptors=placed, factors=factors, map_side=side
        )
        yield 0.5

    def _find_novelty(self, standard: Array, present: Array) -> Iterator[float]:
        results = list(self.found.descriptors)
        numbers = [number for number, result in enumerate(results) if result.summary.varying]
        if len(numbers) < 2:
            return
        varying = [results[number] for number in numbers]
        predictions = novelty.Predictions(standard, _blocks(varying), present[:, numbers], self._seed)
        for done in predictions.work():
            yield 0.5 + 0.49 * done
        for target, (by_all, by_each) in predictions.explained.items():
            shares = {other.descriptor: rounded(share) for other, share in zip(varying, by_each, strict=True)}
            detectable = shares.pop(varying[target].descriptor)
            results[numbers[target]] = replace(
                varying[target],
                explained=rounded(by_all),
                explained_by=shares,
                detectable=detectable,
                verdict=novelty.verdict_of(by_all, detectable),
            )
        self.found = replace(self.found, descriptors=results)


def _descriptors(bench: Workbench, options: AnalysisOptions) -> list[Descriptor]:
    if options.descriptors is None:
        return sorted(bench.holdings.usable(), key=lambda descriptor: descriptor.label)
    return list(dict.fromkeys(member.descriptor for member in bench.holdings.chosen(options.descriptors)))


def _by_element(sample: Sample) -> DescriptorAnalysis:
    values = sample.values
    elements, completeness = describe_elements(sample.descriptor, sample.numbers, values)
    deviations = [element.deviation for element in elements if element.distribution != "constant"]
    summary = Summary(
        items=len(values),
        length=sample.descriptor.length,
        examined=len(elements),
        varying=len(deviations),
        sensitivity=rounded(np.mean(deviations)) if deviations else None,
        distinct=rounded(len(set(sample.digests) - {None}) / len(values)),
        completeness=rounded(completeness),
        with_holes=sum(bool(element.holes) for element in elements),
    )
    return DescriptorAnalysis(
        descriptor=sample.descriptor.label,
        summary=summary,
        elements=elements,
        verdict="unknown" if deviations else "constant",
    )


def _with_own_structure(result: DescriptorAnalysis, standard: Array, seed: int) -> DescriptorAnalysis:
    correlation = structure.correlations(standard)
    eigenvalues = np.linalg.eigvalsh(correlation)[::-1]
    return replace(result, summary=_with_structure(result.summary, standard, correlation, eigenvalues, seed))


def _together(parts: Sequence[Summary], items: int, different: int) -> Summary:
    examined, varying = sum(part.examined for part in parts), sum(part.varying for part in parts)
    deviations = sum((part.sensitivity or 0) * part.varying for part in parts)
    return Summary(
        items=items,
        length=sum(part.length for part in parts),
        examined=examined,
        varying=varying,
        sensitivity=rounded(deviations / varying) if varying else None,
        distinct=rounded(different / items),
        completeness=rounded(sum(part.completeness * part.examined for part in parts) / examined),
        with_holes=sum(part.with_holes for part in parts),
    )


def _with_structure(
    summary: Summary, standard: Array, correlation: Array, eigenvalues: Array, seed: int
) -> Summary:
    factors = structure.factor_count(eigenvalues)
    return replace(
        summary,
        factors=factors,
        factor_variance=rounded(eigenvalues[:factors].sum() / summary.varying),
        redundancy=rounded(summary.varying / factors),
        chance_redundancy=rounded(summary.varying / structure.chance_factor_count(standard, seed)),
        dendrogram=structure.dendrogram(correlation),
    )


def _placed(result: DescriptorAnalysis, loadings: Array, cells: Array) -> DescriptorAnalysis:
    elements = list(result.elements)
    varying = [place for place, element in enumerate(elements) if element.distribution != "constant"]
    for place, own, cell in zip(varying, loadings, cells.tolist(), strict=True):
        factor = int(np.abs(own).argmax())
        elements[place] = replace(elements[place], factor=factor, loading=rounded(own[factor]), cell=cell)
    return replace(result, elements=elements)


def _blocks(results: Sequence[DescriptorAnalysis]) -> list[slice]:
    """Where each descriptor's varying elements are among all."""
    ends = accumulate((result.summary.varying for result in results), initial=0)
    return [slice(*bounds) for bounds in pairwise(ends)]


def _mean(numbers: Array) -> float:
    return float(numbers.mean()) if len(numbers) else 0.0
