"""The maps by which videos and collections are browsed."""

from vizir.maps.records import Map
from vizir_gateway.http.api.browsing import Filter
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway

api = Endpoints()


class ContentPlace(Filter):
    path: str = ""


@api("GET", "/maps/content")
def content_map(gateway: Gateway, query: ContentPlace) -> Map:
    """A map of the items that pass a filter."""
    return gateway.atlas.collection_map(query.where(), query.path)
