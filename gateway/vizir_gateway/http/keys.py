"""In a request, a path is a key into the library. It is never opened, followed or expanded."""

import os
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.library.arguments import listed, names_from
from vizir.library.references import Reference
from vizir.search.where import Where, where_from

_MOST_NAMES = 10_000


def key(name: str) -> Reference:
    """An id, the name of a description, or the full path of a file or folder."""
    [name] = names_from([name])
    return Reference(name, os.path.normpath(name) if os.path.isabs(name) else "")


def filters(given: Mapping[str, Any]) -> Where:
    if any(isinstance(value, list) and len(value) > _MOST_NAMES for value in given.values()):
        raise InvalidArgumentError(f"A filter takes at most {_MOST_NAMES:,} names.")
    where = where_from({name: value for name, value in given.items() if name != "folder"})
    folders = tuple(key(folder).path for folder in listed(given.get("folder")))
    if not all(folders):
        raise InvalidArgumentError("A folder is given by its full path.")
    return replace(where, folder=folders)
