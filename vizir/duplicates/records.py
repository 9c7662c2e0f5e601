"""What a duplicate search is asked, and what it gives."""

from collections.abc import Iterable

from msgspec import Struct

from vizir.items import Hit, Hits
from vizir.search.where import Where


class DuplicateQuery(Struct, frozen=True):
    """`Library.duplicates` explains it."""

    where: Where
    turned: bool = False
    of: list[str] | None = None
    offset: int = 0
    limit: int | None = None


class FoldedHit(Hit, kw_only=True):
    """A hit that also stands for its `copies`, the best of which is first. Identical files are in `paths`."""

    copies: tuple[Hit, ...]

    def __hash__(self) -> int:
        return hash(self.id)


class Duplicates(list[Hits]):
    """Groups of copies, the largest first. A group has one hit for each file, the best copy first.

    Identical files share their `id`. `total` counts the groups of all pages, and `notes` say what could
    not be checked.
    """

    def __init__(self, groups: Iterable[Hits] = (), total: int = 0, notes: Iterable[str] = ()) -> None:
        super().__init__(groups)
        self.total = total
        self.notes = tuple(notes)
