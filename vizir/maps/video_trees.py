"""The two trees of one video, and how their cells correspond."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np

from vizir.arrays import Array
from vizir.describing import describe_with_scheme
from vizir.descriptors.contract import DEFAULT_WORKING_SIZE, Description
from vizir.errors import MediaError, NotApplicableError, NotFoundError
from vizir.items import Item
from vizir.library.interface import Library
from vizir.maps.item_tree import ItemTree
from vizir.maps.records import Cell, Map, Match, Route, cell_at, map_at, path_of
from vizir.maps.space import SUITED, Space, is_suited
from vizir.maps.time_tree import TimeTree, shown_frame
from vizir.search.rows import Rows
from vizir.search.where import Where
from vizir.threads import usable_cores


class VideoTrees:
    """The library keeps the times of shots, not of frames. Within a shot, frames count as evenly spaced."""

    def __init__(self, library: Library, video: Item) -> None:
        self._library, self._video = library, video
        self._shots = library.shots(video)
        if not self._shots:
            raise NotFoundError(f"The video {video.id} has no shots yet.")
        # Both hold the start of each shot, and then the end of the last.
        self._frames = np.cumsum([0, *(max(shot.frames, 1) for shot in self._shots)])
        self._times = np.array([*(shot.start for shot in self._shots), self._shots[-1].end], float)
        self._time = TimeTree(int(self._frames[-1]), self._describe)

    def time_map(self, route: Route) -> Map:
        cells = []
        for cell, span in self._time.spans(route).items():
            frame = shown_frame(span)
            times = self._during(frame), self._time_of(span.start), self._time_of(span.stop)
            cells.append(cell_at(cell, self._shots[self._shot_of(frame)].id, len(span), *times))
        return map_at(route, cells)

    def content_map(self, route: Route) -> Map:
        cells: list[Cell] = []
        for cell, (members, central) in self._content.clusters(route).items():
            shot = self._shots[central]
            cells.append(cell_at(cell, shot.id, len(members), shot.time, shot.start, shot.end))
        return map_at(route, cells)

    def in_time_tree(self, route: Route, cell: int) -> Match:
        """Of the cells that show the same frame as this content cell, the one on the most similar layer."""
        if (cluster := self._content.clusters(route).get(cell)) is None:
            raise _no_cell(cell)
        frame = self._representative(cluster.central)
        branch = self._time.branch(frame)
        layers = [layer for layer, span in enumerate(branch, 1) if shown_frame(span) == frame]
        depth = (len(route) + 1) / len(self._content.branch(cluster.central))
        *path, target = self._time.route(branch[: _closest(layers, self._time.layers, depth)])
        return Match("time", path_of(tuple(path)), target, exact=True)

    def in_content_tree(self, route: Route, cell: int) -> Match:
        """Likewise from a time cell. If no content cell shows its frame, the leaf of the frame's shot."""
        if (span := self._time.spans(route).get(cell)) is None:
            raise _no_cell(cell)
        shot = self._shot_of(frame := shown_frame(span))
        branch = self._content.branch(shot)
        if exact := frame == self._representative(shot):
            layers = [layer for layer, (_, cluster) in enumerate(branch, 1) if cluster.central == shot]
            branch = branch[: _closest(layers, len(branch), (len(route) + 1) / self._time.layers)]
        *path, target = (cell for cell, _ in branch)
        return Match("content", path_of(tuple(path)), target, exact)

    @cached_property
    def _content(self) -> ItemTree:
        return ItemTree(self._library, [shot.id for shot in self._shots])

    @cached_property
    def _key_frames(self) -> tuple[list[str], Array]:
        """Their ids, and the numbers of their frames."""
        found = self._library.items(Where(video=self._video.id, level=("key-frame",))) or self._shots
        return [each.id for each in found], self._frame_at(np.array([each.time or 0 for each in found]))

    def _time_of(self, frame: float) -> float:
        return round(float(np.interp(frame, self._frames, self._times)), 6)

    def _during(self, frame: int) -> float:
        """A time clear of both ends of a frame, so that rounded timestamps do not give its neighbour."""
        return self._time_of(frame + 0.5)

    def _frame_at(self, times: Array) -> Array:
        return np.asarray(np.interp(times, self._times, self._frames).round(), int)

    def _shot_of(self, frame: int) -> int:
        return min(int(np.searchsorted(self._frames, frame, "right")), len(self._shots)) - 1

    def _representative(self, shot: int) -> int:
        frame = self._frame_at(np.array(self._shots[shot].time or 0))
        return int(np.clip(frame, self._frames[shot], self._frames[shot + 1] - 1))

    def _describe(self, spans: list[range]) -> Array:
        """A key frame of the same span and shot stands in for a frame. Only the others are decoded."""
        ids, key_frames = self._key_frames
        nearest, unmatched = [], {}
        for place, span in enumerate(spans):
            shot = self._shot_of(frame := shown_frame(span))
            start, stop = max(span.start, self._frames[shot]), min(span.stop, self._frames[shot + 1])
            outside = (key_frames < start) | (key_frames >= stop)
            nearest.append(best := (np.abs(key_frames - frame) + outside * self._frames[-1]).argmin())
            if outside[best]:
                unmatched[place] = frame
        stored = self._library.rows([ids[each] for each in nearest])
        rows = {
            label: Rows(values.copy(), present.copy())
            for label, (values, present) in stored.items()
            if is_suited(label) and present.all()
        }
        if not rows:
            unmatched = dict(enumerate(map(shown_frame, spans)))
        # Its own threads, so that searches do not wait for the decoder.
        with ThreadPoolExecutor(usable_cores()) as pool:
            described = pool.map(partial(self._decoded, list(rows or SUITED)), unmatched.values())
            for place, descriptions in zip(unmatched, described, strict=True):
                for each in descriptions:
                    blank = Rows(np.zeros((len(spans), len(each.values))), np.zeros(len(spans), bool))
                    values, present = rows.setdefault(each.descriptor.label, blank)
                    values[place], present[place] = each.values, True
        return Space(rows).vectors(rows, len(spans))

    def _decoded(self, labels: list[str], frame: int) -> list[Description]:
        try:
            jpeg = self._library.frame(self._video, self._during(frame), DEFAULT_WORKING_SIZE)
            return describe_with_scheme(jpeg, labels)
        except NotFoundError, MediaError, NotApplicableError:
            return []  # The file is gone or broken here. The nearest key frame will do.


def _closest(layers: list[int], height: int, depth: float) -> int:
    """The layer whose share of a tree's height is nearest to `depth`."""
    return min(layers, key=lambda layer: abs(layer / height - depth))


def _no_cell(cell: int) -> NotFoundError:
    return NotFoundError(f"Cell {cell} of this map is empty.")
