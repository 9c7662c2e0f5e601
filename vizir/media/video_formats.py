"""Which files are videos, judged by name and first bytes. No decoder is imported here."""

import os
import re
from contextlib import suppress

from vizir.errors import MediaError, NotMediaError
from vizir.media.formats import HEAD_BYTES, identify

_SIGNATURE = re.compile(
    rb"\0\0..(ftyp|wide|free|skip)|[\0-\x01]...moov|.{4}mdat"  # MP4 and QuickTime
    rb"|\x1a\x45\xdf\xa3|RIFF.{4}AVI |FLV\x01|\x30\x26\xb2\x75\x8e\x66|\x06\x0e\x2b\x34\x02\x05|YUV4MPEG2 "
    rb"|\0\0\x01[\xba\xb3]|\x1f\x07\0|OggS.{24,60}\x80theora"
    rb"|G[\0-\x1f\x40].{186}G.{187}G|.{4}G[\0-\x1f\x40].{190}G.{191}G",  # Transport streams
    re.DOTALL,
)
# Not .ts, .mts or .mod, which also name source code.
_EXTENSION = re.compile(r"\.(mp4|m4v|mov|3gp|mkv|webm|avi|wmv|flv|mpe?g|m2ts|ogv|mxf|y4m)", re.IGNORECASE)


def is_video(name: str, head: bytes) -> bool:
    """Whether it is for the video decoder, which alone can tell if there are frames in it."""
    try:
        identify(name, head)  # Some pictures come in a video's container.
    except MediaError as error:
        is_claimed = isinstance(error, NotMediaError) and _EXTENSION.fullmatch(os.path.splitext(name)[1])
        return bool(is_claimed or (_SIGNATURE.match(head[:HEAD_BYTES]) and not _is_picture(head)))
    return False


def _is_picture(head: bytes) -> bool:
    """One whose decoder is not installed."""
    try:
        identify("", head)
    except MediaError as error:
        return not isinstance(error, NotMediaError)
    return True


def is_video_file(path: str) -> bool:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return is_video(path, file.read(HEAD_BYTES))
    return False
