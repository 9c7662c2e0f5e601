"""Between descriptors and what a store keeps of them."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.descriptors.contract import Description, Descriptor
from vizir.errors import PluginError, VizirError
from vizir.parameters import spell
from vizir.store.records import ItemRecord, StoredDescriptor


@lru_cache(maxsize=256)
def stored_form(descriptor: Descriptor) -> StoredDescriptor:
    spelling, dtype = spell(descriptor.name, descriptor.parameters), np.dtype(descriptor.dtype).name
    return StoredDescriptor(identity(descriptor), descriptor.name, spelling, dtype, descriptor.length)  # type: ignore[arg-type]


def installed_form(stored: StoredDescriptor) -> Descriptor | None:
    """The descriptor that would compute these rows today, if there is one."""
    try:
        descriptor = find_descriptor(stored.spelling)
    except VizirError:
        return None
    return descriptor if stored_form(descriptor) == stored else None


def check_layout(descriptor: Descriptor, known: Mapping[str, StoredDescriptor]) -> None:
    """Kernels read rows through raw addresses, so stored rows must have the layout that they expect."""
    expected = stored_form(descriptor)
    if known.get(expected.identity, expected) != expected:
        raise PluginError(
            f"{descriptor.name} changed the length or type of its rows without raising its version."
        )


def description_of(item: ItemRecord, descriptor: Descriptor) -> Description | None:
    if (row := item.rows.get(key := identity(descriptor))) is None:
        return None
    return Description(descriptor, np.frombuffer(row, descriptor.dtype), (item.payloads or {}).get(key, b""))
