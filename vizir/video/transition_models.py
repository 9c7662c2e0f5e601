"""The default method of shot detection: each kind of transition is recognised by how it is made."""

from collections.abc import Iterator

import numpy as np

from vizir.arrays import Array
from vizir.video.boundaries import Boundary
from vizir.video.comparing import (
    BLOCK_COLUMNS,
    BLOCK_ROWS,
    blend_errors,
    edge_agreement,
    edge_gaps,
    left_by_panning,
    measure_frames,
    novelty,
)
from vizir.video.frames import VideoFrame

_SPANS = (4, 8, 12, 20, 32, 48, 72)  # Lengths, in frames, at which gradual transitions are sought.
_LEAST_CHANGE = 6.0  # Root mean square, in grey levels.
_CUT_NOVELTY = 0.42
_CUT_RISE = 0.25  # Above the novelty of the frames around.
_SAME_EDGES = 0.55
_LONGEST_FLASH = 6
_BLANK_CONTRAST = 2.5
_SHORTEST_BLANK_SHOT = 0.5  # Seconds. A shorter blank is part of one fade from shot to shot.
_GRADUAL_NOVELTY = 0.65
_BLEND_ERROR = 0.3
_BLEND_DIP = 0.45
_WIPE_PEAK = 12  # How many times its usual change a block undergoes as the edge passes.
_PAN_RESIDUE = 0.5
_WIPE_FIT = 0.93


class TransitionModels:
    def sample(self, frame: VideoFrame) -> Array:
        return frame.miniature()

    def boundaries(self, samples: Array, times: Array) -> list[Boundary]:
        stretch = _Stretch(samples, times)
        found = list(stretch.fades())
        found += [cut for cut in stretch.cuts() if not any(map(cut.overlaps, found))]
        for _, candidate in sorted(stretch.gradual_candidates(), reverse=True):
            # The dearest test comes last.
            if not any(map(candidate.overlaps, found)) and stretch.changes_scene(candidate):
                found += stretch.centred(candidate)
        return sorted(found)


