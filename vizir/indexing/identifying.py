"""Reads a new or changed file to learn which item it holds."""

import hashlib

from msgspec.structs import replace

from vizir.errors import MediaError, NotMediaError
from vizir.indexing.extracting import trouble_from
from vizir.media.formats import HEAD_BYTES, check_candidate
from vizir.media.reading import open_without_waiting
from vizir.media.video_formats import is_video
from vizir.store.records import FileRecord, Trouble, id_from

_READ_BYTES = 2**20


def identified(file: FileRecord) -> FileRecord:
    """The record with its item, or with a trouble. Of a file that is not media, only the start is read."""
    try:
        with open_without_waiting(file.path) as stream:
            head = stream.read(HEAD_BYTES) or b""
            if not is_video(file.path, head):
                check_candidate(file.path, head)
            digest = hashlib.sha256(head)
            while more := stream.read(min(_READ_BYTES, file.size + 1)):
                digest.update(more)
        return replace(file, item=id_from(digest))
    except NotMediaError:
        return replace(file, trouble=Trouble("ignored", "decode", ""))
    except MediaError as error:
        return replace(file, trouble=trouble_from(error, "decode"))
    except OSError as error:
        return replace(file, trouble=Trouble("failed", "read", f"cannot be read: {error.strerror}"))
