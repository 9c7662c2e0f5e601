"""Files are stored relative to a root: the outermost folder that was indexed. Roots never overlap."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from vizir.paths import is_within
from vizir.store.interface import Store
from vizir.store.records import Change, FileRecord


def relative_to(root: str, path: str) -> str:
    return path[len(root) :].lstrip(os.sep)


def files_within(store: Store, path: str) -> list[FileRecord]:
    """The file at `path`, or every file below that folder."""
    files = []
    for root in store.roots():
        if is_within(root, path):
            files += store.files_under(root)
        elif is_within(path, root):
            files += store.files_under(root, relative_to(root, path))
    return files


def files_at(store: Store, path: str) -> list[FileRecord]:
    """The file at exactly `path`, if there is one."""
    found = (store.file_at(root, relative_to(root, path)) for root in store.roots() if is_within(path, root))
    return list(filter(None, found))


def claim_roots(store: Store, folders: Iterable[str]) -> list[str]:
    """The outermost folder goes first, so that no root that is returned was taken over by another."""
    roots: list[str] = []
    for folder in sorted(folders, key=len):
        if not any(is_within(folder, root) for root in roots):
            roots.append(claim_root(store, folder))
    return roots


def claim_root(store: Store, folder: str) -> str:
    """The root for the files in `folder`. A new root takes over the files of the roots inside it."""
    roots = store.roots()
    outermost = min((root for root in roots if is_within(folder, root)), key=len, default=folder)
    for inner in roots:
        if inner != outermost and is_within(inner, outermost):
            files = store.files_under(inner)
            moved = [
                replace(file, root=outermost, relative=relative_to(outermost, file.path)) for file in files
            ]
            store.write(Change(files=moved, dropped_files=files))
    return outermost
