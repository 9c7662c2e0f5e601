"""Decides which descriptors a query uses, given what the library holds."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from weakref import proxy

import msgspec

from vizir.descriptors.catalogue import DESCRIPTORS, find_descriptor, identity
from vizir.descriptors.contract import Descriptor
from vizir.descriptors.extraction import describes_text, needs_preparing, pinned
from vizir.descriptors.stored import check_layout, installed_form
from vizir.errors import InvalidArgumentError
from vizir.parameters import parse
from vizir.search.query import Query
from vizir.search.schemes import (
    BUILT_IN,
    Member,
    Scheme,
    flatten,
    normalised,
    weights_from,
    with_measures,
    with_scales,
)
from vizir.store.documents import readable_bodies
from vizir.store.interface import Store
from vizir.store.records import Document
from vizir.store.video_parts import MARKS

SCHEME = "scheme"
TEXT = "text"  # The scheme for words.


def saved_schemes(store: Store) -> dict[str, Scheme]:
    return readable_bodies(store, SCHEME, Scheme)


def scheme_document(name: str, scheme: Scheme | None) -> Document:
    return Document(SCHEME, name, msgspec.to_builtins(scheme))


class Holdings:
    """The descriptors and schemes of a library at one revision."""

    def __init__(self, store: Store) -> None:
        self.schemes: Mapping[str, Scheme] = saved_schemes(store)
        self._known = store.descriptors()
        self._profiles = store.profile_counts()
        self._present = {identity for profile in self._profiles for identity in profile}
        self.has_video = MARKS["video"] in self._present
        self._present -= set(MARKS.values())
        # A cycle would keep each revision's holdings until the collector runs, which in a server is seldom.
        self._members = lru_cache(maxsize=256)(partial(Holdings._find_members, proxy(self)))

    def to_index(self, weights: dict[str, float] | None, is_trusted: bool = False) -> list[Descriptor]:
        """Trust covers what `weights` spell out. What the library holds may have come from anyone."""
        members = flatten(Scheme(weights_from(weights)), self.schemes)
        spelled = {find_descriptor(s) for s, weight in (weights or {}).items() if weight and parse(s)[1]}
        descriptors = []
        for member in members:
            if is_trusted and member.descriptor in spelled:
                descriptors.append(pinned(member.descriptor, is_trusted=True))
            else:
                descriptors.append(pinned(self._pinned_form(member.descriptor), is_trusted=False))
        for descriptor in descriptors:
            check_layout(descriptor, self._known)
        return descriptors

    def members(self, query: Query) -> list[Member]:
        chosen = query.descriptors
        if added := self.added_for_words(query):
            chosen = (chosen or {}) | {added.label: sum((chosen or {}).values()) or 1.0}
        weights = None if chosen is None else tuple(chosen.items())
        members = self._members(weights, query.measure, tuple(query.measures.items()))
        return with_scales(members, query.scales) if query.scales else members

    def added_for_words(self, query: Query) -> Descriptor | None:
        """The library's descriptor for words, if the query has words and names none that takes them."""
        if not query.has_words:
            return None
        if query.descriptors and any(describes_text(m.descriptor) for m in self.chosen(query.descriptors)):
            return None
        if not (descriptors := list(filter(describes_text, self.usable()))):
            raise InvalidArgumentError(
                "No item is indexed for search by words in the installed version. "
                f"Index with the {TEXT} scheme first: vizir index PATH -d {TEXT}"
            )
        return min(descriptors, key=lambda descriptor: (descriptor.name != TEXT, descriptor.label != TEXT))

    def chosen(self, weights: dict[str, float] | None) -> list[Member]:
        """The members of a query that names only these weights."""
        return self._members(None if weights is None else tuple(weights.items()), None, ())

    def held(self, spelling: str) -> Descriptor:
        """One descriptor, which some item must have."""
        return self._members(((find_descriptor(spelling).label, 1.0),), None, ())[0].descriptor

    def among(self, descriptors: list[Descriptor], names: Iterable[str]) -> list[Descriptor]:
        """Those `descriptors` that the names of descriptors or schemes stand for."""
        named = {
            self._held_form(member.descriptor)
            for member in flatten(Scheme(weights_from(names)), self.schemes)
        }
        return [descriptor for descriptor in descriptors if descriptor in named]

    def _find_members(
        self,
        weights: tuple[tuple[str, float], ...] | None,
        measure: str | None,
        measures: tuple[tuple[str, str], ...],
    ) -> list[Member]:
        members = flatten(Scheme(weights_from(None if weights is None else dict(weights))), self.schemes)
        members = [replace(member, descriptor=self._held_form(member.descriptor)) for member in members]
        if self._present:
            held = [member for member in members if identity(member.descriptor) in self._present]
            if weights is None:
                held = held or [Member(descriptor, 1) for descriptor in self.usable()]
            # A built-in scheme may have grown since the library was indexed.
            is_strict = any(
                name not in BUILT_IN or name in DESCRIPTORS.entry_points for name, _ in weights or ()
            )
            if not held or (is_strict and len(held) < len(members)):
                raise _not_indexed([member.descriptor for member in members if member not in held], weights)
            members = held
        elif costly := [member.descriptor for member in members if needs_preparing(member.descriptor)]:
            raise _not_indexed(costly, weights)  # Searching an empty library is no reason for a download.
        for member in members:
            check_layout(member.descriptor, self._known)
        members = [replace(member, measure=measure or member.measure) for member in normalised(members)]
        return with_measures(members, dict(measures))

    def _held_form(self, descriptor: Descriptor) -> Descriptor:
        """A bare name stands for the parameters that the library was indexed with."""
        descriptor = self._pinned_form(descriptor)
        if identity(descriptor) in self._present or descriptor.label != descriptor.name:
            return descriptor
        return next(iter(self.usable(descriptor.name)), descriptor)

    def _pinned_form(self, descriptor: Descriptor) -> Descriptor:
        """Of the held forms that it stands for, the one that most items have."""
        if identity(descriptor) in self._present or type(descriptor).stands_for is Descriptor.stands_for:
            return descriptor
        forms = filter(descriptor.stands_for, self.usable(descriptor.name))
        return max(forms, key=self._count, default=descriptor)

    def _count(self, descriptor: Descriptor) -> int:
        return sum(count for profile, count in self._profiles.items() if identity(descriptor) in profile)

    def usable(self, name: str | None = None) -> list[Descriptor]:
        stored = [self._known[key] for key in sorted(self._present) if name in (None, self._known[key].name)]
        held = [descriptor for descriptor in map(installed_form, stored) if descriptor]
        return [descriptor for descriptor in held if not any(other.supersedes(descriptor) for other in held)]


def _not_indexed(
    lacking: list[Descriptor], asked: Iterable[tuple[str, float]] | None
) -> InvalidArgumentError:
    labels = [descriptor.label for descriptor in lacking]
    options = " ".join(f"-d {shlex.quote(name)}" for name in dict(asked or ()) or labels)
    return InvalidArgumentError(
        f"No item has {', '.join(labels)} in the installed version. "
        f"Index with it first: vizir index PATH {options}"
    )
