"""Group-of-Frames/Group-of-Pictures colour: one row for a shot or an album."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from vizir.plugin import Array, Frame, Picture
from vizir_mpeg7.dominant_color import DominantColor
from vizir_mpeg7.dominant_color.clustering import MOST_COLORS, find_clusters
from vizir_mpeg7.dominant_color.coherency import spatial_coherency
from vizir_mpeg7.dominant_color.luv import to_luv
from vizir_mpeg7.dominant_color.palette import find_palette
from vizir_mpeg7.pixels import own_pixels
from vizir_mpeg7.scalable_color import ScalableColor, colour_histogram, haar_coefficients

type Aggregation = Literal["mean", "median", "intersection"]
_POOLED_PIXELS = 2**20


def aggregate(histograms: Sequence[Array], aggregation: Aggregation) -> Array:
    """Bin by bin. The intersection is the minimum: what every frame has."""
    combine = {"mean": np.mean, "median": np.median, "intersection": np.min}[aggregation]
    return np.asarray(combine(histograms, axis=0))  # type: ignore[operator]


class GroupOfFramesColor(ScalableColor):
    """Scalable Color over all frames of a shot, or all pictures of a group.

    The frames' 11-bit histograms are combined and rounded before the Haar transform. The row is laid out as
    Scalable Color's. Source: ISO/IEC 15938-3.
    """

    name = "group-of-frames-color"
    aggregation: Aggregation = "mean"

    def extract_shot(self, frames: Sequence[Frame]) -> Array:
        histograms = [colour_histogram(own_pixels(frame.picture)) for frame in frames]
        combined = aggregate(histograms, self.aggregation) + 0.5
        return haar_coefficients(combined, self.coefficients, self.bitplanes_discarded)


class GroupOfFramesDominantColor(DominantColor):
    """Dominant Color over all frames of a shot, or all pictures of a group.

    Equally many pixels from each frame are clustered together, so that the frames' colours correspond. Each
    colour's shares of the frames are then combined, and a colour whose share comes to 0 is left out. The
    coherency is the frames' mean. The row is laid out as Dominant Color's.

    Source: Eidenberger's statistical analysis of the MPEG-7 descriptors advises it, and gives no method.
    """

    name = "group-of-frames-dominant-color"
    aggregation: Aggregation = "mean"

    def extract_shot(self, frames: Sequence[Frame]) -> Array:
        pictures = [frame.picture for frame in frames]
        if len(pictures) == 1:
            return self.extract(pictures[0])
        colors, counts, _ = find_palette(_pooled(pictures))
        centroids, weights, errors = find_clusters(to_luv(colors), counts, self.max_colors)
        shares, coherencies = zip(*(_survey(picture, centroids) for picture in pictures), strict=True)
        combined = aggregate(shares, self.aggregation)
        return self.row(centroids, weights, errors, combined, round(np.mean(coherencies)))


def _pooled(pictures: list[Picture]) -> Array:
    largest = max(picture.rgb.size // 3 for picture in pictures)
    each = max(1, min(largest, _POOLED_PIXELS // len(pictures)))
    samples = (pixels[np.arange(each) * len(pixels) // each] for pixels in map(own_pixels, pictures))
    return np.concatenate(list(samples), axis=None)


def _survey(picture: Picture, centroids: Array) -> tuple[Array, int]:
    """The share of the picture that is nearest to each centroid, and its coherency."""
    colors, counts, entries = find_palette(own_pixels(picture).reshape(-1))
    luv = to_luv(colors)
    nearest = np.argmin([((luv - centroid[:, None]) ** 2).sum(axis=0) for centroid in centroids], axis=0)
    shares = np.bincount(nearest, counts, MOST_COLORS) / entries.size
    return shares, spatial_coherency(picture, luv, entries, centroids)
