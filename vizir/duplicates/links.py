"""Tells copies from further names of one file. Whoever takes a link for a copy may delete the only file."""

import os
from collections.abc import Iterable

from vizir.store.records import FileRecord


def without_links(files: Iterable[FileRecord]) -> list[FileRecord]:
    """One record for each file, by a real path if there is any. The most likely original is first.

    A link has the modification time of its file. That decides for the files that cannot be checked.
    """
    found = [(file, _identity(file)) for file in files]
    # "photo.jpg" is more likely the original than "photo (copy).jpg".
    found.sort(key=lambda pair: (_links_in(pair[0].path) if pair[1] else (False, False), len(pair[0].path)))
    first: dict[object, FileRecord] = {}
    checked_times = {file.modified for file, identity in found if identity}
    for file, identity in found:
        if identity or file.modified not in checked_times:
            first.setdefault(identity or file.modified, file)
    return list(first.values())


def is_as_indexed(file: FileRecord) -> bool:
    return _identity(file) is not None


def _links_in(path: str) -> tuple[bool, bool]:
    return os.path.islink(path), os.path.realpath(path) != path


def _identity(file: FileRecord) -> tuple[int, int | str] | None:
    """A server's callers can record any path. So a file that differs from its record looks like none."""
    try:
        status = os.stat(file.path)
    except OSError, ValueError:
        return None
    if (status.st_size, status.st_mtime_ns) != (file.size, file.modified):
        return None
    # Some file systems number no files.
    return status.st_dev, status.st_ino or os.path.realpath(file.path)
