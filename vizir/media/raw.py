"""Camera RAW, read by the preview that the camera stored in it."""

from io import BytesIO

import rawpy
from PIL import Image

from vizir.errors import MediaError
from vizir.media.exif import Exif
from vizir.media.formats import JPEG, RAW
from vizir.media.jpeg import Jpeg
from vizir.media.sources import Loaded, Source
from vizir.media.tiff import container_exif

# LibRaw's flip codes as EXIF orientations.
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)


def open_raw(data: bytes) -> Source | None:
    """The preview, or `None` if LibRaw does not know the file."""
    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(BytesIO(data))
        except rawpy.LibRawError:
            return None
        orientation = _ORIENTATIONS[raw.sizes.flip]
        source = _preview(raw)
    source.format = RAW.name
    # The preview may repeat the file's orientation, or be the only one to state it.
    if orientation != 1:
        source.orientation = orientation
    source.taken = container_exif(data).taken or source.taken
    return source


def _preview(raw: rawpy.RawPy) -> Source:
    try:
        preview = raw.extract_thumb()
    except rawpy.LibRawError as error:
        raise MediaError("the RAW file holds no readable preview") from error
    if preview.format == rawpy.ThumbFormat.JPEG:
        return Jpeg(JPEG, preview.data)
    return Loaded(RAW.name, Image.fromarray(preview.data), Exif())
