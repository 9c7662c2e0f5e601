"""Groups of copies."""

from msgspec import Struct

from vizir.items import Hit
from vizir_gateway.http.api.browsing import Paging
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway

api = Endpoints()


class DuplicatePaging(Paging):
    turned: bool = False


class DuplicatePage(Struct):
    total: int
    groups: list[list[Hit]]
    notes: tuple[str, ...]


@api("GET", "/duplicates")
def duplicates(gateway: Gateway, query: DuplicatePaging) -> DuplicatePage:
    """A page of the groups of copies, the largest first. Each has one hit for each file, the best first."""
    found = gateway.library.duplicates(
        query.where(), turned=query.turned, offset=query.offset, limit=query.limit
    )
    return DuplicatePage(found.total, list(map(list, found)), found.notes)
