"""Exact integer colour arithmetic that compiles to vector instructions."""

import numpy as np

from vizir.plugin import Array, kernel


@kernel(inline=True)
def hexcone(rgb: Array, pixel: int) -> tuple[np.int32, np.int32, np.int32]:
    """A pixel's largest channel, its spread (largest − smallest), and its hue in units of 60° / spread.

    `rgb` is flat. The hue is 0 for greys, and a full turn rather than 0 for pure reds.
    """
    red, green, blue = rgb[3 * pixel], rgb[3 * pixel + 1], rgb[3 * pixel + 2]
    largest = max(red, green, blue)
    spread = np.int32(largest - min(red, green, blue))
    from_red = np.int32(green) - np.int32(blue) + (6 * spread if green <= blue else 0)
    from_green = np.int32(blue) - np.int32(red) + 2 * spread
    from_blue = np.int32(red) - np.int32(green) + 4 * spread
    hue = np.int32(from_green) if green == largest else np.int32(from_blue)
    return np.int32(largest), spread, np.int32(from_red) if red == largest else hue


@kernel(inline=True)
def quotient(dividend: int, divisor: int) -> np.int32:
    """`dividend // divisor` for numbers up to 2²⁴, and 0 for 0 / 0. Integer division is not vectorised."""
    return np.int32(np.float32(np.int32(dividend)) / np.float32(max(np.int32(divisor), np.int32(1))))
