"""Learns a scheme, and judges the learning on folds that it did not see."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from itertools import product

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.evaluation.quality.metrics import average_precision, ranks_of
from vizir.evaluation.statistics import interval
from vizir.evaluation.table import Table
from vizir.evaluation.truth.records import Truth
from vizir.evaluation.truth.resolving import relevance_of
from vizir.evaluation.tuning.candidates import Candidate, candidates_for
from vizir.evaluation.tuning.learning import STAGES, Learner
from vizir.evaluation.tuning.mixtures import Mixture, Term, effort_of, merged, rounded, scheme_of
from vizir.evaluation.tuning.records import FEWEST_QUERIES, TUNED, Contender, Gain, Part, Tuning
from vizir.evaluation.tuning.sampling import Sample, drawn
from vizir.evaluation.workbench import Workbench
from vizir.search.schemes import BUILT_IN
from vizir.search.scoring import Feature

type Candidates = dict[Descriptor, list[Candidate]]
_MEASURING = 0.2  # Its share of the work.


def run(bench: Workbench, tuning: Tuning) -> Iterator[Tuning]:
    options, random = tuning.options, np.random.default_rng(tuning.options.seed)
    yield (tuning := replace(tuning, state="running"))
    relevance = relevance_of(bench.census(options.where), options.truth)
    features = _built_in_features(bench)
    allowed = (
        bench.holdings.usable()
        if options.descriptors is None
        else [feature.descriptor for feature in bench.features(options.descriptors)]
    )
    sample = drawn(relevance, options.sample, len(allowed), random)
    if len(sample.queries) < FEWEST_QUERIES:
        raise InvalidArgumentError(
            f"Tuning needs at least {FEWEST_QUERIES} items that have something to find, "
            f"and there are {len(sample.queries)}. `vizir advise` needs no labels."
        )
    needed = [*allowed, *(feature.descriptor for scheme in features.values() for feature in scheme)]
    table = bench.table(sample.ids, list(dict.fromkeys(needed)))
    if not (allowed := [d for d in allowed if table.rows[d].present[sample.queries].any()]):
        raise InvalidArgumentError("None of the labelled items has these descriptors. Index them first.")

    candidates: Candidates = {descriptor: [] for descriptor in allowed}
    for number, descriptor in enumerate(allowed):
        for candidate in candidates_for(bench, table, sample.queries, descriptor):
            candidates[descriptor].append(candidate)
            yield replace(tuning, done=_MEASURING * number / len(allowed))
    built_in = _mixtures(features, candidates, table, sample.queries)

    # The last round has no fold to leave out, and gives the scheme.
    folds, rounds = sample.folds(options.folds, random), options.folds + 1
    learnt = {stage: np.empty(len(sample.queries)) for stage in STAGES}
    efforts = {}
    for fold, (number, stage) in product(range(rounds), enumerate(STAGES)):
        if not number:
            learner = Learner(
                candidates, sample.relevant, sample.visible(folds != fold), effort_of(built_in["default"])
            )
            mixture = learner.best_of(_starts(built_in, candidates))
        done = _MEASURING + (1 - _MEASURING) * (fold + number / len(STAGES)) / rounds
        mixture = yield from _reporting(learner.improved(mixture, stage), replace(tuning, done=done))
        if len(held_out := np.flatnonzero(folds[sample.queries] == fold)):
            learnt[stage][held_out] = _precisions(mixture, sample, held_out)
        efforts[stage] = effort_of(mixture)

    tuning = _judged(tuning, sample, built_in, {stage: (learnt[stage], efforts[stage]) for stage in STAGES})
    mixture = rounded(mixture)
    yield replace(
        tuning,
        options=replace(options, truth=Truth(options.truth.source, options.truth.name)),
        state="done",
        done=1,
        available=len(relevance.ids),
        items=len(sample.ids),
        queries=len(sample.queries),
        folds_split_classes=sample.splits_classes,
        descriptors=tuple(descriptor.label for descriptor in allowed),
        parts=_parts(mixture, learner),
        scheme=scheme_of(mixture if tuning.is_new else built_in[tuning.recommended]),
        notes=tuple(relevance.notes),
    )


def _reporting(steps: Iterator[Mixture], tuning: Tuning) -> Generator[Tuning, None, Mixture]:
    mixture: Mixture = {}
    for step in steps:
        mixture = step
        yield tuning
    return mixture


def _built_in_features(bench: Workbench) -> dict[str, list[Feature]]:
    """As the library would search them. Those of which it holds nothing are left out."""
    features = {"default": bench.features()}
    for name in (name for name in BUILT_IN if name != "default"):
        with suppress(InvalidArgumentError):
            features[name] = bench.features({name: 1})
    return features


def _mixtures(
    features: Mapping[str, list[Feature]], candidates: Candidates, table: Table, queries: Array
) -> dict[str, Mixture]:
    known = {(c.descriptor, c.measure): c for found in candidates.values() for c in found}

    def term(feature: Feature) -> Term:
        measure, descriptor = feature.measure.measure, feature.descriptor
        if (key := (descriptor, measure.label)) not in known:
            known[key] = Candidate.of(table, queries, feature.measure)
        return Term(known[key], feature.weight, feature.measure.typical / measure.typical(descriptor))

    return {
        name: {feature.descriptor: term(feature) for feature in scheme}
        for name, scheme in features.items()
        if name == "default" or any(table.rows[feature.descriptor].present.any() for feature in scheme)
    }


def _starts(built_in: Mapping[str, Mixture], candidates: Candidates) -> list[Mixture]:
    """What may be used of each built-in scheme, and all descriptors alike."""
    starts: list[Mixture] = [
        {key: term for key, term in mixture.items() if term.candidate in candidates.get(key, ())}
        for mixture in built_in.values()
    ]
    return [
        *filter(None, starts),
        {key: Term(own, 1 / len(candidates)) for key, (own, *_) in candidates.items()},
    ]


def _precisions(mixture: Mixture, sample: Sample, rows: Array) -> Array:
    return average_precision(ranks_of(merged(mixture, rows), sample.relevant[rows], sample.queries[rows]))


def _judged(
    tuning: Tuning, sample: Sample, built_in: Mapping[str, Mixture], learnt: Mapping[str, tuple[Array, float]]
) -> Tuning:
    """`learnt` has each stage's held-out average precisions, and its effort."""
    every = np.arange(len(sample.queries))
    given = {
        name: (_precisions(mixture, sample, every), effort_of(mixture)) for name, mixture in built_in.items()
    }
    default, default_effort = given["default"]

    def gain(differences: Array) -> Gain:
        mean, low, high = interval(differences, sample.units[sample.queries], tuning.options.seed)
        return Gain(mean, -1 if low is None else low, 1 if high is None else high)

    contenders = tuple(
        Contender(name, name in learnt, float(scores.mean()), gain(scores - default), effort / default_effort)
        for name, (scores, effort) in {**given, **learnt}.items()
    )
    best = max(given, key=lambda name: given[name][0].mean())
    lead = gain(learnt[STAGES[-1]][0] - given[best][0])
    return replace(
        tuning,
        contenders=contenders,
        best_built_in=best,
        over_best_built_in=lead,
        recommended=TUNED if lead.low > 0 else best,
    )


def _parts(mixture: Mixture, learner: Learner) -> tuple[Part, ...]:
    total = sum(map(learner.influence, mixture.values())) or 1
    parts = (
        Part(key.label, term.candidate.measure, term.weight, term.scale, learner.influence(term) / total)
        for key, term in mixture.items()
    )
    return tuple(sorted(parts, key=lambda part: -part.influence))
