"""Small JPEG previews."""

lazy import cv2

from vizir.arrays import Array
lazy from vizir.media.still import Still

THUMBNAIL_SIZE = 256

# The descriptors' usual working size, so indexing has already decoded it.
_SOURCE_SIZE = 384
_QUALITY = 80


def thumbnail(still: Still) -> bytes:
    """A JPEG whose long side is at most `THUMBNAIL_SIZE`."""
    rgb = still.at(_SOURCE_SIZE).rgb
    height, width = rgb.shape[:2]
    if (ratio := THUMBNAIL_SIZE / max(width, height)) < 1:
        # So slight a reduction needs no area averaging, which is several times slower.
        size = max(1, round(width * ratio)), max(1, round(height * ratio))
        rgb = cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)
    return jpeg_of(rgb, _QUALITY)


def jpeg_of(rgb: Array, quality: int) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
