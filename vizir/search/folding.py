"""Keeps only the best row of each shot, or of each video."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from vizir.arrays import Array
from vizir.columns.block import id_array, id_list
from vizir.search.plan import Ranking, Scan, Scanner
from vizir.search.query import Fold
from vizir.store.interface import Store
from vizir.store.records import Revision
from vizir.store.video_parts import SHOT_DIGITS, VIDEO_DIGITS, is_part, shot_id

_GROWTH = 8
_MOST = 2**62


def folded_scan(scanner: Scanner, scans: list[Scan], folds: list[Fold], revision: Revision) -> list[Ranking]:
    """Exact: a scan is repeated for more rows until it has its `count` of groups, or there are no more."""
    rankings: dict[int, Ranking] = {}
    asked = {n: _widened(scan) for n, scan in enumerate(scans)}
    while asked:
        for (n, scan), ranking in zip(
            list(asked.items()), scanner.scan(list(asked.values()), revision), strict=True
        ):
            best = _first_of_each(ranking.ids, folds[n])[: scans[n].count]
            if len(best) < scans[n].count and len(ranking.ids) == scan.count:
                asked[n] = _widened(scan)
                continue
            del asked[n]
            rankings[n] = replace(
                ranking, ids=ranking.ids[best], scores=ranking.scores[best], distances=ranking.distances[best]
            )
    return [rankings[n] for n in range(len(scans))]


def with_shots_for_key_frames(store: Store, ids: Array) -> Array:
    profiles = store.profiles(listed := id_list(ids))
    return id_array(shot_id(id) if is_part(profiles.get(id, ())) else id for id in listed)


def _widened(scan: Scan) -> Scan:
    return structs.replace(scan, count=min(scan.count * _GROWTH, _MOST))


def _first_of_each(ids: Array, fold: Fold) -> Array:
    digits = VIDEO_DIGITS if fold == "video" else SHOT_DIGITS
    first: dict[str, int] = {}
    for position, id in enumerate(id_list(ids)):
        first.setdefault(id[:digits], position)
    return np.array(list(first.values()), np.intp)
