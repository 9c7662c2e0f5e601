"""The stored rows of a few items, as columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import identity
from vizir.descriptors.contract import Descriptor
from vizir.store.interface import Store


class Rows(NamedTuple):
    """One descriptor's row for each of some items. A row means nothing where `present` is false."""

    values: Array
    present: Array


def stored_rows(
    store: Store, ids: Sequence[str], descriptors: Sequence[Descriptor]
) -> tuple[dict[Descriptor, Array], dict[Descriptor, Array]]:
    """By descriptor: a row for each id, and the mask of the ids that really have one."""
    items = store.items(ids)
    held = [items[id].rows if id in items else {} for id in ids]
    columns, present = {}, {}
    for descriptor in descriptors:
        key = identity(descriptor)
        blank = np.full(descriptor.length, descriptor.value_range[1], descriptor.dtype).tobytes()
        joined = b"".join([rows.get(key, blank) for rows in held])
        columns[descriptor] = np.frombuffer(joined, descriptor.dtype).reshape(len(ids), descriptor.length)
        present[descriptor] = np.array([key in rows for rows in held], bool)
    return columns, present
