"""What one call to LibraryService may ask for. library.proto states the same figures."""

from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.message import Message
from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.library.interface import Library
from vizir.search.query import Query
from vizir.search.where import Where
from vizir_services.v1.library_pb2 import LabelRequest, References

MOST_UNARY_HITS = 1000
MOST_HITS = 2_000_000
MOST_RANKED = 20_000_000
MOST_REFERENCES = MOST_HITS  # What one call returns, another takes back.
LARGEST_REQUEST = 2**30
LARGEST_IMPORT = 2**36
NEEDS_A_STREAM = f"Search returns at most {MOST_UNARY_HITS:,} hits and 4 MiB. For more, call SearchBatch."


def check_size(size: int, limit: int = 0) -> None:
    if size > (limit := limit or LARGEST_REQUEST):
        raise InvalidArgumentError(f"One call sends at most {limit:,} bytes. Send it in parts.")


def bounded[Wire: Message](requests: Iterable[Wire], limit: int = 0) -> Iterator[Wire]:
    size = 0
    for request in requests:
        check_size(size := size + request.ByteSize(), limit)
        yield request


def reference_pages[Page: (References, LabelRequest)](requests: Iterable[Page]) -> list[Page]:
    """All of a call's, which is refused as soon as they hold too many."""
    received, count = [], 0
    for request in bounded(requests):
        if (count := count + len(request.references)) > MOST_REFERENCES:
            raise InvalidArgumentError(
                f"One call sends at most {MOST_REFERENCES:,} references. Send them in parts."
            )
        received.append(request)
    return received


def check_count(count: int, most: int) -> None:
    if count > most:
        raise InvalidArgumentError(f"One call returns at most {most:,} items. Ask for them page by page.")


def check_results(library: Library, queries: Sequence[Query], most: int) -> None:
    """Refuses queries that would return more than `most` items in all, before any is fetched."""
    wanted = [most + 1 if query.k is None else min(query.k, most + 1) for query in queries]
    if sum(wanted) <= most:
        return
    size = len(library)
    if not any(query.partial for query in queries):  # Counting shots takes every shard.
        size += library.count(Where(kind=("video",), level=("shot",)))
    wanted = [min(k, max(size - query.offset, 0)) for k, query in zip(wanted, queries, strict=True)]
    if sum(wanted) <= most:
        return
    total = 0
    for k, query in zip(wanted, queries, strict=True):
        # Only a scan can tell how many items pass.
        is_selective = query.condition or query.max_distance is not None or query.where != Where()
        total += len(library.rank(replace(query, k=k))[0]) if is_selective or query.model == "cubes" else k
        check_count(total, most)
