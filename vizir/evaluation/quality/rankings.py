"""Whole rankings of many queries, by row number. The table gives the engine's, but sooner."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import id_list
from vizir.columns.finding import ABSENT
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError, NotApplicableError
from vizir.evaluation.census import Census
from vizir.evaluation.quality.records import Method
from vizir.evaluation.table import Table
from vizir.evaluation.workbench import Workbench
from vizir.search.plan import WHOLE
from vizir.search.query import Example, Query
from vizir.search.rows import Rows
from vizir.search.scoring import Feature

LARGEST_TABLE = 2**26  # Bytes. More is not worth reading from the store.
_LEAST_SHARE = 1 / 4  # Of the columns' rows. If fewer take part, measuring them all does not repay.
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
    """Ranks the items of a census."""

    def __init__(self, bench: Workbench, census: Census, methods: Sequence[Method], queries: int) -> None:
        self._bench, self._ids, self._index = bench, census.ids, census.index
        self._where = census.where
        members = [
            member for method in methods for member in bench.holdings.members(self.query(method, [0], []))
        ]
        self._descriptors = list(dict.fromkeys(member.descriptor for member in members))
        self._parts = [] if bench.holdings.has_video else self._tables(queries * len(methods))

    def query(self, method: Method, like: Sequence[int], unlike: Sequence[int] = ()) -> Query:
        examples = [Example(item=id) for id in id_list(self._ids[list(like)])]
        examples += [Example(item=id, role="unlike") for id in id_list(self._ids[list(unlike)])]
        return method.query(examples, self._where)

    def plain_features(self, method: Method, queries: Array) -> list[Feature] | None:
        """What `by_table` needs, or None if only the engine can rank these queries."""
        if method.rerank or not self._parts:
            return None
        features = self._bench.features(method.descriptors, method.measure, method.measures)
        # The engine describes a query afresh that lacks a descriptor, or does without.
        is_whole = all(self._examples(feature.descriptor, queries).present.all() for feature in features)
        return features if is_whole else None

    def rank(self, method: Method, queries: Array, *, lenient: bool = False) -> Rankings:
        if features := self.plain_features(method, queries):
            return self.by_table(features, queries)
        asked = [self.query(method, [row]) for row in queries.tolist()]
        return self.by_engine(asked, queries, lenient=lenient)

    def by_table(self, features: Sequence[Feature], queries: Array) -> Rankings:
        """Several threads may call it at once."""
        size, last = len(self._ids), np.iinfo(np.int32).max
        examples = [self._examples(feature.descriptor, queries).values for feature in features]
        scores = np.full((len(queries), size + 1), last, np.int32)  # One more, for rows that take no part.
        for table, rows in self._parts:
            is_described = np.any([table.rows[feature.descriptor].present for feature in features], axis=0)
            scores[:, np.where(is_described, rows, ABSENT)] = table.scores(features, examples)
        scores = scores[:, :size]
        scores[np.arange(len(queries)), queries] = last
        # Ties go by row, and so by id.
        keys = scores.astype(np.int64) << 32 | np.arange(size)
        keys.sort(axis=1)
        rows, ranked = keys[:, :-1] & 0xFFFFFFFF, keys[:, :-1] >> 32
        distances = np.minimum(ranked, WHOLE) * (1 / WHOLE)
        is_left_out = ranked == last
        rows[is_left_out], distances[is_left_out] = NOTHING, np.inf
        return Rankings(rows, distances)

    def by_engine(self, asked: Sequence[Query], queries: Array, *, lenient: bool = False) -> Rankings:
        """A blank query finds nothing. If `lenient`, so does any other that the engine refuses."""
        shape = len(queries), len(self._ids) - 1
        rankings = Rankings(np.full(shape, NOTHING), np.full(shape, np.inf))
        for line, (ids, distances) in enumerate(self._answers(asked, lenient)):
            rows = self._index.rows_of(ids)
            # Items that arrived after the start take no part.
            others = np.flatnonzero((rows != ABSENT) & (rows != queries[line]))
            rankings.rows[line, : len(others)] = rows[others]
            rankings.distances[line, : len(others)] = distances[others]
        return rankings

    def _answers(self, asked: Sequence[Query], lenient: bool) -> list[tuple[Array, Array]]:
        try:
            return self._bench.rank(asked)
        except InvalidArgumentError as error:
            if not (lenient or isinstance(error.__cause__, NotApplicableError)):
                raise
        if len(asked) == 1:
            return [(self._ids[:0], np.empty(0))]
        return [answer for query in asked for answer in self._answers([query], lenient)]

    def _tables(self, rankings: int) -> list[tuple[Table, Array]]:
        """Each with the census's number for each of its rows. There are none if the engine is quicker."""
        size, snapshot = len(self._ids), self._bench.snapshot()
        self._places = np.full((2, size + 1), ABSENT, np.int32)  # By row: its table, and its row in that.
        parts = []
        row_bytes = sum(d.length * np.dtype(d.dtype).itemsize for d in self._descriptors)
        if snapshot and size >= _LEAST_SHARE * snapshot.size:
            for block, alive in snapshot:
                rows = np.where(True if alive is None else alive, self._index.rows_of(block.ids), ABSENT)
                parts.append((Table.of_block(block, self._descriptors), rows))
        elif rankings >= min(_FEWEST_FOR_TABLE, size) and size * row_bytes <= LARGEST_TABLE:
            parts.append((self._bench.table(id_list(self._ids), self._descriptors), np.arange(size)))
        for number, (_, rows) in enumerate(parts):
            self._places[0, rows], self._places[1, rows] = number, np.arange(len(rows))
        return parts

    def _examples(self, descriptor: Descriptor, queries: Array) -> Rows:
        found = Rows(
            np.zeros((len(queries), descriptor.length), descriptor.dtype), np.zeros(len(queries), bool)
        )
        tables, rows = self._places[:, queries]
        for number, (table, _) in enumerate(self._parts):
            own = tables == number
            found.values[own], found.present[own] = (column[rows[own]] for column in table.rows[descriptor])
        return found
