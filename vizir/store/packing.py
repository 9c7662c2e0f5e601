"""An item's rows are stored end to end, so that a million items are a million records and not six."""

import struct
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import FACTS, ID, NO_DATE, Block
from vizir.errors import InvalidArgumentError
from vizir.store.interface import Profile
from vizir.store.records import KINDS, Facts, ItemRecord, StoredDescriptor

_FACTS = struct.Struct("<qqIIB")
DESCRIPTION = bytes([KINDS.index("description")])  # How its packed facts end.


class Packer:
    """Packs and unpacks rows for the descriptors that a store knows."""

    def __init__(self, descriptors: Iterable[StoredDescriptor] = ()) -> None:
        self.descriptors: dict[str, StoredDescriptor] = {}
        self._sizes: dict[str, int] = {}
        self._unpackers: dict[Profile, Callable[[bytes], dict[str, bytes]]] = {}
        for descriptor in descriptors:
            if self.descriptors.setdefault(descriptor.identity, descriptor) != descriptor:
                raise InvalidArgumentError(
                    f"The rows of {descriptor.identity} have changed their length or type, "
                    "so its plugin must raise its version."
                )
            self._sizes[descriptor.identity] = descriptor.length * np.dtype(descriptor.dtype).itemsize

    def pack(self, rows: Mapping[str, bytes]) -> tuple[Profile, bytes]:
        [(profile, packed)] = self.pack_all([rows])
        return profile, bytes(packed)

    def pack_all(self, rows_by_item: Iterable[Mapping[str, bytes]]) -> list[tuple[Profile, bytearray]]:
        packed: list[tuple[Profile, bytearray]] = []
        for identities, alike in groupby(rows_by_item, tuple):
            profile, items = tuple(sorted(identities)), list(alike)
            columns = [self._checked(identity, [rows[identity] for rows in items]) for identity in profile]
            joined = map(bytearray().join, zip(*columns, strict=True) if columns else [()] * len(items))
            packed += zip(repeat(profile), joined)
        return packed

    def column(self, identity: str, items: Iterable[ItemRecord]) -> bytes:
        """One descriptor's rows end to end, from the items that have one."""
        return b"".join(self._checked(identity, [i.rows[identity] for i in items if identity in i.rows]))

    def unpack(self, profile: Profile, packed: bytes) -> dict[str, bytes]:
        return self.unpacker(profile)(packed)

    def unpacker(self, profile: Profile) -> Callable[[bytes], dict[str, bytes]]:
        if (unpack := self._unpackers.get(profile)) is None:
            split = struct.Struct("".join(f"{self._sizes[identity]}s" for identity in profile)).unpack
            unpack = self._unpackers[profile] = lambda packed: dict(zip(profile, split(packed)))  # noqa: B905
        return unpack

    def _checked(self, identity: str, rows: list[bytes]) -> list[bytes]:
        if set(map(len, rows)) - {self._sizes.get(identity)}:
            raise InvalidArgumentError(f"A row of {identity!r:.200} does not fit its descriptor.")
        return rows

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


def outdated_payloads(old: Iterable[str], new: Container[str], merged: Container[str]) -> list[str]:
    """A payload goes when its row is replaced or displaced."""
    return [identity for identity in old if identity in new or identity not in merged]


def ends_trouble(rows: Container[str], stage: str) -> bool:
    return stage in ("read", "decode") or stage in rows


def packed_facts(facts: Facts) -> bytes:
    """The facts that filters read, as one element of `FACTS`."""
    date = NO_DATE if facts.date is None else facts.date
    return _FACTS.pack(date, facts.size, facts.width, facts.height, KINDS.index(facts.kind))
