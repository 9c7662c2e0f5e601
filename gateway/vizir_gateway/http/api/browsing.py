"""What a library holds."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from vizir.indexing.report import Problem
from vizir.items import Item
from vizir.library.status import Status
from vizir.listing import PluginInfo
from vizir.search.where import Where
from vizir.store.records import ItemId
from vizir_gateway.http import limits
from vizir_gateway.http.api.searching import Count
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.keys import filters, key

api = Endpoints()

Limit = Annotated[int, Meta(ge=0, le=limits.MOST_ITEMS)]


class Filter(Struct, forbid_unknown_fields=True):
    folder: list[str] = []
    collection: list[str] = []
    tag: list[str] = []
    kind: list[str] = []
    date: str | None = None
    size: str | None = None
    width: str | None = None
    height: str | None = None
    missing: bool | None = None
    video: ItemId | None = None
    level: list[str] = []

    def where(self) -> Where:
        return filters({name: value for name, value in asdict(self).items() if name in _FILTERS})


class Paging(Filter):
    offset: Count = 0
    limit: Limit = 100


class Sampling(Filter):
    k: Limit = 20
    seed: Count | None = None


class ItemPage(Struct):
    total: int
    items: list[Item]


class Keys(Struct, forbid_unknown_fields=True):
    """Ids, names of descriptions, or full paths of files and folders."""

    items: list[str]


class ItemDescription(Struct):
    values: list[float]
    fields: dict[str, Any]


_FILTERS = Filter.__struct_fields__


@api("GET", "/status")
def status(gateway: Gateway) -> Status:
    """A summary of the library."""
    return gateway.library.status()


@api("GET", "/problems")
def problems(gateway: Gateway) -> list[Problem]:
    """The files that failed or were skipped, with the reasons."""
    return gateway.library.problems()


@api("GET", "/plugins")
def plugins(gateway: Gateway) -> list[PluginInfo]:
    """The descriptors and measures that are installed."""
    return gateway.library.plugins()


@api("GET", "/items")
def items(gateway: Gateway, query: Paging) -> ItemPage:
    """A page of the items that pass a filter, in order of id, and how many pass."""
    where = query.where()
    return ItemPage(gateway.library.count(where), gateway.library.items(where, query.offset, query.limit))


@api("GET", "/sample")
def sample(gateway: Gateway, query: Sampling) -> list[Item]:
    """Different items at random."""
    return gateway.library.sample(query.k, query.where(), query.seed)


@api("POST", "/ids")
def ids(gateway: Gateway, body: Keys) -> list[str]:
    """The ids that paths and names stand for."""
    return gateway.library.ids(list(map(key, body.items)))


@api("GET", "/items/{id}")
def item(gateway: Gateway, id: ItemId) -> Item:
    """One item."""
    return gateway.library.item(key(id))


@api("GET", "/items/{id}/shots")
def shots(gateway: Gateway, id: ItemId) -> list[Item]:
    """The shots of a video, in order of time."""
    return gateway.library.shots(key(id))


@api("GET", "/items/{id}/descriptions")
def descriptions(gateway: Gateway, id: ItemId) -> dict[str, ItemDescription]:
    """What the library holds on an item, by descriptor."""
    found = gateway.library.descriptions(key(id))
    return {name: ItemDescription(each.values.tolist(), each.to_dict()) for name, each in found.items()}
