"""A summary of what a library holds."""

from collections import Counter

from msgspec import Struct

from vizir.descriptors.extraction import describes_text
from vizir.descriptors.stored import installed_form
from vizir.descriptors.verifying import verifies
from vizir.indexing.report import Problem
from vizir.store.interface import Store
from vizir.store.video_parts import MARKS, whole_counts


class DescriptorStatus(Struct, frozen=True):
    name: str
    identity: str
    items: int
    usable: bool  # False if its plugin is absent, or has another version now.
    takes_words: bool = False
    verifies: bool = False  # Whether re-ranking lets it check the candidates.


class Status(Struct, frozen=True):
    location: str
    items: int
    folders: list[str]
    descriptors: list[DescriptorStatus]
    collections: dict[str, int]
    tags: dict[str, int]
    missing: int  # Files.
    failed: int
    skipped: int
    computed_elsewhere: int | None = None  # Items. None while part of a mesh is down.


def status_of(store: Store, location: str, computed_elsewhere: int | None) -> Status:
    profiles, known = whole_counts(store), store.descriptors()
    counts: Counter[str] = Counter()
    for profile, items in profiles.items():
        counts.update({identity: items for identity in profile if identity != MARKS["video"]})
    descriptors = []
    for identity, items in sorted(counts.items()):
        installed = installed_form(known[identity])
        name = installed.label if installed else known[identity].spelling
        takes_words = installed is not None and describes_text(installed)
        checks = installed is not None and verifies(installed)
        descriptors.append(
            DescriptorStatus(name, identity, items, installed is not None, takes_words, checks)
        )
    problems = problems_of(store)
    failed = {problem.path for problem in problems if problem.outcome == "failed"}
    return Status(
        location=location,
        items=sum(profiles.values()),
        folders=store.roots(),
        descriptors=descriptors,
        collections=store.label_counts("collection"),
        tags=store.label_counts("tag"),
        missing=sum(file.missing for file in store.irregular_files()),
        failed=len(failed),
        skipped=len({problem.path for problem in problems} - failed),
        computed_elsewhere=computed_elsewhere,
    )


def problems_of(store: Store) -> list[Problem]:
    problems = [Problem.of(file.path, file.trouble) for file in store.irregular_files() if file.trouble]
    known = store.descriptors()
    troubles = [record for record in store.troubles() if record.trouble.outcome in ("failed", "skipped")]
    ids = list({record.item for record in troubles})
    profiles = store.profiles(ids)
    paths: dict[str | None, list[str]] = {}
    for file in store.files_of(ids):
        paths.setdefault(file.item, []).extend([] if file.missing else [file.path])
    for record in troubles:
        # A later version of the descriptor may have succeeded.
        if not any(
            record.trouble.stage.startswith(f"{known[key].spelling} ")
            for key in profiles.get(record.item, ())
        ):
            problems += [Problem.of(path, record.trouble) for path in paths.get(record.item, ())]
    return sorted(problems, key=lambda problem: (problem.path, problem.stage))
