"""Decides what each file needs, counts what became of it, and gathers what is to be written."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, chain

from msgspec.structs import replace

from vizir.indexing.extracting import Extraction, Task
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, Problem
from vizir.media.reading import DEFAULT_MAX_PIXELS
from vizir.store.interface import Store
from vizir.store.records import Change, ContentTrouble, Facts, FileRecord, Label, StoredDescriptor, Trouble
from vizir.store.video_parts import MARK_DESCRIPTORS, parts_of

_PARTS_AT_ONCE = 64


class Ledger:
    """Pass files to `tasks`, the outcome of each task to `accept`, and `commit` now and then."""

    def __init__(self, store: Store, wanted: Sequence[StoredDescriptor], options: IndexOptions) -> None:
        self.report = IndexReport()
        self.change = Change()
        self._parts: list[Sequence[Extraction]] = []  # Of the videos in `change`.
        self._store = store
        self._wanted = {stored.identity: stored for stored in wanted}
        self._options = options
        # For the items being extracted: their files, and the troubles that they already had.
        self._waiting: dict[str, tuple[list[FileRecord], list[Trouble]]] = {}
        self._new: set[str] = set()
        self._finished: dict[str, tuple[bool, list[Trouble]]] = {}

    def shortfalls(self, ids: Sequence[str]) -> dict[str, int | None]:
        """How many of the wanted descriptors each item lacks, or `None` if it is new."""
        profiles = self._store.profiles(ids)
        return {id: len(self._wanted.keys() - profiles[id]) if id in profiles else None for id in ids}

    def tasks(
        self, files: Sequence[FileRecord], shortfalls: Mapping[str, int | None] | None = None
    ) -> Iterator[Task]:
        """With the `shortfalls` from before an interruption, what was done since then is counted too."""
        ids = list({file.item for file in files if file.item})
        profiles = self._store.profiles(ids)
        short_by = {profile: len(self._wanted.keys() - profile) for profile in set(profiles.values())}
        troubles = self._lasting_troubles([id for id in ids if id not in profiles or short_by[profiles[id]]])
        earlier = {id: was for id, was in (shortfalls or {}).items() if id in profiles}
        gained = self._store.facts([id for id, was in earlier.items() if was != short_by[profiles[id]]])
        self._collect(ids)
        for file in files:
            if not (id := file.item):
                self._count(file, None, [file.trouble] if file.trouble else [])
            elif id in self._waiting:
                self._waiting[id][0].append(file)
            elif id in self._finished:
                is_indexed, met = self._finished[id]
                self._count(file, self._counter_for_copy(id) if is_indexed else None, met)
            elif id in profiles and not short_by[profiles[id]] and id not in gained:
                self._count(file, "unchanged", [])
            else:
                lacking = self._lacking(profiles.get(id, ()), troubles[id])
                if not lacking and id not in gained:
                    self._count(file, "unchanged" if id in profiles else None, troubles[id])
                    continue
                self._waiting[id] = [file], troubles[id]
                if id not in profiles or earlier.get(id, 0) is None:
                    self._new.add(id)
                if lacking:
                    limit = self._options.max_pixels or DEFAULT_MAX_PIXELS
                    yield Task(id, file.path, file.size, file.modified, lacking, limit)
                else:
                    self._settle(id, gained[id], True, [])

    def pass_over(self, ids: Sequence[str]) -> None:
        """Counts a file for each, whose item lacks nothing."""
        self._collect(ids)
        self.report.done += len(ids)
        self.report.unchanged += len(ids)

    def accept(self, extraction: Extraction) -> None:
        id, item = extraction.id, extraction.item
        self.change.troubles += [ContentTrouble(id, trouble) for trouble in extraction.troubles]
        if item:
            if item.facts.video:
                # They go into one write with the video. Another decoder may have cut it differently before.
                self._parts.append(extraction.parts)
                if old := set(parts_of(self._store, [id])):
                    self.change.dropped_items += sorted(old.difference(part.id for part in extraction.parts))
            self.change.items.append(item)
        has_gained = bool(item and item.rows.keys() & self._wanted.keys())
        self._settle(id, item.facts if item else None, has_gained, extraction.troubles)

    def hand_over(self, id: str) -> list[FileRecord]:
        """The files of a task, which another ledger will count."""
        return self._waiting.pop(id)[0]

    def commit(self) -> None:
        """If the write fails, the change is kept for the next one."""
        if self.change.items:
            self.change.descriptors = list(self._wanted.values())
            if any(item.facts.video for item in self.change.items):
                self.change.descriptors += MARK_DESCRIPTORS
        if self._parts:
            parts = (part.item for some in self._parts for part in some if part.item)
            descriptors = self.change.descriptors
            pieces = (Change(descriptors, list(some)) for some in batched(parts, _PARTS_AT_ONCE))
            self._store.write_together(chain(pieces, [self.change]))
        elif self.change:
            self._store.write(self.change)
        self.change, self._parts = Change(), []

    def _collect(self, ids: Sequence[str]) -> None:
        if collection := self._options.collection:
            self.change.labels += [Label("collection", collection, id) for id in ids]

    def _lasting_troubles(self, ids: list[str]) -> defaultdict[str, list[Trouble]]:
        """The troubles that the same content would meet again."""
        lasting = defaultdict(list)
        for record in [] if self._options.retry else self._store.troubles(ids):
            stage = record.trouble.stage
            if record.trouble.outcome != "skipped" and (stage == "decode" or stage in self._wanted):
                lasting[record.item].append(record.trouble)
        return lasting

    def _lacking(self, profile: Sequence[str], troubles: list[Trouble]) -> tuple[str, ...]:
        settled = {*profile, *(trouble.stage for trouble in troubles)}
        if "decode" in settled:
            return ()
        return tuple(stored.spelling for key, stored in self._wanted.items() if key not in settled)

    def _settle(self, id: str, facts: Facts | None, has_gained: bool, met: list[Trouble]) -> None:
        (first, *copies), troubles = self._waiting.pop(id)
        troubles = troubles + met
        if any(trouble.stage == "read" for trouble in troubles):
            self.change.files.append(replace(first, modified=0))  # So that the next run reads it afresh.
        counter = None
        if facts:
            counter = "added" if id in self._new else "updated" if has_gained else "unchanged"
            if facts.damaged:
                self.report.problems.append(Problem(first.path, "damaged", "decode", "; ".join(facts.notes)))
        self._finished[id] = facts is not None, troubles
        self._count(first, counter, troubles)
        for copy in copies:
            self._count(copy, counter and self._counter_for_copy(id), troubles)

    def _counter_for_copy(self, id: str) -> str:
        return "copies" if id in self._new else "unchanged"

    def _count(self, file: FileRecord, counter: str | None, troubles: list[Trouble]) -> None:
        report = self.report
        report.done += 1
        if counter:
            setattr(report, counter, getattr(report, counter) + 1)
        if troubles:
            outcomes = {trouble.outcome for trouble in troubles}
            report.failed += "failed" in outcomes
            report.skipped += "skipped" in outcomes and "failed" not in outcomes
            report.ignored += "ignored" in outcomes
            report.problems += [
                Problem.of(file.path, t) for t in troubles if t.outcome in ("failed", "skipped")
            ]
