"""The part of every library that gives the shots and frames of its videos."""

from functools import cached_property

import numpy as np

from vizir.errors import InvalidArgumentError
from vizir.items import Item, KeyFrames
from vizir.library.arguments import (
    ItemLike,
)
from vizir.library.footage import FrameReader, micon_of
from vizir.library.interface.browsing import MOST_ROWS, Browsing
from vizir.parameters import is_between
from vizir.paths import shown
from vizir.search.query import whole_number
from vizir.search.where import Where
from vizir.store.video_parts import shot_id


class Videos(Browsing):
    def shots(self, video: ItemLike) -> list[Item]:
        """The shots of a video, in order of time. Any shot stands for its video."""
        return self._browse(Where(video=self._footage(video).video, level=("shot",)), 0, None)

    def key_frames(self, video: ItemLike) -> KeyFrames:
        """The frames by which a video is found, with their descriptions."""
        frames = self._browse(Where(video=self._footage(video).video, level=("key-frame",)), 0, None)
        ids = [frame.id for frame in frames]
        labels = [found.descriptor.label for id in ids[:1] for found in self._descriptions(id)]
        pieces = [
            self.rows(ids[at : at + MOST_ROWS], labels) for at in range(0, len(ids), MOST_ROWS) if labels
        ]
        rows = {
            label: np.concatenate([piece[label].values for piece in pieces])
            for label in labels
            if all(piece[label].present.all() for piece in pieces)
        }
        return KeyFrames(ids, list(map(shot_id, ids)), np.array([frame.time for frame in frames]), rows)

    def frame(self, item: ItemLike, time: float | None = None, size: int = 640) -> bytes:
        """A JPEG of what a video shows at `time`, by default the item's. `size` bounds its long side."""
        footage = self._footage(item)
        if time is None:
            time = (item if isinstance(item, Item) else footage).time or 0.0
        if not is_between(time, 0, 1e100):
            raise InvalidArgumentError(f"time is a number of seconds from 0 up, not {time!r:.80}.")
        return self._frames.jpeg(footage, float(time), whole_number("size", size, 1))

    def micon(self, item: ItemLike) -> bytes:
        """A JPEG of a video or shot as a cube: its first frame, and the edges of later ones as the sides."""
        footage = self._footage(item)
        stored = self._thumbnail(footage.id) if footage.id == footage.video else None
        return stored or micon_of(self._read_original, footage)

    @cached_property
    def _frames(self) -> FrameReader:
        return FrameReader(self._read_original)

    def _footage(self, item: ItemLike) -> Item:
        if not (found := self.item(item)).video:
            raise InvalidArgumentError(f"{shown(found.path)} is not a video.")
        return found
