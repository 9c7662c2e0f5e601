"""Queries and their results on the wire. Hits are converted by hand, since every search pays for them."""

import datetime as dt
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from google.protobuf.message import DecodeError
from msgspec import msgpack
from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.items import Hit, Hits, Item
from vizir.search.plan import Step
from vizir.search.query import MOST_QUERIES, NOT_A_BATCH, Query
from vizir.store.records import KINDS
from vizir_services.rpc.messages import from_message, to_fields, to_message
from vizir_services.rpc.packing import packed
from vizir_services.rpc.paging import PAGE_BYTES, batches, pages
from vizir_services.v1 import common_pb2
from vizir_services.v1 import library_pb2 as pb

# More than any library holds.
EVERYTHING = 2**62
_KIND_NUMBERS = {kind: common_pb2.Kind.Value(f"KIND_{kind.upper()}") for kind in KINDS}
_KINDS = {number: kind for kind, number in _KIND_NUMBERS.items()}
# What os.fsencode and os.fsdecode use. Calling those takes three times as long.
_CODEC = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
_FIELD_HEAD = 8  # Bytes, for its number and length.
_unpack_items = msgpack.Decoder(list[Item]).decode
_unpack_hits = msgpack.Decoder(list[Hit]).decode


def query_message(query: Query) -> pb.Query:
    k = EVERYTHING if query.k is None else min(query.k, EVERYTHING)
    if k != query.k or query.offset > EVERYTHING:
        query = replace(query, k=k, offset=min(query.offset, EVERYTHING))
    return to_message(query, pb.Query)


def queries_from(requests: Iterable[pb.QueryBatch]) -> list[Query]:
    messages: list[pb.Query] = []
    serialized = []

    def take(batch: pb.QueryBatch) -> None:
        # A query takes many times its size once it is read, so the limit on bytes comes too late.
        if len(messages) + len(batch.queries) > MOST_QUERIES:
            raise InvalidArgumentError(NOT_A_BATCH)
        messages.extend(batch.queries)

    for request in requests:
        take(request)
        serialized.append(request.serialized)
    try:
        take(pb.QueryBatch.FromString(b"".join(serialized)))
    except DecodeError:
        raise InvalidArgumentError("The pieces in `serialized` do not make a QueryBatch.") from None
    return [from_message(message, Query) for message in messages]


def write_item(item: Item, message: pb.Item) -> pb.Item:
    message.id = item.id
    message.path = item.path.encode(*_CODEC)
    message.kind = _KIND_NUMBERS[item.kind]
    message.frames = item.frames
    if item.size or item.width or item.height or item.format:
        message.size, message.width, message.height = item.size, item.width, item.height
        message.format = item.format
    for path in item.paths:
        message.paths.append(path.encode(*_CODEC))
    if item.time is not None:
        message.time = item.time
    if item.video is not None:
        message.video = item.video
    if item.start is not None:
        message.start = item.start
    if item.end is not None:
        message.end = item.end
    if item.date is not None:
        message.date = item.date.isoformat()
    if item.missing or item.damaged:
        message.missing, message.damaged = item.missing, item.damaged
    for note in item.notes:
        message.notes.append(note.encode(*_CODEC))
    if item.tags or item.collections:
        message.tags.extend(item.tags)
        message.collections.extend(item.collections)
    return message


def read_item[AnyItem: Item](message: pb.Item, kind: type[AnyItem], **more: Any) -> AnyItem:
    for field, value in message.ListFields():
        read = _READERS.get(name := field.name)
        more[name] = read(value) if read else value
    return kind(**more) if "path" in more else kind(path="", **more)


def _names(names: Any) -> tuple[str, ...]:
    return tuple([name.decode(*_CODEC) for name in names[:]])


_READERS: dict[str, Any] = {
    "path": lambda path: path.decode(*_CODEC),
    "paths": _names,
    "notes": _names,
    "kind": _KINDS.__getitem__,
    "date": dt.datetime.fromisoformat,
    "tags": tuple,
    "collections": tuple,
}


def item_pages(items: list[Item], may_pack: bool) -> Iterator[pb.ItemPage]:
    for batch in batches(items):
        if may_pack and (content := packed(batch, PAGE_BYTES)):
            yield pb.ItemPage(packed=content)
            continue
        page = pb.ItemPage()
        for item in batch:
            write_item(item, page.items.add())
        yield from pages(page)


def items_from(pages: Iterable[pb.ItemPage]) -> list[Item]:
    items: list[Item] = []
    for page in pages:
        items += _unpack_items(page.packed) if page.packed else [read_item(i, Item) for i in page.items]
    return items


def hit_pages(hits: Hits, may_pack: bool, position: int = 0) -> Iterator[pb.HitPage]:
    """Of a bounded number of hits each."""
    page = pb.HitPage(
        query=position,
        part_names=hits[0].parts if hits else (),
        coordinate_names=hits[0].coordinates if hits else (),
        notes=[note.encode(*_CODEC) for note in hits.notes],
        steps=[common_pb2.Step(**to_fields(step, common_pb2.Step)) for step in hits.steps],
        condition=hits.condition,
    )
    for batch in batches(hits):
        # It must leave the page small enough, since cutting a page would repeat it.
        if may_pack and (content := packed(batch, PAGE_BYTES - page.ByteSize() - _FIELD_HEAD)):
            page.packed = content
        else:
            for hit in batch:
                _write_hit(hit, page.hits.add())
        yield page
        page = pb.HitPage(query=position)


def _write_hit(hit: Hit, message: pb.Hit) -> None:
    message.distance = hit.distance
    message.parts.extend(list(hit.parts.values()))
    if hit.coordinates:
        message.coordinates.extend(hit.coordinates.values())
    if hit.outline:
        message.outline.extend([value for corner in hit.outline for value in corner])
    write_item(hit, message.item)


def hits_from(pages: Iterable[pb.HitPage]) -> list[Hits]:
    return [_hits(own) for _, own in groupby(pages, attrgetter("query"))]


def _hits(pages: Iterable[pb.HitPage]) -> Hits:
    hits = Hits()
    parts: list[str] = []
    axes: list[str] = []
    for page in pages:
        parts += page.part_names[:]
        axes += page.coordinate_names[:]
        hits.notes += _names(page.notes)
        hits.steps += tuple(from_message(step, Step) for step in page.steps[:])
        if page.HasField("condition"):
            hits.condition = page.condition
        if page.packed:
            hits += _unpack_hits(page.packed)
        hits += [
            read_item(
                hit.item,
                Hit,
                distance=hit.distance,
                parts=dict(zip(parts, hit.parts[:], strict=True)),
                coordinates=dict(zip(axes, hit.coordinates[:], strict=True)) if axes else {},
                outline=tuple(zip(flat[::2], flat[1::2], strict=True)) if (flat := hit.outline) else (),
            )
            for hit in page.hits[:]
        ]
    return hits
