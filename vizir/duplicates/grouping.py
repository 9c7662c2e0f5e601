"""Gives each picture a leader: the better picture that it is a copy of, or else itself.

Only leaders are compared with. So look-alikes cannot chain, and n copies cost n comparisons.
"""

from functools import lru_cache

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import id_list
from vizir.duplicates.candidates import Grid
from vizir.duplicates.comparing import DOUBTFUL_UP_TO, MOST_DIFFERENCE, Preview, difference
from vizir.duplicates.memory import UNCHECKED, Memory, ranks_of
from vizir.duplicates.previews import Previews

_PREVIEWS_KEPT = 256


def assign_leaders(memory: Memory, is_wanted: Array, turned: bool, previews: Previews) -> None:
    """For the wanted pictures that are unchecked, and for those whose groups they may take over."""
    entries = memory.entries
    leaders, differences = entries["leader"][:, int(turned)], entries["difference"][:, int(turned)]
    is_wanted = is_wanted & entries["is_comparable"]
    if not (is_wanted & (leaders == UNCHECKED)).any():
        return
    memory.is_saved = False
    grid = Grid(memory.fingerprints, np.flatnonzero(entries["is_comparable"]), turned)
    ranks = ranks_of(entries)
    is_leader = leaders == np.arange(len(entries))

    def waiting() -> list[int]:
        rows = np.flatnonzero(is_wanted & (leaders == UNCHECKED))
        return list(rows[np.argsort(ranks[rows])].tolist())

    @lru_cache(_PREVIEWS_KEPT)
    def preview(row: int, is_exact: bool) -> Preview | None:
        bgr = (previews.exact if is_exact else previews.quick)(id_list(entries["id"][row : row + 1])[0])
        return None if bgr is None else Preview(bgr, int(entries["width"][row]), int(entries["height"][row]))

    def compared(row: int, other: int, turn: int, is_exact: bool) -> float:
        own, theirs = preview(row, is_exact), preview(other, is_exact)
        return difference(own.turned(turn), theirs) if own and theirs else np.inf

    def match(row: int) -> tuple[int, float]:
        for place, (other, turn) in enumerate(grid.near(row, is_leader)):
            found = compared(row, other, turn, False)
            # Originals are slow to read, so only the nearest candidate gets a second look.
            if place == 0 and MOST_DIFFERENCE < found <= DOUBTFUL_UP_TO:
                found = compared(row, other, turn, True)
            if found <= MOST_DIFFERENCE:
                return other, found
        return row, 0.0

    if is_leader.any():
        outdone = [
            other for row in waiting() for other, _ in grid.near(row, is_leader) if ranks[row] < ranks[other]
        ]
        is_leader[outdone] = False
        leaders[np.isin(leaders, outdone)] = UNCHECKED
    for row in waiting():
        leader, differences[row] = match(row)
        leaders[row], is_leader[row] = leader, leader == row
