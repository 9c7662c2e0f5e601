"""The colours that occur in a picture. A photograph has far fewer of them than pixels."""

import numpy as np

from vizir.plugin import Array, kernel

BLOCK = 64  # Colours that later steps take at a time.

_SLOT_BITS = 16
_GOLDEN_RATIO = 0x9E3779B1


@kernel
def find_palette(rgb: Array) -> tuple[Array, Array, Array]:
    """For flat RGB bytes: the colours as 0xBBGGRR, the pixels of each, and each pixel's place among them.

    A colour whose hash slot was taken over is listed again. That changes no sum, and spares the branches.
    Blacks without pixels fill the last block.
    """
    entries = np.empty(rgb.size // 3, np.uint32)
    for pixel in range(entries.size):
        entries[pixel] = rgb[3 * pixel] | rgb[3 * pixel + 1] << 8 | rgb[3 * pixel + 2] << 16

    colors = np.empty(entries.size + BLOCK, np.uint32)
    slots = np.empty(1 << _SLOT_BITS, np.uint64)  # An entry in the high half, its colour in the low.
    for slot in range(slots.size):
        slots[slot] = 1 << 24  # No colour.
    found = np.uint64(0)
    for pixel in range(entries.size):
        color = entries[pixel]
        place = np.uint32(color * _GOLDEN_RATIO) >> np.uint32(32 - _SLOT_BITS)
        held = slots[place]
        is_new = np.uint32(held) != color
        held = found << np.uint64(32) | np.uint64(color) if is_new else held
        slots[place] = held
        entries[pixel] = held >> np.uint64(32)
        colors[found] = color
        found += np.uint64(is_new)

    counts = np.zeros((np.intp(found) + BLOCK - 1) // BLOCK * BLOCK, np.uint32)
    for spare in range(np.intp(found), counts.size):
        colors[spare] = 0
    for pixel in range(entries.size):
        counts[entries[pixel]] += 1
    return colors[: counts.size], counts, entries
