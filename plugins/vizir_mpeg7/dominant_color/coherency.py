"""Spatial coherency: how far the pixels of each dominant colour lie side by side."""

import numpy as np

from vizir.plugin import Array, Picture, counted_pixels, kernel, vector_at
from vizir_mpeg7.dominant_color.clustering import LANES, MOST_COLORS, NEAR, squared_distances

_NO_COLOR = -1e4  # In Luv, far from every centroid.


def spatial_coherency(picture: Picture, luv: Array, entries: Array, centroids: Array) -> int:
    """From 1 (scattered) to 31. `entries` of the palette `luv` are the counted pixels in raster order."""
    pixels = entries.size
    if (mask := counted_pixels(picture)) is not None:
        raster = np.full(mask.size, luv.shape[1], np.uint32)
        raster[mask.reshape(-1)] = entries
        luv, entries = np.pad(luv, ((0, 0), (0, LANES)), constant_values=_NO_COLOR), raster
    share = _count_like_neighbours(luv, entries, picture.rgb.shape[1], centroids) / (8 * pixels)
    return 1 if share < 0.7 else int(29 * (share - 0.7) / 0.3 + 0.5) + 2


@kernel
def _count_like_neighbours(luv: Array, entries: Array, width: int, centroids: Array) -> int:
    near = np.zeros(luv.shape[1], np.uint8)  # One bit for each centroid.
    for start in range(0, near.size, LANES):
        bits = vector_at(near, start, LANES)
        for cluster in range(MOST_COLORS):
            bits = (squared_distances(luv, start, centroids, cluster) < NEAR).where(bits | 1 << cluster, bits)
        bits.store(near, start)

    margin = width + 1
    raster = np.zeros(entries.size + 2 * margin, np.uint8)
    inside = raster[margin:]
    for pixel in range(entries.size):
        inside[pixel] = near[entries[pixel]]

    above, level, below = raster, raster[width:], raster[2 * width :]
    total = 0
    for pixel in range(entries.size):
        first = np.uint8(inside[pixel] & -inside[pixel])
        alike = ((level[pixel] & first) != 0) + ((level[pixel + 2] & first) != 0)
        for column in range(3):
            alike += ((above[pixel + column] & first) != 0) + ((below[pixel + column] & first) != 0)
        total += int(np.uint8(alike))
    return total
