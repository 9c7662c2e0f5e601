"""What passes between a remote store and its servicer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct, msgpack

from vizir.arrays import Array
from vizir.columns.block import FACTS, ID, Block
from vizir.serial import from_json, record_json
from vizir.store.interface import Delta, Profile
from vizir.store.records import (
    ContentTrouble,
    Document,
    Facts,
    FileRecord,
    ItemId,
    ItemRecord,
    Label,
    LabelKind,
    Revision,
    StoredDescriptor,
)
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.packing import packed
from vizir_services.rpc.paging import PAGE_BYTES, pieces
from vizir_services.v1.store_pb2 import DeltaPart, StorePaths, StoreRecords, StoreReply, StoreRevision

LARGEST_CHANGE = 2**29

Subject = Literal[
    "descriptors", "profile-counts", "profiles", "facts", "items", "details", "roots", "files-under",
    "files-of", "irregular-files", "troubles", "troubles-of", "labels-of", "labelled", "label-counts",
    "documents", "file-at", "revision-and-items", "details-with-videos", "document",
]  # fmt: skip


class Request(Struct, frozen=True):
    subject: Subject
    ids: list[ItemId] = []
    payloads: bool = False
    root: str = ""
    relative: str = ""
    label_kind: LabelKind = "tag"
    label_name: str = ""
    document_kind: str | None = None
    document_name: str = ""
    takes_packed: bool = False  # The user agent cannot tell, since peers forward these calls.


class DeltaQuery(Struct, frozen=True):
    after: Annotated[int, Meta(ge=0)]
    limit: Annotated[int, Meta(gt=0, le=2**18)]
    shards: bytes | None = None


class Records(Struct, frozen=True, omit_defaults=True):
    descriptors: list[StoredDescriptor] = []
    profile_counts: list[tuple[Profile, int]] = []
    profiles: dict[str, Profile] = {}
    facts: dict[str, Facts] = {}
    items: list[ItemRecord] = []
    roots: list[str] = []
    files: list[FileRecord] = []
    troubles: list[ContentTrouble] = []
    labels: list[Label] = []
    ids: list[str] = []
    label_counts: dict[str, int] = {}
    documents: list[Document] = []
    revisions: list[Revision] = []


_unpack = msgpack.Decoder(Records).decode


def reply_with(records: Records, may_pack: bool) -> StoreReply:
    if may_pack and (content := packed(records, PAGE_BYTES)):
        return StoreReply(packed=content)
    reply = StoreReply(records=to_message(records, StoreRecords))
    return reply if reply.ByteSize() <= PAGE_BYTES else StoreReply(too_large=True)


def records_from(reply: StoreReply) -> Records:
    return _unpack(reply.packed) if reply.packed else from_message(reply.records, Records)


def path_pages(ids: Array, paths: list[str]) -> Iterator[StorePaths]:
    page = StorePaths(ids=ids.tobytes(), paths=record_json(paths))
    if (half := len(paths) // 2) and page.ByteSize() > PAGE_BYTES:
        yield from path_pages(ids[:half], paths[:half])
        yield from path_pages(ids[half:], paths[half:])
    else:
        yield page


def paths_from(page: StorePaths) -> tuple[Array, list[str]]:
    return np.frombuffer(page.ids, ID), from_json(page.paths, list[str])


def delta_parts(delta: Delta) -> Iterator[DeltaPart]:
    yield DeltaPart(last=delta.last, revision=to_message(delta.revision, StoreRevision))
    for piece in pieces(delta.superseded.tobytes()):
        yield DeltaPart(superseded=piece)
    for block in delta.blocks:
        row_size = ID.itemsize + FACTS.itemsize + sum(column[0].nbytes for column in block.columns.values())
        step = max(1, PAGE_BYTES // row_size)
        for start in range(0, len(block), step):
            rows = slice(start, start + step)
            part = DeltaPart(ids=block.ids[rows].tobytes(), facts=block.facts[rows].tobytes())
            for identity, column in block.columns.items():
                part.columns.add(identity=identity, dtype=column.dtype.str, rows=column[rows].tobytes())
            yield part


def delta_from(parts: Iterable[DeltaPart]) -> Delta:
    first, *rest = parts
    by_profile: defaultdict[Profile, list[Block]] = defaultdict(list)
    for part in rest:
        if part.ids:
            ids = np.frombuffer(part.ids, ID)
            columns = {c.identity: np.frombuffer(c.rows, c.dtype).reshape(len(ids), -1) for c in part.columns}
            by_profile[tuple(columns)].append(Block(ids, np.frombuffer(part.facts, FACTS), columns))
    return Delta(
        first.last,
        from_message(first.revision, Revision),
        [Block.joined(blocks) for blocks in by_profile.values()],
        np.frombuffer(b"".join(part.superseded for part in rest), ID),
    )
