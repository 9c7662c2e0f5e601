"""`subject`: its scan against faiss, its speed and quality against plain transformers, and the other sets."""

import tempfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import faiss
import numpy as np
from PIL import Image
from sklearn.metrics import average_precision_score

import vizir
from benchmarks.support.datasets import (
    UnavailableError,
    brodatz_tiles,
    cached,
    corel_photos,
    dataset,
    descriptors_key,
)
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_clock, cpu_seconds, milliseconds
from vizir.arrays import Array
from vizir.descriptors.catalogue import find_descriptor
from vizir_neural.permitted import DINOV2
from vizir_neural.rows import quantised

_TOP = 20
_QUERIES = 5
_ROWS_AT_ONCE = 20_000


def measure(options: Options) -> Iterator[Row]:
    yield scanning(options.items)
    if not (find_spec("torch") and find_spec("transformers")):
        raise UnavailableError("the extra neural is not installed.")
    find_descriptor("subject").prepare()
    yield from embedding()
    yield from other_sets()


def other_sets() -> Iterator[Row]:
    for name, folder, step in (
        ("ukbench-slice", dataset("ukbench-slice"), 1),
        ("dvd-covers", dataset("dvd-covers"), 1),
        ("brodatz tiles, every fourth texture", brodatz_tiles(), 4),
        ("mpeg7-shape, every fourth class", dataset("mpeg7-shape"), 4),
    ):
        classes = sorted(path for path in folder.iterdir() if path.is_dir())[::step]
        yield Row(f"{name}, subject", _indexed(classes)[1], "mAP")


def scanning(size: int) -> Row:
    def build(folder: Path) -> None:
        with vizir.open(folder) as library:
            for rows in _random_rows(size):
                names = [f"item-{len(library) + number}" for number in range(len(rows))]
                library.add_descriptions(names, {"subject": rows})

    faiss.omp_set_num_threads(1)
    floats = faiss.IndexFlatIP(DINOV2.dimensions)
    kind = faiss.ScalarQuantizer.QT_8bit_direct_signed
    eight_bits = faiss.IndexScalarQuantizer(DINOV2.dimensions, kind, faiss.METRIC_INNER_PRODUCT)
    for rows in _random_rows(size):
        for peer in (floats, eight_bits):
            peer.add(rows.astype(np.float32))
    queries = next(_random_rows(_QUERIES, seed=1))
    examples = [vizir.Example(values={"subject": query.tolist()}) for query in queries]
    vectors = queries.astype(np.float32)[:, None]
    with vizir.open(cached(f"subject-{size}-{descriptors_key('subject')}", build)) as library:
        seconds = cpu_seconds(
            {
                "ours": lambda: [library.search(each, _TOP, descriptors="subject") for each in examples],
                "floats": lambda: [floats.search(vector, _TOP) for vector in vectors],
                "eight bits": lambda: [eight_bits.search(vector, _TOP) for vector in vectors],
            },
            rounds=3,
        )
    ours, flat, small = (time / _QUERIES for time in seconds.values())
    detail = f"{milliseconds(ours)}; faiss {milliseconds(flat)} in float32, {milliseconds(small)} in 8 bits"
    return Row(f"Top 20 of {size:,} subject rows", min(flat, small) / ours, "× faiss's speed", detail=detail)


def _random_rows(size: int, seed: int = 0) -> Iterator[Array]:
    random = np.random.default_rng(seed)
    for start in range(0, size, _ROWS_AT_ONCE):
        yield quantised(random.standard_normal((min(_ROWS_AT_ONCE, size - start), DINOV2.dimensions)))


def embedding() -> Iterator[Row]:
    photos = corel_photos()
    ours, our_map = _indexed(photos)
    theirs, embeddings = _plain_loop(photos)
    their_map = _mean_average_precision(embeddings, np.array([photo.parent.name for photo in photos]))
    detail = f"{len(photos) / ours:.1f} pictures a second; plain {len(photos) / theirs:.1f}"
    yield Row("Indexing corel1k with subject", theirs / ours, "× a plain float32 loop", ("≥", 2), detail)
    detail = f"{our_map:.4f}; plain {their_map:.4f}"
    yield Row("corel1k, subject against that loop", abs(our_map - their_map), "mAP", ("≤", 0.005), detail)


def _indexed(paths: Sequence[Path]) -> tuple[float, float]:
    """CPU seconds, with the worker's start, thumbnails and the store; and the mAP."""
    with tempfile.TemporaryDirectory() as scratch:
        start = cpu_clock()
        with vizir.open(scratch) as library:
            report = library.index(paths, descriptors="subject", workers=1)
        seconds = cpu_clock() - start
        if report.failed or report.skipped:
            raise RuntimeError(f"Indexing gave {report}: {report.problems[0]}")
        with vizir.open(scratch) as library:
            return seconds, library.evaluate("subject").mean_average_precision


def _plain_loop(photos: Sequence[Path]) -> tuple[float, Array]:
    """Its loading is not counted."""
    import torch
    from transformers import AutoModel
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    torch.set_num_threads(1)
    preprocess = AutoImageProcessor.from_pretrained(DINOV2.name, revision=DINOV2.revision)
    model = AutoModel.from_pretrained(DINOV2.name, revision=DINOV2.revision, dtype=torch.float32)
    embeddings = []
    with torch.inference_mode():
        start = cpu_clock()
        for photo in photos:
            with Image.open(photo) as image:
                embeddings.append(model(**preprocess(image, return_tensors="pt")).pooler_output[0].numpy())
        return cpu_clock() - start, np.array(embeddings)


def _mean_average_precision(embeddings: Array, classes: Array) -> float:
    unit = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    precisions = [
        average_precision_score(np.delete(classes == classes[query], query), np.delete(cosines, query))
        for query, cosines in enumerate(unit @ unit.T)
    ]
    return float(np.mean(precisions))
