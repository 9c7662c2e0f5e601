"""Applies ground truth to the items of a library."""

import os
import unicodedata
from collections.abc import Iterable

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import id_array, id_list
from vizir.errors import InvalidArgumentError
from vizir.evaluation.census import Census
from vizir.evaluation.truth.naming import Matcher, common_folder
from vizir.evaluation.truth.records import Truth
from vizir.evaluation.truth.relevance import Lists, Relevance
from vizir.paths import is_within, shown

_NOTHING_TO_FIND = {
    "folders": "An evaluation takes each folder for a class, and no folder has two items that take part.",
    "tags": "No tag is shared by two items that take part. Tag them, or use folders or a CSV file.",
    "labels": "No label is shared by two items that take part.",
    "judgements": "No query that takes part has a relevant item other than itself.",
}


def relevance_of(census: Census, truth: Truth) -> Relevance:
    """Every item of the census takes part. Raises an error if no item has anything to find."""
    if truth.source in ("labels", "judgements") and not (truth.labels or truth.judgements):
        raise InvalidArgumentError(
            f"The ground truth holds no {truth.source}. A result keeps only their name: give them again."
        )
    found = _Findings(census, truth)
    relevance = (_by_pairs if truth.source == "judgements" else _by_labels)(found, truth)
    if not len(relevance.queries):
        raise InvalidArgumentError(" ".join([_NOTHING_TO_FIND[truth.source], *found.name_notes]))
    return relevance


class _Findings:
    """What became of the names in the ground truth."""

    def __init__(self, census: Census, truth: Truth) -> None:
        self.census, self.ids, self._truth = census, census.ids, truth
        self.unmatched: list[str] = []
        self.name_notes: list[str] = []

    def rows_named(self, names: Iterable[str]) -> dict[str, int]:
        matcher = Matcher(names, quoted=self._truth.source == "judgements")
        for rows, paths in self.census.paths():
            matcher.see(id_list(self.ids[rows]), paths)
        matches = matcher.matches()
        unknown = [shown(name) for name, ids in matches.items() if not ids]
        ambiguous = [shown(name) for name, ids in matches.items() if len(ids) > 1]
        self.unmatched = unknown + ambiguous
        if unknown:
            self.name_notes.append(f"Names that match no item that takes part: {_some(unknown)}.")
        if ambiguous:
            self.name_notes.append(
                f"Names that fit several items, and need more of the path: {_some(ambiguous)}."
            )
        named = {name: min(ids) for name, ids in matches.items() if len(ids) == 1}
        if not named:
            source = shown(self._truth.name) or "the ground truth"
            known = matcher.first_path
            hint = f"An item is called, for example, {shown(known)}." if known else "No item takes part."
            raise InvalidArgumentError(
                " ".join([f"No name in {source} means one item.", *self.name_notes, hint])
            )
        return dict(zip(named, self.census.index.rows_of(id_array(named.values())).tolist(), strict=True))


def _by_pairs(found: _Findings, truth: Truth) -> Relevance:
    row_of = found.rows_named(name for line in truth.judgements for name in (line.query, line.item))
    pairs = [
        (row_of[line.query], row_of[line.item])
        for line in truth.judgements
        if line.grade > 0 and line.query in row_of and row_of.get(line.item) not in (None, row_of[line.query])
    ]
    seekers, items = np.array(pairs, int).reshape(-1, 2).T
    members = Lists(seekers, items, len(found.ids))
    queries = np.flatnonzero(members.sizes)
    notes = list(found.name_notes)
    if idle := len({row_of[line.query] for line in truth.judgements if line.query in row_of}) - len(queries):
        notes.append(f"Queries left out for having nothing to find: {idle:,}.")
    sought = Lists(queries, queries, len(found.ids))
    return Relevance(found.ids, queries, None, [], sought, members, found.unmatched, notes)


