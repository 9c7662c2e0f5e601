"""Shape descriptors on the MPEG-7 silhouettes: how well they rank, and what they cost."""

from collections.abc import Iterator
from functools import partial
from time import process_time

import cv2

import vizir
from benchmarks.support.datasets import CACHE, corel_photos, dataset, descriptors_key
from benchmarks.support.decoding import decoding
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds

_DESCRIPTORS = ["shape", "contour-shape"]
_RERANKED = 70  # Queries. Each takes about a second.
# What the reference software takes at 384 × 256, in decodes of 0.35 ms, and how many times faster to be.
_REFERENCE = {"region-shape": (2.7 / 0.35, 10), "contour-shape": (14 / 0.35, 4)}


def measure(_: Options) -> Iterator[Row]:
    yield from _extraction()
    with vizir.open(CACHE / f"shapes-{descriptors_key(_DESCRIPTORS)}") as library:
        _index(library, _DESCRIPTORS)
        yield Row("Region Shape", bulls_eye(library, descriptors="region-shape"), "bull's-eye")
        contour = bulls_eye(library, descriptors="contour-shape")
        yield Row("Contour Shape", contour, "bull's-eye", ("≥", 0.72), "published 0.754")
        yield Row("Contour Profile", bulls_eye(library, descriptors="contour-profile"), "bull's-eye")
        scheme = bulls_eye(library, descriptors="shape")
        yield Row("shape scheme", scheme, "bull's-eye", ("≥", 0.85), "published inner distance 0.854")
        yield _reranked(library)


def bulls_eye(library: vizir.Library, descriptors: str) -> float:
    return library.evaluate(descriptors).methods[0].bulls_eye.mean


def _reranked(library: vizir.Library) -> Row:
    start = process_time()
    result = library.evaluate("shape", compare="shape:rerank", sample=_RERANKED)
    before, after = (method.bulls_eye.mean for method in result.methods)
    detail = f"{_RERANKED} queries, {before:.3f} without; {process_time() - start:.0f} s in all"
    return Row("shape scheme, re-ranked", after, "bull's-eye", ("≥", 0.92), detail)


def _index(library: vizir.Library, descriptors: list[str]) -> None:
    report = library.index(dataset("mpeg7-shape"), descriptors=descriptors)
    if report.failed or report.skipped:
        raise RuntimeError(f"Indexing the shapes gave {report}: {report.problems[0]}")


def _extraction() -> Iterator[Row]:
    """From RGB pixels, so finding the foreground is included."""
    files = sorted(dataset("mpeg7-shape").glob("*/*.png"))[::10]
    pictures = [cv2.resize(pixels, (384, 256)) for file in files if (pixels := cv2.imread(file)) is not None]

    def describe(name: str) -> None:
        for pixels in pictures:
            vizir.describe(pixels, name)

    photos = corel_photos()[::5]
    seconds = cpu_seconds(
        {"decode": decoding(photos), **{name: partial(describe, name) for name in _REFERENCE}}
    )
    decode = seconds["decode"] / len(photos)
    for name, (reference, factor) in _REFERENCE.items():
        time = seconds[name] / len(pictures)
        detail = f"{milliseconds(time)}; {reference * decode / time:.1f}× the reference's speed"
        yield Row(
            f"{name} at 384 × 256", time / decode, "decodes", ("≤", round(reference / factor, 2)), detail
        )
