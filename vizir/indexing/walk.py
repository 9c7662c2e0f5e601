"""Lists the files below a folder without opening any."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from vizir.paths import is_within
from vizir.store.records import FileRecord, Outcome, Trouble

# Marks a library's own folder of thumbnails, and any other cache: https://bford.info/cachedir/
CACHE_TAG = "CACHEDIR.TAG"


def walk(
    root: str, path: str, is_excluded: Callable[[str, str], bool], links_within: Sequence[str] | None = None
) -> Iterator[FileRecord]:
    """Every file at or below `path`, and with a trouble whatever cannot be followed or read."""
    start = len(os.path.join(root, ""))
    visited: dict[tuple[int, int], str] = {}
    # Links wait until the real folders are done, so that a folder keeps its own name.
    waiting = deque([path])

    def troubled(place: str, outcome: Outcome, reason: str) -> FileRecord:
        return FileRecord(root, place[start:], trouble=Trouble(outcome, "scan", reason))

    def seen(place: str, status: os.stat_result) -> FileRecord:
        if stat.S_ISREG(status.st_mode):
            # Some file systems report the year 1601, which does not fit 64 bits.
            modified = status.st_mtime_ns if -(2**63) <= status.st_mtime_ns < 2**63 else 0
            return FileRecord(root, place[start:], status.st_size, modified)
        return troubled(place, "skipped", "not a regular file")

    def unreachable(place: str, error: OSError) -> FileRecord:
        if os.path.islink(place) and not isinstance(error, PermissionError):
            return troubled(place, "skipped", "a link that leads nowhere")
        return troubled(place, "failed", f"cannot be read: {error.strerror}")

    def leads_outside(link: str) -> bool:
        if links_within is None:
            return False
        target = os.path.realpath(link)
        return not any(is_within(target, folder) for folder in links_within)

    def contents(prefix: str, entries: list[os.DirEntry[str]]) -> Iterator[FileRecord]:
        subfolders = []
        for entry in entries:
            if is_excluded(place := prefix + entry.name, entry.name):
                continue
            try:
                if entry.is_symlink() and leads_outside(place):
                    yield troubled(place, "skipped", "a link that leads outside the allowed folders")
                elif not entry.is_dir():
                    yield seen(place, entry.stat())
                elif entry.is_symlink():
                    waiting.append(place)
                else:
                    subfolders.append(place)
            except OSError as error:
                yield unreachable(place, error)
        waiting.extendleft(reversed(subfolders))

    while waiting:
        folder = waiting.popleft()
        try:
            status = os.stat(folder)
            if not stat.S_ISDIR(status.st_mode):
                yield seen(folder, status)
                continue
            if visited.setdefault((status.st_dev, status.st_ino), folder) != folder:
                yield troubled(folder, "skipped", "a link to a folder that was already scanned")
                continue
            # Asked relative to an open folder, `stat` need not follow the whole path for each file.
            opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                with os.scandir(opened) as listing:
                    entries = sorted(listing, key=attrgetter("name"))
                if folder == path or CACHE_TAG not in map(attrgetter("name"), entries):
                    yield from contents(os.path.join(folder, ""), entries)
            finally:
                os.close(opened)
        except OSError as error:
            yield unreachable(folder, error)
