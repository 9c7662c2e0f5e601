"""The parts of a check that run a plugin's code. They are called in a worker process."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Descriptor
from vizir.descriptors.extraction import Subject, describe_shot, load_all, pinned
from vizir.errors import NotApplicableError, VizirError
from vizir.indexing.extracting import StepListener
from vizir.kit.findings import Finding, verdict
from vizir.measures.calibration import Calibration
from vizir.measures.catalogue import bind_measure
from vizir.media.picture import Frame, Picture

_ROUNDING = 1e-3  # Of the typical distance.
_FAR_OFF = 3
_TIMED_ROWS = 1024


@dataclass(frozen=True)
class Extraction:
    row: Array | None  # None if the descriptor does not apply.
    payload: bytes
    changed_input: bool
    seconds: float

    @property
    def content(self) -> tuple[bytes | None, bytes]:
        return None if self.row is None else self.row.tobytes(), self.payload


def attempt(probe: Callable[..., Any], spelling: str, arguments: Any, on_step: StepListener) -> list[Any]:
    """The probe's result, and what went wrong instead."""
    on_step(0, spelling)
    try:
        descriptor = pinned(find_descriptor(spelling), is_trusted=True)
        load_all([descriptor])
        return [probe(descriptor, *arguments), None]
    except VizirError as error:
        return [None, str(error)]
    except Exception as error:
        return [None, f"{type(error).__name__}: {error}"]


def outline(descriptor: Descriptor) -> tuple[int, list[str]]:
    """The working size, and the names of the measures."""
    return descriptor.working_size, [m if isinstance(m, str) else m.name for m in descriptor.measures]


def extract(descriptor: Descriptor, rgb: Array, mask: Array | None) -> Extraction:
    """The time includes the descriptors that it builds on."""
    picture = Picture(rgb, mask)
    kind = type(descriptor)
    is_motion = kind.extract is Descriptor.extract and kind.extract_batch is Descriptor.extract_batch
    shot = _shot(rgb, mask) if is_motion else []
    inputs = [picture.rgb, picture.grey, *(frame.picture.rgb for frame in shot)]
    inputs += [] if mask is None else [mask]
    before = [array.copy() for array in inputs]
    subject, row, payload = Subject(lambda _: picture), None, b""
    start = time.process_time()
    try:
        for spelling in descriptor.requires:
            inputs.append(subject.describe(find_descriptor(spelling)).values)
            before.append(inputs[-1].copy())
        description = describe_shot(descriptor, shot) if is_motion else subject.describe(descriptor)
        row, payload = description.values, description.payload
    except NotApplicableError:
        pass
    seconds = time.process_time() - start
    if row is not None:
        descriptor.to_dict(row)
    return Extraction(row, payload, not all(map(np.array_equal, inputs, before, strict=False)), seconds)


def _shot(rgb: Array, mask: Array | None) -> list[Frame]:
    """The picture slides one way and a part of it another, differently for each picture."""
    random = np.random.default_rng(int(rgb.sum()))
    ground, part = random.integers(-2, 3, (2, 2))
    box = tuple(
        slice(n * side // 6, (n + 2) * side // 6)
        for n, side in zip(random.integers(5, size=2), rgb.shape[:2], strict=True)
    )
    frames = []
    for n in range(4):
        moved = np.roll(rgb, n * ground, axis=(0, 1))
        moved[box] = np.roll(rgb, n * part, axis=(0, 1))[box]
        frames.append(Frame(Picture(moved, mask), n / 25))
    return frames


def measure_findings(descriptor: Descriptor, name: str, ordinary: Array, odd: list[Array]) -> list[Finding]:
    """From the distances between the rows of all pictures, and rows at the ends of the range."""
    calibration = Calibration.of(descriptor, ordinary)
    measure = bind_measure(descriptor, name, lambda _: calibration)
    extremes = [np.full(descriptor.length, end, descriptor.dtype) for end in descriptor.value_range]
    rows = np.array([*ordinary, *odd, *extremes])
    every = np.array([measure.distances(row, rows) for row in rows], np.float64)
    findings = [
        verdict("finite", np.isfinite(every).all(), "some distances are infinite or not a number"),
        verdict("non-negative", not (every < 0).any(), f"the lowest distance is {every.min():.3g}"),
    ]
    if np.isfinite(every).all():
        real, unrelated = every[:-2, :-2], every[: len(ordinary), : len(ordinary)]
        nanoseconds = measure.cost(np.resize(ordinary, (_TIMED_ROWS, descriptor.length)))
        findings += [
            *_metric_findings(real, _ROUNDING * measure.typical),
            _typical_finding(float(unrelated[~np.eye(len(ordinary), dtype=bool)].mean()), measure.typical),
            Finding("speed", "info", f"{nanoseconds:,.1f} ns a row"),
        ]
    return findings


def _metric_findings(distances: Array, rounding: float) -> list[Finding]:
    own, lopsided = distances.diagonal().max(), np.abs(distances - distances.T).max()
    shortcut = (distances[:, None] - distances[:, :, None] - distances).max()
    return [
        verdict("zero to itself", own <= rounding, f"a row is {own:.3g} from itself"),
        Finding("symmetry", "info", "holds" if lopsided <= rounding else f"off by up to {lopsided:.3g}"),
        Finding(
            "triangle inequality", "info", "holds" if shortcut <= rounding else f"off by up to {shortcut:.3g}"
        ),
    ]


def _typical_finding(mean: float, typical: float) -> Finding:
    detail = f"{typical:.3g} declared, {mean:.3g} between these pictures"
    if typical / _FAR_OFF <= mean <= typical * _FAR_OFF:
        return Finding("typical", "passed", detail)
    return Finding("typical", "warning", f"{detail}, so it would not get its weight in a scheme")