def _by_labels(found: _Findings, truth: Truth) -> Relevance:
    is_listed = truth.source == "labels"
    rows, labels, names = _listed_labels(found, truth) if is_listed else _own_labels(found.census, truth)
    members, notes = Lists(labels, rows, len(names)), list(found.name_notes)
    noun = truth.source.removesuffix("s")
    kept = _distinct(members)
    everywhere = kept & (members.sizes == np.count_nonzero(np.bincount(rows)))
    if truth.source != "folders" and everywhere.any() and (members.sizes[kept & ~everywhere] > 1).any():
        kept &= ~everywhere
        shared = shown(names[int(everywhere.argmax())])
        notes.append(f'The {noun} "{shared:.80}" is left out: every item with a {noun} has it.')
    order = sorted(np.flatnonzero(kept).tolist(), key=names.__getitem__)
    numbers = np.zeros(len(names), int)
    numbers[order] = range(len(order))
    rows, labels = rows[kept[labels]], numbers[labels[kept[labels]]]
    members, sought = Lists(labels, rows, len(order)), Lists(rows, labels, len(found.ids))
    queries = np.flatnonzero(np.bincount(rows[members.sizes[labels] > 1]))
    classes = np.full(len(found.ids), -1, np.int32)
    classes[rows] = labels
    several, unlabelled = np.count_nonzero(sought.sizes > 1), np.count_nonzero(sought.sizes == 0)
    if several:
        notes.append(f"Items with several {noun}s, relevant to the items of each: {several:,}.")
    if unlabelled:
        notes.append(f"Items without a {noun}, which are ranked and never relevant: {unlabelled:,}.")
    if alone := len(found.ids) - unlabelled - len(queries):
        notes.append(f"Items that share their {noun} with no other, and so are no queries: {alone:,}.")
    if len(found.ids) in members.sizes:
        notes.append(f"All items share one {noun}, so every hit is relevant and the scores say nothing.")
    names = [names[label] for label in order]
    names = _without_common_folder(names) if truth.source == "folders" else names
    return Relevance(
        found.ids,
        queries,
        None if several else classes,
        list(map(shown, names)),
        sought,
        members,
        found.unmatched,
        notes,
    )


def _own_labels(census: Census, truth: Truth) -> tuple[Array, Array, list[str]]:
    """Rows, the numbers of their folders or tags, and the names of those, in order."""
    by_folder, within = truth.source == "folders", census.where.folder
    numbers: dict[str, int] = {}
    pages = [np.empty((2, 0), int)]
    inside: list[bool] = []
    for rows, names in census.paths() if by_folder else census.tags():
        if by_folder and within:
            inside += [any(is_within(path, folder) for folder in within) for path in names]
        if by_folder:
            names = [path.rpartition(os.sep)[0] for path in names]
        for name in set(names).difference(numbers):
            numbers[name] = len(numbers)
        pages.append(np.stack([rows, np.fromiter(map(numbers.__getitem__, names), int, len(names))]))
    rows, labels = np.hstack(pages)
    if inside:  # Identical files are one item, which is in the folder of each that was asked for.
        counts = inside | ~np.isin(rows, rows[inside])
        rows, labels = rows[counts], labels[counts]
    first_come = list(numbers)
    order = sorted(np.flatnonzero(np.bincount(labels)).tolist(), key=first_come.__getitem__)
    places = np.zeros(len(numbers), int)
    places[order] = range(len(order))
    return rows, places[labels], [first_come[label] for label in order]


def _listed_labels(found: _Findings, truth: Truth) -> tuple[Array, Array, list[str]]:
    row_of = found.rows_named(line.item for line in truth.labels)
    spellings: dict[str, tuple[int, str]] = {}
    pairs = []
    for line in truth.labels:
        if line.item in row_of and (label := " ".join(unicodedata.normalize("NFC", line.label).split())):
            pairs.append(
                (row_of[line.item], spellings.setdefault(label.casefold(), (len(spellings), label))[0])
            )
    rows, labels = np.array(pairs, int).reshape(-1, 2).T
    return rows, labels, [label for _, label in spellings.values()]


def _distinct(members: Lists) -> Array:
    """Of labels with the same members, such as a folder and its backup, only the first counts."""
    firsts: dict[bytes, int] = {}
    labels = range(len(members.sizes))
    return np.array([firsts.setdefault(members[label].tobytes(), label) == label for label in labels], bool)


def _without_common_folder(folders: list[str]) -> list[str]:
    start = len(common_folder(folders))
    return [folder[start:] or "." for folder in folders]


def _some(names: list[str]) -> str:
    more = f" and {len(names) - 3:,} more" if names[3:] else ""
    return ", ".join(f'"{name:.100}"' for name in names[:3]) + more
