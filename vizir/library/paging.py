"""Goes through all items of any library in bounded memory."""

from collections.abc import Iterator
from itertools import count, takewhile

from vizir.items import Item
from vizir.search.where import Where
lazy from vizir.library.interface import Library

ITEMS_A_PAGE = 20_000


def pages_of(library: Library, where: Where) -> Iterator[list[Item]]:
    return takewhile(bool, (library.items(where, offset, ITEMS_A_PAGE) for offset in count(0, ITEMS_A_PAGE)))
