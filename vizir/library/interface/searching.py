"""The part of every library that searches, and finds duplicates."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Unpack

from vizir.arrays import Array
from vizir.duplicates.folding import folded
from vizir.duplicates.records import DuplicateQuery, Duplicates
from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.items import Hits
from vizir.library.arguments import (
    Examples,
    Items,
    examples_from,
)
from vizir.library.converting import as_expression
from vizir.library.interface.browsing import MOST_ROWS, Browsing
from vizir.library.queries import Box, SearchOptions, adjusted, query_from
from vizir.search.query import Example, Query, whole_number
from vizir.search.where import WhereLike, where_from


class Searching(Browsing):
    def search(
        self,
        like: Examples = None,
        k: int | None = 20,
        *,
        fold_copies: bool = False,
        **options: Unpack[SearchOptions],
    ) -> Hits:
        """The `k` items most like the examples, best first. Ties go to an example itself, then by id.

        `like` is one example or a list. An example is a path, array, Pillow image, hit, id or description.
        Several descriptions of one picture make one example. `k=None` gives all, and `SearchOptions` lists
        the options. `fold_copies` gives one hit for a picture and its duplicates, which are in `hit.copies`.
        """
        return (self.run_folded if fold_copies else self.run)(self.query(like, k, **options))

    def query(self, like: Examples = None, k: int | None = 20, **options: Unpack[SearchOptions]) -> Query:
        """The query that `search` would run."""
        return query_from(like, k, options, self._find)

    def example(
        self,
        source: Examples,
        *,
        weight: float | None = None,
        descriptors: str | Iterable[str] | None = None,
        crop: Box | None = None,
    ) -> Example:
        """An example with a weight of its own, a crop, or that counts for only some descriptors."""
        examples = list(examples_from(source, self._find))
        if len(examples) != 1:
            raise InvalidArgumentError(f"That is {len(examples)} examples, not one.")
        return adjusted(examples[0], crop=crop, weight=weight, descriptors=descriptors)

    def run(self, query: Query) -> Hits:
        """Answer a query that is already built."""
        return self.run_batch([query])[0]

    def run_folded(self, query: Query) -> Hits:
        """Like `run`, with one `FoldedHit` for a picture and its duplicates."""

        def groups_of(hits: Hits) -> Duplicates:
            ids = [hit.id for hit in hits] if len(hits) <= MOST_ROWS else None
            return self._duplicates(DuplicateQuery(query.where, of=ids))

        return folded(query, self.run, groups_of)

    def rank(self, query: Query) -> tuple[list[str], Array]:
        """Only the ids and the distances of the hits, which is much quicker for long rankings."""
        return self.rank_batch([query])[0]

    def to_expression(self, query: Query) -> Query:
        """A logical query that finds exactly the hits of a merged one, and any that tie with its last."""
        return as_expression(query, self.run)

    def duplicates(
        self,
        where: WhereLike = None,
        *,
        turned: bool = False,
        of: Items | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Duplicates:
        """Groups of identical, recompressed and resized copies: one hit for each file, the best first.

        The first call looks at every picture, and later ones only at those that are new.

        where: filters, as for `search`.
        turned: also copies that were turned by right angles or mirrored.
        of: only the groups that hold one of these items, of which there may be 20,000.
        offset, limit: count groups, for paging.
        """
        count = None if limit is None else whole_number("limit", limit)
        ids = None if of is None else self.ids(of)
        if ids and len(ids) > MOST_ROWS:
            raise InvalidArgumentError(f"Ask for the copies of at most {MOST_ROWS:,} items at once.")
        query = DuplicateQuery(where_from(where), bool(turned), ids, whole_number("offset", offset), count)
        return self._duplicates(query)

    @abstractmethod
    def run_batch(self, queries: Sequence[Query]) -> list[Hits]:
        """Answer several queries in one pass over the library."""

    @abstractmethod
    def rank_batch(self, queries: Sequence[Query]) -> list[tuple[list[str], Array]]: ...

    def _find(self, name: str) -> str | None:
        with suppress(NotFoundError, InvalidArgumentError):
            return self._one(name)
        return None

    @abstractmethod
    def _duplicates(self, query: DuplicateQuery) -> Duplicates: ...
