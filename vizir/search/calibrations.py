"""Statistics are taken once and frozen in the store, so that distances keep their meaning as items arrive."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from vizir.columns.block import id_list
from vizir.descriptors.catalogue import identity
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError, StoreError
from vizir.measures.calibration import Calibration
from vizir.measures.catalogue import bind_measure
from vizir.search.plan import Scan, Scanner, WeightedSum
from vizir.search.rows import stored_rows
from vizir.search.scoring import Space
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.records import Change, Document

CALIBRATION = "calibration"
SAMPLE = 5000
FEWEST_TO_FREEZE = 50  # Statistics of fewer items follow the library as it grows.


class Calibrations:
    """Those of a library at one revision."""

    def __init__(self, store: Store, scanner: Scanner) -> None:
        self._store = store
        self._scanner = scanner
        self._known: dict[Descriptor, Calibration] = {}

    def __call__(self, descriptor: Descriptor) -> Calibration:
        if descriptor not in self._known:
            self._known[descriptor] = self._frozen(descriptor) or self._first(descriptor)
        return self._known[descriptor]

    def renew(self, descriptors: Iterable[Descriptor]) -> int:
        """Takes the statistics again, and returns their version."""
        versions = [d.body.get("version") for d in self._store.documents(CALIBRATION) if d.body]
        version = 1 + max((each for each in versions if isinstance(each, int)), default=0)
        documents = [_document(descriptor, self._taken(descriptor), version) for descriptor in descriptors]
        if not documents:
            raise InvalidArgumentError("The library has no descriptions to take statistics of.")
        self._store.write(Change(documents=documents))
        return version

    def _frozen(self, descriptor: Descriptor) -> Calibration | None:
        if not (document := self._store.document(CALIBRATION, identity(descriptor))) or not document.body:
            return None
        with suppress(KeyError, TypeError, ValueError):
            if (calibration := Calibration.from_dict(document.body["statistics"])).fits(descriptor):
                return calibration
        raise StoreError(
            f"The library's statistics of {descriptor.label} are damaged, or need a newer VizIR. "
            "To take them afresh: vizir calibrate"
        )

    def _first(self, descriptor: Descriptor) -> Calibration:
        document = _document(descriptor, self._taken(descriptor), 1)
        assert document.body
        # Read back from its stored form, so that this query and later ones use the very same numbers.
        calibration = Calibration.from_dict(document.body["statistics"])
        if calibration.items >= FEWEST_TO_FREEZE:
            with suppress(StoreError):  # A read-only library cannot grow either.
                self._store.write(Change(documents=[document]))
        return calibration

    def _taken(self, descriptor: Descriptor) -> Calibration:
        # All scores tie, so this gives the lowest ids. Ids are hashes, which makes them a fair sample.
        blank = np.full((1, descriptor.length), descriptor.value_range[1], descriptor.dtype)
        space = Space()
        space.distance_to(blank[0], bind_measure(descriptor, "city-block"))
        scan = Scan(space.dimensions, WeightedSum({}), SAMPLE, where=Where(level=("shot",)))
        [sample] = self._scanner.scan([scan])
        values, present = stored_rows(self._store, id_list(sample.ids), [descriptor])[descriptor]
        return Calibration.of(descriptor, values[present] if present.any() else blank)


def _document(descriptor: Descriptor, calibration: Calibration, version: int) -> Document:
    return Document(
        CALIBRATION, identity(descriptor), {"version": version, "statistics": calibration.to_dict()}
    )
