"""Reads a request, which ends the moment its root element closes."""

import math
import re

from lxml import etree

from vizir.errors import InvalidArgumentError

type Element = etree._Element

LARGEST_REQUEST = 2**20
DEEPEST = 32
_END_TAG = re.compile(rb"(<\0?/\0?m\0?r\0?m\0?l[\s\0]*>)(\0?)")  # UTF-16 pads with zeros.
_UP_TO_SUBSET = re.compile(
    rb"""(?:[^<]|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE(?:[^"'\[>]|"[^"]*"|'[^']*')*+\[""", re.DOTALL
)


class RequestReader:
    """Takes a request in pieces of any size. When it `has_ended`, there is a `fault` or a whole `root`."""

    def __init__(self) -> None:
        self.received = bytearray()
        self.root: Element | None = None
        self.fault: str | None = None
        self.has_ended = False
        self._depth = 0
        # Never add collect_ids=False: with it, libxml2 loads the DTD in spite of load_dtd.
        self._parser = etree.XMLPullParser(
            ("start", "end"), resolve_entities=False, load_dtd=False, no_network=True
        )

    def feed(self, piece: bytes) -> None:
        if self.has_ended:
            return
        room, syntax_fault = LARGEST_REQUEST - len(self.received), None
        self.received += piece
        try:
            # A part is decoded whole, so bytes that follow the root must be in another.
            for part in filter(None, _END_TAG.split(piece[:room])):
                self._parser.feed(part)
        except etree.XMLSyntaxError as error:
            syntax_fault = f"The request is not well-formed XML: {error.msg:.200}"
        # The events before a syntax error still count, so what follows the root does no harm.
        for event, element in self._parser.read_events():
            self._depth += 1 if event == "start" else -1
            if self.root is None:
                self.root = element
                self.fault = self._fault_in_prolog(element)
            if self._depth > DEEPEST:
                self.fault = f"A request nests at most {DEEPEST} elements deep."
            if self.fault or not self._depth:
                self.has_ended = True
                return
        too_large = f"A request holds at most {LARGEST_REQUEST:,} bytes." if len(piece) > room else None
        self.fault = syntax_fault or too_large
        self.has_ended = self.fault is not None

    def _fault_in_prolog(self, root: Element) -> str | None:
        # lxml shows only some of an internal subset, so the bytes are searched too. UTF-16 pads with zeros.
        dtd = root.getroottree().docinfo.internalDTD
        if dtd is not None and (dtd.entities() or _UP_TO_SUBSET.match(self.received.replace(b"\0", b""))):
            return "A request may not declare entities or have an internal DTD subset."
        return None if root.tag == "mrml" else "The root element must be mrml, without a namespace."


def number(element: Element, name: str, default: float | None = None) -> float:
    """An empty attribute counts as missing."""
    text = element.get(name, "").strip()
    if not text and default is not None:
        return default
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InvalidArgumentError(f"{name} must be a finite number, not {text!r:.40}.")
    return value


def count(element: Element, name: str, default: int, most: int) -> int:
    """A larger one is cut to `most`."""
    value = number(element, name, default)
    if value < 0 or value % 1:
        raise InvalidArgumentError(f"{name} must be a whole number from 0 up, not {value:g}.")
    return min(int(value), most)


def is_true(element: Element, name: str) -> bool:
    return element.get(name, "").strip().lower() in ("yes", "y", "true", "t")
