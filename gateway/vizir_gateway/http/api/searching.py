"""Searches, in all their forms."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from msgspec import Meta, Struct
from msgspec.structs import asdict

from vizir.duplicates.records import FoldedHit
from vizir.errors import InvalidArgumentError
from vizir.items import Hit, Hits
from vizir.search.feedback import MODELS
from vizir.search.logic import condition_from
from vizir.search.logic.expression import Axis, Expression
from vizir.search.plan import Step
from vizir.search.query import MOST_EXAMPLES, MOST_QUERIES, Example, Fold, Query, Role, Transform
from vizir.search.schemes import weights_from
from vizir.store.records import ItemId
from vizir_gateway.http import limits
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.keys import filters, key
lazy from vizir_services.library.limits import check_results

api = Endpoints()

Count = Annotated[int, Meta(ge=0, lt=2**53)]
Descriptors = str | list[str] | dict[str, float] | None
Filters = Annotated[dict[str, Any], Meta(description='As people write them: {"date": "2019..2021"}.')]


class ExampleRequest(Struct, forbid_unknown_fields=True):
    """One of item, upload, content, text and values. A crop is left, top, right and bottom, in pixels."""

    item: ItemId | None = None
    upload: ItemId | None = None
    content: bytes | None = None
    text: str | None = None
    values: dict[str, list[float]] | None = None
    crop: tuple[Count, Count, Count, Count] | None = None
    name: str = ""
    role: Role = "like"
    weight: float = 1.0
    descriptors: tuple[str, ...] | None = None


class SearchRequest(Struct, forbid_unknown_fields=True):
    """The options are those of `Library.search`. A condition names examples by number (#1) or by item id."""

    examples: Annotated[list[ExampleRequest], Meta(max_length=MOST_EXAMPLES)]
    k: Count | None = 20
    offset: Count = 0
    descriptors: Descriptors = None
    measure: str | None = None
    measures: dict[str, str] = {}
    scales: dict[str, float] = {}
    where: Filters = {}
    max_distance: float | None = None
    model: str | None = None
    transform: Transform = "linear"
    condition: str | Expression | None = None
    rerank: bool | Count = False
    coordinates: bool = False
    axes: tuple[Axis, ...] = ()
    explain: bool = False
    shortcuts: bool = True
    partial: bool = False
    fold: Fold = "shot"


class Batch(Struct, forbid_unknown_fields=True):
    queries: Annotated[list[SearchRequest], Meta(max_length=MOST_QUERIES)]


class Results(Struct):
    hits: list[Hit]
    notes: tuple[str, ...]
    steps: tuple[Step, ...]
    condition: str | None

    @classmethod
    def of(cls, hits: Hits) -> Self:
        return cls(list(hits), hits.notes, hits.steps, hits.condition)


class FoldedResults(Results):
    hits: list[FoldedHit]  # type: ignore[assignment]


class Ranking(Struct):
    ids: list[str]
    distances: list[float]


@api("POST", "/search")
def search(gateway: Gateway, body: SearchRequest) -> Results:
    """The items most like the examples, best first."""
    return search_batch(gateway, Batch([body]))[0]


@api("POST", "/search/folded")
def search_folded(gateway: Gateway, body: SearchRequest) -> FoldedResults:
    """A search with one hit for a picture and its duplicates, which are in the hit's `copies`."""
    return FoldedResults.of(gateway.library.run_folded(_queries(gateway, [body], limits.MOST_ITEMS)[0]))


@api("POST", "/search/batch")
def search_batch(gateway: Gateway, body: Batch) -> list[Results]:
    """Several searches in one pass over the library."""
    queries = _queries(gateway, body.queries, limits.MOST_ITEMS)
    return list(map(Results.of, gateway.library.run_batch(queries)))


@api("POST", "/rank")
def rank(gateway: Gateway, body: SearchRequest) -> Ranking:
    """Only ids and distances, for long rankings."""
    return rank_batch(gateway, Batch([body]))[0]


@api("POST", "/rank/batch")
def rank_batch(gateway: Gateway, body: Batch) -> list[Ranking]:
    """Several rankings in one pass over the library."""
    queries = _queries(gateway, body.queries, limits.MOST_RANKED)
    return [Ranking(ids, distances.tolist()) for ids, distances in gateway.library.rank_batch(queries)]


@api("POST", "/expression")
def to_expression(gateway: Gateway, body: SearchRequest) -> SearchRequest:
    """A logical query that finds exactly the hits of a merged one."""
    query = gateway.library.to_expression(_queries(gateway, [body], limits.MOST_ITEMS)[0])
    examples = [ExampleRequest(**asdict(example)) for example in query.examples]
    changed: dict[str, Any] = {"examples": examples, "where": body.where}
    return SearchRequest(**asdict(query) | changed)


@api("GET", "/models")
def models(gateway: Gateway) -> dict[str, str]:
    """The feedback models, each with a line on what it does."""
    return dict(MODELS)


def _queries(gateway: Gateway, requests: Sequence[SearchRequest], most: int) -> list[Query]:
    queries = [_query(gateway, request) for request in requests]
    if sum(most + 1 if query.k is None else query.k for query in queries) > most:
        check_results(gateway.library, queries, most)
    return queries


def _query(gateway: Gateway, request: SearchRequest) -> Query:
    examples = [_example(gateway, example) for example in request.examples]

    def position_of(name: object) -> int:
        # Unlike `Library.query`, this never opens a file that a condition names.
        examples.append(Example(item=gateway.library.item(key(str(name))).id, role="neutral"))
        return len(examples) - 1

    condition = condition_from(request.condition, position_of) if request.condition else None
    read: dict[str, Any] = {
        "examples": tuple(examples),
        "descriptors": None if request.descriptors is None else weights_from(request.descriptors),
        "where": filters(request.where),
        "condition": condition,
    }
    return Query(**asdict(request) | read)


def _example(gateway: Gateway, request: ExampleRequest) -> Example:
    fields = asdict(request)
    if (upload := fields.pop("upload")) is not None:
        if request.content is not None:
            raise InvalidArgumentError("An example has an upload or content, not both.")
        fields["content"] = gateway.uploads.get(upload)
    return Example(**fields)
