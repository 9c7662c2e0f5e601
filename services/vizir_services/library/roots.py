"""The folders from which a served library may read originals."""

import logging
from pathlib import Path

from vizir.errors import InvalidArgumentError, StoreError
from vizir.files import replacing
from vizir.paths import is_within, shown
from vizir.serial import from_json, to_json
from vizir.store.interface import Store

SERVED_ROOTS = "served-roots.json"


def own_roots(store: Store, folder: Path) -> list[str]:
    """The store's roots, for as long as no caller could have written any."""
    return first_served_roots(store, folder) if (folder / SERVED_ROOTS).exists() else store.roots()


def first_served_roots(store: Store, folder: Path) -> list[str]:
    """The store's roots when it was first served. Callers write to the store, so they are kept beside it."""
    file = folder / SERVED_ROOTS
    try:
        if not file.exists():
            with replacing(file, durable=True) as stream:
                stream.write(to_json(store.roots()).encode())
        roots = from_json(file.read_bytes(), list[str])
    except (OSError, InvalidArgumentError) as error:
        raise StoreError(f"Cannot keep the list of served folders in {shown(file)}: {error}") from error
    if later := [root for root in store.roots() if not any(is_within(root, served) for served in roots)]:
        logging.getLogger(__name__).info(
            "%d folders, such as %s, are not in %s.", len(later), shown(later[0]), shown(file)
        )
    return roots