class _Stretch:
    def __init__(self, miniatures: Array, times: Array) -> None:
        self.frames, self.times, self.count = miniatures, times, len(miniatures)
        self.contrast, self.edges = np.empty(self.count), np.empty(self.count)
        self.block_change = np.empty((self.count, BLOCK_ROWS * BLOCK_COLUMNS))
        measure_frames(miniatures, self.contrast, self.edges, self.block_change)
        self.change = np.sqrt(self.block_change.mean(axis=1))
        self.brightness = miniatures[:, 0].mean(axis=(1, 2)).tolist()
        self._novelties: dict[tuple[int, int], float] = {}

    def novelty(self, old: int, new: int) -> float:
        if (old, new) not in self._novelties:
            self._novelties[old, new] = novelty(self.frames[old], self.frames[new])
        return self._novelties[old, new]

    def same_edges(self, old: int, new: int) -> bool:
        """Whether only the lighting has changed, or only a part of the picture, as with a caption."""
        before, after = self.frames[old], self.frames[new]
        is_partial = (np.abs(before[0].astype(int) - after[0]) < _LEAST_CHANGE).mean() > 0.6
        return bool(edge_agreement(before, after) > _SAME_EDGES / (2 if is_partial else 1))

    def cuts(self) -> Iterator[Boundary]:
        """Frames far newer than those around them, after which the old picture does not come back."""
        last = -2
        for n in np.flatnonzero(self.change > _LEAST_CHANGE).tolist():
            around = [m for m in (n - 2, n - 1, n + 1, n + 2) if 0 < m < self.count]
            # The largest neighbour is let off: it may be a second cut, or the other half of this one.
            around = sorted(around, key=self.change.__getitem__)[:-1]
            if n == last + 1 or (around and self.change[n] < 1.3 * self.change[around[-1]]):
                continue
            usual = self.novelty(around[-1] - 1, around[-1]) if around else 0
            is_new = self.novelty(n - 1, n) > max(_CUT_NOVELTY, usual + _CUT_RISE)
            if is_new and not self.same_edges(n - 1, n) and not self._is_flash(n):
                last = n
                yield Boundary(n, "cut", n - 1, n)

    def _is_flash(self, n: int) -> bool:
        """Whether frame `n` starts, ends or lies in a few brighter frames within one shot."""
        for old in range(n - 1, max(n - 2 - _LONGEST_FLASH, -1), -1):
            for new in range(max(n, old + 2), min(old + 2 + _LONGEST_FLASH, self.count)):
                before, *between, after = self.brightness[old : new + 1]
                if min(between) > max(before, after) + _LEAST_CHANGE and (
                    self.novelty(old, new) < 0.65 * self.novelty(n - 1, n)
                    or edge_agreement(self.frames[n - 1], self.frames[n]) > _SAME_EDGES / 2
                ):
                    return True
        return False

    def fades(self) -> Iterator[Boundary]:
        """Contrast that sinks steadily to nothing, or rises from it."""
        padded = np.pad(self.contrast, 10, mode="edge")
        peaks = np.lib.stride_tricks.sliding_window_view(padded, 11).max(axis=1)
        # A quick fade from shot to shot may have no frame that is quite blank.
        blank = self.contrast < np.maximum(_BLANK_CONTRAST, 0.2 * np.minimum(peaks[:-10], peaks[10:]))
        for start, stop in (
            np.flatnonzero(np.diff(blank, prepend=False, append=False)).reshape(-1, 2).tolist()
        ):
            first, last = self._ramp(start, -1), self._ramp(stop - 1, 1)
            fades_out, fades_in = first < start, last >= stop
            is_brief = stop < self.count and self.times[stop] - self.times[start] < _SHORTEST_BLANK_SHOT
            if is_brief and start > 0 and (fades_out or fades_in):
                is_flash = stop - start <= _LONGEST_FLASH and not (fades_out and fades_in)
                old, new = min(first, start - 1), max(last, stop)
                if not is_flash or self.novelty(old, new) > _GRADUAL_NOVELTY:
                    yield Boundary((start + stop) // 2, "fade", old - 1, new + 1)
                continue
            if fades_out:
                yield Boundary(start, "fade", first - 1, start + 1)
            if fades_in:
                yield Boundary(stop, "fade", stop - 1, last + 1)

    def _ramp(self, blank: int, direction: int) -> int:
        """The far end of the rise in contrast beside a blank frame, or that frame if the rise is no fade."""
        contrast, end = self.contrast[blank::direction], 0
        # Looking two frames on gets past a repeated frame.
        while end + 1 < len(contrast) and contrast[end + 1 : end + 3].max() > 1.01 * contrast[end] + 0.05:
            end += 1
        rise = contrast[end] - contrast[0]
        is_fade = rise > 3 * _BLANK_CONTRAST and np.diff(contrast[: end + 1]).max() < 0.7 * rise
        return blank + direction * end if is_fade else blank

    def gradual_candidates(self) -> Iterator[tuple[float, Boundary]]:
        """Windows that look like a dissolve or a wipe, each with its merit."""
        blanks_before = np.cumsum([0, *(self.contrast < _BLANK_CONTRAST)])
        for span in (span for span in _SPANS if span < self.count):
            stride = max(1, span // 8)
            starts = np.arange(0, self.count - span, stride)
            gaps, errors = np.empty(len(starts)), np.empty(len(starts))
            blend_errors(self.frames, span, stride, gaps, errors)
            steps = np.lib.stride_tricks.sliding_window_view(self.change[1:], span)[::stride].max(axis=1)
            is_gradual = (gaps > (2 * _LEAST_CHANGE) ** 2) & (steps**2 < 0.6 * gaps)
            is_gradual &= blanks_before[starts + span + 1] == blanks_before[starts]
            starts, gaps, errors = starts[is_gradual], gaps[is_gradual], errors[is_gradual]

            # A blend loses a known share of the edge energy of the difference. Motion loses none.
            whole = np.empty(len(starts))
            edge_gaps(self.frames, starts, span, whole)
            ends = (self.edges[starts] + self.edges[starts + span]) / 2
            lost = sum(ends - self.edges[starts + quarter * span // 4] for quarter in (1, 2, 3))
            dips = lost / ((3 / 16 + 1 / 4 + 3 / 16) * whole + 1e-6)
            merits = np.sqrt(gaps) * (1 - errors / _BLEND_ERROR) * np.minimum(dips, 1)
            for n in np.flatnonzero((errors < _BLEND_ERROR) & (dips > _BLEND_DIP + 1.5 * errors)):
                start = int(starts[n])
                yield merits[n], Boundary(start + span // 2, "dissolve", start, start + span)
            if span >= 8 and len(starts):
                yield from self._wipes(starts, span, gaps)

    def _wipes(self, starts: Array, span: int, gaps: Array) -> Iterator[tuple[float, Boundary]]:
        """Each block changes once, at a time that is a smooth function of its place."""
        windows = np.lib.stride_tricks.sliding_window_view(self.block_change[1:], span, axis=0)[starts]
        moments = windows.argmax(axis=2).astype(float)
        usual = np.partition(windows, span // 2, axis=2)[..., span // 2]
        changed = windows.max(axis=2) > _LEAST_CHANGE**2 + _WIPE_PEAK * usual
        for n in np.flatnonzero(changed.mean(axis=1) > 0.6):
            when, where = moments[n, changed[n]], _PLACES[changed[n]]
            if (spread := when.var()) < (span / 6) ** 2:
                continue
            misses = when - where @ np.linalg.lstsq(where, when)[0]
            fit = 1 - np.sort(misses**2)[: len(when) * 9 // 10].mean() / spread
            if fit > _WIPE_FIT:
                start = int(starts[n])
                frame = start + 1 + round(when.mean())
                yield np.sqrt(gaps[n]) * fit, Boundary(frame, "wipe", start, start + span)

    def changes_scene(self, window: Boundary) -> bool:
        ends = window.first, window.last
        if window.transition == "wipe":  # A pan past a long edge also changes one block after another.
            step = min((window.last - window.first) // 4, 5)
            moments = np.linspace(window.first, window.last - step, 5).astype(int)[1:-1]
            if (
                np.mean([left_by_panning(self.frames[n], self.frames[n + step]) for n in moments])
                < _PAN_RESIDUE
            ):
                return False
        if self._is_flash(window.first + 1 + int(self.change[window.first + 1 : window.last + 1].argmax())):
            return False
        return self.novelty(*ends) > _GRADUAL_NOVELTY and not self.same_edges(*ends)

    def centred(self, window: Boundary) -> list[Boundary]:
        """A dissolve's boundary is where it is half done. Near an end of the window, that is no dissolve."""
        if window.transition != "dissolve":
            return [window]
        frames = self.frames[window.first : window.last + 1].astype(np.float32)
        progress = ((frames - frames[0]) * (frames[-1] - frames[0])).sum(axis=(1, 2, 3))
        half = int(np.argmax(progress > progress[-1] / 2))
        return [window._replace(frame=window.first + half)] if 0.2 < half / len(frames) < 0.8 else []


def _places() -> Array:
    """Terms that describe straight, round and two-sided wipes."""
    y, x = np.indices((BLOCK_ROWS, BLOCK_COLUMNS), float).reshape(2, -1)
    return np.stack([np.ones_like(x), x, y, x * x, y * y], axis=1)


_PLACES = _places()
