"""All the maps of a library."""

from functools import lru_cache

from vizir.errors import InvalidArgumentError
from vizir.library.arguments import ItemLike
from vizir.library.interface import Library
from vizir.library.references import Reference
from vizir.maps.item_tree import ItemTree
from vizir.maps.records import Map, Match, Tree, cell_at, map_at, route_of
from vizir.maps.video_trees import VideoTrees
from vizir.paths import shown
from vizir.search.query import whole_number
from vizir.search.where import Where, WhereLike, where_from

_COLLECTIONS_KEPT = 4
_VIDEOS_KEPT = 16


class Atlas:
    """Maps are built when first opened, and kept until the library changes. Threads may share it.

    A path names the cells that were opened from the top, as "3.17". The same items give the same maps.
    """

    def __init__(self, library: Library) -> None:
        self._library = library
        self._collections = lru_cache(_COLLECTIONS_KEPT)(self._collection)
        self._videos = lru_cache(_VIDEOS_KEPT)(self._video)

    def collection_map(self, where: WhereLike = None, path: str = "") -> Map:
        """A map of the content tree of the items that pass a filter."""
        route, tree = route_of(path), self._collections(self._library.revision(), where_from(where))
        cells = []
        for cell, (members, central) in tree.clusters(route).items():
            item = tree.item(central)
            cells.append(cell_at(cell, item.id, len(members), item.time))
        return map_at(route, cells)

    def content_map(self, video: ItemLike, path: str = "") -> Map:
        """A map of a video's shots. A cell has the times of the shot that it shows."""
        return self._trees(video).content_map(route_of(path))

    def time_map(self, video: ItemLike, path: str = "") -> Map:
        """A map of frames. The cells split its interval, and each shows its middle frame."""
        return self._trees(video).time_map(route_of(path))

    def switch(self, video: ItemLike, tree: Tree, path: str, cell: int) -> Match:
        """The cell of the other tree that corresponds to one of `tree`."""
        if tree not in ("time", "content"):
            raise InvalidArgumentError(f'A tree is "time" or "content", not {tree!r:.80}.')
        trees = self._trees(video)
        find = trees.in_content_tree if tree == "time" else trees.in_time_tree
        return find(route_of(path), whole_number("cell", cell))

    def _trees(self, video: ItemLike) -> VideoTrees:
        if not (item := self._library.item(video)).video:
            raise InvalidArgumentError(f"{shown(item.path)} is not a video.")
        return self._videos(self._library.revision(), item.video)

    # The revision only serves as part of the key under which a tree is kept.
    def _collection(self, revision: str, where: Where) -> ItemTree:
        return ItemTree(self._library, self._library.ids_where(where))

    def _video(self, revision: str, id: str) -> VideoTrees:
        return VideoTrees(self._library, self._library.item(Reference(id)))
