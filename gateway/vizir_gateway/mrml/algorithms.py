"""Schemes, descriptors and feedback models as MRML's algorithms, with their property sheets."""

import re
from dataclasses import dataclass, field
from typing import Any

from vizir.search.preparing import CUBES
from vizir.search.query import check_text
from vizir.search.reranking import DEFAULT_DEPTH
from vizir.search.schemes import Scheme
from vizir_gateway.mrml.reading import Element, count, is_true
from vizir_gateway.mrml.writing import tag

DEFAULT_ALGORITHM = "adefault"
WORDS = "query-text"
_RERANK = "rerank-depth"
_USUAL_PERCENT, _MOST_PERCENT = 100, 400


def identifier(name: str) -> str:
    """Only letters, digits, - and _. Different names stay different."""
    return re.sub(r"[^A-Za-z0-9-]", lambda other: f"_{ord(other[0]):x}_", name)


@dataclass(frozen=True)
class Settings:
    weights: dict[str, float] | None = None  # None leaves the scheme as it is.
    rerank: int = 0
    words: str = ""


@dataclass(frozen=True)
class Algorithm:
    id: str
    name: str
    scheme: Scheme = field(repr=False)  # What its sliders weigh.
    scheme_name: str | None = None  # Or a descriptor. None is as much of the default as the library has.
    model: str | None = None
    takes_words: bool = False

    def property_sheet(self) -> str:
        items = [self._slider(_RERANK, "Candidates to re-rank", 0, DEFAULT_DEPTH, 100)]
        if self.takes_words:
            items.insert(0, self._item(WORDS, "Words to find", "textual", {"send-value": ""}))
        for member in self.scheme.weights:
            key = identifier(member)
            switch = {"send-value": "no", "send-boolean-inverted": "yes"}
            items += [
                self._item(f"skip-{key}", f"Use {member}", "set-element", switch),
                self._slider(f"weight-{key}", f"Weight of {member} (%)", _USUAL_PERCENT, _MOST_PERCENT, 10),
            ]
        root = {
            "property-sheet-id": f"p-{self.id}",
            "caption": "Settings",
            "property-sheet-type": "subset",
            "send-type": "none",
            "minsubsetsize": 0,
            "maxsubsetsize": len(items),
        }
        return tag("property-sheet", root, items)

    def settings_in(self, element: Element) -> Settings:
        weights = {}
        for member, weight in self.scheme.weights.items():
            key = identifier(member)
            percent = count(element, f"weight-{key}", _USUAL_PERCENT, _MOST_PERCENT)
            if percent and not is_true(element, f"skip-{key}"):
                weights[member] = weight * (percent / _USUAL_PERCENT)
        # A form with no box ticked has chosen nothing.
        is_changed = weights and weights != self.scheme.weights
        depth = count(element, _RERANK, 0, DEFAULT_DEPTH)
        # A session keeps them, so they must be short.
        words = check_text(element.get(WORDS)) if element.get(WORDS, "").strip() else ""
        return Settings(weights if is_changed else None, depth, words)

    def options(self, settings: Settings, roles: list[str]) -> dict[str, Any]:
        """The fields of a query whose examples have these roles."""
        options: dict[str, Any] = {"rerank": settings.rerank if "like" in roles else 0}
        # One positive example is no feedback, and must come first with similarity 1.
        if roles != ["like"] or self.model == CUBES:
            options["model"] = self.model
        if settings.weights:
            skipped = self.scheme.weights.keys() - settings.weights.keys()
            options["descriptors"] = settings.weights
            options["measures"] = {d: name for d, name in self.scheme.measures.items() if d not in skipped}
            options["scales"] = {d: scale for d, scale in self.scheme.scales.items() if d not in skipped}
        elif self.scheme_name:
            options["descriptors"] = {self.scheme_name: 1.0}
        return options

    def _slider(self, name: str, caption: str, start: int, most: int, step: int) -> str:
        scale = {"send-value": start, "from": 0, "to": most, "step": step}
        return self._item(name, caption, "numeric", scale)

    def _item(self, name: str, caption: str, kind: str, more: dict[str, Any]) -> str:
        attributes = {"property-sheet-id": f"p-{self.id}-{name}", "caption": caption}
        attributes |= {"property-sheet-type": kind, "send-type": "attribute", "send-name": name}
        return tag("property-sheet", attributes | more)
