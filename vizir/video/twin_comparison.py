"""Shot detection as in Eidenberger's video browser: MPEG-7 descriptors joined by and, with two thresholds.

The paper's thresholds are for distances scaled in its own way, so these are ours. It does not tell
gradual transitions apart: all are called dissolves.
"""

from itertools import accumulate

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.extraction import describe_picture
from vizir.measures.catalogue import bind_measure
from vizir.video.boundaries import Boundary
from vizir.video.frames import VideoFrame

# For each descriptor's own measure: the distance that starts a gradual change, and that of a boundary.
_THRESHOLDS = {"color-layout": (2.0, 23.0), "color-structure": (0.4, 3.2), "edge-histogram": (1.3, 5.0)}
_PICTURE_SIZE = 256
_LONGEST_LULL = 3  # Calm frames that do not yet end a gradual change.


class TwinComparison:
    def __init__(self) -> None:
        self._descriptors = [find_descriptor(name) for name in _THRESHOLDS]
        self._measures = [bind_measure(descriptor, None, None) for descriptor in self._descriptors]
        self._low, self._high = np.array(list(_THRESHOLDS.values())).T

    def sample(self, frame: VideoFrame) -> Array:
        picture = frame.picture(_PICTURE_SIZE)
        return np.concatenate(
            [describe_picture(descriptor, picture).values for descriptor in self._descriptors]
        )

    def boundaries(self, samples: Array, times: Array) -> list[Boundary]:
        ends = list(accumulate(descriptor.length for descriptor in self._descriptors))
        columns = [
            np.ascontiguousarray(column, descriptor.dtype)
            for column, descriptor in zip(
                np.split(samples, ends[:-1], axis=1), self._descriptors, strict=True
            )
        ]

        def distances(old: int, new: int) -> Array:
            pairs = zip(self._measures, columns, strict=True)
            return np.array([measure.distances(rows[old], rows[new])[0] for measure, rows in pairs])

        found = []
        first = last = None
        for n in range(1, len(samples) + 1):
            step = distances(n - 1, n) if n < len(samples) else None
            is_cut = step is not None and (step > self._high).all()
            if (
                first is not None
                and last is not None
                and (step is None or is_cut or n - last > _LONGEST_LULL)
            ):
                if (distances(first, last) > self._high).all():
                    found.append(Boundary((first + last + 1) // 2, "dissolve", first, last))
                first = None
            if is_cut:
                found.append(Boundary(n, "cut", n - 1, n))
            elif step is not None and (step > self._low).all():
                first, last = n - 1 if first is None else first, n
        return found
