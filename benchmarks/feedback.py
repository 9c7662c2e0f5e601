"""How much re-ranking and relevance feedback improve the default scheme's ranking."""

from collections.abc import Iterator
from functools import partial

import vizir
from benchmarks.support.datasets import brodatz_tiles, dataset, demo_collection, indexed
from benchmarks.support.table import Options, Row, Target
from benchmarks.support.timing import cpu_seconds, milliseconds
from vizir.search.feedback import MODELS
from vizir.search.reranking import DEFAULT_DEPTH

_SAMPLE = 200  # Queries, where a row does not take them all.
_TIMED = 10
_ROUNDS = 1, 3
_TARGETS: dict[int, Target] = {1: ("≥", 0.70), 3: ("≥", 0.72)}


def measure(_: Options) -> Iterator[Row]:
    with vizir.open(indexed(dataset("corel1k"))) as corel:
        yield reranked("corel1k", corel, None, DEFAULT_DEPTH, ("≥", 0.75))
        yield reranked("corel1k", corel, _SAMPLE, 300)
        yield from _with_feedback(corel, None, None, _TARGETS)
        for model in MODELS:
            yield from _with_feedback(corel, model, _SAMPLE, {})
    for name, folder in {
        "brodatz tiles": brodatz_tiles(),
        "ukbench-slice": dataset("ukbench-slice"),
        "Demo collection": demo_collection(),
        "dvd-covers": dataset("dvd-covers"),
    }.items():
        with vizir.open(indexed(folder)) as library:
            yield reranked(name, library, _SAMPLE, DEFAULT_DEPTH)


def reranked(
    name: str,
    library: vizir.Library,
    sample: int | None,
    depth: int,
    target: Target | None = None,
    scheme: str | None = None,
) -> Row:
    result = library.evaluate(scheme, compare={"descriptors": scheme, "rerank": depth}, sample=sample)
    before, after = (method.mean_average_precision.mean for method in result.methods)
    timed = library.items()[:_TIMED]

    def search_some(rerank: int) -> None:
        for item in timed:
            library.search(item, descriptors=scheme, rerank=rerank)

    seconds = cpu_seconds({str(r): partial(search_some, r) for r in (0, depth)}, rounds=3)
    plain, slow = (milliseconds(total / _TIMED) for total in seconds.values())
    detail = f"{result.queries} queries; {slow} each; without: {before:.3f}, {plain}"
    return Row(f"{name}, depth {depth}", after, "mAP", target, detail)


def _with_feedback(
    corel: vizir.Library, model: str | None, sample: int | None, targets: dict[int, Target]
) -> Iterator[Row]:
    result = corel.evaluate(model=model, rounds=max(_ROUNDS), sample=sample)
    for number in _ROUNDS:
        scores = result.methods[0].rounds[number - 1]
        assert scores.residual
        detail = f"{result.queries} queries; first ranking {scores.unaided:.3f}; full {scores.full.mean:.3f}"
        what = f"corel1k, {model or 'default'}, round {number}"
        yield Row(what, scores.residual.mean, "residual mAP", targets.get(number), detail)
