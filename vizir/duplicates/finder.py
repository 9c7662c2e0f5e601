"""Brings what is remembered up to date with a library, and lists the groups."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, replace

from vizir.arrays import Array
from vizir.columns.block import id_array, id_list
from vizir.duplicates.fingerprints import LENGTH, fingerprint
from vizir.duplicates.grouping import assign_leaders
from vizir.duplicates.links import is_as_indexed, without_links
from vizir.duplicates.memory import ENTRY, UNCHECKED, Memory, is_among, ranks_of
from vizir.duplicates.previews import Previews
from vizir.duplicates.records import DuplicateQuery, Duplicates
from vizir.items import Hit, Hits
from vizir.paths import is_within
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.lookup import items_from
from vizir.store.records import FileRecord, Revision
from vizir.threads import usable_cores

_AT_ONCE = 256

# Items with their differences from the group's leader, the best first.
Group = list[tuple[str, float]]


class _Answer(NamedTuple):
    question: tuple[Revision, Where, bool]
    groups: list[Group]
    notes: list[str]


class Finder:
    """`listing` gives the sorted ids that pass a filter. Without a `folder`, nothing outlives the process."""

    def __init__(
        self, store: Store, listing: Callable[[Where], Array], previews: Previews, folder: Path | None
    ) -> None:
        self._store = store
        self._listing = listing
        self._previews = previews
        self._folder = folder
        self._memory: Memory | None = None
        self._answer: _Answer | None = None  # For further pages.
        self._lock = threading.Lock()

    def find(self, query: DuplicateQuery) -> Duplicates:
        # A file that is gone is no copy to keep.
        where, turned = replace(query.where, missing=bool(query.where.missing), level=()), query.turned
        with self._lock:
            question = self._store.revision(), where, turned
            if not self._answer or self._answer.question != question:
                self._answer = _Answer(question, *self._groups(where, turned))
            _, groups, notes = self._answer
        if query.of is not None:
            wanted = set(query.of)
            groups = [group for group in groups if any(id in wanted for id, _ in group)]
        page, unchecked = self._with_details(groups[query.offset :][: query.limit], where)
        if unchecked:
            notes = [*notes, f"Listed files that are changed or out of reach, and may be links: {unchecked}."]
        return Duplicates(page, len(groups), notes)

    def _groups(self, where: Where, turned: bool) -> tuple[list[Group], list[str]]:
        is_of_pictures = "image" in (where.kind or ["image"])
        pictures = self._listing(replace(where, kind=("image",))) if is_of_pictures else id_array([])
        memory, is_wanted = self._checked(pictures, turned)
        groups, (files, doubtful) = _copies(memory, is_wanted, turned), self._identical_files(where)
        grouped = {id for group in groups for id, _ in group}
        groups += [[(id, 0.0)] for id in files.keys() - grouped]
        groups.sort(key=lambda group: (-sum(files.get(id, 1) for id, _ in group), group[0][0]))
        unseen = len(pictures) - int(is_wanted.sum())
        notes = {
            "Pictures with neither a thumbnail nor a readable file were not compared": unseen,
            "Files that are changed or out of reach, and look like links, were left out": doubtful,
        }
        return groups, [f"{note}: {count}." for note, count in notes.items() if count]

    def _checked(self, pictures: Array, turned: bool) -> tuple[Memory, Array]:
        memory = self._memory = self._memory or Memory.load(self._folder)
        if not is_among(memory.entries["id"], pictures).all():
            memory.keep(is_among(memory.entries["id"], self._listing(Where())))
        try:
            self._learn(memory, pictures[~is_among(pictures, memory.entries["id"])])
            is_wanted = is_among(memory.entries["id"], pictures)
            assign_leaders(memory, is_wanted, turned, self._previews)
        finally:
            memory.save(self._folder)  # Also after Ctrl-C, so that the next call goes on from here.
        return memory, is_wanted

    def _learn(self, memory: Memory, ids: Array) -> None:
        entries, fingerprints = np.zeros(len(ids), ENTRY), np.zeros((len(ids), LENGTH), np.uint8)
        count = 0
        pool = ThreadPoolExecutor(usable_cores())
        try:
            batches = (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
            for batch in pool.map(self._fingerprinted, batches):
                for entry, levels in batch:
                    entries[count], fingerprints[count] = entry, levels
                    count += 1
        finally:
            pool.shutdown(cancel_futures=True)
            memory.add(entries[:count], fingerprints[:count])

    def _fingerprinted(self, ids: Array) -> list[tuple[tuple[object, ...], Array]]:
        found: list[tuple[tuple[object, ...], Array]] = []
        for id, facts in sorted(self._store.facts(id_list(ids)).items()):
            if facts.width and facts.height and (bgr := self._previews.quick(id)) is not None:
                levels, is_blank = fingerprint(bgr)
                # A thumbnail shows only the first page or frame.
                is_comparable = not is_blank and facts.frames == 1
                entry = bytes.fromhex(id), facts.width, facts.height, facts.size, facts.damaged, is_comparable
                found.append(((*entry, UNCHECKED, 0), levels))
        return found

    def _identical_files(self, where: Where) -> tuple[dict[str, int], int]:
        """How many files hold each item, where that is more than one, and how many only look like links."""
        records: defaultdict[str, list[FileRecord]] = defaultdict(list)
        for file in self._store.identical_files():
            if file.item and _is_in_folders(file.path, where):
                records[file.item].append(file)
        ids = id_array(records)
        wanted = id_list(ids[is_among(ids, self._listing(where))]) if records else []
        kept = {id: without_links(records[id]) for id in wanted}
        left_out = (file for id in wanted for file in set(records[id]).difference(kept[id]))
        doubtful = sum(not is_as_indexed(file) for file in left_out)
        return {id: len(files) for id, files in kept.items() if len(files) > 1}, doubtful

    def _with_details(self, groups: list[Group], where: Where) -> tuple[list[Hits], int]:
        """Also how many of the files could not be checked for links."""
        ids = [id for group in groups for id, _ in group]
        _, known_files, _ = details = self._store.details_with_videos(ids)
        fields = {item.id: asdict(item) for item in items_from(details, ids)}
        records: defaultdict[str | None, list[FileRecord]] = defaultdict(list)
        for file in sorted(known_files, key=lambda file: file.path):
            # Another process may have removed the item meanwhile.
            is_listed = file.path in fields.get(file.item or "", {}).get("paths", ())
            if is_listed and _is_in_folders(file.path, where):
                records[file.item].append(file)
        detailed, unchecked = [], 0
        for group in groups:
            files = [
                (id, difference, file) for id, difference in group for file in without_links(records[id])
            ]
            if len(files) > 1:
                unchecked += sum(not is_as_indexed(file) for _, _, file in files)
                hits = (
                    replace(Hit(**fields[id], distance=apart, parts={}), path=file.path, paths=(file.path,))
                    for id, apart, file in files
                )
                detailed.append(Hits(hits))
        return detailed, unchecked


def _copies(memory: Memory, is_wanted: Array, turned: bool) -> list[Group]:
    entries = memory.entries
    leaders = entries["leader"][:, int(turned)]
    rows = np.flatnonzero(is_wanted & (leaders != UNCHECKED))
    rows = rows[np.bincount(leaders[rows])[leaders[rows]] > 1]
    rows = rows[np.argsort(ranks_of(entries[rows]))]
    groups: defaultdict[int, Group] = defaultdict(list)
    differences = entries["difference"][rows, int(turned)].tolist()
    for leader, id, difference in zip(
        leaders[rows].tolist(), id_list(entries["id"][rows]), differences, strict=True
    ):
        groups[leader].append((id, difference))
    return list(groups.values())


def _is_in_folders(path: str, where: Where) -> bool:
    return not where.folder or any(is_within(path, folder) for folder in where.folder)
