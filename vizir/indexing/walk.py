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
            return FileRecord(root, place[start:], status.st_size, _clamped(status.st_mtime_ns))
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
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            yield unreachable(folder, error)
            continue
        if folder != path and any(entry.name == CACHE_TAG for entry in entries):
            continue
        subfolders = []
        for entry in entries:
            if is_excluded(entry.path, entry.name):
                continue
            try:
                if entry.is_symlink() and leads_outside(entry.path):
                    yield troubled(entry.path, "skipped", "a link that leads outside the allowed folders")
                elif not entry.is_dir():
                    yield seen(entry.path, entry.stat())
                elif entry.is_symlink():
                    waiting.append(entry.path)
                else:
                    subfolders.append(entry.path)
            except OSError as error:
                yield unreachable(entry.path, error)
        waiting.extendleft(reversed(subfolders))


def _clamped(nanoseconds: int) -> int:
    # Some file systems report the year 1601, which does not fit 64 bits.
    return nanoseconds if -(2**63) <= nanoseconds < 2**63 else 0
