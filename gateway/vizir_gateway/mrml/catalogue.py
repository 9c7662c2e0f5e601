"""What a library offers to MRML clients: collections, algorithms and descriptors."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from vizir.errors import InvalidArgumentError
from vizir.library.interface import Library
from vizir.parameters import parse
from vizir.search.preparing import MODELS
from vizir.search.schemes import Scheme
from vizir.search.where import Where
from vizir_gateway.mrml.algorithms import DEFAULT_ALGORITHM, Algorithm, identifier
from vizir_gateway.mrml.writing import tag

WHOLE_LIBRARY = "library"
# Every algorithm fits every collection.
_PARADIGMS = tag("query-paradigm-list", children=[tag("query-paradigm")])


@dataclass(frozen=True)
class Collection:
    id: str
    name: str
    size: int
    where: Where


@dataclass(frozen=True)
class _Offer:
    collections: dict[str, Collection]
    algorithms: dict[str, Algorithm]
    descriptors: dict[str, str]


class Catalogue:
    """The library is asked again for every list, and for an id that is not known yet."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._offer = _Offer({}, {}, {})

    def collection(self, id: str) -> Collection:
        return self._find("collection", id, lambda offer: offer.collections.get(id))

    def algorithm(self, id: str) -> Algorithm:
        return self._find("algorithm", id, lambda offer: offer.algorithms.get(id))

    def descriptor(self, name: str) -> str:
        """Our spelling of a name such as "ColorLayout"."""
        return self._find("descriptor", name, lambda offer: offer.descriptors.get(_plain(name)))

    def collection_list(self) -> str:
        listed = [
            tag(
                "collection",
                {
                    "collection-id": found.id,
                    "collection-name": found.name,
                    "cui-number-of-images": found.size,
                },
                [_PARADIGMS],
            )
            for found in self._renew().collections.values()
        ]
        return tag("collection-list", children=listed)

    def algorithm_list(self, collection: Collection) -> str:
        listed = [
            tag(
                "algorithm",
                {
                    "algorithm-id": found.id,
                    "algorithm-type": found.id,
                    "algorithm-name": found.name,
                    "collection-id": collection.id,
                },
                [_PARADIGMS, found.property_sheet()],
            )
            for found in self._renew().algorithms.values()
        ]
        return tag("algorithm-list", children=listed)

    def _find[Found](self, kind: str, name: str, pick: Callable[[_Offer], Found | None]) -> Found:
        if found := pick(self._offer) or pick(self._renew()):
            return found
        raise InvalidArgumentError(f"This library has no {kind} {name!r:.80}.")

    def _renew(self) -> _Offer:
        status = self._library.status()
        collections = [Collection(WHOLE_LIBRARY, "All images", status.items, Where())] + [
            Collection(f"c-{identifier(name)}", name, size, Where(collection=(name,)))
            for name, size in sorted(status.collections.items())
        ]
        labels = [descriptor.name for descriptor in status.descriptors if descriptor.usable]
        held = {parse(label)[0] for label in labels}
        descriptors = {_plain(name): name for name in (*held, *labels)}
        if "scalable-color" in held:
            # The VizIR paper's example asks for this, and Scalable Color is MPEG-7's colour histogram.
            descriptors.setdefault(_plain("ColorHistogram"), "scalable-color")
        worded = {parse(descriptor.name)[0] for descriptor in status.descriptors if descriptor.takes_words}
        algorithms = [
            replace(algorithm, takes_words=any(parse(name)[0] in worded for name in algorithm.scheme.weights))
            for algorithm in _algorithms(self._library.schemes(), labels)
        ]
        self._offer = offer = _Offer(
            {collection.id: collection for collection in collections},
            {algorithm.id: algorithm for algorithm in algorithms},
            descriptors,
        )
        return offer


def _algorithms(schemes: Mapping[str, Scheme], labels: list[str]) -> list[Algorithm]:
    """Without the schemes that need a descriptor which no item has."""
    usable = {parse(label)[0] for label in labels}
    for _ in schemes:  # They nest, in any order.
        usable |= {name for name, scheme in schemes.items() if _within(scheme, usable) == scheme}
    default = _within(schemes["default"], usable)
    return [
        Algorithm(DEFAULT_ALGORITHM, "Default", default),
        *(
            Algorithm(f"scheme-{identifier(name)}", f"Scheme: {name}", scheme, scheme_name=name)
            for name, scheme in schemes.items()
            if name in usable and name != "default"
        ),
        *(Algorithm(f"model-{name}", f"Feedback: {name}", default, model=name) for name in MODELS),
        *(
            Algorithm(f"descriptor-{identifier(label)}", f"Descriptor: {label}", Scheme({label: 1}), label)
            for label in labels
        ),
    ]


def _within(scheme: Scheme, usable: set[str]) -> Scheme:
    return Scheme(
        {name: weight for name, weight in scheme.weights.items() if parse(name)[0] in usable},
        {name: measure for name, measure in scheme.measures.items() if parse(name)[0] in usable},
        {name: scale for name, scale in scheme.scales.items() if parse(name)[0] in usable},
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()
