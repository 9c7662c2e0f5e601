"""Groups of copies on the wire."""

from collections.abc import Iterable, Iterator

from vizir.duplicates.records import Duplicates
from vizir.items import Hit, Hits
from vizir_services.library.wire import read_item, write_item
from vizir_services.rpc.paging import batches, pages
from vizir_services.v1 import library_pb2 as pb


def duplicate_pages(found: Duplicates) -> Iterator[pb.DuplicatePage]:
    page = pb.DuplicatePage(total=found.total, notes=found.notes)
    for batch in batches([(group, hit) for group, hits in enumerate(found) for hit in hits]):
        for group, hit in batch:
            write_item(hit, page.copies.add(group=group, distance=hit.distance).item)
        yield from pages(page)
        page = pb.DuplicatePage(total=found.total)


def duplicates_from(replies: Iterable[pb.DuplicatePage]) -> Duplicates:
    found = Duplicates()
    for page in replies:
        found.total, found.notes = page.total, (*found.notes, *page.notes)
        for copy in page.copies:
            if copy.group == len(found):
                found.append(Hits())
            found[-1].append(read_item(copy.item, Hit, distance=copy.distance, parts={}))
    return found
