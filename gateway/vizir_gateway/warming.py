"""Loads what the first search would otherwise wait for."""

import sys
from contextlib import suppress

from vizir.errors import VizirError
from vizir.library.interface import Library
from vizir.search.query import Example


def warm(library: Library) -> None:
    """A click, a dropped picture, a round of feedback and words, each once."""
    with suppress(VizirError):
        items = library.items(limit=3)
        if not items:
            return
        library.search(items[0], coordinates=True)
        if picture := library.thumbnail(items[0]):
            library.search(Example(content=picture), coordinates=True)
        library.search(items[:2], unlike=items[2:], coordinates=True)
    with suppress(VizirError):
        if any(descriptor.takes_words for descriptor in library.status().descriptors):
            print("Loading the model for words…", file=sys.stderr, flush=True)
            library.search(text="a picture", coordinates=True)
