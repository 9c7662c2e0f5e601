"""Whole rankings of many queries, by row number. The table gives the engine's, but sooner."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.columns.block import id_array
from vizir.errors import InvalidArgumentError, NotApplicableError
from vizir.evaluation.quality.records import Method
from vizir.evaluation.table import Table
from vizir.evaluation.workbench import Workbench
from vizir.search.plan import WHOLE
from vizir.search.query import Example, Query
from vizir.search.scoring import Feature
from vizir.search.where import Where

LARGEST_TABLE = 2**26  # Bytes. Beyond it, the engine's columns are not worth copying.
_FEWEST_FOR_TABLE = 10  # Rankings. Reading the rows from the store takes as long as about so many.
NOTHING = -1


class Rankings(NamedTuple):
    """A line for each query, best first and without the query. Short ones end in `NOTHING`, at infinity."""

    rows: Array
    distances: Array

    def among(self, chosen: Array) -> Array:
        """By rank, whether the row there is one of its query's `chosen` rows."""
        return np.asarray(np.take_along_axis(chosen, self.rows, axis=1) & (self.rows != NOTHING))


class Ranker:
    """Ranks the items `ids`, which are sorted and pass `where`."""

    def __init__(
        self, bench: Workbench, ids: Sequence[str], where: Where, methods: Sequence[Method], queries: int
    ) -> None:
        self.ids = ids
        self._bench = bench
        self._where = replace(where, level=where.level or ("video",))  # As they were listed.
        members = [
            member for method in methods for member in bench.holdings.members(self.query(method, [0], []))
        ]
        self._descriptors = list(dict.fromkeys(member.descriptor for member in members))
        row_bytes = sum(d.length * np.dtype(d.dtype).itemsize for d in self._descriptors)
        repays = queries * len(methods) >= min(_FEWEST_FOR_TABLE, len(ids))
        self._has_table = repays and not bench.holdings.has_video and len(ids) * row_bytes <= LARGEST_TABLE

    def query(self, method: Method, like: Sequence[int], unlike: Sequence[int] = ()) -> Query:
        """For every item. The model counts once there are marks."""
        examples = [Example(item=self.ids[row]) for row in like]
        examples += [Example(item=self.ids[row], role="unlike") for row in unlike]
        return Query(
            tuple(examples),
            k=None,
            descriptors=method.descriptors,
            measure=method.measure,
            measures=method.measures,
            where=self._where,
            model=method.model if len(examples) > 1 else None,
            rerank=method.rerank,
        )

    def plain_features(self, method: Method, queries: Array) -> list[Feature] | None:
        """What `by_table` needs, or None if only the engine can rank these queries."""
        if method.rerank or not self._has_table:
            return None
        features = self._bench.features(method.descriptors, method.measure, method.measures)
        # The engine describes a query afresh that lacks a descriptor, or does without.
        is_whole = all(self._table.rows[feature.descriptor].present[queries].all() for feature in features)
        return features if is_whole else None

    def rank(self, method: Method, queries: Array, *, lenient: bool = False) -> Rankings:
        if features := self.plain_features(method, queries):
            return self.by_table(features, queries)
        asked = [self.query(method, [row]) for row in queries.tolist()]
        return self.by_engine(asked, queries, lenient=lenient)

    def by_table(self, features: Sequence[Feature], queries: Array) -> Rankings:
        """Several threads may call it at once."""
        table, last = self._table, np.iinfo(np.int32).max
        scores = table.scores(features, queries)
        scores[:, ~np.any([table.rows[feature.descriptor].present for feature in features], axis=0)] = last
        scores[np.arange(len(queries)), queries] = last
        # Ties go by row, and so by id.
        keys = scores.astype(np.int64) << 32 | np.arange(len(table))
        keys.sort(axis=1)
        rows, ranked = keys[:, :-1] & 0xFFFFFFFF, keys[:, :-1] >> 32
        distances = np.minimum(ranked, WHOLE) * (1 / WHOLE)
        is_left_out = ranked == last
        rows[is_left_out], distances[is_left_out] = NOTHING, np.inf
        return Rankings(rows, distances)

    def by_engine(self, asked: Sequence[Query], queries: Array, *, lenient: bool = False) -> Rankings:
        """A blank query finds nothing. If `lenient`, so does any other that the engine refuses."""
        shape = len(queries), len(self.ids) - 1
        rankings = Rankings(np.full(shape, NOTHING), np.full(shape, np.inf))
        for line, (ids, distances) in enumerate(self._answers(asked, lenient)):
            ranked = id_array(ids)
            # In the order of their first bytes, ids are looked up without a wait for memory at each step.
            order, rows = np.argsort(ranked.view(">u8")[::2].astype(np.uint64)), np.empty(len(ids), np.intp)
            rows[order] = np.minimum(np.searchsorted(self._id_array, ranked[order]), len(self.ids) - 1)
            # Items that arrived after the start take no part.
            others = np.flatnonzero((self._id_array[rows] == ranked) & (rows != queries[line]))
            rankings.rows[line, : len(others)] = rows[others]
            rankings.distances[line, : len(others)] = distances[others]
        return rankings

    def _answers(self, asked: Sequence[Query], lenient: bool) -> list[tuple[list[str], Array]]:
        try:
            return self._bench.library.rank_batch(asked)
        except InvalidArgumentError as error:
            if not (lenient or isinstance(error.__cause__, NotApplicableError)):
                raise
        if len(asked) == 1:
            return [([], np.empty(0))]
        return [answer for query in asked for answer in self._answers([query], lenient)]

    @cached_property
    def _id_array(self) -> Array:
        return id_array(self.ids)

    @cached_property
    def _table(self) -> Table:
        return self._bench.table(self.ids, self._descriptors)
