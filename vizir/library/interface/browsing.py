"""The part of every library that lists items and gives what it holds on them."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress

from vizir.descriptors.contract import Description
from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.items import Item
from vizir.library.arguments import (
    ItemLike,
    Items,
    listed,
    references_from,
)
from vizir.library.references import Reference
from vizir.paths import shown
from vizir.search.query import whole_number
from vizir.search.rows import Rows
from vizir.search.schemes import Weights, weights_from
from vizir.search.where import Where, WhereLike, where_from
from vizir.serial import from_builtins
from vizir.store.records import ItemId

PIECE = 2**20  # Bytes of an original that are read at once.
MOST_ROWS = 20_000  # Items whose rows are read at once.
_FARTHEST = 2**62


class Browsing(ABC):
    def item(self, item: ItemLike) -> Item:
        """One item, by id, path or name."""
        return self._item(self._one(item))

    def look_up(self, key: str) -> Item | None:
        """The item with exactly this id, name or absolute path. The file system is never asked."""
        with suppress(NotFoundError):
            ids = (
                self._resolve([Reference(key, key if key.startswith("/") else "", exact=True)]) if key else []
            )
            if len(ids) == 1 and key in ((item := self._item(ids[0])).id, item.path, *item.paths):
                return item
        return None

    def ids(self, items: Items) -> list[str]:
        """The ids of items, or of all those in a folder. Each comes once."""
        return self._resolve(references_from(items))

    def items(self, where: WhereLike = None, offset: int = 0, limit: int | None = None) -> list[Item]:
        """The items that pass a filter, in order of id."""
        count = None if limit is None else whole_number("limit", limit)
        return self._browse(where_from(where), whole_number("offset", offset), count)

    def count(self, where: WhereLike = None) -> int:
        """How many items pass a filter."""
        return self._count(where_from(where))

    def sample(self, k: int, where: WhereLike = None, seed: int | None = None) -> list[Item]:
        """Up to `k` different items that pass a filter, at random. A seed gives the same ones again."""
        seed = secrets.randbits(63) if seed is None else whole_number("seed", seed) % 2**63
        return self._sample(where_from(where), whole_number("k", k), seed)

    def descriptions(self, item: ItemLike) -> dict[str, Description]:
        """What the library holds on an item, for the descriptors that are installed."""
        return {found.descriptor.label: found for found in self._descriptions(self._one(item))}

    def ids_where(self, where: WhereLike = None) -> list[str]:
        """Only the ids of the items that pass a filter, in order, which is much quicker than `items`."""
        return self._ids_where(where_from(where))

    def rows(self, ids: Sequence[str], descriptors: Weights = None) -> dict[str, Rows]:
        """By descriptor, the rows of up to 20,000 items in the order given. An unknown id has none.

        descriptors: as for `search`.
        """
        wanted = listed(ids)
        if len(wanted) > MOST_ROWS:
            raise InvalidArgumentError(f"Ask for the rows of at most {MOST_ROWS:,} items at once.")
        weights = None if descriptors is None else weights_from(descriptors)
        return self._rows(from_builtins(wanted, list[ItemId]), weights)

    def thumbnail(self, item: ItemLike) -> bytes | None:
        """A small JPEG, or `None` if there is neither a thumbnail nor a file to make it from."""
        return self._thumbnail(self._one(item))

    def read_original(self, item: ItemLike, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        """The bytes of an item's file from `start` to before `stop`, piece by piece.

        Raises `NotFoundError` if no file still holds what was indexed.
        """
        whole = item if isinstance(item, Item) else self.item(item)
        id, offset = self._one(whole.video or whole), min(whole_number("start", start), _FARTHEST)
        end = _FARTHEST if stop is None else max(offset, whole_number("stop", stop))

        def pieces(piece: bytes, offset: int) -> Iterator[bytes]:
            while piece:
                yield piece
                offset += len(piece)
                has_more = len(piece) == PIECE and offset < end
                piece = self._read_original(id, offset, min(PIECE, end - offset)) if has_more else b""

        # The first piece is read now, so that the call itself fails where there is no file.
        return pieces(self._read_original(id, offset, min(PIECE, end - offset)), offset)

    def _one(self, item: ItemLike) -> str:
        references = references_from(item)
        ids = self._resolve(references)
        if len(ids) != 1:
            names = shown(", ".join(reference.name for reference in references))
            raise (InvalidArgumentError if ids else NotFoundError)(
                f"{names:.200} stands for {len(ids)} items, not one."
            )
        return ids[0]

    @abstractmethod
    def _resolve(self, references: list[Reference]) -> list[str]: ...

    @abstractmethod
    def _item(self, id: str) -> Item: ...

    @abstractmethod
    def _browse(self, where: Where, offset: int, limit: int | None) -> list[Item]: ...

    @abstractmethod
    def _count(self, where: Where) -> int: ...

    @abstractmethod
    def _sample(self, where: Where, k: int, seed: int) -> list[Item]: ...

    @abstractmethod
    def _read_original(self, id: str, offset: int, size: int) -> bytes:
        """At most `PIECE` bytes, and fewer than `size` only at the end."""

    @abstractmethod
    def _descriptions(self, id: str) -> list[Description]: ...

    @abstractmethod
    def _ids_where(self, where: Where) -> list[str]: ...

    @abstractmethod
    def _rows(self, ids: list[str], weights: dict[str, float] | None) -> dict[str, Rows]: ...

    @abstractmethod
    def _thumbnail(self, id: str) -> bytes | None: ...
