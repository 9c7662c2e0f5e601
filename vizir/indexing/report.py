"""What an indexing job tells its caller."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from vizir.paths import shown
from vizir.store.records import Outcome, Trouble

COUNTERS = ("added", "updated", "unchanged", "copies", "failed", "skipped", "ignored", "missing")


class Problem(Struct, frozen=True):
    """`stage` is "scan", "read", "decode" or the name of a descriptor."""

    path: str
    outcome: Outcome | Literal["damaged"]
    stage: str
    reason: str

    @classmethod
    def of(cls, path: str, trouble: Trouble) -> Problem:
        return cls(path, trouble.outcome, re.split(r"[ (]", trouble.stage)[0], trouble.reason)

    def __str__(self) -> str:
        return shown(f"{self.path}: {self.reason} ({self.stage})")


class IndexReport(Struct):
    """Counts of files. Where one descriptor fails, the file counts as failed and also as added."""

    added: int = 0
    updated: int = 0  # Known, and given a descriptor that it lacked.
    unchanged: int = 0  # Known, here or under another name.
    copies: int = 0  # The same bytes as another file that this job added.
    failed: int = 0
    skipped: int = 0  # Kept out by a limit or a missing decoder, or not a regular file.
    ignored: int = 0  # Not a picture or a video.
    missing: int = 0  # No longer there. Its item is kept.
    total: int = 0
    done: int = 0
    cancelled: bool = False
    problems: list[Problem] = []

    @property
    def remaining(self) -> int:
        return self.total - self.done

    def __str__(self) -> str:
        return (
            ", ".join(f"{count:,} {name}" for name in COUNTERS if (count := getattr(self, name)))
            or "no files"
        )

    def __repr__(self) -> str:
        return f"<IndexReport {self}>"


ProgressListener = Callable[[IndexReport], None]
