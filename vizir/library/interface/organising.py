"""The part of every library that labels and removes items, and keeps schemes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from vizir.labels import label_name
from vizir.library.arguments import (
    Items,
    references_from,
)
from vizir.library.references import Reference
from vizir.search.schemes import Scheme, Weights, scales_from, weights_from
from vizir.store.records import LabelKind


class Organising(ABC):
    def tag(self, items: Items, tag: str) -> int:
        """Tag items, or all those in a folder. Returns their number."""
        return self._label("tag", label_name(tag), references_from(items), True)

    def untag(self, items: Items, tag: str) -> int:
        return self._label("tag", label_name(tag), references_from(items), False)

    def add_to_collection(self, items: Items, collection: str) -> int:
        """An item may be in several collections."""
        return self._label("collection", label_name(collection), references_from(items), True)

    def remove_from_collection(self, items: Items, collection: str) -> int:
        return self._label("collection", label_name(collection), references_from(items), False)

    def remove(self, items: Items) -> int:
        """Forget items with their tags, and return how many went. No file is touched.

        Given a path, an item that another file also holds stays.
        """
        return self._remove(references_from(items))

    def save_scheme(
        self,
        name: str,
        descriptors: Weights,
        measures: Mapping[str, str] | None = None,
        scales: Mapping[str, float] | None = None,
    ) -> None:
        """Name a weighted set of descriptors or schemes. Saving `default` changes the library's default."""
        self._save_scheme(name, Scheme(weights_from(descriptors), dict(measures or {}), scales_from(scales)))

    def delete_scheme(self, name: str) -> None:
        self._save_scheme(name, None)

    @abstractmethod
    def schemes(self) -> dict[str, Scheme]:
        """Built-in and saved."""

    @abstractmethod
    def calibrate(self) -> int:
        """Take afresh the statistics that some measures use. Returns their version."""

    @abstractmethod
    def remove_missing(self) -> int:
        """Forget the items whose files were all missing when last looked for. Returns how many went."""

    @abstractmethod
    def _label(self, kind: LabelKind, name: str, references: list[Reference], attach: bool) -> int: ...

    @abstractmethod
    def _remove(self, references: list[Reference]) -> int: ...

    @abstractmethod
    def _save_scheme(self, name: str, scheme: Scheme | None) -> None: ...
