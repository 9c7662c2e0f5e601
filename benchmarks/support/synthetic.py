"""Large libraries of made-up descriptions, and real pictures to query them with."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import vizir
from benchmarks.support.datasets import DEFAULT, cached, dataset, descriptors_key, indexed

Rows = NDArray[Any]
Columns = dict[str, Rows]
Descriptions = dict[str, vizir.Description]

_QUERIES = 20
_BATCH = 100_000
_PARENTS = 3
_RECIPE = 2  # Raise it when the rows change, so that cached libraries are built again.
# A Dominant Color row: eight shares, eight each of red, green and blue, eight variances, the coherency.
_SHARES, _COLORS = slice(0, 8), slice(8, 32)


def real_descriptions() -> tuple[list[Descriptions], list[Descriptions]]:
    """corel1k, split into queries from every class and the pictures that are blended."""
    with vizir.open(indexed(dataset("corel1k"))) as library:
        real = [library.descriptions(item) for item in sorted(library.items(), key=lambda item: item.path)]
    step = len(real) // _QUERIES
    return real[::step], [found for number, found in enumerate(real) if number % step]


def blends(real: list[Descriptions], count: int, random: np.random.Generator) -> Columns:
    """Each item is a weighted mean of three pictures, with the same weights for every descriptor."""
    parents = random.integers(len(real), size=(_PARENTS, count))
    weights = -np.sort(-random.dirichlet(np.ones(_PARENTS), count)).T.astype(np.float32)
    columns = {}
    for name in DEFAULT:
        rows = np.stack([found[name].values for found in real])[parents]
        if name == "dominant-color":
            columns[name] = _blend_palettes(rows, weights)
        else:
            columns[name] = np.einsum("pn,pne->ne", weights, rows).round().astype(rows.dtype)
    return columns


def uniform(real: list[Descriptions], count: int, random: np.random.Generator) -> Columns:
    """Every element is drawn from its whole range, except that a palette's shares still make a whole."""
    columns = {}
    for name in DEFAULT:
        descriptor = real[0][name].descriptor
        low, high = map(int, descriptor.value_range)
        columns[name] = random.integers(low, high + 1, (count, descriptor.length)).astype(descriptor.dtype)
    shares = -np.sort(-random.dirichlet(np.ones(8), count))
    columns["dominant-color"][:, _SHARES] = 8 * (31.9999 * shares).astype(np.uint8) + 4
    return columns


Recipe = Callable[[list[Descriptions], int, np.random.Generator], Columns]


def batches(recipe: Recipe, real: list[Descriptions], size: int) -> Iterator[Columns]:
    """`size` distinct items, the same on every call."""
    random = np.random.default_rng(0)
    seen: set[bytes] = set()
    while len(seen) < size:
        columns = recipe(real, min(_BATCH, size - len(seen)), random)
        new = []
        for number, row in enumerate(np.hstack([rows.view(np.uint8) for rows in columns.values()])):
            if (key := hashlib.blake2b(row, digest_size=8).digest()) not in seen:
                seen.add(key)
                new.append(number)
        if new:
            yield {name: rows[new] for name, rows in columns.items()}


def large_library(recipe: Recipe, real: list[Descriptions], size: int) -> Path:
    def build(folder: Path) -> None:
        with vizir.open(folder) as library:
            for columns in batches(recipe, real, size):
                numbers = range(len(library), len(library) + len(columns[DEFAULT[0]]))
                library.add_descriptions([f"item-{number}" for number in numbers], columns)

    return cached(f"{recipe.__name__}-{_RECIPE}-{size}-{descriptors_key(DEFAULT)}", build)


def _blend_palettes(rows: Rows, weights: Rows) -> Rows:
    """Keep the heaviest parent's shares, and mix each of its colours with the nearest in each parent.

    The nth colours of two palettes are unrelated, so a mean by position would turn them all grey.
    """
    colors = rows[..., _COLORS].reshape(*rows.shape[:2], 3, 8).astype(np.float32)
    used = rows[..., _SHARES] > 0
    mixed = np.zeros_like(colors[0])
    for palette, in_use, weight in zip(colors, used, weights, strict=True):
        gaps = ((colors[0][..., None] - palette[:, :, None]) ** 2).sum(axis=1)
        nearest = np.where(in_use[:, None], gaps, np.inf).argmin(axis=2)
        mixed += weight[:, None, None] * np.take_along_axis(palette, nearest[:, None], axis=2)
    blended: Rows = rows[0].copy()
    blended[:, _COLORS] = (mixed * used[0][:, None]).round().reshape(len(blended), -1)
    return blended
