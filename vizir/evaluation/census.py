"""The items that pass a filter, with their paths or tags, and without an object for each."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import id_array, id_list
from vizir.columns.finding import ABSENT, IdIndex
from vizir.items import Item
from vizir.library.paging import ITEMS_A_PAGE, pages_of
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.lookup import items_of
lazy from vizir.library.interface import Library

_LISTED_FOR_A_LOOKUP = 10  # A store lists so many paths in the time that it takes to look up one item.

# Rows, and a text for each. A row comes as often as it has texts.
Page = tuple[Array, list[str]]


class Census:
    """`ids` are sorted, and numbered by rows. Items that arrive later take no part."""

    def __init__(self, library: Library, where: Where, ids: Array | None = None) -> None:
        self.where = where
        self.ids = id_array(library.ids_where(where)) if ids is None else ids
        self.index = IdIndex(self.ids)
        self._library = library

    def paths(self) -> Iterator[Page]:
        """Of each item its `paths`, or else its `path`."""
        return self._texts(pages_of(self._library, self.where), _paths)

    def tags(self) -> Iterator[Page]:
        return self._texts(pages_of(self._library, self.where), lambda item: item.tags)

    def _texts(self, pages: Iterable[list[Item]], texts: Callable[[Item], Iterable[str]]) -> Iterator[Page]:
        for items in pages:
            ids = id_array(item.id for item in items for _ in texts(item))
            yield self._page(ids, [text for item in items for text in texts(item)])

    def _page(self, ids: Array, texts: list[str]) -> Page:
        rows = self.index.rows_of(ids)
        known = rows != ABSENT
        return rows[known], texts if known.all() else list(compress(texts, known.tolist()))


class StoredCensus(Census):
    """The same, several times sooner, where the store is at hand."""

    def __init__(self, library: Library, where: Where, ids: Array, store: Store) -> None:
        super().__init__(library, where, ids)
        self._store = store

    def paths(self) -> Iterator[Page]:
        is_left = np.ones(len(self.ids), bool)
        if len(self.ids) * _LISTED_FOR_A_LOOKUP >= len(self._library):
            for ids, paths in self._store.paths():
                yield (page := self._page(ids, paths))
                is_left[page[0]] = False
        yield from self._texts((items_of(self._store, ids) for ids in _pieces(self.ids[is_left])), _paths)

    def tags(self) -> Iterator[Page]:
        if set(self.where.level) - {"video"}:  # Shots have the tags of their video.
            yield from super().tags()
            return
        for ids in _pieces(self.ids):
            tags = [label for label in self._store.labels_of(ids) if label.kind == "tag"]
            yield self._page(id_array(tag.item for tag in tags), [tag.name for tag in tags])


def _paths(item: Item) -> tuple[str, ...]:
    return item.paths or (item.path,)


def _pieces(ids: Array) -> Iterator[list[str]]:
    return (id_list(ids[start : start + ITEMS_A_PAGE]) for start in range(0, len(ids), ITEMS_A_PAGE))
