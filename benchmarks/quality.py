"""How well the built-in schemes rank the labelled sets."""

from collections.abc import Iterator
from pathlib import Path

import vizir
from benchmarks.support.datasets import brodatz_tiles, dataset, demo_collection, indexed
from benchmarks.support.table import Options, Row, Target


def measure(_: Options) -> Iterator[Row]:
    yield Row("Demo collection", _evaluated(demo_collection()).mean_average_precision, "mAP")

    ten, twenty = (_evaluated(dataset("corel1k"), k=k) for k in (10, 20))
    detail = f"P@10 {ten.precision:.3f}; P@20 {twenty.precision:.3f}"
    yield Row("corel1k", ten.mean_average_precision, "mAP", ("≥", 0.62), detail)

    # The N-S score counts a group's members in the top four, the query included.
    ukbench = _evaluated(dataset("ukbench-slice"), k=3)
    yield Row(
        "ukbench-slice", ukbench.mean_average_precision, "mAP", detail=f"N-S {1 + 3 * ukbench.precision:.2f}"
    )

    yield _textures("brodatz tiles", "default")
    yield _textures("brodatz tiles, texture scheme", "texture", ("≥", 0.87))

    yield Row("dvd-covers", _evaluated(dataset("dvd-covers")).mean_average_precision, "mAP")


def _textures(what: str, scheme: str, target: Target | None = None) -> Row:
    tiles = _evaluated(brodatz_tiles(), scheme, k=15)
    return Row(what, tiles.mean_average_precision, "mAP", target, f"retrieval rate {tiles.precision:.3f}")


def _evaluated(folder: Path, scheme: str = "default", k: int = 20) -> vizir.Evaluation:
    with vizir.open(indexed(folder)) as library:
        return library.evaluate(scheme, k=k)
