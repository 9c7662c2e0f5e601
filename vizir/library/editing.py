"""The writes to a library that need no pictures."""

from collections.abc import Mapping, Sequence
from itertools import batched, repeat

from vizir.arrays import Array
from vizir.descriptors.catalogue import DESCRIPTORS, identity
from vizir.descriptors.contract import Descriptor
from vizir.descriptors.stored import stored_form
from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.library.references import Reference, resolve
from vizir.measures.catalogue import find_measure
from vizir.search.choosing import SCHEME, saved_schemes, scheme_document
from vizir.search.schemes import BUILT_IN, Scheme, check_scheme_name, flatten, schemes_in
from vizir.store.interface import Store
from vizir.store.records import Change, Facts, FileRecord, ItemRecord, Label, LabelKind, name_id
from vizir.store.video_parts import parts_of, wholes_of

_ITEMS_A_CHANGE = 500  # So few stay in the processor's cache.
_CHANGES_A_WRITE = 100


def add_descriptions(store: Store, names: Sequence[str], columns: Mapping[Descriptor, Array]) -> None:
    descriptors, identities = [stored_form(d) for d in columns], [identity(d) for d in columns]

    def change(start: int) -> Change:
        part = slice(start, start + _ITEMS_A_CHANGE)
        rows = [column[part].view(f"V{column[0].nbytes}").ravel().tolist() for column in columns.values()]
        items = [
            ItemRecord(name_id(name), Facts("description", name), by_identity)
            for name, by_identity in zip(
                names[part], map(dict, map(zip, repeat(identities), zip(*rows, strict=True))), strict=True
            )
        ]
        return Change(descriptors=descriptors, items=items)

    for starts in batched(range(0, len(names), _ITEMS_A_CHANGE), _CHANGES_A_WRITE):
        store.write_together(map(change, starts))


def label(store: Store, kind: LabelKind, name: str, ids: list[str], attach: bool) -> None:
    labels = [Label(kind, name, id) for id in ids]
    store.write(Change(labels=labels) if attach else Change(dropped_labels=labels))


def remove(store: Store, references: list[Reference]) -> tuple[list[str], list[str]]:
    """Returns the ids that went, and those of their shots and key frames."""
    named, files = [], []
    for reference in references:
        ids, places = resolve(store, reference)
        named += [] if places else ids
        files += places
    named = wholes_of(store, named)
    return _drop(store, named, files + store.files_of(named))


def remove_missing(store: Store) -> tuple[list[str], list[str]]:
    return _drop(store, [], [file for file in store.irregular_files() if file.missing])


def save_scheme(store: Store, name: str, scheme: Scheme | None) -> None:
    """`None` deletes it."""
    saved = saved_schemes(store)
    check_scheme_name(name)
    if scheme:
        if name in DESCRIPTORS.entry_points:
            raise InvalidArgumentError(f"{name} is the name of a descriptor.")
        for member in flatten(Scheme({name: 1}), saved | {name: scheme}):
            find_measure(member.descriptor, member.measure)
    elif not store.document(SCHEME, name):
        raise NotFoundError(f"There is no saved scheme named {name}.")
    elif name not in BUILT_IN and (users := [user for user in saved if name in schemes_in(saved[user])]):
        raise InvalidArgumentError(f"The scheme {name} is part of {', '.join(users)}.")
    store.write(Change(documents=[scheme_document(name, scheme)]))


def _drop(store: Store, named: list[str], files: list[FileRecord]) -> tuple[list[str], list[str]]:
    """Drops the files, the named items, and the items that only these files held."""
    places = {(file.root, file.relative) for file in files}
    held = {file.item for file in files if file.item}
    elsewhere = {file.item for file in store.files_of(list(held)) if (file.root, file.relative) not in places}
    ids = sorted({*named, *(held - elsewhere)})
    existing, parts = list(store.profiles(ids)), parts_of(store, ids)
    store.write(Change(dropped_files=files, dropped_labels=store.labels_of(ids), dropped_items=ids + parts))
    return existing, parts
