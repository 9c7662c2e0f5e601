"""Writes replies. One client reads them by string search, so the layout is fixed: one tag to a line."""

import re
from collections.abc import Iterable, Mapping

_SPECIAL = re.compile('[&<>"\x00-\x1f\x85\u2028\u2029\ud800-\udfff\ufffe\uffff]')
# The other special characters cannot be written in XML at all.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    character: f"&#{ord(character)};" for character in "\t\n\r\x85\u2028\u2029"
}
# Three such texts come before the first collection-id, which must lie in the first 1024 bytes.
_LONGEST_ECHO = 250


def tag(name: str, attributes: Mapping[str, object] | None = None, children: Iterable[str] = ()) -> str:
    written = "".join([f' {key}="{_escaped(str(value))}"' for key, value in (attributes or {}).items()])
    inside = "".join(children)
    return f"<{name}{written}>\n{inside}</{name}>\n" if inside else f"<{name}{written}/>\n"


def document(attributes: Mapping[str, object], replies: Iterable[str]) -> bytes:
    # Clients look for the closing tag, so even an empty root has one.
    root = tag("mrml", attributes).removesuffix("/>\n")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{root}>\n{"".join(replies)}</mrml>\n'.encode()


def error(message: str) -> str:
    return tag("error", {"message": message})


def shortened(text: str) -> str:
    """A client's text, cut to the room that it has in the reply to a handshake."""
    text = text[:_LONGEST_ECHO]
    while len(_escaped(text).encode()) > _LONGEST_ECHO:
        text = text[:-1]
    return text


def _escaped(text: str) -> str:
    return _SPECIAL.sub(_escape, text)


def _escape(special: re.Match[str]) -> str:
    return _ESCAPES.get(special[0], "\ufffd")
