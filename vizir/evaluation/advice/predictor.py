"""Stanchev's predictor R_k: how far the kth neighbour lies beyond the first, over the mean distance."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Descriptor
from vizir.evaluation.advice.neighbourhoods import merged, to_others
from vizir.evaluation.table import Table
from vizir.library.interface import Library
from vizir.measures.catalogue import bind_measure
from vizir.search.query import Example, Query, whole_number
from vizir.search.schemes import Scheme, Weights, flatten, weights_from
from vizir.search.scoring import Feature
from vizir.search.where import Where, WhereLike, where_from

K = 50
LEAST_ITEMS = 3
SAMPLE = 1000  # Items whose distances are all taken.
_SEARCHES = 100  # Queries whose neighbours are sought in a collection that is larger than the sample.


def r_k(
    library: Library, descriptors: Weights = None, *, where: WhereLike = None, k: int = K, seed: int = 0
) -> float | None:
    """R_k of a descriptor or scheme, in a library of any kind. It is `None` if too few items differ.

    One descriptor is judged by its unscaled distances, and several by the distance that a search merges.
    A measure that uses the library's statistics finds the neighbours with them, but is then taken without.
    """
    labels = library.rows([], descriptors).keys()
    held = {descriptor.name: descriptor for descriptor in map(find_descriptor, labels)}
    features = []
    for member in flatten(Scheme(weights_from(descriptors)), library.schemes()):
        descriptor = member.descriptor
        if descriptor.label not in labels and descriptor.label == descriptor.name:
            descriptor = held.get(descriptor.name, descriptor)
        if descriptor.label in labels:
            measure = bind_measure(descriptor, member.measure).rescaled(member.scale)
            features.append(Feature(measure, member.weight))
    features = features or [Feature(bind_measure(find_descriptor(label), None), 1) for label in labels]
    predictor = Predictor(library, partial(_table, library), where_from(where), whole_number("k", k, 2), seed)
    if len(predictor.ids) < LEAST_ITEMS:
        return None
    sample = predictor.table([feature.descriptor for feature in features])
    distances = _distances(sample, features, np.arange(len(sample)))
    return predictor.r_k(
        features, sample, distances, None if descriptors is None else weights_from(descriptors)
    )


class Predictor:
    """A sample gives the mean distance. Neighbours come from the whole collection, where they lie closer."""

    def __init__(
        self,
        library: Library,
        table_of: Callable[[Sequence[str], Sequence[Descriptor]], Table],
        where: Where,
        k: int,
        seed: int,
    ) -> None:
        self._library, self._table_of, self._k = library, table_of, k
        self._where = where.or_at("video")  # Searched as they are listed.
        self.ids = [item.id for item in library.sample(SAMPLE, where, seed)]  # In random order.
        self.items = len(self.ids) if len(self.ids) < SAMPLE else library.count(where)

    def table(self, descriptors: Sequence[Descriptor]) -> Table:
        return self._table_of(self.ids, descriptors)

    def r_k(
        self, features: Sequence[Feature], sample: Table, distances: Array, weights: dict[str, float] | None
    ) -> float | None:
        """`distances` are those among the whole sample. With `k` others or fewer, the last is the kth.

        `weights` name the features to a search.
        """
        rows = np.flatnonzero(_described(sample, features))
        if len(rows) < LEAST_ITEMS:
            return None
        others = to_others(distances, rows)
        mean = float(others.mean(dtype=float))
        if not 0 < mean < np.inf:
            return None
        if self.items > len(sample):
            gaps = self._gaps(features, [self.ids[row] for row in rows[:_SEARCHES]], weights)
        else:
            gaps = np.ptp(np.sort(others, axis=1)[:, : self._k], axis=1)
        return float(gaps.mean(dtype=float)) / mean if len(gaps) else None

    def _gaps(
        self, features: Sequence[Feature], queries: list[str], weights: dict[str, float] | None
    ) -> Array:
        search = partial(
            Query,
            k=self._k + 1,
            descriptors=weights,
            measures={feature.descriptor.label: feature.measure.measure.label for feature in features},
            where=self._where,
        )
        rankings = self._library.rank_batch([search((Example(item=id),)) for id in queries])
        descriptors, gaps = [feature.descriptor for feature in features], []
        for query, (ids, _) in zip(queries, rankings, strict=True):
            near = self._table_of([query, *[id for id in ids if id != query][: self._k]], descriptors)
            distances = _distances(near, features, np.array([0]))[0, 1:][_described(near, features)[1:]]
            if len(distances):
                gaps.append(np.ptp(distances))
        return np.array(gaps)


def _distances(table: Table, features: Sequence[Feature], queries: Array) -> Array:
    """Unscaled for one descriptor, and merged for several."""
    if len(features) == 1:
        return table.distances(features[0].measure, queries)
    return merged(
        [table.scaled(feature.measure, queries) for feature in features],
        [feature.weight * table.rows[feature.descriptor].present[queries] for feature in features],
    )


def _described(table: Table, features: Sequence[Feature]) -> Array:
    return np.asarray(np.any([table.rows[feature.descriptor].present for feature in features], axis=0))


def _table(library: Library, ids: Sequence[str], descriptors: Sequence[Descriptor]) -> Table:
    rows = library.rows(ids, [descriptor.label for descriptor in descriptors])
    return Table(len(ids), {descriptor: rows[descriptor.label] for descriptor in descriptors})
