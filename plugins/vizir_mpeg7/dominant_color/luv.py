"""CIE L*u*v* as the reference software defines it. Its white is not the matrix's, so greys have a tint."""

import math

import numpy as np

from vizir.plugin import Array, kernel

_WHITE_U = 4 * 0.982 / 19.531
_WHITE_V = 9 / 19.531
_XYZ_TO_RGB = (
    (3.240479, -1.537150, -0.498536),
    (-0.969256, 1.875992, 0.041556),
    (0.055648, -0.204043, 1.057311),
)


@kernel
def to_luv(colors: Array) -> Array:
    """The float32 planes L, u and v, of shape (3, colours), for uint32 colours packed as 0xBBGGRR."""
    linear = np.empty(256, np.float32)
    for level in range(256):
        linear[level] = 8.715e-4 * level if level <= 20 else ((level + 25.245) / 280.245) ** 2.22
    planes = np.empty((3, colors.size), np.float32)
    first, second, third = planes[0], planes[1], planes[2]
    for at in range(colors.size):
        color = colors[at]
        first[at] = linear[color & 255]
        second[at] = linear[color >> 8 & 255]
        third[at] = linear[color >> 16 & 255]
    # Apart from the look-ups, so that it runs on vectors.
    for at in range(colors.size):
        first[at], second[at], third[at] = _from_linear(first[at], second[at], third[at])
    return planes


def to_rgb(lightness: float, u: float, v: float) -> list[int]:
    """The 8-bit colour nearest to one in Luv."""
    if lightness <= 0:
        return [0, 0, 0]
    y = lightness / 903.3 if lightness < 8 else ((lightness + 16) / 116) ** 3
    u, v = u / (13 * lightness) + _WHITE_U, v / (13 * lightness) + _WHITE_V
    x, z = 9 * u * y / (4 * v), (12 - 3 * u - 20 * v) * y / (4 * v)
    linear = (of_x * x + of_y * y + of_z * z for of_x, of_y, of_z in _XYZ_TO_RGB)
    encoded = (4.5 * level if level <= 0.018 else 1.099 * level**0.45 - 0.099 for level in linear)
    return [min(max(int(255 * level + 0.5), 0), 255) for level in encoded]


@kernel(inline=True)
def _from_linear(red: np.float32, green: np.float32, blue: np.float32) -> tuple[np.float32, ...]:
    single = np.float32
    x = single(0.412453) * red + single(0.357580) * green + single(0.180423) * blue
    y = single(0.212671) * red + single(0.715160) * green + single(0.072169) * blue
    z = single(0.019334) * red + single(0.119193) * green + single(0.950227) * blue
    lightness = single(116) * _cube_root(y) - single(16) if y > single(0.008856) else single(903.3) * y
    # The floor only touches black, whose lightness of 0 then cancels u and v.
    scale = single(1) / max(x + single(15) * y + single(3) * z, single(1e-9))
    u = single(13) * lightness * (single(4) * x * scale - single(_WHITE_U))
    v = single(13) * lightness * (single(9) * y * scale - single(_WHITE_V))
    return lightness, u, v


@kernel(inline=True)
def _cube_root(value: np.float32) -> np.float32:
    """Good to single precision from 0.008 to 1, and unlike the library's it runs on vectors."""
    square_root = np.float32(math.sqrt(value))
    root = np.float32(0.41) * square_root + np.float32(0.57) * np.float32(math.sqrt(square_root))
    for _ in range(2):  # Halley's method triples the number of correct digits.
        cube = root * root * root
        root += root * (value - cube) / (cube + cube + value)
    return root
