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
    known, all_files, all_labels = store.details_with_videos(ids)
    present: defaultdict[str | None, list[str]] = defaultdict(list)
    lost: defaultdict[str | None, list[str]] = defaultdict(list)
    for file in all_files:
        (lost if file.missing else present)[file.item].append(file.path)
    labels: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for label in sorted(all_labels, key=lambda label: label.name):
        own, field = labels[label.item], f"{label.kind}s"
        own[field] = (*own.get(field, ()), label.name)
    found = {}
    for id in ids:
        if (facts := known.get(id)) is None or (whole := facts.video or id) not in known:
            continue
        fields = found[id] = asdict(facts)
        del fields["name"], fields["parts"]
        fields["id"] = id
        if whole != id:
            fields.update(damaged=known[whole].damaged, notes=known[whole].notes)
        if paths := present.get(whole) or lost.get(whole):
            paths.sort()
            fields["path"], fields["paths"] = paths[0], tuple(paths)
        else:
            fields["path"], fields["paths"] = known[whole].name, ()
        fields["missing"] = facts.kind != "description" and whole not in present
        if facts.date is not None:
            fields["date"] = moment_from(facts.date)
        if whole in labels:
            fields.update(labels[whole])
    return found
