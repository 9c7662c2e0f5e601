"""What `tune` gains on halves of the labelled sets that it never saw."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import vizir
from benchmarks.support.datasets import brodatz_tiles, cached, dataset, demo_collection, descriptors_key
from benchmarks.support.table import Options, Row

_USUAL = ["default", "shape", "gradient-histogram"]
_WIDE = [
    *_USUAL,
    *("texture-browsing", "main-objects", "edge-lengths", "nine-colors"),
    *("two-colors", "geometry", "harmony", "symmetry"),
]
_BUILT_IN = "default", "color", "texture", "shape"
_SMALLEST_CLASS_TO_HALVE = 8
_HALVES = "first", "second"


class _Case(NamedTuple):
    name: str
    folder: Callable[[], Path]
    held: list[str] = _USUAL
    least_gain: float | None = None


_CASES = (
    _Case("corel1k, 20 descriptors", lambda: dataset("corel1k"), _WIDE, 3),
    _Case("corel1k", lambda: dataset("corel1k")),
    _Case("brodatz, 20 descriptors", brodatz_tiles, _WIDE, 10),
    _Case("brodatz", brodatz_tiles),
    _Case("mpeg7-shape", lambda: dataset("mpeg7-shape"), _USUAL, 10),
    # These played no part in the design.
    _Case("ukbench-slice", lambda: dataset("ukbench-slice")),
    _Case("dvd-covers", lambda: dataset("dvd-covers")),
    _Case("demo", demo_collection),
)


def measure(_: Options) -> Iterator[Row]:
    for case in _CASES:
        folder = case.folder()
        location = cached(f"tuning-{folder.name}-{descriptors_key(case.held)}", lambda _: None)
        with vizir.open(location) as library:
            library.index(folder, case.held)
            library.remove_missing()
        with (
            tempfile.TemporaryDirectory() as scratch,
            vizir.open(shutil.copytree(location, Path(scratch, "library"))) as library,
        ):
            yield from _held_out(case, library)
            if case.name == "corel1k":
                start = time.process_time()
                library.tune()
                yield Row("tune on all of corel1k", time.process_time() - start, "s of CPU", ("<", 60))


def _held_out(case: _Case, library: vizir.Library) -> Iterator[Row]:
    """Each half is tuned on, and the other is then searched alone."""
    _tag_halves(library)
    scores, recommended = [], []
    for seen, unseen in (_HALVES, _HALVES[::-1]):
        recommended.append(library.tune(where={"tag": seen}, save_as=seen).recommended)
        results = [library.evaluate(scheme, where={"tag": unseen}) for scheme in (seen, *_BUILT_IN)]
        scores.append([result.mean_average_precision for result in results])
    tuned, default, *_ = means = np.mean(scores, axis=0)
    best = int(np.argmax(means[1:]))
    yield Row(
        f"{case.name}: gain over the default",
        100 * (tuned / default - 1),
        "%",
        ("≥", case.least_gain) if case.least_gain else None,
        f"mAP {default:.3f} to {tuned:.3f}; recommended: {', '.join(recommended)}",
    )
    yield Row(
        f"{case.name}: lead over the best built-in scheme",
        min(round(own - max(others), 4) for own, *others in scores),
        "mAP",
        ("≥", 0) if case.least_gain else None,
        f"the worse half; {_BUILT_IN[best]} has {means[1 + best]:.3f}",
    )


def _tag_halves(library: vizir.Library) -> None:
    """Halves every class. Small classes would leave little to find, and go whole to one half."""
    random, folders = np.random.default_rng(0), dict[str, list[str]]()
    for item in sorted(library.items(), key=lambda item: item.path):
        folders.setdefault(os.path.dirname(item.path), []).append(item.id)
    classes = [random.permutation(folders[folder]).tolist() for folder in random.permutation([*folders])]
    is_small = np.median([len(ids) for ids in classes]) < _SMALLEST_CLASS_TO_HALVE
    for number, half in enumerate(_HALVES):
        parts = classes[number::2] if is_small else [ids[number::2] for ids in classes]
        library.tag([id for part in parts for id in part], half)
