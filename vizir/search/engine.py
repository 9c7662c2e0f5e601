"""Answers queries from a store and its columns."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from vizir.columns.block import ID, id_array, id_list
from vizir.columns.cache import ColumnCache, Snapshot
from vizir.descriptors.catalogue import identity
from vizir.descriptors.contract import Description
from vizir.errors import InvalidArgumentError
from vizir.items import Hit, Hits
from vizir.measures.catalogue import bind_measure
from vizir.search.choosing import Holdings
from vizir.search.examples import describe_example, example_name
from vizir.search.merging import Term, best
from vizir.search.query import Query
from vizir.search.schemes import Member
from vizir.search.selection import Selection, count, select
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.lookup import item_fields


class Engine:
    def __init__(self, store: Store, columns: ColumnCache) -> None:
        self._store = store
        self._columns = columns
        self._view: _View | None = None

    def search(self, query: Query) -> Hits:
        view = self._current()
        notes: list[str] = []
        terms, own_ids = self._terms(query, view.holdings.members(query), notes)
        selection = _comparable(view.select(query.where), terms, notes)
        max_distance = math.inf if query.max_distance is None else query.max_distance
        ranking = best(
            selection, terms, query.offset + query.k if query.k else 0, id_array(own_ids), max_distance
        )
        labels = list(dict.fromkeys(term.measure.descriptor.label for term in terms))
        belongs = np.array([[term.measure.descriptor.label == label for label in labels] for term in terms])
        parts = (ranking.shares[query.offset :, :, None] * belongs).sum(axis=1).tolist()
        ids = id_list(ranking.ids[query.offset :])
        fields = item_fields(self._store, ids)
        hits = [
            Hit(**fields[id], distance=min(sum(shares), 1.0), parts=dict(zip(labels, shares, strict=True)))
            for id, shares in zip(ids, parts, strict=True)
            if id in fields  # Another process may have removed it since the scan.
        ]
        return Hits(hits, notes)

    def ids(self, where: Where, page: slice) -> list[str]:
        """The ids that pass a filter, in order."""
        chosen = [
            block.ids if mask is None else block.ids[mask] for block, mask in self._current().select(where)
        ]
        return id_list(np.sort(np.concatenate([np.empty(0, ID), *chosen]), kind="stable")[page])

    def _current(self) -> "_View":
        snapshot, view = self._columns.current(), self._view
        if view is None or view.snapshot is not snapshot:
            view = self._view = _View(self._store, snapshot)
        return view

    def _terms(self, query: Query, members: list[Member], notes: list[str]) -> tuple[list[Term], list[str]]:
        """One term for each descriptor and example, and the ids of the examples that are in the library."""
        measures = [bind_measure(member.descriptor, member.measure) for member in members]
        weighted, own_ids = [], []
        for example in query.examples:
            id, described = describe_example(self._store, example, [member.descriptor for member in members])
            own_ids += [id] if id else []
            reasons = []
            for member, measure in zip(members, measures, strict=True):
                if isinstance(description := described[member.descriptor], Description):
                    weighted.append((measure, description.values, member.weight))
                else:
                    reasons.append(
                        f"{member.descriptor.label} was left out for {example_name(example)}: {description}"
                    )
            if len(reasons) == len(members):
                raise InvalidArgumentError(f"No descriptor of this search applies. {reasons[0]}")
            notes += reasons
        total = math.fsum(weight for *_, weight in weighted)
        return [Term(measure, values, weight / total) for measure, values, weight in weighted], own_ids


class _View:
    """What stays the same for all queries at one revision."""

    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.holdings = Holdings(store)
        self.select = lru_cache(maxsize=16)(lambda where: select(store, snapshot, where))


def _comparable(selection: Selection, terms: list[Term], notes: list[str]) -> Selection:
    """Leaves out the items that have none of the descriptors, and notes who lacks what."""
    labels = {identity(term.measure.descriptor): term.measure.descriptor.label for term in terms}
    lacking: Counter[tuple[str, ...]] = Counter()
    for block, mask in selection:
        if absent := tuple(label for key, label in labels.items() if key not in block.columns):
            lacking[absent] += count(block, mask)
    for absent, items in sorted(lacking.items()):
        effect = "left out" if len(absent) == len(labels) else "counted as farthest by that"
        notes.append(f"Items without {', '.join(absent)} were {effect}: {items}.")
    return [(block, mask) for block, mask in selection if not labels.keys().isdisjoint(block.columns)]
