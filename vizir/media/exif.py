"""The two EXIF facts that matter here: which way is up, and when the picture was taken."""

import re
from dataclasses import dataclass
from datetime import datetime

from PIL import Image

from vizir.media.quiet import caught_warnings

_ORIENTATION = 0x0112
_DATE_TIME, _EXIF_DIRECTORY, _DATE_TIME_ORIGINAL, _DATE_TIME_DIGITIZED = 0x0132, 0x8769, 0x9003, 0x9004
_DATE = re.compile(
    r"\s*(\d{4})[-:/. ]? ?(\d\d?)[-:/. ]? ?(\d\d?)(?:[ T:_]+(\d\d?)[:.]? ?(\d\d?)(?:[:.]? ?(\d\d?))?)?"
)


@dataclass(frozen=True)
class Exif:
    orientation: int = 1
    taken: datetime | None = None
    broken: bool = False


def read_exif(image: Image.Image) -> Exif:
    """Whatever can be read of the image's EXIF data, without decoding its pixels."""
    orientation, dates, broken = 1, [], False
    with caught_warnings() as complaints:
        try:
            tags = _tags(image)
            if (stated := tags.get(_ORIENTATION, 1)) in range(1, 9):
                orientation = int(stated)
            dates = [tags.get(_DATE_TIME)]
            if _EXIF_DIRECTORY in tags:
                details = tags.get_ifd(_EXIF_DIRECTORY)
                dates[:0] = details.get(_DATE_TIME_ORIGINAL), details.get(_DATE_TIME_DIGITIZED)
        except Exception:  # Pillow's parser fails in many ways, and none of them concerns the pixels
            broken = True
    return Exif(orientation, next(filter(None, map(parse_date, dates)), None), broken or bool(complaints))


def parse_date(value: object) -> datetime | None:
    """The local time in an EXIF date, however it is punctuated; `None` for a blank or zero date."""
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    if not (found := _DATE.match(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
    try:
        # Some phones write the hour after midnight as 24.
        return datetime(year, month, day, 0 if hour == 24 else hour, minute, min(second, 59))
    except ValueError:
        return None


def _tags(image: Image.Image) -> Image.Exif:
    if block := image.info.get("exif"):
        # Parsed afresh: Pillow's own copy hides an earlier failure.
        tags = Image.Exif()
        tags.load(block)
        return tags
    # Not `image.getexif()`, which decodes a whole PNG.
    return Image.Image.getexif(image)
