"""Answers queries: prepares each, has the columns scanned, and finishes the results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from vizir.arrays import Array
from vizir.items import Hits
from vizir.search.calibrations import Calibrations
from vizir.search.choosing import Holdings
from vizir.search.examples import ExampleReader, items_among
from vizir.search.finishing import Page, hits_of, page_of
from vizir.search.folding import folded_scan, with_shots_for_key_frames
from vizir.search.plan import Scanner
from vizir.search.preparing import PreparedQuery
from vizir.search.query import Query, check_batch
from vizir.search.rows import Rows, stored_rows
from vizir.store.interface import Store
from vizir.store.records import Revision


class View(NamedTuple):
    """What stays the same for all queries at one revision."""

    revision: Revision
    holdings: Holdings
    calibrations: Calibrations


class Engine:
    def __init__(self, store: Store, scanner: Scanner, reader: ExampleReader) -> None:
        self._store = store
        self._scanner = scanner
        self._reader = reader
        self._view: View | None = None

    def search(self, queries: Sequence[Query]) -> list[Hits]:
        return hits_of(self._store, self._pages(queries))

    def rank(self, queries: Sequence[Query]) -> list[tuple[Array, Array]]:
        rankings = [(page.ranking.ids, page.distances) for _, page in self._pages(queries, scores_only=True)]
        if not self.view().holdings.has_video:
            return rankings
        return [
            (
                ids if query.where.level == ("video",) else with_shots_for_key_frames(self._store, ids),
                distances,
            )
            for query, (ids, distances) in zip(queries, rankings, strict=True)
        ]

    def rows(self, ids: Sequence[str], weights: dict[str, float] | None) -> dict[str, Rows]:
        members = self.view().holdings.chosen(weights)
        found = stored_rows(self._store, ids, [member.descriptor for member in members])
        return {descriptor.label: rows for descriptor, rows in found.items()}

    def calibrate(self) -> int:
        view = self.view()
        return view.calibrations.renew(view.holdings.usable())

    def _pages(self, queries: Sequence[Query], scores_only: bool = False) -> list[tuple[PreparedQuery, Page]]:
        check_batch(queries)
        revision, known = self._store.revision_and_items(items_among(queries))
        view, reader = self._view_at(revision), replace(self._reader, known=known)
        prepared = [PreparedQuery(query, view.holdings, view.calibrations, reader) for query in queries]
        scans = [structs.replace(query.scan, scores_only=scores_only) for query in prepared]
        if view.holdings.has_video:
            rankings = folded_scan(self._scanner, scans, [query.fold for query in queries], view.revision)
        else:
            rankings = self._scanner.scan(scans, view.revision)
        return [
            (query, page_of(self._store, query, ranking))
            for query, ranking in zip(prepared, rankings, strict=True)
        ]

    def view(self) -> View:
        return self._view_at(self._store.revision())

    def _view_at(self, revision: Revision) -> View:
        view = self._view
        if view is None or view.revision != revision:
            view = self._view = View(
                revision, Holdings(self._store), Calibrations(self._store, self._scanner)
            )
        return view
