"""The maps by which videos and collections are browsed."""

from msgspec import Struct
from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.maps.records import Map, Match, Tree
from vizir.search.where import Where
from vizir.store.records import ItemId
from vizir_gateway.http.api.browsing import Filter
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.keys import key

api = Endpoints()


class TimePlace(Struct, forbid_unknown_fields=True):
    path: str = ""


class ContentPlace(Filter):
    video: ItemId | None = None
    path: str = ""


class CellPlace(Struct, forbid_unknown_fields=True):
    video: ItemId
    tree: Tree
    cell: int
    path: str = ""


@api("GET", "/maps/time/{id}")
def time_map(gateway: Gateway, id: ItemId, query: TimePlace) -> Map:
    """A map of a video's frames. `path` names the cells that were opened from the top, as 3.17."""
    return gateway.atlas.time_map(key(id), query.path)


@api("GET", "/maps/content")
def content_map(gateway: Gateway, query: ContentPlace) -> Map:
    """A map of a video's shots, or of the items that pass a filter."""
    if query.video is None:
        return gateway.atlas.collection_map(query.where(), query.path)
    if replace(query.where(), video=None) != Where():
        raise InvalidArgumentError("Give a video or filters, not both.")
    return gateway.atlas.content_map(key(query.video), query.path)


@api("GET", "/maps/switch")
def switch_tree(gateway: Gateway, query: CellPlace) -> Match:
    """The cell of the other tree that corresponds to one of `tree`."""
    return gateway.atlas.switch(key(query.video), query.tree, query.path, query.cell)
