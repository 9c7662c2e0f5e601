"""The test of the Human World Features paper, on drawn forests, houses, faces and equipment."""

import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

import vizir
from benchmarks.support.icons import draw_groups
from benchmarks.support.table import Options, Row
from vizir.arrays import Array
from vizir.search.schemes import BUILT_IN, flatten

SEEDS = {"first seed": 1, "held-out seed": 2}
BASE = ("main-objects", "edge-lengths", "nine-colors", "two-colors")
LAYER = ("geometry", "harmony", "symmetry")
METHODS = {"base": BASE, "human world": LAYER, "both": BASE + LAYER, "default": ("default",)}
_QUERIES = 5000  # The paper's 100 leave an error as large as the effect that it reports.


def measure(_: Options) -> Iterator[Row]:
    for label, seed in SEEDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            yield from _measure_collection(Path(scratch), label, seed)


def _measure_collection(scratch: Path, label: str, seed: int) -> Iterator[Row]:
    draw_groups(scratch / "pictures", seed)
    files = sorted(scratch.glob("pictures/*/*.png"))
    groups = np.array([file.parent.name for file in files])

    @cache
    def distances(name: str) -> Array:
        described = [vizir.describe(file, name) for file in files]
        return np.array([[vizir.distance(a, b) for b in described] for a in described])

    default = [member.descriptor.label for member in flatten(BUILT_IN["default"], {})]
    with vizir.open(scratch / "library") as library:
        library.index(scratch / "pictures", descriptors=["default", *BASE, *LAYER])
        for method, names in METHODS.items():
            matrices = np.array([distances(name) for name in (default if method == "default" else names)])
            outcomes = threshold_queries(matrices, groups, np.random.default_rng(seed))
            recall, precision = outcomes.mean(axis=0)
            levels = outcomes.mean(axis=1)
            detail = (
                f"recall {recall:.2f}; precision {precision:.2f}; quality level {levels.mean():.3f}, "
                f"standard error of 100 queries {levels.std() / 10:.3f}"
            )
            ranked = library.evaluate(names).mean_average_precision
            yield Row(f"Drawn groups, {label}: {method}", ranked, "mAP", detail=detail)


def threshold_queries(distances: Array, groups: Array, random: np.random.Generator) -> Array:
    """Recall and precision of random queries whose result is not empty, from (feature, picture, picture).

    A result holds the other pictures that are within every feature's threshold. The paper does not say how it
    drew thresholds. Here each is uniform up to the example's largest distance in that feature.
    """
    outcomes: list[tuple[float, float]] = []
    while len(outcomes) < _QUERIES:
        example = random.integers(len(groups))
        others = np.arange(len(groups)) != example
        away, relevant = distances[:, example, others], groups[others] == groups[example]
        found = (away <= random.uniform(0, away.max(axis=1))[:, None]).all(axis=0)
        if found.any():
            outcomes.append((found[relevant].mean(), relevant[found].mean()))
    return np.array(outcomes)
