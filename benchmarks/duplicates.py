"""Duplicate search: its pairs against ImageHash's, and its cost on a large library."""

import io
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import vizir
from benchmarks.support import many_pictures
from benchmarks.support.copies import copies_of, marks, text_page
from benchmarks.support.datasets import UnavailableError, corel_photos, dataset, demo_collection
from benchmarks.support.table import Options, Row, Target

_HASHES = "average_hash", "phash", "dhash", "whash"
_HASH_SIDES = 8, 16
_PAGES = 40

# By file: the number of the picture that it was made from.
Origins = dict[str, int]


def measure(options: Options) -> Iterator[Row]:
    yield from photos()
    yield from other_sets()
    yield from many_pictures.measure(options.items)


def photos() -> Iterator[Row]:
    name = "corel1k and ukbench-slice"
    files = [*corel_photos(), *_pictures_in(dataset("ukbench-slice"))]
    yield from _rows(name, files, has_targets=True)


def other_sets() -> Iterator[Row]:
    for name in ("dvd-covers", "brodatz", "mpeg7-shape"):
        yield from _rows(name, _pictures_in(dataset(name)))
    yield from _rows("demo", _pictures_in(demo_collection()))
    with tempfile.TemporaryDirectory() as folder:
        for number, picture in enumerate([*map(text_page, range(_PAGES)), *list(marks())[-14:]]):
            picture.save(f"{folder}/{number}.png")
        yield from _rows("text pages and letters", _pictures_in(Path(folder)))


def _pictures_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.suffix in (".jpg", ".png"))


def _rows(name: str, files: list[Path], has_targets: bool = False) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        origins = _plant(files, folder / "pictures")
        with vizir.open(folder / "library") as library:
            library.index(folder / "pictures", "color-layout")  # No descriptor takes part.
            plain, turned = (_scores(library.duplicates(turned=t), origins) for t in (False, True))
        peer, best = _best_hash(origins)

    def target(least: float) -> Target | None:
        return ("≥", least) if has_targets else None

    detail = f"{len(origins):,} files; with turned copies {turned[0]:.3f}"
    yield Row(f"Duplicates, {name}: pair precision", plain[0], "", target(0.99), detail)
    yield Row(f"Duplicates, {name}: pair recall", plain[1], "", target(0.97), f"turned {turned[1]:.3f}")
    detail = (
        f"F1 {_f1(*plain):.4f}; {peer}: F1 {_f1(*best):.4f}, precision {best[0]:.3f}, recall {best[1]:.3f}"
    )
    yield Row(
        f"Duplicates, {name}: F1 over ImageHash's best", _f1(*plain) / _f1(*best), "×", target(1), detail
    )


def _plant(files: list[Path], folder: Path) -> Origins:
    """Every picture, and three copies of every second one. Pictures with the same pixels count as one."""
    folder.mkdir()
    origins: Origins = {}
    first_with: dict[int, int] = {}
    choose = random.Random(1)
    for number, file in enumerate(files):
        content = file.read_bytes()
        picture = Image.open(io.BytesIO(content))
        origin = first_with.setdefault(hash((picture.size, picture.tobytes())), number)
        copies = copies_of(picture, choose) if number % 2 else []
        for version, data in enumerate([content, *copies]):
            (path := folder / f"{number}-{version}{'.jpg' if version else file.suffix}").write_bytes(data)
            origins[str(path)] = origin
    return origins


def _pairs(counts: Counter[Any]) -> int:
    return sum(count * (count - 1) // 2 for count in counts.values())


def _scores(groups: vizir.Duplicates, origins: Origins) -> tuple[float, float]:
    """Precision and recall, over all pairs of files."""
    members = [(number, origins[hit.path]) for number, group in enumerate(groups) for hit in group]
    right, found = _pairs(Counter(members)), _pairs(Counter(number for number, _ in members))
    return right / max(found, 1), right / _pairs(Counter(origins.values()))


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)


def _best_hash(origins: Origins) -> tuple[str, tuple[float, float]]:
    """The hash, size and threshold with the highest F1 on these very files."""
    try:
        import imagehash
    except ImportError as error:
        raise UnavailableError("ImageHash is not installed") from error
    hashes: dict[str, Callable[[Image.Image], Any]] = {
        f"{name} {side}": partial(getattr(imagehash, name), hash_size=side)
        for name in _HASHES
        for side in _HASH_SIDES
    }
    greys = (Image.open(io.BytesIO(Path(file).read_bytes())).convert("L") for file in origins)
    by_file = [[np.packbits(of(grey).hash).view(np.uint64) for of in hashes.values()] for grey in greys]
    labels, results = np.array(list(origins.values())), {}
    for name, words in zip(hashes, map(np.array, zip(*by_file, strict=True)), strict=True):
        counts = np.zeros((2, 64 * words.shape[1] + 1), np.int64)  # Of all pairs and of true ones.
        for row in range(1, len(words)):
            distances = np.bitwise_count(words[:row] ^ words[row]).sum(axis=1, dtype=np.intp)
            counts[0] += np.bincount(distances, minlength=counts.shape[1])
            counts[1] += np.bincount(distances[labels[:row] == labels[row]], minlength=counts.shape[1])
        found, right = counts.cumsum(axis=1).tolist()
        for threshold, (some, true) in enumerate(zip(found, right, strict=True)):
            results[f"{name} ≤ {threshold}"] = true / max(some, 1), true / right[-1]
    return max(results.items(), key=lambda result: _f1(*result[1]))
