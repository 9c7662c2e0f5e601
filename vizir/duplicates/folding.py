"""Folds the copies of a picture into its best hit."""

from collections.abc import Callable

from msgspec.structs import asdict, replace

from vizir.duplicates.records import Duplicates, FoldedHit
from vizir.items import Hit, Hits
from vizir.search.query import Query

_GROWTH = 4


def folded(query: Query, run: Callable[[Query], Hits], groups_of: Callable[[Hits], Duplicates]) -> Hits:
    """The query's `offset` and `k` count folded hits. It is repeated for more until there are enough."""
    stop = None if query.k is None else query.offset + query.k
    count = stop
    while True:
        hits = run(replace(query, offset=0, k=count))
        groups = groups_of(hits)
        kept = _first_of_each(hits, groups)
        if stop is None or count is None or len(kept) >= stop or len(hits) < count:
            break
        count *= _GROWTH
    page = (
        FoldedHit(**asdict(hit), copies=tuple(copy for copy in group if copy.id != hit.id))
        for hit, group in kept[query.offset : stop]
    )
    return Hits(page, (*hits.notes, *groups.notes), hits.steps, hits.condition)


def _first_of_each(hits: Hits, groups: Duplicates) -> list[tuple[Hit, list[Hit]]]:
    group_of = {copy.id: group for group in groups for copy in group}
    first: dict[str, tuple[Hit, list[Hit]]] = {}
    for hit in hits:
        group = group_of.get(hit.id, [hit])
        first.setdefault(group[0].id, (hit, group))
    return list(first.values())
