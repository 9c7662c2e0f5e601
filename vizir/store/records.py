"""What a store holds. Paths and names are `str` with surrogate escapes, as `os.fsdecode` makes them."""

import hashlib
import os
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

ItemId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Integer = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Seconds = Annotated[int, Meta(ge=-62135596800, le=253402300799)]  # The years 1 to 9999.
Side = Annotated[int, Meta(ge=0, lt=2**32)]
# A "description" came from `add_descriptions` and has no file.
Kind = Literal["image", "video", "description"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Level = Literal["video", "shot", "key-frame"]
LEVELS: tuple[Level, ...] = get_args(Level)
LabelKind = Literal["tag", "collection"]
Outcome = Literal["failed", "skipped", "ignored", "not-applicable"]


def id_from(digest: hashlib._Hash | hashlib.blake2s) -> str:
    return digest.hexdigest()[:32]


def content_id(content: bytes) -> str:
    return id_from(hashlib.sha256(content))


def name_id(name: str) -> str:
    return id_from(hashlib.blake2s(os.fsencode(name)))


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    pass


class Revision(Record, frozen=True):
    """A point in a library's history. The token tells apart histories that forked at a backup."""

    number: int = 0
    token: str = ""


class StoredDescriptor(Record, frozen=True):
    """Enough to read a descriptor's rows without its plugin."""

    identity: str
    name: str
    spelling: str  # The name with every parameter.
    dtype: Literal["uint8", "int8", "int16", "float32"]
    length: Annotated[int, Meta(gt=0, lt=2**16)]


class Facts(Record, frozen=True):
    kind: Kind = "image"
    name: str = ""
    date: Seconds | None = None  # Seconds from 1970 on the local clock: when taken, or else last modified.
    size: Integer = 0
    width: Side = 0
    height: Side = 0
    format: str = ""
    frames: Side = 1
    damaged: bool = False
    notes: tuple[str, ...] = ()
    video: ItemId | None = None  # Of a video and its parts: the file's id. Their times are in seconds.
    time: float | None = None
    start: float | None = None
    end: float | None = None
    parts: Annotated[int, Meta(ge=0, lt=16**5)] = 0  # A video's shots, or a shot's key frames.


class Named(Record, frozen=True):
    """Of an item's facts, only this."""

    name: str = ""


class ItemRecord(Record, frozen=True):
    """`rows` and `payloads` are keyed by descriptor identity. Rows are little-endian."""

    id: ItemId
    facts: Facts
    rows: dict[str, bytes]
    payloads: dict[str, bytes] | None = None


class Trouble(Record, frozen=True):
    """Why something was not done. `stage` is "read", "decode" or a descriptor's identity."""

    outcome: Outcome
    stage: str
    reason: str


class ContentTrouble(Record, frozen=True):
    item: ItemId
    trouble: Trouble


class FileRecord(Record, frozen=True):
    """A place where a file was seen. It has an item once it has been read, and else a trouble."""

    root: str
    relative: str
    size: Integer = 0
    modified: Integer = 0
    item: ItemId | None = None
    trouble: Trouble | None = None
    missing: bool = False
    replaces: ItemId | None = None  # What the file held before, until the job that saw it change has ended.

    @property
    def path(self) -> str:
        if self.root[-1:] in os.sep or self.relative[:1] == os.sep:
            return os.path.join(self.root, self.relative)
        return self.root + os.sep + self.relative  # It is asked of every hit, and this is much quicker.

    @property
    def is_irregular(self) -> bool:
        return self.missing or (self.trouble is not None and self.trouble.outcome != "ignored")


class Label(Record, frozen=True):
    kind: LabelKind
    name: str
    item: ItemId


class Document(Record, frozen=True):
    """A small named JSON value, such as a scheme. `None` deletes it."""

    kind: str
    name: str
    body: dict[str, Any] | None = None


class Change(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One write, applied in the order of these fields. Applying it twice equals applying it once."""

    descriptors: list[StoredDescriptor] = []
    # New rows join an item's others, and end the troubles of their stages.
    items: list[ItemRecord] = []
    troubles: list[ContentTrouble] = []
    labels: list[Label] = []
    files: list[FileRecord] = []
    documents: list[Document] = []
    dropped_files: list[FileRecord] = []
    dropped_labels: list[Label] = []
    # Labels outlive their item, so that they return with its content.
    dropped_items: list[ItemId] = []

    def __len__(self) -> int:
        return sum(len(getattr(self, field)) for field in self.__struct_fields__)
