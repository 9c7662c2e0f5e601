"""From a picture to the row of its dominant colours."""

from typing import Any, Literal

import numpy as np

from vizir.plugin import Array, Descriptor, Picture
from vizir_mpeg7.dominant_color.clustering import MOST_COLORS, find_clusters
from vizir_mpeg7.dominant_color.coherency import spatial_coherency
from vizir_mpeg7.dominant_color.distances import MEASURES
from vizir_mpeg7.dominant_color.layout import COHERENCY, LENGTH, STEP, VARIANCE_BITS
from vizir_mpeg7.dominant_color.luv import to_luv, to_rgb
from vizir_mpeg7.dominant_color.palette import find_palette
from vizir_mpeg7.pixels import own_pixels

_HIGH_VARIANCE = 50


class DominantColor(Descriptor):
    """Up to eight main colours, with the share and spread of each (MPEG-7 Dominant Color).

    A row is 41 bytes, each from 0 to 255: eight shares, eight each of red, green and blue, eight variance
    bytes, and the coherency. Colours come largest first, and unused places hold zeros. A share is
    8 × percentage + 4, with the percentage from 0 to 31. A variance byte has bit 128, 64 or 32 set where L,
    u or v varies widely. The last byte is 8 × spatial coherency: from 1 to 31, or 0 if not computed.

    Source: ISO/IEC 15938-3, as computed by its reference software (XM). Departures:

    - Centroids are summed in double precision. The reference's single-precision sums drift on large or flat
      pictures, which now and then leads it to other clusters.
    - Luv is computed in single precision.
    - Colours are sorted. The reference's order carries no meaning.
    - Distances lack the reference's factor of 10⁹, and those within rounding error of 0 are exactly 0.
    """

    name = "dominant-color"

    max_colors: Literal[1, 2, 3, 4, 5, 6, 7, 8] = 8
    color_space: Literal["RGB"] = "RGB"
    levels_per_channel: Literal[32] = 32
    variance: bool = True
    spatial_coherency: bool = True

    length = LENGTH
    dtype = np.uint8
    value_range = (0, 255)
    typical_difference = 0.24
    measures = MEASURES

    def extract(self, picture: Picture, *_: object) -> Array:
        colors, counts, entries = find_palette(own_pixels(picture).reshape(-1))
        luv = to_luv(colors)
        centroids, weights, errors = find_clusters(luv, counts, self.max_colors)
        coherency = spatial_coherency(picture, luv, entries, centroids) if self.spatial_coherency else 0
        return self.row(centroids, weights, errors, weights / entries.size, coherency)

    def row(self, centroids: Array, weights: Array, errors: Array, shares: Array, coherency: int) -> Array:
        """The row for these clusters, each with its share of the picture."""
        clusters = zip(shares.tolist(), weights.tolist(), centroids.tolist(), errors.tolist(), strict=True)
        found = [
            (
                STEP * int(31.9999 * share) + STEP // 2,
                *to_rgb(*centroid),
                _variance_byte(axis_errors, weight) if self.variance else 0,
            )
            for share, weight, centroid, axis_errors in clusters
            if share
        ]
        values = np.zeros(LENGTH, np.uint8)
        if found:  # An intersection of frames may leave none.
            _by_color(values)[: len(found)] = sorted(found, reverse=True)
        if self.spatial_coherency:
            values[COHERENCY] = STEP * coherency
        return values

    def to_dict(self, values: Array) -> dict[str, Any]:
        colors = [
            {
                "percentage": share // STEP,
                "index": [level // STEP for level in rgb],
                **({"variance": [int(bool(spread & bit)) for bit in VARIANCE_BITS]} if self.variance else {}),
                "rgb8": rgb,
            }
            for share, *rgb, spread in _by_color(values).tolist()
            if share
        ]
        return {"spatial_coherency": int(values[COHERENCY]) // STEP, "colors": colors}


def _by_color(values: Array) -> Array:
    """A view with one line for each colour: share, red, green, blue, variance."""
    return values[:COHERENCY].reshape(-1, MOST_COLORS).T


def _variance_byte(errors: list[float], weight: float) -> int:
    return sum(
        bit for bit, error in zip(VARIANCE_BITS, errors, strict=True) if error / weight > _HIGH_VARIANCE
    )
