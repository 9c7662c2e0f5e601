"""The stored rows of a few items, as columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import identity
from vizir.descriptors.contract import Descriptor
from vizir.store.interface import Store

_ITEMS_AT_ONCE = 20_000


class Rows(NamedTuple):
    """One descriptor's row for each of some items. A row means nothing where `present` is false."""

    values: Array
    present: Array


def stored_rows(
    store: Store, ids: Sequence[str], descriptors: Sequence[Descriptor]
) -> dict[Descriptor, Rows]:
    found = {
        descriptor: Rows(np.empty((len(ids), descriptor.length), descriptor.dtype), np.empty(len(ids), bool))
        for descriptor in descriptors
    }
    for first in range(0, len(ids), _ITEMS_AT_ONCE):
        piece = slice(first, first + _ITEMS_AT_ONCE)
        items = store.items(ids[piece])
        held = [items[id].rows if id in items else {} for id in ids[piece]]
        for descriptor, (values, present) in found.items():
            key = identity(descriptor)
            blank = np.full(descriptor.length, descriptor.value_range[1], descriptor.dtype).tobytes()
            joined = b"".join([rows.get(key, blank) for rows in held])
            values[piece] = np.frombuffer(joined, descriptor.dtype).reshape(len(held), descriptor.length)
            present[piece] = [key in rows for rows in held]
    return found
