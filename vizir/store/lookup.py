"""Gathers what a store knows about items."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from vizir.dates import moment_from
from vizir.items import Item
from vizir.store.interface import Details, Store
from vizir.store.records import FileRecord, Label


def items_of(store: Store, ids: Sequence[str]) -> list[Item]:
    """In the order of the ids, without those that do not exist."""
    return items_from(store.details_with_videos(ids), ids)


def items_from(details: Details, ids: Sequence[str]) -> list[Item]:
    known, files, labels = details
    present, lost = _paths(files, missing=False), _paths(files, missing=True)
    names = _label_names(labels)
    items = []
    for id in ids:
        # A shot has the files, labels and notes of its video.
        if (facts := known.get(id)) is None or (whole := known.get(owner := facts.video or id)) is None:
            continue
        paths = tuple(sorted(found)) if (found := present.get(owner) or lost.get(owner)) else ()
        item = Item(
            id=id,
            path=paths[0] if paths else whole.name,
            paths=paths,
            kind=facts.kind,
            size=facts.size,
            width=facts.width,
            height=facts.height,
            format=facts.format,
            frames=facts.frames,
            damaged=whole.damaged,
            notes=whole.notes,
        )
        if facts.date is not None:
            item.date = moment_from(facts.date)
        if facts.video:
            item.video, item.time, item.start, item.end = facts.video, facts.time, facts.start, facts.end
        if owner not in present and facts.kind != "description":
            item.missing = True
        if owner in names:
            item.tags, item.collections = map(tuple, names[owner])
        items.append(item)
    return items


def _paths(files: list[FileRecord], *, missing: bool) -> dict[str | None, list[str]]:
    found: defaultdict[str | None, list[str]] = defaultdict(list)
    for file in files:
        if file.missing == missing:
            found[file.item].append(file.path)
    return found


def _label_names(labels: list[Label]) -> dict[str, tuple[list[str], list[str]]]:
    """By item, in order: its tags and its collections."""
    found: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for label in sorted(labels, key=attrgetter("name")):
        found[label.item][label.kind == "collection"].append(label.name)
    return found
