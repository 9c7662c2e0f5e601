"""The row of Contour Shape, and its plugin."""

from typing import Any, Literal

import numpy as np

from vizir.plugin import Array, Descriptor, NotApplicableError, Picture, foreground
from vizir_mpeg7.contour_shape import layout
from vizir_mpeg7.contour_shape.distance import ContourDistance
from vizir_mpeg7.contour_shape.outline import circularity_and_eccentricity, main_piece, sample_outline
from vizir_mpeg7.contour_shape.scale_space import peaks_and_prototype


def contour_shape(mask: Array) -> Array:
    """The peaks in the curvature scale space of the outline of a mask's first piece in reading order.

    `mask` is boolean, of shape (rows, columns). The result is 24 `uint8`: circularity and eccentricity (0 to
    63) of the outline and of its convex prototype, the number of peaks (0 to 10), the height of the highest
    (0 to 127), and the place (0 to 63) and relative height (0 to 7) of each other. Unused places are 0.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it. Departure: an outline that encloses
    no pixel has the greatest circularity and eccentricity, and a single pixel has the least.
    """
    if not mask.any():
        raise NotApplicableError("An empty mask has no shape.")
    outline = sample_outline(mask)
    places, heights, prototype = peaks_and_prototype(outline)
    row = np.zeros(layout.LENGTH, np.uint8)
    row[layout.GLOBAL : layout.PROTOTYPE] = _curvature_vector(outline)
    if heights.size:
        row[layout.PROTOTYPE : layout.PEAK_COUNT] = _curvature_vector(prototype)
        row[layout.PEAK_COUNT] = heights.size
        row[layout.HIGHEST], *later = _quantise_heights(heights.tolist())
        peaks = row[layout.PEAKS :].reshape(-1, 2)[: len(later)]
        peaks[:, 0], peaks[:, 1] = layout.X_STEPS * places[1:] + 0.5, later
    return row


def _curvature_vector(points: Array) -> list[int]:
    circularity, eccentricity = circularity_and_eccentricity(points)
    shares = (
        (circularity - layout.MIN_CIRCULARITY) / layout.CIRCULARITY_SPAN,
        (eccentricity - layout.MIN_ECCENTRICITY) / layout.ECCENTRICITY_SPAN,
    )
    return [
        int(min(max(layout.CURVATURE_LEVELS * share, 0), layout.CURVATURE_LEVELS - 1)) for share in shares
    ]


def _quantise_heights(heights: list[float]) -> list[int]:
    """Each is relative to the one before, as a reader will restore it."""
    values, steps, limit = [], layout.HIGHEST_STEPS, layout.MAX_HEIGHT
    for height in heights:
        values.append(steps if height >= limit else int(steps * height / limit + 0.5))
        steps, limit = layout.Y_STEPS, values[-1] * limit / steps
    return values


class ContourShape(Descriptor):
    """The dents in a shape's outline: how deep they are, and where."""

    name = "contour-shape"
    contour_samples: Literal[500] = 500

    length = layout.LENGTH
    dtype = np.uint8
    value_range = (0, layout.HIGHEST_STEPS)
    typical_difference = 0.085
    measures = (ContourDistance(),)

    def extract(self, picture: Picture, *_: object) -> Array:
        mask = foreground(picture)
        is_given = picture.mask is not None and not picture.mask_is_alpha
        return contour_shape(mask if is_given else main_piece(mask))

    def to_dict(self, values: Array) -> dict[str, Any]:
        count = int(values[layout.PEAK_COUNT])
        return {
            "global_curvature": values[layout.GLOBAL : layout.PROTOTYPE].tolist(),
            "prototype_curvature": values[layout.PROTOTYPE : layout.PEAK_COUNT].tolist() if count else None,
            "highest_peak_y": int(values[layout.HIGHEST]),
            "peaks": values[layout.PEAKS :].reshape(-1, 2)[: max(count - 1, 0)].tolist(),
        }
