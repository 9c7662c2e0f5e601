"""`analyze`: its cost on a large library, and Eidenberger's claim of a redundancy of 4:1 to 7:1."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import vizir
from benchmarks.support.datasets import cached, dataset, descriptors_key
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import run

# The paper's eight descriptors, with its parameters as far as the plugins have them.
PAPER = (
    "color-layout",
    "color-structure(bins=32)",
    "dominant-color",
    "scalable-color",
    "edge-histogram",
    "homogeneous-texture(layer='base')",
    "texture-browsing(form='interval')",
    "region-shape",
)
_SETS = (
    ("brodatz", None),
    ("corel1k", 260),
    ("corel1k", None),
    ("mpeg7-shape", None),
    ("ukbench-slice", None),
    ("dvd-covers", None),
)
# It runs in a process of its own, whose peak memory is then that of the analysis.
_ANALYZE = """
import json, pathlib, sys, time
import vizir
from vizir.serial import to_json
start = time.perf_counter()
with vizir.open(sys.argv[1]) as library:
    analysis = library.analyze()
peak = pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
seconds = time.process_time(), time.perf_counter() - start
print(json.dumps([*seconds, int(peak) * 1024, len(to_json(analysis))]))
"""


def measure(options: Options) -> Iterator[Row]:
    large = large_library(blends, real_descriptions()[1], options.items)
    yield from cost(f"{options.items:,} items", large)
    yield from cost("long rows", _with_long_rows())
    yield from redundancy()


def cost(name: str, location: Path) -> Iterator[Row]:
    cpu, wall, peak, size = json.loads(run("python", "-c", _ANALYZE, location))
    yield Row(f"analyze, {name}: CPU time", cpu, "s", ("<", 60), f"{wall:.1f} s on the clock")
    yield Row(f"analyze, {name}: peak memory", peak / 1e9, "GB", ("<", 2))
    yield Row(f"analyze, {name}: record", size / 1e6, "MB", ("<", 1))


def redundancy() -> Iterator[Row]:
    for name, sample in _SETS:
        with vizir.open(_with_paper_descriptors(name)) as library:
            found = library.analyze(PAPER, sample=sample).together
        assert found and found.redundancy
        detail = (
            f"{found.varying} varying elements, {found.factors} factors with {found.factor_variance:.0%} "
            f"of the variance; {found.chance_redundancy:.1f} by chance"
        )
        yield Row(f"Redundancy, {name}, {found.items:,} pictures", found.redundancy, ": 1", detail=detail)


def _with_long_rows() -> Path:
    """A full sample of noise, which has the most factors, in rows as long as embeddings."""

    lengths = {
        f"grid-layout(of='color-structure(bins=256)', rows={rows}, columns={across})": 256 * rows * across
        for rows, across in ((1, 2), (2, 2), (4, 8))
    }

    def build(folder: Path) -> None:
        random, names = np.random.default_rng(0), [f"item-{number}" for number in range(5000)]
        columns = {key: random.integers(0, 256, (len(names), n), np.uint8) for key, n in lengths.items()}
        with vizir.open(folder) as library:
            library.add_descriptions(names, columns)

    return cached(f"analysis-long-rows-{descriptors_key(list(lengths))}", build)


def _with_paper_descriptors(name: str) -> Path:
    def build(folder: Path) -> None:
        with vizir.open(folder) as library:
            library.index(dataset(name), descriptors=PAPER)

    return cached(f"analysis-{name}-{descriptors_key(PAPER)}", build)
