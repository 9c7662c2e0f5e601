"""What every method of shot detection provides."""

from typing import Literal, NamedTuple, Protocol

from vizir.arrays import Array
from vizir.video.frames import VideoFrame

Transition = Literal["start", "cut", "fade", "dissolve", "wipe"]


class Boundary(NamedTuple):
    """`frame` is the first of the new shot. The transition lies within `first` and `last`."""

    frame: int
    transition: Transition
    first: int
    last: int

    def overlaps(self, other: Boundary) -> bool:
        shared = min(self.last, other.last) - max(self.first, other.first)
        return 4 * shared > min(self.last - self.first, other.last - other.first)


class Method(Protocol):
    def sample(self, frame: VideoFrame) -> Array:
        """The little that must be kept of a frame."""

    def boundaries(self, samples: Array, times: Array) -> list[Boundary]:
        """The boundaries in a stretch of consecutive frames, counted from its start."""
