"""The pixels that a colour histogram counts."""

from vizir.plugin import Array, Picture, counted_pixels


def own_pixels(picture: Picture) -> Array:
    """Read-only, of shape (pixels, 3): all of them, or those on the mask that is being described."""
    mask = counted_pixels(picture)
    pixels = picture.rgb.reshape(-1, 3) if mask is None else picture.rgb[mask]
    pixels.flags.writeable = False
    return pixels
