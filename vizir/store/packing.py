"""An item's rows are stored end to end, so that a million items are a million records and not six."""

import struct
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import FACTS, ID, NO_DATE, Block
from vizir.errors import InvalidArgumentError
from vizir.store.interface import Profile
from vizir.store.records import KINDS, Facts, ItemRecord, StoredDescriptor

_FACTS = struct.Struct("<qqIIB")
DESCRIPTION = bytes([KINDS.index("description")])  # How its packed facts end.


class _Layout(NamedTuple):
    profile: Profile
    sizes: list[int]
    split: Callable[[bytes], tuple[bytes, ...]]


class Packer:
    """Packs and unpacks rows for the descriptors that a store knows."""

    def __init__(self, descriptors: Iterable[StoredDescriptor] = ()) -> None:
        self.descriptors: dict[str, StoredDescriptor] = {}
        self._sizes: dict[str, int] = {}
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        for descriptor in descriptors:
            if self.descriptors.setdefault(descriptor.identity, descriptor) != descriptor:
                raise InvalidArgumentError(
                    f"The rows of {descriptor.identity} have changed their length or type, "
                    "so its plugin must raise its version."
                )
            self._sizes[descriptor.identity] = descriptor.length * np.dtype(descriptor.dtype).itemsize

    def pack(self, rows: Mapping[str, bytes]) -> tuple[Profile, bytes]:
        profile, sizes, _ = self._layout(tuple(rows))
        parts = list(map(rows.__getitem__, profile))
        if list(map(len, parts)) != sizes:
            raise _unfit(next(key for key in profile if len(rows[key]) != self._sizes.get(key)))
        return profile, b"".join(parts)

    def column(self, identity: str, items: Iterable[ItemRecord]) -> bytes:
        """One descriptor's rows end to end, from the items that have one."""
        rows = [item.rows[identity] for item in items if identity in item.rows]
        if set(map(len, rows)) - {self._sizes.get(identity)}:
            raise _unfit(identity)
        return b"".join(rows)

    def unpack(self, profile: Profile, packed: bytes) -> dict[str, bytes]:
        return dict(zip(profile, self._layout(profile).split(packed)))  # noqa: B905  It is called for every item.

    def _layout(self, identities: tuple[str, ...]) -> _Layout:
        if (layout := self._layouts.get(identities)) is None:
            profile = tuple(sorted(identities))
            sizes = [self._sizes.get(identity, -1) for identity in profile]
            split = struct.Struct("".join(f"{max(size, 0)}s" for size in sizes)).unpack
            layout = self._layouts[identities] = _Layout(profile, sizes, split)
        return layout

    def merge(self, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> dict[str, bytes]:
        """New rows replace those of other versions of the same descriptor."""
        renewed = {self.descriptors[identity].spelling for identity in new if identity in self.descriptors}
        kept = {
            identity: row
            for identity, row in old.items()
            if self.descriptors[identity].spelling not in renewed
        }
        return kept | dict(new)

    def blocks(self, records: list[tuple[Any, ...]]) -> list[Block]:
        """From (profile, id, packed facts, packed rows), one block for each profile."""
        records.sort(key=itemgetter(0))
        return [self._block(profile, list(group)) for profile, group in groupby(records, itemgetter(0))]

    def _block(self, profile: Profile, records: Sequence[tuple[Any, ...]]) -> Block:
        def joined(field: int, dtype: Any) -> Array:
            return np.frombuffer(b"".join([record[field] for record in records]), dtype)

        stored = [self.descriptors[identity] for identity in profile]
        layout = [(d.identity, np.dtype(d.dtype).newbyteorder("<"), (d.length,)) for d in stored]
        rows: Any = joined(3, layout) if layout else {}
        return Block.sorted(
            joined(1, ID), joined(2, FACTS), {identity: rows[identity] for identity in profile}
        )


def _unfit(identity: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"A row of {identity!r:.200} does not fit its descriptor.")


def outdated_payloads(old: Iterable[str], new: Container[str], merged: Container[str]) -> list[str]:
    """A payload goes when its row is replaced or displaced."""
    return [identity for identity in old if identity in new or identity not in merged]


def ends_trouble(rows: Container[str], stage: str) -> bool:
    return stage in ("read", "decode") or stage in rows


def packed_facts(facts: Facts) -> bytes:
    """The facts that filters read, as one element of `FACTS`."""
    date = NO_DATE if facts.date is None else facts.date
    return _FACTS.pack(date, facts.size, facts.width, facts.height, KINDS.index(facts.kind))
