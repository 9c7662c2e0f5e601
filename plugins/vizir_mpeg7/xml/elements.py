"""Reads and writes the children of an element. Every fault names its line."""

import re
from collections import deque
from collections.abc import Iterable, Sequence

from lxml import etree

from vizir.plugin import InvalidArgumentError

type Element = etree._Element

NAMESPACE = "urn:mpeg:mpeg7:schema:2001"
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


def fault(element: Element, reason: str) -> InvalidArgumentError:
    """An element that is being written has no line."""
    return InvalidArgumentError(f"line {element.sourceline}: {reason}" if element.sourceline else reason)


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def add(parent: Element, name: str, content: Iterable[object] = (), **attributes: object) -> Element:
    child = etree.SubElement(parent, f"{{{NAMESPACE}}}{name}", {k: str(v) for k, v in attributes.items()})
    child.text = " ".join(map(str, content)) or None
    return child


def attribute(element: Element, name: str, choices: Sequence[object]) -> int:
    """The place of its value among the choices."""
    return _place(element, name, element.get(name, ""), choices)


def _place(element: Element, name: str, text: str, choices: Sequence[object]) -> int:
    word, words = text.strip(), [str(choice).lower() for choice in choices]
    # The reference and its schema disagree on letter case.
    key = str(int(word)) if _INTEGER.fullmatch(word) else word.lower()
    if key not in words:
        is_range = isinstance(choices, range)
        allowed = f"from {words[0]} to {words[-1]}" if is_range else f"one of {', '.join(map(str, choices))}"
        raise fault(element, f"{name} must be {allowed}, not {word!r:.40}")
    return words.index(key)


class Children:
    """Takes the children of an element in their order."""

    def __init__(self, parent: Element) -> None:
        self.parent = parent
        self._left = deque(parent.iterchildren("*"))

    def next_is(self, name: str) -> bool:
        return bool(self._left) and name_of(self._left[0]) == name

    def take(self, name: str) -> Element:
        if not self._left:
            raise fault(self.parent, f"{name_of(self.parent)} lacks {name}")
        if not self.next_is(name):
            raise fault(self._left[0], f"expected {name}, not {name_of(self._left[0]):.40}")
        return self._left.popleft()

    def numbers(self, name: str, count: int, high: int, low: int = 0) -> list[int]:
        words = self._text(element := self.take(name)).split()
        if len(words) != count:
            raise fault(element, f"{name} holds {len(words)} numbers, not {count}")
        for word in words:
            if not (_INTEGER.fullmatch(word) and low <= int(word) <= high):
                raise fault(element, f"{name} takes whole numbers from {low} to {high}, not {word!r:.40}")
        return list(map(int, words))

    def word(self, name: str, choices: Sequence[str]) -> int:
        """Its place among the choices."""
        return _place(element := self.take(name), name, self._text(element), choices)

    def finish(self) -> None:
        if self._left:
            raise fault(self._left[0], f"{name_of(self._left[0]):.40} is not expected here")

    @staticmethod
    def _text(element: Element) -> str:
        Children(element).finish()
        return (element.text or "") + "".join(instruction.tail or "" for instruction in element)
