"""Small pictures of a library's items."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from vizir.arrays import Array
from vizir.errors import MediaError
from vizir.media.thumbnail import THUMBNAIL_SIZE
from vizir.search.query import Example
lazy from vizir.media.still import open_still


@dataclass(frozen=True)
class Previews:
    """Each method gives BGR pixels, or `None` if there is nothing to read."""

    thumbnail: Callable[[str], bytes | None]
    original: Callable[[str], Example | None]

    def quick(self, id: str) -> Array | None:
        return decoded(self.thumbnail(id))

    def exact(self, id: str) -> Array | None:
        """From the file, and so without the moiré that a thumbnail has on fine patterns."""
        if original := self.original(id):
            with suppress(MediaError):
                picture = open_still(original.content or b"", name=original.name).at(2 * THUMBNAIL_SIZE)
                return cv2.cvtColor(picture.rgb, cv2.COLOR_RGB2BGR)
        return None


def decoded(thumbnail: bytes | None) -> Array | None:
    return cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_COLOR) if thumbnail else None
