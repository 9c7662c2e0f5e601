"""Finds the items that a user means by an id, a name or a path."""

import re

from msgspec import Struct

from vizir.errors import NotFoundError
from vizir.indexing.roots import files_at, files_within
from vizir.paths import shown
from vizir.store.interface import Store
from vizir.store.records import FileRecord, name_id

_ID = re.compile(r"[0-9a-f]{32}")


class Reference(Struct, frozen=True, omit_defaults=True):
    """`name` is what the user wrote, and `path` is that as an absolute path."""

    name: str
    path: str = ""
    exact: bool = False  # The path stands for one file, never for those in a folder.


def resolve(store: Store, reference: Reference) -> tuple[list[str], list[FileRecord]]:
    """The ids meant, and the files through which they were found if the reference is a place."""
    for id in (reference.name, name_id(reference.name)):
        if _ID.fullmatch(id) and store.profiles([id]):
            return [id], []
    files = (files_at if reference.exact else files_within)(store, reference.path) if reference.path else []
    if not files:
        # A description may be named after a path, which the user then writes in a shorter way.
        if reference.path and store.profiles([id := name_id(reference.path)]):
            return [id], []
        raise NotFoundError(f"{shown(reference.name)} is not in the library.")
    return sorted(store.profiles(list({file.item for file in files if file.item}))), files
