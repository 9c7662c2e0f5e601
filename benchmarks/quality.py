"""How well the built-in schemes rank the labelled sets."""

from collections.abc import Iterator
from pathlib import Path

import vizir
from benchmarks.support.datasets import brodatz_tiles, dataset, demo_collection, indexed
from benchmarks.support.retrieval import Relevance, mean_average_precision, ns_score, precision_at, rank_all
from benchmarks.support.table import Options, Row, Target


def measure(_: Options) -> Iterator[Row]:
    yield Row("Demo collection", mean_average_precision(_ranked(demo_collection())), "mAP")

    corel = _ranked(dataset("corel1k"))
    detail = f"P@10 {precision_at(corel, 10):.3f}; P@20 {precision_at(corel, 20):.3f}"
    yield Row("corel1k", mean_average_precision(corel), "mAP", ("≥", 0.62), detail)

    ukbench = _ranked(dataset("ukbench-slice"))
    yield Row("ukbench-slice", mean_average_precision(ukbench), "mAP", detail=f"N-S {ns_score(ukbench):.2f}")

    yield _textures("brodatz tiles", "default")
    yield _textures("brodatz tiles, texture scheme", "texture", ("≥", 0.87))

    yield Row("dvd-covers", mean_average_precision(_ranked(dataset("dvd-covers"))), "mAP")


def _textures(what: str, scheme: str, target: Target | None = None) -> Row:
    tiles = _ranked(brodatz_tiles(), scheme)
    detail = f"retrieval rate {precision_at(tiles, 15):.3f}"
    return Row(what, mean_average_precision(tiles), "mAP", target, detail)


def _ranked(folder: Path, scheme: str = "default") -> Relevance:
    with vizir.open(indexed(folder)) as library:
        return rank_all(library, descriptors=scheme)
