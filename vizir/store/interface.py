"""The interface of a store."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from vizir.arrays import Array
from vizir.columns.block import Block
from vizir.store.records import (
    Change,
    ContentTrouble,
    Document,
    Facts,
    FileRecord,
    ItemRecord,
    Label,
    LabelKind,
    Revision,
    StoredDescriptor,
)

# The identities of the descriptors that an item has, sorted.
Profile = tuple[str, ...]
Details = tuple[dict[str, Facts], list[FileRecord], list[Label]]


@dataclass(frozen=True)
class Delta:
    """The items whose latest change, as of `revision`, has a number after a given one and up to `last`."""

    last: int
    revision: Revision
    blocks: list[Block]
    superseded: Array  # Ids whose earlier rows no longer count: changed or removed.


class Store(ABC):
    """Safe to share between threads. Lookups by id leave out the ids that they do not know."""

    # Called after each write through this object.
    listeners: tuple[Callable[[Change], None], ...] = ()

    @abstractmethod
    def write(self, change: Change) -> None:
        """Durable when it returns. Every changed item takes a number of its own, and the write the next."""

    def write_together(self, changes: Iterable[Change]) -> None:
        """One write, which a store may take piece by piece. Only the last change may drop anything."""
        whole = Change()
        for change in changes:
            for field in Change.__struct_fields__:
                getattr(whole, field).extend(getattr(change, field))
        whole.descriptors = list(dict.fromkeys(whole.descriptors))
        self.write(whole)

    @abstractmethod
    def revision(self) -> Revision:
        """The revision after the latest write."""

    @abstractmethod
    def went_through(self, revision: Revision) -> bool:
        """Whether `revision` is part of this store's history."""

    @abstractmethod
    def delta(self, after: int, limit: int, shards: bytes | None = None) -> Delta:
        """The next `limit` changed items; with `shards`, of those whose id starts with one of these bytes."""

    @abstractmethod
    def descriptors(self) -> dict[str, StoredDescriptor]:
        """By identity."""

    @abstractmethod
    def profile_counts(self) -> dict[Profile, int]:
        """How many items have each set of descriptors."""

    @abstractmethod
    def profiles(self, ids: Sequence[str]) -> dict[str, Profile]: ...

    @abstractmethod
    def facts(self, ids: Sequence[str]) -> dict[str, Facts]: ...

    @abstractmethod
    def items(self, ids: Sequence[str], *, payloads: bool = False) -> dict[str, ItemRecord]: ...

    def revision_and_items(self, ids: Sequence[str]) -> tuple[Revision, dict[str, ItemRecord]]:
        """What a search starts from. A remote store gets both in one call."""
        return self.revision(), self.items(ids) if ids else {}

    def details(self, ids: Sequence[str]) -> Details:
        return self.facts(ids), self.files_of(ids), self.labels_of(ids)

    def details_with_videos(self, ids: Sequence[str]) -> Details:
        """All that a hit shows, which for a shot includes its video's. A remote store gets it in one call."""
        facts, files, labels = self.details(ids)
        if videos := {each.video for each in facts.values() if each.video and each.video not in facts}:
            more_facts, more_files, more_labels = self.details(list(videos))
            return facts | more_facts, files + more_files, labels + more_labels
        return facts, files, labels

    @abstractmethod
    def paths(self) -> Iterator[tuple[Array, list[str]]]:
        """Pages of ids, each with a path: all files that are present, and the names of all descriptions."""

    @abstractmethod
    def roots(self) -> list[str]: ...

    @abstractmethod
    def files_under(self, root: str, relative: str = "") -> list[FileRecord]:
        """The file at `relative`, or all files below that folder."""

    @abstractmethod
    def file_at(self, root: str, relative: str) -> FileRecord | None:
        """The file at exactly this place. A folder is not listed."""

    @abstractmethod
    def files_of(self, ids: Sequence[str]) -> list[FileRecord]: ...

    def identical_files(self) -> list[FileRecord]:
        """The files whose item another file holds too. Missing ones do not count."""
        files = [file for root in self.roots() for file in self.files_under(root) if not file.missing]
        holders = Counter(file.item for file in files)
        return [file for file in files if file.item and holders[file.item] > 1]

    @abstractmethod
    def irregular_files(self) -> list[FileRecord]:
        """Files that are missing, or that failed or were skipped before they had an item."""

    @abstractmethod
    def troubles(self, ids: Sequence[str] | None = None) -> list[ContentTrouble]: ...

    @abstractmethod
    def labels_of(self, ids: Sequence[str]) -> list[Label]: ...

    @abstractmethod
    def labelled(self, kind: LabelKind, name: str) -> list[str]: ...

    @abstractmethod
    def label_counts(self, kind: LabelKind) -> dict[str, int]:
        """The number of items with each label."""

    @abstractmethod
    def documents(self, kind: str | None = None) -> list[Document]: ...

    @abstractmethod
    def document(self, kind: str, name: str) -> Document | None: ...

    @abstractmethod
    def dump(self) -> Iterator[Change]:
        """Changes of bounded size that rebuild this store."""

    @abstractmethod
    def close(self) -> None: ...

    def _written(self, change: Change) -> None:
        for listener in self.listeners:
            listener(change)
