"""Ground truth as it is asked for. It names items as the user did, and travels to a server unchanged."""

from typing import Literal

from msgspec import Struct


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
