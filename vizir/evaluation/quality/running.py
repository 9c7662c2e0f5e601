"""Evaluates against folder labels: every item is a query, and the others of its folder are relevant."""

import os
from collections.abc import Iterator
from itertools import count

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.columns.block import ID, id_array, id_list
from vizir.errors import InvalidArgumentError
from vizir.evaluation.quality.metrics import Scores, scores_of
from vizir.evaluation.quality.records import Evaluation, EvaluationOptions
from vizir.evaluation.workbench import Workbench
from vizir.library.interface import Library
from vizir.search.query import Example, Query
from vizir.search.where import Where

_ITEMS_A_PAGE = 50_000
_RANKS_A_BATCH = 2**19  # It bounds the memory of the rankings.
_QUERIES_A_BATCH = 128


def run(bench: Workbench, evaluation: Evaluation) -> Iterator[Evaluation]:
    """The evaluation after each batch of queries. The last one is done."""
    library, options = bench.library, evaluation.options
    classes = _Classes(library, options.where)
    queries = classes.with_company()
    if not len(queries):
        raise InvalidArgumentError(
            "An evaluation takes each folder for a class, and no folder has two items that take part."
        )
    if options.sample is not None:
        queries = np.random.default_rng(options.seed).permutation(queries)[: options.sample]
    evaluation = replace(evaluation, items=len(classes.ids), classes=len(classes.sizes), queries=len(queries))
    size = min(max(_RANKS_A_BATCH // len(classes.ids), 1), _QUERIES_A_BATCH)
    totals = np.zeros(len(Scores._fields))
    for first in range(0, len(queries), size):
        batch = queries[first : first + size]
        rankings = library.rank_batch([_query(id, options) for id in id_list(classes.ids[batch])])
        for row, (ids, _) in zip(batch, rankings, strict=True):
            totals += classes.scores(row, id_array(ids), options.k)
        answered = first + len(batch)
        precision, recall, average_precision = (totals / answered).tolist()
        yield replace(
            evaluation,
            state="running" if answered < len(queries) else "done",
            done=answered / len(queries),
            answered=answered,
            precision=precision,
            recall=recall,
            mean_average_precision=average_precision,
        )


class _Classes:
    """The ids in order, each with the number of its folder."""

    def __init__(self, library: Library, where: Where) -> None:
        numbers: dict[str, int] = {}
        ids, labels = [np.empty(0, ID)], [np.empty(0, int)]
        for offset in count(0, _ITEMS_A_PAGE):
            if not (items := library.items(where, offset, _ITEMS_A_PAGE)):
                break
            ids.append(id_array(item.id for item in items))
            labels.append(
                np.array([numbers.setdefault(os.path.dirname(i.path), len(numbers)) for i in items])
            )
        # Pages overlap if items arrive meanwhile.
        self.ids, first = np.unique(np.concatenate(ids), return_index=True)
        self._labels = np.concatenate(labels)[first]
        self.sizes = np.bincount(self._labels)

    def with_company(self) -> Array:
        """An item that is alone in its folder has nothing to find."""
        return np.flatnonzero(self.sizes[self._labels] > 1)

    def scores(self, query: int, ranked: Array, k: int) -> Scores:
        rows = np.minimum(np.searchsorted(self.ids, ranked), len(self.ids) - 1)
        # Items that arrived after the start take no part.
        others = rows[(self.ids[rows] == ranked) & (rows != query)]
        label = self._labels[query]
        return scores_of(self._labels[others] == label, int(self.sizes[label]) - 1, k)


def _query(id: str, options: EvaluationOptions) -> Query:
    return Query(
        (Example(item=id),),
        k=None,
        descriptors=options.descriptors,
        measure=options.measure,
        measures=options.measures,
        where=replace(options.where, level=options.where.level or ("video",)),  # As they were listed.
    )
