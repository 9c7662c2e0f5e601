"""Gathers what a store knows about items."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from vizir.dates import moment_from
from vizir.store.interface import Store
from vizir.store.records import FileRecord


def item_fields(store: Store, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The fields of an `Item`, for each id that exists."""
    all_facts, all_files, all_labels = store.details(ids)
    files: defaultdict[str | None, list[FileRecord]] = defaultdict(list)
    for file in all_files:
        files[file.item].append(file)
    labels: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for label in all_labels:
        labels[label.item, label.kind].append(label.name)
    found = {}
    for id, facts in all_facts.items():
        present = [file for file in files[id] if not file.missing]
        paths = tuple(sorted(file.path for file in present or files[id]))
        fields = found[id] = asdict(facts)
        name = fields.pop("name")
        fields.update(
            id=id,
            path=paths[0] if paths else name,
            paths=paths,
            missing=facts.kind != "description" and not present,
            date=None if facts.date is None else moment_from(facts.date),
            tags=tuple(sorted(labels[id, "tag"])),
            collections=tuple(sorted(labels[id, "collection"])),
        )
    return found
