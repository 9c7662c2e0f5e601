"""What users may pass where a picture is wanted."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

lazy from PIL.Image import Image

from vizir.arrays import Array
from vizir.errors import MediaError, NotFoundError
from vizir.paths import AnyPath, shown

# Bytes are the content of a file.
type Source = AnyPath | bytes | Array | Image


@contextmanager
def naming_errors(source: object) -> Iterator[None]:
    """Puts the file's name before the decoder's reason."""
    try:
        yield
    except (MediaError, NotFoundError) as error:
        name = shown(source) if isinstance(source, str | os.PathLike) else "The picture"
        raise type(error)(f"{name}: {error}") from None
