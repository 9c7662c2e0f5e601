"""Keeps the tiles of a column in a file beside its segment, so that only one process ever makes them."""

import hashlib
import os
import threading
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from vizir.columns.block import Block
from vizir.measures.sketch import Sketch
from vizir.search.scanning.tiles import Tiles, recipe_of

_MOST_FILES = 4  # For one column. Each measure has its own, and so has each setting of its parameters.
# By descriptor and sketch. Tiles live as long as their block, which most writes to the library leave alone.
_opened: WeakKeyDictionary[Block, dict[tuple[str, str], Tiles | None]] = WeakKeyDictionary()
_opening = threading.Lock()


def tiles_of(block: Block, identity: str, sketch: Sketch) -> Tiles | None:
    """Like columns, they stay in memory where they cannot be written."""
    known, key = _opened.setdefault(block, {}), (identity, recipe_of(sketch))
    if not known.get(key):
        with _opening:
            known[key] = known.get(key) or _found_or_made(block, sketch, *key, is_first=key not in known)
    return known[key]


def _found_or_made(block: Block, sketch: Sketch, identity: str, recipe: str, is_first: bool) -> Tiles | None:
    column, home, family = block.columns[identity], block.home, f"{_digest(identity)}_tiles"
    if home is None:
        return Tiles.of(sketch, column)
    file = home.beside(f"{family}_{_digest(recipe)}")
    with suppress(OSError, ValueError):
        return Tiles.load(file)
    if is_first and not os.access(file.parent, os.W_OK):
        return None  # A command that searches once would make them only to throw them away.
    tiles = Tiles.of(sketch, column)
    with suppress(OSError, ValueError):
        if home.file.exists():  # Nobody would delete the tiles of a segment that is gone.
            _make_room(home.beside(f"{family}_*"))
            tiles.write(file)
            return Tiles.load(file)
    return tiles


def _make_room(pattern: Path) -> None:
    files = sorted(pattern.parent.glob(pattern.name), key=lambda file: file.stat().st_ctime, reverse=True)
    for oldest in files[_MOST_FILES - 1 :]:
        oldest.unlink()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
