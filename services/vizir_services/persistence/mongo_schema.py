"""The collections of a library in MongoDB. Users' text is only ever a value, never a name or an operator."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct
from pymongo.collection import Collection
from pymongo.database import Database

from vizir.store.interface import Profile
from vizir.store.records import Revision, StoredDescriptor

type Entry = dict[str, Any]  # What MongoDB calls a document.
type Db = Database[Entry]

FORMAT_VERSION = 1
LARGEST_ENTRY = 15 * 2**20
LIVING = {"profile": {"$exists": True}}
KEPT = {"body": {"$exists": True}}
INDEXES: dict[str, list[tuple[str, ...]]] = {
    "items": [("revision", "shard")],
    "payloads": [("item",)],
    "troubles": [("item",)],
    "labels": [("item",), ("kind", "name")],
    "files": [("item",), ("root",), ("irregular",)],
}
IDS_AT_ONCE = 20_000


class State(Struct, frozen=True):
    """Descriptors and profiles are only ever added. A profile's number is its place in the list."""

    revision: Revision = Revision()
    descriptors: list[StoredDescriptor] = []
    profiles: list[Profile] = []
    counts: list[int] = []


def file_key(root: str, relative: str) -> str:
    # MongoDB sorts binary values by length first. Latin-1 keeps the order of the bytes, whatever they are.
    return os.fsencode(f"{root}\0{relative}").decode("latin-1")


def find_in(
    collection: Collection[Entry], field: str, values: Sequence[Any], *wanted: str, **more: Mapping[str, Any]
) -> Iterator[Entry]:
    """The entries whose `field` is one of `values`, with the fields wanted or else all."""
    for start in range(0, len(values), IDS_AT_ONCE):
        condition = {field: {"$in": values[start : start + IDS_AT_ONCE]}, **more}
        yield from collection.find(condition, wanted or None, batch_size=IDS_AT_ONCE + 1)


def raw_ids(ids: Sequence[str]) -> list[bytes]:
    return [bytes.fromhex(id) for id in dict.fromkeys(ids)]
