"""What the store keeps of jobs. What is left to do follows from their files and the library's items."""

import os
from collections.abc import Iterator, Sequence
from itertools import batched

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vizir.indexing.job_status import JOB, Job
from vizir.indexing.machines import paths_by_machine
from vizir.indexing.options import DEFAULT_TIMEOUT, IndexOptions
from vizir.indexing.report import Problem
from vizir.indexing.roots import claim_roots, relative_to
from vizir.indexing.survey import retire_replaced
from vizir.labels import label_name
from vizir.paths import is_within
from vizir.serial import from_builtins
from vizir.store.interface import Store
from vizir.store.records import Change, Document, FileRecord, Integer, ItemId, StoredDescriptor

PARTS_AT_ONCE = 250  # Of files or problems. With the longest paths, they still fit one message.
FILES, PROBLEMS = "files", "problems"


class JobFile(Struct, frozen=True, gc=False):
    path: str
    size: Integer
    modified: Integer
    media: ItemId


class JobOptions(Struct, frozen=True):
    descriptors: tuple[str, ...] = ()
    collection: str | None = None
    retry: bool = False
    timeout: float = DEFAULT_TIMEOUT
    max_pixels: int | None = None
    paths_recorded: bool = False

    def for_indexing(self) -> IndexOptions:
        collection = None if self.collection is None else label_name(self.collection)
        return IndexOptions(
            descriptors=dict.fromkeys(self.descriptors, 1.0) or None,
            collection=None if self.paths_recorded else collection,
            retry=self.retry,
            timeout=self.timeout,
            max_pixels=self.max_pixels,
        )


class JobRecord(Struct, frozen=True):
    """While the job runs, its counts here are not kept up."""

    job: Job
    options: JobOptions
    wanted: list[StoredDescriptor]

    def document(self) -> Document:
        return Document(JOB, self.job.id, msgspec.to_builtins(self))


class Page(Struct, frozen=True):
    """Files, and what their items lacked when they came, so that counts are right after a restart."""

    files: list[JobFile]
    shortfalls: dict[str, int | None]


class Problems(Struct, frozen=True):
    problems: list[Problem]


def stored_jobs(store: Store) -> list[JobRecord]:
    return [from_builtins(document.body, JobRecord) for document in store.documents(JOB)]


def part_document(id: str, subject: str, position: int, part: Page | Problems) -> Document:
    return Document(_kind(id, subject), f"{position:012}", msgspec.to_builtins(part))


def stored_parts[Part](store: Store, id: str, subject: str, kind: type[Part]) -> list[Part]:
    documents = sorted(store.documents(_kind(id, subject)), key=lambda document: document.name)
    return [from_builtins(document.body, kind) for document in documents]


def stored_problems(store: Store, id: str) -> list[Problem]:
    return [problem for part in stored_parts(store, id, PROBLEMS, Problems) for problem in part.problems]


def deletions(store: Store, id: str, *subjects: str) -> list[Document]:
    return [Document(d.kind, d.name) for subject in subjects for d in store.documents(_kind(id, subject))]


def in_parts[Part](members: Sequence[Part]) -> Iterator[list[Part]]:
    return map(list, batched(members, PARTS_AT_ONCE))


def _kind(id: str, subject: str) -> str:
    return f"{JOB}/{id}/{subject}"


def placed(store: Store, files: Sequence[JobFile]) -> list[FileRecord]:
    """The records of these paths, each under its root."""
    roots = claim_roots(store, {os.path.dirname(file.path) for file in files})
    homes = [(file, next(root for root in roots if is_within(file.path, root))) for file in files]
    places = [FileRecord(root, relative_to(root, f.path), f.size, f.modified, f.media) for f, root in homes]
    # A machine that has indexed the same path may still have the earlier picture.
    claimed = [path for paths in paths_by_machine(store).values() for path in paths]
    return [f if any(is_within(f.path, path) for path in claimed) else _succeeding(store, f) for f in places]


def _succeeding(store: Store, file: FileRecord) -> FileRecord:
    for known in store.files_under(file.root, file.relative):
        if known.relative == file.relative and (earlier := known.replaces or known.item) != file.item:
            return replace(file, replaces=earlier)
    return file


def retire_earlier_content(store: Store, id: str) -> None:
    """For a job that is done. What a path held before stays until its new content has become an item."""
    for page in stored_parts(store, id, FILES, Page):
        indexed = list(store.profiles([file.media for file in page.files]))
        if replacing := [file for file in store.files_of(indexed) if file.replaces]:
            retire_replaced(store, replacing, change := Change())
            store.write(change)
