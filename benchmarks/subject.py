"""How well `subject` finds a picture's class, and how well words do, alone and with pictures."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import vizir
from benchmarks.feedback import reranked
from benchmarks.support.datasets import dataset, indexed
from benchmarks.support.table import Options, Row
from vizir.evaluation.quality.metrics import average_precision, ranks_in
from vizir.search.feedback import MODELS
from vizir.search.reranking import DEFAULT_DEPTH

_MARKED = 20
_PICTURES = 10  # Of each class, where a picture joins the words.


def measure(_: Options) -> Iterator[Row]:
    with vizir.open(indexed(dataset("corel1k"), ("subject", "text"))) as corel:
        yield from by_words(corel)
        yield reranked("corel1k, subject", corel, None, DEFAULT_DEPTH, ("≥", 0.97), "subject")


def by_words(library: vizir.Library) -> Iterator[Row]:
    classes: dict[str, list[vizir.Item]] = {}
    for item in library.items():
        classes.setdefault(_class_of(item), []).append(item)
    words = {name: f"a photo of {name}" for name in sorted(classes)}
    first = {name: library.search(text=text, k=None) for name, text in words.items()}
    precisions = {name: _precision(hits, name) for name, hits in first.items()}
    detail = ", ".join(f"{name} {precision:.2f}" for name, precision in precisions.items())
    yield Row("corel1k, words", _mean(*precisions.values()), "mAP", ("≥", 0.88), detail)

    again = (_precision(library.search(text=text, k=None, rerank=True), name) for name, text in words.items())
    yield Row("corel1k, words, re-ranked", _mean(*again), "mAP")

    both, alone = [], []
    for name, text in words.items():
        for item in classes[name][:_PICTURES]:
            both.append(_precision(library.search(item, text=text, k=None), name, [item]))
            alone.append(_precision(library.search(item, descriptors="text", k=None), name, [item]))
    yield Row("corel1k, words and a picture", _mean(*both), "mAP", None, f"the picture: {_mean(*alone):.3f}")

    for model in (None, *MODELS):
        before, after = [], []
        for name, text in words.items():
            marked = first[name][:_MARKED]
            like = [hit for hit in marked if _class_of(hit) == name]
            unlike = [hit for hit in marked if _class_of(hit) != name]
            before.append(_precision(first[name], name, marked))
            hits = library.search(like, unlike=unlike, text=text, model=model, k=None)
            after.append(_precision(hits, name, marked))
        what = f"corel1k, words and {_MARKED} marks, {model or 'default'}"
        yield Row(what, _mean(*after), "residual mAP", None, f"before: {_mean(*before):.3f}")


def _class_of(item: vizir.Item) -> str:
    return Path(item.path).parent.name


def _precision(hits: Sequence[vizir.Item], name: str, without: Sequence[vizir.Item] = ()) -> float:
    left_out = {item.id for item in without}
    is_relevant = np.array([[_class_of(hit) == name for hit in hits if hit.id not in left_out]])
    return float(average_precision(ranks_in(is_relevant))[0])


def _mean(*values: float) -> float:
    return float(np.mean(values))
