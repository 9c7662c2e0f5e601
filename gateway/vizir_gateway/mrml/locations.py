"""The strings by which MRML clients know items. They are keys into the index, and are never opened."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import PurePath
from urllib.parse import quote, unquote_to_bytes

from vizir.errors import InvalidArgumentError
from vizir.items import Item

_FIELD = re.compile(r"\{([^{}]*)\}")
_FIELDS: dict[str, Callable[[Item], str]] = {
    "id": lambda item: item.id,
    "path": lambda item: item.path,
    "name": lambda item: os.path.basename(item.path),
    "stem": lambda item: PurePath(item.path).stem,
    "folder": lambda item: PurePath(item.path).parent.name,
}
_FILE_URL = re.compile(r"file:(//(?:localhost)?)?(/.*)", re.IGNORECASE | re.DOTALL)
_WITHOUT_FILE = "urn:vizir:"
_MOST_GUESSES = 4  # A file's name may look like an id too.
_RESERVED = "%/:?#[]@!$()*+,;="


class Locations:
    """`file:` URLs, or with `base_url` those of the HTTP API, or else what the templates say."""

    def __init__(
        self,
        base_url: str | None = None,
        image_template: str | None = None,
        thumbnail_template: str | None = None,
    ) -> None:
        served = base_url and f"{base_url.rstrip('/')}/api/items/{{id}}"
        image = image_template or (f"{served}/file" if served else "file://{path}")
        self._image = _parts(image)
        self._thumbnail = _parts(thumbnail_template or (f"{served}/thumbnail" if served else image))
        fields = self._image[1::2]
        if not {"id", "path"} & set(fields):
            raise InvalidArgumentError("An image's location identifies it, so it needs {id} or {path}.")
        self._key_field = "id" if "id" in fields else "path"
        at = 2 * fields.index(self._key_field) + 1
        if self._key_field == "path" and len(fields) > 1:
            raise InvalidArgumentError("In an image's location, {path} goes alone or with {id}.")
        key = "([0-9a-f]{32})" if self._key_field == "id" else "(.+)"
        start = "^" if at == 1 else ""
        self._key = re.compile(start + re.escape(self._image[at - 1]) + key + re.escape(self._image[at + 1]))

    def image(self, item: Item) -> str:
        if self._key_field == "path" and not item.paths:
            return _WITHOUT_FILE + item.id
        return _filled(self._image, item)

    def thumbnail(self, item: Item) -> str:
        if "path" in self._thumbnail[1::2] and not item.paths:
            return _WITHOUT_FILE + item.id
        return _filled(self._thumbnail, item)

    def find(self, location: str, look_up: Callable[[str], Item | None]) -> Item | None:
        """The item that is advertised under exactly this location, or else has a file there."""
        for found in list(self._key.finditer(location))[:_MOST_GUESSES]:
            if (item := look_up(_decoded(found[1]))) and self.image(item) == location:
                return item
        return next(filter(None, map(look_up, dict.fromkeys(_other_keys(location)))), None)


def _other_keys(location: str) -> Iterator[str]:
    if url := _FILE_URL.fullmatch(location):
        # The client that writes one slash does not encode its paths.
        raw, decoded = url[2], _decoded(url[2])
        yield from (decoded, raw) if url[1] else (raw, decoded)
    else:
        yield location.removeprefix(_WITHOUT_FILE)


def _parts(template: str) -> list[str]:
    """Literal text and the names of fields, in turn. Clients paste locations into XML unescaped."""
    parts = _FIELD.split(template)
    for name in set(parts[1::2]) - _FIELDS.keys():
        raise InvalidArgumentError(f"A location has no field {{{name}}}. There are: {', '.join(_FIELDS)}.")
    parts[::2] = [quote(os.fsencode(text), _RESERVED) for text in parts[::2]]
    return parts


def _filled(parts: list[str], item: Item) -> str:
    filled = parts.copy()
    filled[1::2] = [quote(os.fsencode(_FIELDS[name](item))) for name in parts[1::2]]
    return "".join(filled)


def _decoded(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text))
