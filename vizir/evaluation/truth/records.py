"""Ground truth as it is asked for. It names items as the user did, and travels to a server unchanged."""

import json
from typing import Literal

from msgspec import Struct

from vizir.errors import InvalidArgumentError

# A truth is stored with its job. With these limits it fits a MongoDB document of 16 MB.
MOST_LINES = 100_000
MOST_TEXT = 8_000_000
TOO_LARGE = (
    f"Ground truth is limited to {MOST_LINES:,} lines and {MOST_TEXT // 10**6} MB of names. "
    "Folders and tags have no limit."
)


class Labelled(Struct, frozen=True):
    item: str  # An id, a name, a path or the end of one.
    label: str


class Judged(Struct, frozen=True):
    """A line of TREC qrels. Grades above 0 are relevant."""

    query: str
    item: str
    grade: int


class Truth(Struct, frozen=True, omit_defaults=True):
    """Items that share a folder, a tag or a label are relevant to each other. Judgements name pairs."""

    source: Literal["folders", "tags", "labels", "judgements"] = "folders"
    name: str = ""  # The file that it came from.
    labels: tuple[Labelled, ...] = ()
    judgements: tuple[Judged, ...] = ()

    def __post_init__(self) -> None:
        if len(self.labels) + len(self.judgements) > MOST_LINES:
            raise InvalidArgumentError(TOO_LARGE)
        names = [line.item + line.label for line in self.labels]
        names += [line.query + line.item for line in self.judgements]
        if len(json.dumps("".join([self.name, *names]))) > MOST_TEXT:
            raise InvalidArgumentError(TOO_LARGE)
        if (self.labels and self.source != "labels") or (self.judgements and self.source != "judgements"):
            raise InvalidArgumentError(f"Ground truth from {self.source} holds lines of another kind.")
