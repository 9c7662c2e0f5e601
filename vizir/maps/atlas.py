"""All the maps of a library."""

from functools import lru_cache

from vizir.library.interface import Library
from vizir.maps.item_tree import ItemTree
from vizir.maps.records import Cell, Map, path_of, route_of
from vizir.maps.som import COLUMNS, ROWS
from vizir.search.where import Where, WhereLike, where_from

_TREES_KEPT = 4


class Atlas:
    """Maps are built when first opened, and kept until the library changes. Threads may share it.

    A path names the cells that were opened from the top, as "3.17". The same items give the same maps.
    """

    def __init__(self, library: Library) -> None:
        self._library = library
        self._collections = lru_cache(_TREES_KEPT)(self._collection)

    def collection_map(self, where: WhereLike = None, path: str = "") -> Map:
        """A map of the content tree of the items that pass a filter."""
        route, tree = route_of(path), self._collections(self._library.revision(), where_from(where))
        cells = []
        for cell, (members, central) in tree.clusters(route).items():
            item, count = tree.item(central), len(members)
            cells.append(Cell(cell, *divmod(cell, COLUMNS), item.id, item.time, None, None, count, count > 1))
        return Map(ROWS, COLUMNS, path_of(route), None, None, tuple(cells))

    def _collection(self, revision: str, where: Where) -> ItemTree:
        return ItemTree(self._library, self._library.ids_where(where))
