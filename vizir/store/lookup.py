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
    if videos := {
        facts.video for facts in all_facts.values() if facts.video and facts.video not in all_facts
    }:
        wholes, more_files, more_labels = store.details(list(videos))
        wholes, all_files, all_labels = wholes | all_facts, all_files + more_files, all_labels + more_labels
    else:
        wholes = all_facts
    files: defaultdict[str | None, list[FileRecord]] = defaultdict(list)
    for file in all_files:
        files[file.item].append(file)
    labels: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for label in all_labels:
        labels[label.item, label.kind].append(label.name)
    found = {}
    for id, facts in all_facts.items():
        if (whole := facts.video or id) not in wholes:
            continue
        present = [file for file in files[whole] if not file.missing]
        paths = tuple(sorted(file.path for file in present or files[whole]))
        fields = found[id] = asdict(facts)
        del fields["name"], fields["parts"]
        if whole != id:
            fields.update(damaged=wholes[whole].damaged, notes=wholes[whole].notes)
        fields.update(
            id=id,
            path=paths[0] if paths else wholes[whole].name,
            paths=paths,
            missing=facts.kind != "description" and not present,
            date=None if facts.date is None else moment_from(facts.date),
            tags=tuple(sorted(labels[whole, "tag"])),
            collections=tuple(sorted(labels[whole, "collection"])),
        )
    return found
