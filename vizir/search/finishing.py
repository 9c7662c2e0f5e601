"""From the ranking that a scan returns to the page of hits that a user gets."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from msgspec.structs import astuple

from vizir.arrays import Array
from vizir.columns.block import id_array, id_list
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Outline
from vizir.items import Hit, Hits
from vizir.search.logic import format_expression
from vizir.search.plan import Ranking
from vizir.search.preparing import CUBES, PreparedQuery
from vizir.search.reranking import rerank
from vizir.search.rows import stored_rows
from vizir.search.verifying import examples_to_verify, verified
from vizir.store.interface import Store
from vizir.store.lookup import items_of
from vizir.store.video_parts import shot_id


@dataclass(frozen=True)
class Page:
    ranking: Ranking
    distances: Array
    outlines: dict[str, Outline] = field(default_factory=dict)


def page_of(store: Store, prepared: PreparedQuery, ranking: Ranking) -> Page:
    """Re-ranks if that was asked for, and cuts at the threshold and the page's ends."""
    query, distances = prepared.query, prepared.scoring.distances_of(ranking)
    order = np.arange(len(distances))
    outlines: dict[str, Outline] = {}
    if depth := min(prepared.depth, len(distances)):
        renewed, outlines = _second_pass(store, prepared, ranking.ids[:depth], distances[:depth])
        distances = np.concatenate([renewed, distances[depth:]])
        order[:depth] = np.argsort(renewed, kind="stable")
    if query.max_distance is not None:
        order = order[distances[order] <= query.max_distance]
    order = order[query.offset : None if query.k is None else query.offset + query.k]
    cut = replace(
        ranking, ids=ranking.ids[order], scores=ranking.scores[order], distances=ranking.distances[order]
    )
    return Page(cut, distances[order], outlines)


def _second_pass(
    store: Store, prepared: PreparedQuery, candidates: Array, distances: Array
) -> tuple[Array, dict[str, Outline]]:
    """Descriptors that can verify do so. Similarity flows between neighbours by all the others."""
    ids = id_list(candidates)
    verifying = [feature for feature in prepared.features if examples_to_verify(feature, prepared.positives)]
    if others := [feature for feature in prepared.features if feature not in verifying]:
        share = sum(feature.weight for feature in others) if verifying else 1
        others = [replace(feature, weight=feature.weight / share) for feature in others]
        rows = stored_rows(store, ids, [feature.descriptor for feature in others])
        distances = rerank(others, rows, distances, np.isin(candidates, id_array(prepared.scan.pinned)))
    if not verifying:
        return distances, {}
    support, outlines = verified(store, verifying, prepared.positives, prepared.negatives, ids)
    # Distances only shrink, so the candidates stay ahead of all that were not checked.
    return distances * (1 - support), outlines


def hits_of(store: Store, pages: list[tuple[PreparedQuery, Page]]) -> list[Hits]:
    """The store is asked once for all, since it may be another process."""
    ids = list({id: None for _, page in pages for id in id_list(page.ranking.ids)})
    fields = {}
    for item in items_of(store, ids):
        # A key frame gives only its time.
        own = item.id if item.video in (None, item.id) else shot_id(item.id)
        fields[item.id] = own, *astuple(item)[1:]
    return [_hits(fields, prepared, page) for prepared, page in pages]


def _hits(fields: dict[str, tuple[Any, ...]], prepared: PreparedQuery, page: Page) -> Hits:
    ids, ranking = id_list(page.ranking.ids), page.ranking
    labels, parts = _parts(prepared, page)
    axes = {label: ranking.distances[:, found].min(axis=1).tolist() for label, found in prepared.axes.items()}
    hits = [
        Hit(
            *fields[id],
            distance=distance,
            parts=dict(zip(labels, shares, strict=True)),
            coordinates={label: values[row] for label, values in axes.items()},
            outline=page.outlines.get(id, ()),
        )
        for row, (id, distance, shares) in enumerate(
            zip(ids, page.distances.tolist(), parts.tolist(), strict=True)
        )
        if id in fields  # Another process may have removed it since the scan.
    ]
    condition = None
    if prepared.expression is not None and (prepared.query.explain or prepared.query.model == CUBES):
        condition = format_expression(prepared.expression)
    notes = [*ranking.notes, *prepared.notes, *_lacking_notes(prepared, ranking)]
    return Hits(hits, notes, ranking.steps, condition)


def _parts(prepared: PreparedQuery, page: Page) -> tuple[list[str], Array]:
    """Shares out each distance among the descriptors."""
    in_space = prepared.space.descriptors
    descriptors = [feature.descriptor for feature in prepared.features]
    if not any(example.role != "neutral" for example in prepared.query.examples):
        descriptors = list(dict.fromkeys(in_space))
    parts = np.zeros((len(page.distances), len(descriptors)))
    if len(parts):
        columns = {descriptor: column for column, descriptor in enumerate(descriptors)}
        owners = np.array([columns.get(descriptor, -1) for descriptor in in_space])
        parts += prepared.scoring.blame(page.ranking) @ (owners[:, None] == np.arange(len(descriptors)))
        parts[~parts.any(axis=1)] = 1
        parts *= (page.distances / parts.sum(axis=1))[:, None]
    return [descriptor.label for descriptor in descriptors], parts


def _lacking_notes(prepared: PreparedQuery, ranking: Ranking) -> list[str]:
    order = list(dict.fromkeys(dimension.descriptor for dimension in prepared.scan.dimensions))
    notes = []
    for absent, items in ranking.lacking.items():
        labels = ", ".join(find_descriptor(spelling).label for spelling in sorted(absent, key=order.index))
        effect = "left out" if len(absent) == len(order) else "counted as farthest by that"
        notes.append(f"Items without {labels} were {effect}: {items}.")
    return sorted(notes)
