"""The time tree: a video's frames, split evenly by one map after another until a cell holds one."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from vizir.arrays import Array
from vizir.maps.records import CELLS, Route, no_map
from vizir.maps.som import train

_MAPS_KEPT = 256


def shown_frame(span: range) -> int:
    return span[len(span) // 2]


class TimeTree:
    """`describe` gives a vector for the shown frame of each of a map's spans."""

    def __init__(self, frames: int, describe: Callable[[list[range]], Array]) -> None:
        self._frames = range(frames)
        self._describe = describe
        self._spans = lru_cache(_MAPS_KEPT)(self._split)
        self.layers = 1
        while CELLS**self.layers < frames:
            self.layers += 1

    def spans(self, route: Route) -> dict[int, range]:
        """The frames beneath each cell of a map, in order of time."""
        return self._spans(route)

    def branch(self, frame: int) -> list[range]:
        """The span that holds a frame on each layer, down to its leaf. No map is built for this."""
        branch: list[range] = []
        while not branch or len(branch[-1]) > 1:
            branch.append(
                next(span for span in _parts(branch[-1] if branch else self._frames) if frame in span)
            )
        return branch

    def route(self, branch: list[range]) -> Route:
        """The cells of these spans."""
        route: Route = ()
        for span in branch:
            route += (next(cell for cell, each in self.spans(route).items() if each == span),)
        return route

    def _split(self, route: Route) -> dict[int, range]:
        whole = self.spans(route[:-1]).get(route[-1], range(0)) if route else self._frames
        if route and len(whole) < 2:
            raise no_map(route)
        spans = _parts(whole)
        vectors = self._describe(spans)
        return dict(zip(train(vectors).own_cells(vectors).tolist(), spans, strict=True))


def _parts(whole: range) -> list[range]:
    count = min(CELLS, len(whole))
    edges = [whole.start + part * len(whole) // count for part in range(count + 1)]
    return [range(start, stop) for start, stop in pairwise(edges)]
