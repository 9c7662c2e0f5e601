"""Answers query-step and logicalQuery."""

from collections.abc import Iterable
from functools import partial

from vizir.errors import InvalidArgumentError
from vizir.items import Item
from vizir.library.interface import Library
from vizir.search.query import MOST_EXAMPLES, Example, Query
from vizir_gateway.mrml.algorithms import WORDS, Settings
from vizir_gateway.mrml.catalogue import Catalogue, Collection
from vizir_gateway.mrml.locations import Locations
from vizir_gateway.mrml.logical import logical_query
from vizir_gateway.mrml.reading import Element, count, number
from vizir_gateway.mrml.sessions import Configuration
from vizir_gateway.mrml.writing import tag

USUAL_RESULTS, MOST_RESULTS = 20, 1000
NOT_CONFIGURED = "The session's last configure-session failed. Configure it again."
_LEAST_WEIGHT = 1e-9


class Searcher:
    def __init__(self, library: Library, catalogue: Catalogue, locations: Locations) -> None:
        self._library = library
        self._catalogue = catalogue
        self._locations = locations

    def query_step(self, request: Element, configured: Configuration | None) -> str:
        algorithm_id = request.get("algorithm-id") or (configured and configured.algorithm)
        named = request.get("collection-id") or request.get("collection")
        collection_id = named or (configured and configured.collection)
        if not (algorithm_id and collection_id):
            raise InvalidArgumentError(NOT_CONFIGURED)
        algorithm = self._catalogue.algorithm(algorithm_id)
        collection = self._catalogue.collection(collection_id)
        size = count(request, "result-size", USUAL_RESULTS, MOST_RESULTS)
        cutoff = number(request, "result-cutoff", 0)
        settings = configured.settings if configured and configured.algorithm == algorithm.id else Settings()
        examples = []
        if request.get("query-type") != "at-random":
            words = request.get(WORDS, settings.words).strip()
            examples = self._examples(request, collection) + ([Example(text=words)] if words else [])
        if not examples:
            sample = self._library.sample(size, collection.where) if size else []
            return self._result(((item, 1.0) for item in sample), cutoff)
        options = algorithm.options(settings, [example.role for example in examples])
        return self._run(Query(tuple(examples), size, where=collection.where, **options), cutoff)

    def logical_query(self, request: Element, configured: Configuration | None) -> str:
        if configured is None:
            raise InvalidArgumentError(NOT_CONFIGURED)
        collection = self._catalogue.collection(configured.collection)
        item_at = partial(self._item_at, collection)
        query = logical_query(request, item_at, self._catalogue.descriptor, collection.where, MOST_RESULTS)
        return self._run(query, 0)

    def _examples(self, request: Element, collection: Collection) -> list[Example]:
        judgements = request.findall("user-relevance-element-list/user-relevance-element")
        judged = [(one, relevance) for one in judgements if (relevance := number(one, "user-relevance", 0))]
        if len(judged) > MOST_EXAMPLES:
            raise InvalidArgumentError(f"A query has at most {MOST_EXAMPLES:,} examples.")
        return [
            Example(
                item=self._item_at(collection, one.get("image-location", "")),
                role="like" if relevance > 0 else "unlike",
                weight=min(max(abs(relevance), _LEAST_WEIGHT), 1.0),
            )
            for one, relevance in judged
        ]

    def _item_at(self, collection: Collection, location: str) -> str:
        item = self._locations.find(location, self._library.look_up)
        if item is None or not set(collection.where.collection) <= set(item.collections):
            raise InvalidArgumentError("An example is not an image of the collection.")
        return item.id

    def _run(self, query: Query, cutoff: float) -> str:
        hits = self._library.run(query)
        return self._result(((hit, min(max(1 - hit.distance, 0), 1)) for hit in hits), cutoff)

    def _result(self, ranking: Iterable[tuple[Item, float]], cutoff: float) -> str:
        lines: dict[str, str] = {}
        for item, similarity in ranking:
            location = self._locations.image(item)
            if round(similarity, 6) >= cutoff and location not in lines:
                # Locations are percent-encoded, which leaves nothing to escape.
                lines[location] = (
                    f'<query-result-element calculated-similarity="{similarity:.6f}" '
                    f'image-location="{location}" thumbnail-location="{self._locations.thumbnail(item)}"/>\n'
                )
        return tag("query-result", children=[tag("query-result-element-list", children=lines.values())])
