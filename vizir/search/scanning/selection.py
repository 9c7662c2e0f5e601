"""Turns a filter into a mask for every block."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import ID, NO_DATE, Block, id_array
from vizir.columns.cache import Snapshot
from vizir.indexing.roots import files_within
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.records import KINDS
from vizir.store.video_parts import VIDEO_DIGITS, is_part, level_of

# Blocks, each with the mask of the rows that take part. None is all rows.
Selection = list[tuple[Block, Array | None]]


def select(store: Store, snapshot: Snapshot, where: Where) -> Selection:
    required = [_sorted(ids) for ids in _required_ids(store, where)]
    refused = _sorted(_missing_ids(store) if where.missing is False else ())
    selection: Selection = []
    for block, alive in snapshot:
        if level_of(block.columns) not in (None, *(where.level or ["video"])):
            continue
        masks = [*_fact_masks(block, where), *(_mask_of(block, ids) for ids in required)]
        if len(refused):
            masks.append(~_mask_of(block, refused))
        if alive is not None:
            masks.append(alive)
        mask = reduce(np.logical_and, masks) if masks else None
        if mask is None or mask.any():
            selection.append((block, mask))
    return selection


def count(spans: Array, mask: Array | None) -> int:
    return sum(
        stop - start if mask is None else int(np.count_nonzero(mask[start:stop]))
        for start, stop in spans.tolist()
    )


def _required_ids(store: Store, where: Where) -> Iterator[Iterable[str]]:
    if where.video:
        yield [where.video]
    for tag in where.tag:
        yield store.labelled("tag", tag)
    if where.collection:
        yield (id for name in where.collection for id in store.labelled("collection", name))
    if where.folder:
        files = (file for folder in where.folder for file in files_within(store, folder))
        yield (file.item for file in files if file.item and not (file.missing and where.missing is False))
    if where.missing:
        yield _missing_ids(store)


def _missing_ids(store: Store) -> set[str]:
    """An item is missing when all its files are."""
    lost = {file.item for file in store.irregular_files() if file.missing and file.item}
    return lost - {file.item for file in store.files_of(list(lost)) if not file.missing}


def _fact_masks(block: Block, where: Where) -> Iterator[Array]:
    if where.kind:
        yield np.isin(block.facts["kind"], [KINDS.index(kind) for kind in where.kind])
    if where.date:
        yield block.facts["date"] != NO_DATE
    for fact in ("date", "size", "width", "height"):
        low, high = getattr(where, fact) or (None, None)
        if low is not None:
            yield block.facts[fact] >= low
        if high is not None:
            yield block.facts[fact] <= high


def _sorted(ids: Iterable[str]) -> Array:
    # Sorted keys are looked up several times faster.
    return np.sort(id_array(ids))


def _video_prefixes(ids: Array) -> Array:
    return np.asarray(ids, ID).astype(f"S{VIDEO_DIGITS // 2}")


def _mask_of(block: Block, ids: Array) -> Array:
    if is_part(block.columns):
        return np.isin(_video_prefixes(block.ids), _video_prefixes(ids))
    mask = np.zeros(len(block), bool)
    mask[block.rows_of(ids)] = True
    return mask
