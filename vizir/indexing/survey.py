"""Compares folders with what the store knows of them, and keeps the record of where each item lies."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from vizir.errors import NotFoundError
from vizir.indexing.exclusion import Rule, excluder, remembered_rules
from vizir.indexing.identifying import identified
from vizir.indexing.roots import claim_roots, files_within
from vizir.indexing.walk import walk
from vizir.paths import is_within, shown
from vizir.store.interface import Store
from vizir.store.records import Change, FileRecord, Label
from vizir.store.video_parts import parts_of


class Survey:
    """Call `scan`, give its new files and any others to `look_at`, write the changes, and `finish`.

    Only a path that passes `is_ours` is taken to be missing or edited. Others may be another machine's.
    """

    def __init__(
        self, store: Store, paths: Sequence[str], is_ours: Callable[[str], bool] = lambda _: True
    ) -> None:
        self._store = store
        self._is_ours = is_ours
        self._paths = list(dict.fromkeys(paths))
        self._known: dict[tuple[str, str], FileRecord] = {}
        self._unseen: dict[tuple[str, str], FileRecord] = {}
        self._replacing: list[FileRecord] = []
        self.retired: set[str] = set()  # The items that `finish` dropped, as their files were edited.
        for path in paths:
            if not os.path.lexists(path) and not any(is_ours(f.path) for f in files_within(store, path)):
                raise NotFoundError(f"{shown(path)}: no such file or folder")

    def scan(
        self,
        exclude: Sequence[str],
        include: Sequence[str],
        own: tuple[str, ...],
        links_within: Sequence[str] | None = None,
    ) -> Iterator[FileRecord]:
        """A file that is as it was recorded comes with its item."""
        folders = [path for path in self._paths if os.path.isdir(path)]
        given = [(pattern, True) for pattern in exclude] + [(pattern, False) for pattern in include]
        is_excluded = excluder(
            remembered_rules(self._store, (Rule(f, *rule) for f in folders for rule in given)), own
        )
        homes = {path: path if os.path.isdir(path) else os.path.dirname(path) for path in self._paths}
        present = [path for path in self._paths if os.path.lexists(path)]
        roots = claim_roots(self._store, {homes[path] for path in present})
        for path in self._paths:
            self._known |= {(file.root, file.relative): file for file in files_within(self._store, path)}
        self._unseen = dict(self._known)
        listed: set[tuple[str, str]] = set()
        for path in present:
            root = next(root for root in roots if is_within(homes[path], root))
            for file in walk(root, path, is_excluded, links_within):
                key = root, file.relative
                if len(present) > 1:
                    if key in listed:
                        continue
                    listed.add(key)
                if (
                    (known := self._unseen.get(key))
                    and known.modified == file.modified
                    and known.size == file.size
                    and not (file.trouble or known.trouble or known.missing or known.replaces)
                ):
                    del self._unseen[key]
                    file = known
                yield file

    def look_at(self, sighted: Sequence[FileRecord], change: Change) -> list[FileRecord]:
        """The files with their items or troubles. Size and modification time decide which are read."""
        files, arrivals = [], []
        for file in sighted:
            known = self._known.get(key := (file.root, file.relative))
            if (
                known
                and (known.size, known.modified) == (file.size, file.modified)
                and _is_settled(known, file)
            ):
                file = replace(known, missing=False) if known.missing else known
            elif not file.trouble:
                file = identified(file)
            files.append(file)
            if known and known.item and file.trouble and file.trouble.stage != "decode":
                continue  # What cannot be read today keeps its item.
            self._unseen.pop(key, None)
            if file is not known:
                if (
                    known
                    and (earlier := known.replaces or known.item) != file.item
                    and self._is_ours(file.path)
                ):
                    file = replace(file, replaces=earlier)
                if file != known:
                    change.files.append(file)
                    arrivals.append(file)
            if file.replaces and (file.item or file is not known):
                self._replacing.append(file)
        change.files += self._departures(arrivals)
        return files

    def finish(self) -> int:
        """Records which files are gone, moved or rewritten, and returns the number that are missing."""
        change = Change()
        unseen = [file for file in self._unseen.values() if self._is_ours(file.path)]
        gone = [file for file in unseen if not file.item or not os.path.isfile(file.path)]
        gone_places = {(file.root, file.relative) for file in gone}
        others = self._store.files_of(list({file.item for file in gone if file.item}))
        elsewhere = {
            file.item for file in others if not file.missing and (file.root, file.relative) not in gone_places
        }
        missing = 0
        for file in gone:
            if not file.item or (file.item in elsewhere and not self._is_offline(file)):
                change.dropped_files.append(file)
            else:
                missing += 1
                change.files += [] if file.missing else [replace(file, missing=True)]
        self.retired = retire_replaced(self._store, self._replacing, change)
        self._store.write(change)
        return missing

    def _departures(self, arrivals: Iterable[FileRecord]) -> list[FileRecord]:
        """Places outside this survey that the arrivals may have left, and that are empty indeed."""
        others = self._store.files_of(list({file.item for file in arrivals if file.item}))
        return [
            replace(file, missing=True)
            for file in others
            if not file.missing
            and (file.root, file.relative) not in self._known
            and self._is_ours(file.path)
            and not os.path.isfile(file.path)
        ]

    def _is_offline(self, file: FileRecord) -> bool:
        try:
            with os.scandir(file.root) as entries:
                return not any(entries)
        except OSError:
            return True


def retire_replaced(store: Store, files: Sequence[FileRecord], change: Change) -> set[str]:
    """An edited file hands its labels to its new item. The old one goes, unless a file still holds it."""
    old_ids = list({file.replaces for file in files if file.replaces})
    retired = set(old_ids) - {file.item for file in store.files_of(old_ids)}
    heirs: dict[str, list[str]] = {}
    for file in files:
        if not file.item:
            continue  # Perhaps half saved: it inherits once it is a picture again.
        change.files.append(replace(file, replaces=None))
        if file.replaces and file.replaces in retired:
            heirs.setdefault(file.replaces, []).append(file.item)
    for label in store.labels_of(list(heirs)):
        change.labels += [Label(label.kind, label.name, heir) for heir in heirs[label.item]]
    retired.update(parts_of(store, list(retired)))
    change.dropped_items += retired
    return retired


def _is_settled(known: FileRecord, sighted: FileRecord) -> bool:
    # Other troubles can end without the file changing: a permission is granted, or a decoder installed.
    return not sighted.trouble and (not known.trouble or known.trouble.outcome == "ignored")
