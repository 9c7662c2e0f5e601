"""Loads what the first search would otherwise wait for."""

from contextlib import suppress

from vizir.errors import VizirError
from vizir.library.interface import Library
from vizir.search.query import Example


def warm(library: Library) -> None:
    """A click, a dropped picture and a round of feedback, each once."""
    with suppress(VizirError):
        items = library.items(limit=3)
        if not items:
            return
        library.search(items[0], coordinates=True)
        if picture := library.thumbnail(items[0]):
            library.search(Example(content=picture), coordinates=True)
        library.search(items[:2], unlike=items[2:], coordinates=True)
