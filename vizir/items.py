"""Items and hits, as users see them."""

import datetime as dt
from collections.abc import Iterable

from msgspec import Struct

from vizir.arrays import Array
from vizir.descriptors.contract import Outline
from vizir.search.plan import Step
from vizir.store.records import Kind


class Item(Struct):
    """One picture or video, however many files hold it, or one shot of a video."""

    id: str
    path: str  # Its first file, or the name that `add_descriptions` was given.
    paths: tuple[str, ...] = ()  # Every file that holds it. If all are missing, where they last were.
    missing: bool = False
    kind: Kind = "image"
    time: float | None = None  # Seconds into a video: the frame that stands for it, or that matched best.
    video: str | None = None  # The id of the video's file. For the whole video, it equals `id`.
    start: float | None = None  # Of the shot, or of the whole video, in seconds.
    end: float | None = None
    date: dt.datetime | None = None  # When it was taken, or else when its file last changed.
    size: int = 0  # Bytes.
    width: int = 0
    height: int = 0
    format: str = ""
    frames: int = 1  # Frames or pages in the file, or in the shot. Of a picture, the first is described.
    damaged: bool = False
    notes: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    collections: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash(self.id)


class Hit(Item, kw_only=True):
    """`distance` runs from 0 to 1. `parts` holds each descriptor's share of it."""

    distance: float
    parts: dict[str, float]
    coordinates: dict[str, float] = {}  # Its place in distance space, if that was asked for.
    outline: Outline = ()  # Where re-ranking found the example: its corners, as fractions of this picture.

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<Hit {self.distance:.4f} {self.path!r}>"


class KeyFrames(Struct):
    """The key frames of a video, in order of time. Each field has one entry for each of them."""

    ids: list[str]  # They serve as examples, and have thumbnails.
    shots: list[str]
    times: Array
    rows: dict[str, Array]  # By descriptor, for those that every key frame has.


class Hits(list[Hit]):
    """The best first. `notes` say what the search had to do without.

    With `explain`, `steps` is the plan that ran. `condition` is then the logical expression as text.
    """

    def __init__(
        self,
        hits: Iterable[Hit] = (),
        notes: Iterable[str] = (),
        steps: Iterable[Step] = (),
        condition: str | None = None,
    ) -> None:
        super().__init__(hits)
        self.notes = tuple(notes)
        self.steps = tuple(steps)
        self.condition = condition
