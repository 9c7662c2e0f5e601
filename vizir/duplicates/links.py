"""Tells copies from further names of one file. Whoever takes a link for a copy may delete the only file."""

import os
from collections.abc import Iterable


def without_links(paths: Iterable[str]) -> list[str]:
    """One path for each file, a real one if there is any. The most likely original is first."""
    first: dict[object, str] = {}
    # "photo.jpg" is more likely the original than "photo (copy).jpg".
    for path in sorted(paths, key=lambda path: (_links_in(path), len(path), path)):
        first.setdefault(_file_at(path), path)
    return list(first.values())


def _links_in(path: str) -> tuple[bool, bool]:
    return os.path.islink(path), os.path.realpath(path) != path


def _file_at(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return path
    # Some file systems number no files.
    return status.st_dev, status.st_ino or os.path.realpath(path)
