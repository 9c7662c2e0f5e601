"""Gathers what a store knows about items."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from vizir.dates import moment_from
from vizir.items import Item
from vizir.store.interface import Store


def items_of(store: Store, ids: Sequence[str]) -> list[Item]:
    """In the order of the ids, without those that do not exist."""
    fields = item_fields(store, ids)
    return [Item(**fields[id]) for id in ids if id in fields]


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
    present: defaultdict[str | None, list[str]] = defaultdict(list)
    lost: defaultdict[str | None, list[str]] = defaultdict(list)
    for file in all_files:
        (lost if file.missing else present)[file.item].append(file.path)
    labels: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for label in sorted(all_labels, key=lambda label: label.name):
        own, field = labels[label.item], f"{label.kind}s"
        own[field] = (*own.get(field, ()), label.name)
    found = {}
    for id, facts in all_facts.items():
        if (whole := facts.video or id) not in wholes:
            continue
        fields = found[id] = asdict(facts)
        del fields["name"], fields["parts"]
        fields["id"] = id
        if whole != id:
            fields.update(damaged=wholes[whole].damaged, notes=wholes[whole].notes)
        if paths := present.get(whole) or lost.get(whole):
            paths.sort()
            fields["path"], fields["paths"] = paths[0], tuple(paths)
        else:
            fields["path"], fields["paths"] = wholes[whole].name, ()
        fields["missing"] = facts.kind != "description" and whole not in present
        if facts.date is not None:
            fields["date"] = moment_from(facts.date)
        if whole in labels:
            fields.update(labels[whole])
    return found
