"""Training a 6 × 8 map on real descriptions against MiniSom, and opening a large content tree."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from minisom import MiniSom

import vizir
from benchmarks.support.datasets import FIXED_LENGTH
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds
from vizir.maps.atlas import Atlas
from vizir.maps.som import COLUMNS, ROWS, Som, train
from vizir.measures.calibration import normalised

_STEPS = 10_000  # The first phase of the paper's training: about ten passes over the descriptions.
_RADII = (1, 2)  # MiniSom's default, and a wider start.
_MOST_ITEMS = 100_000


def measure(options: Options) -> Iterator[Row]:
    queries, real = real_descriptions()
    vectors = np.array(
        [
            np.hstack([normalised(found[name].descriptor, found[name].values) for name in FIXED_LENGTH])
            for found in queries + real
        ]
    )
    maps: dict[str, Som] = {}
    peers: dict[str, MiniSom] = {}

    def theirs(radius: int) -> None:
        peer = MiniSom(COLUMNS, ROWS, vectors.shape[1], sigma=radius, topology="hexagonal", random_seed=0)
        peer.random_weights_init(vectors)
        peer.train(vectors, _STEPS, random_order=True)
        peers[f"radius {radius}"] = peer
        codebook = peer.get_weights().swapaxes(0, 1).reshape(ROWS * COLUMNS, -1)
        maps[f"radius {radius}"] = Som(ROWS, COLUMNS, codebook.astype(np.float32))

    seconds = cpu_seconds(
        {
            "One map": lambda: maps.update({"One map": train(vectors, tries=1)}),
            "Best of three maps": lambda: maps.update({"Best of three maps": train(vectors)}),
            **{f"radius {radius}": partial(theirs, radius) for radius in _RADII},
        },
        rounds=3,
    )
    errors = {name: som.quantisation_error(vectors) for name, som in maps.items()}
    peer = min((f"radius {radius}" for radius in _RADII), key=errors.__getitem__)
    for name in ("One map", "Best of three maps"):
        detail = f"{milliseconds(seconds[name])}; one of MiniSom's ({peer}) {milliseconds(seconds[peer])}"
        yield Row(
            f"{name}, {vectors.shape[0]:,} × {vectors.shape[1]}",
            seconds[peer] / seconds[name],
            "× faster",
            ("≥", 10),
            detail,
        )
        detail = f"{errors[name]:.4f} against {errors[peer]:.4f}"
        yield Row(f"{name}, quantisation error", errors[name] / errors[peer], "× MiniSom's", ("≤", 1), detail)
    disorder = maps["Best of three maps"].topographic_error(vectors)
    detail = f"MiniSom's {peers[peer].topographic_error(vectors):.3f}"
    yield Row("Best of three maps, topographic error", disorder, detail=detail)

    items = min(options.items, _MOST_ITEMS)
    with vizir.open(large_library(blends, real, items)) as library:
        atlas, path = Atlas(library), ""
        for layer in ("top", "second"):
            start = time.process_time()
            largest = max(atlas.collection_map(path=path).cells, key=lambda cell: cell.count)
            yield Row(
                f"First opening of the {layer} map, {items:,} items", time.process_time() - start, "CPU s"
            )
            if not largest.has_children:
                break
            path = str(largest.cell)
