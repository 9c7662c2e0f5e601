"""A second pass in which descriptors check whether the best candidates really show an example."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Description, Outline
from vizir.descriptors.stored import description_of
from vizir.descriptors.verifying import verify
from vizir.search.scoring import Feature, Mark
from vizir.store.interface import Store

MOST_EXAMPLES = 8  # Each is checked against every candidate.


class Verified(NamedTuple):
    """`support` is the weighted sum of each candidate's strengths, from 0 to 1. `outlines` are by id."""

    support: Array
    outlines: dict[str, Outline]


def examples_to_verify(feature: Feature, positives: Sequence[Mark]) -> list[Description]:
    """The heaviest of those that have a payload."""
    descriptor = feature.descriptor
    return [
        Description(descriptor, mark.values[descriptor], mark.payloads[descriptor])
        for mark in sorted(positives, key=lambda mark: -mark.weight)
        if descriptor in mark.payloads
    ][:MOST_EXAMPLES]


def verified(
    store: Store,
    features: Sequence[Feature],
    positives: Sequence[Mark],
    negatives: Sequence[Mark],
    ids: Sequence[str],
) -> Verified:
    """A candidate counts by its strongest match with any example. One marked as unlike is not checked."""
    refused = {mark.id for mark in negatives}
    items = store.items([id for id in ids if id not in refused], payloads=True)
    support, strongest, outlines = np.zeros(len(ids)), np.zeros(len(ids)), {}
    for feature in features:
        candidates = {
            place: found
            for place, id in enumerate(ids)
            if id in items and (found := description_of(items[id], feature.descriptor)) and found.payload
        }
        strengths = np.zeros(len(ids))
        for example in examples_to_verify(feature, positives):
            for place, match in zip(candidates, verify(example, list(candidates.values())), strict=True):
                if match is None:
                    continue
                strengths[place] = max(strengths[place], match.strength)
                if match.outline and match.strength > strongest[place]:
                    strongest[place], outlines[ids[place]] = match.strength, match.outline
        support += feature.weight * strengths
    return Verified(np.minimum(support, 1), outlines)
