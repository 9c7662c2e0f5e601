"""The contract of a descriptor plugin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from vizir.arrays import Array
from vizir.errors import NotApplicableError
from vizir.measures.contract import Measure
from vizir.media.picture import Frame, Picture
from vizir.parameters import Parameterised

DEFAULT_WORKING_SIZE = 384


class Descriptor(Parameterised):
    """A pure function from a picture to a row of numbers, with a distance between such rows.

    Annotated attributes are its parameters, and each needs a default. Set the attributes below without
    annotations, or as properties where they depend on parameters.
    """

    if TYPE_CHECKING:
        # Declared as properties so that a subclass may use either form.
        @property
        def version(self) -> int: ...
        @property
        def length(self) -> int: ...
        @property
        def dtype(self) -> type[np.number[Any]]: ...
        @property
        def value_range(self) -> tuple[float, float]: ...
        @property
        def typical_difference(self) -> float: ...
        @property
        def measures(self) -> Sequence[Measure | str]: ...
        @property
        def working_size(self) -> int: ...
        @property
        def requires(self) -> Sequence[str]: ...
        @property
        def wraps(self) -> Sequence[Descriptor]: ...
        @property
        def batch_size(self) -> int: ...
        @property
        def is_histogram(self) -> bool: ...
        @property
        def text_lies_apart(self) -> bool: ...
    else:
        version = 1  # Raise it whenever the values change. Libraries then recompute them.
        length = 0  # Elements in a row.
        dtype = np.float32
        value_range = (0.0, 1.0)  # Bounds of every element. General measures map them to 0 and 1.
        typical_difference = 0.2  # Mean |x − y| between unrelated pictures, after that mapping.
        measures = ("city-block",)  # Its own measures, or names of general ones. The first is the default.
        working_size = DEFAULT_WORKING_SIZE  # Longest side of the picture that a library gives it.
        requires = ()  # Descriptors it builds on. `extract` gets their descriptions after the picture.
        wraps = ()  # Descriptors that it runs itself, with `describe_picture`. They are part of its identity.
        batch_size = 1  # Above 1, indexing calls `extract_batch` with up to this many pictures.
        is_histogram = False  # If so, a shot's row is the mean over its frames.
        text_lies_apart = False  # If so, only the direction of `extract_text`'s row counts.

    def extract(self, picture: Picture, *required: Description) -> Extracted:
        """The row for one picture, or `(row, payload)`. Raise `NotApplicableError` if there is none."""
        raise NotApplicableError(f"{self.name} does not describe still pictures.")

    def extract_batch(self, pictures: Sequence[Picture], *required: Sequence[Description]) -> list[Extracted]:
        """The rows for several pictures. Override it where that is faster than one at a time."""
        return [self.extract(picture, *inputs) for picture, *inputs in zip(pictures, *required, strict=True)]

    def extract_shot(self, frames: Sequence[Frame]) -> Extracted | None:
        """The row for the frames of a shot, for motion. `None` describes the middle frame as a still."""
        return None

    def extract_text(self, text: str) -> Extracted:
        """The row that a picture of `text` would have, for descriptors that embed words."""
        raise NotApplicableError(f"{self.name} does not describe text.")

    def verify(self, example: Description, candidates: Sequence[Description]) -> Sequence[Match | None]:
        """For each candidate, how surely it shows the example, or `None`. All come with their payloads.

        Override it to make a close look at the best candidates this descriptor's `rerank`.
        """
        return [None] * len(candidates)

    def pinned(self, is_trusted: bool) -> Descriptor:
        """Itself with parameters that fix what lies outside its code, such as the weights behind a name.

        Indexing calls it once. Unless `is_trusted`, the parameters may come from a request or an imported
        library, and must lead to no file or download that this machine's user has not chosen.
        """
        return self

    def stands_for(self, held: Descriptor) -> bool:
        """Whether `held`, which a library has rows of, is a pinned form of it."""
        return False

    def supersedes(self, held: Descriptor) -> bool:
        """Whether `held` is an earlier pinned form of the same choice, which searches then pass over."""
        return False

    def lacks(self) -> str:
        """What must be installed before it can extract, as a message, or "". Listings ask, so be quick."""
        return ""

    def prepare(self) -> None:
        """Fetch what extraction needs, or raise `NotReadyError`. A job calls it before its first file."""

    def load(self) -> None:
        """Slow set-up that the timeout should not count. A worker calls it before each bundle of files."""

    def to_dict(self, values: Array) -> dict[str, Any]:
        """The row with its parts named, ready for JSON."""
        return {"values": values.tolist()}


Extracted = Array | tuple[Array, bytes]
# The example's top left, top right, bottom right and bottom left corners in another picture, as fractions
# (x, y) of its width and height. They may lie outside it.
Outline = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Match:
    """`strength` runs from 0 (no evidence) to 1 (certain). `outline` is empty if the place is unknown."""

    strength: float
    outline: Outline = ()


@dataclass(frozen=True, eq=False)
class Description:
    """What one descriptor says about one picture."""

    descriptor: Descriptor
    values: Array
    payload: bytes = b""

    def to_dict(self) -> dict[str, Any]:
        return self.descriptor.to_dict(self.values)

    def __repr__(self) -> str:
        return f"<Description {self.descriptor.label}: {np.array2string(self.values, threshold=12)}>"
