"""What `evaluate` costs on corel1k."""

import tempfile
from collections.abc import Iterator
from time import perf_counter

import vizir
from benchmarks.support.datasets import dataset, index_all, indexed
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_clock, cpu_seconds, milliseconds


def measure(_: Options) -> Iterator[Row]:
    photos = dataset("corel1k")
    location = indexed(photos)

    def index() -> None:
        with tempfile.TemporaryDirectory() as scratch, vizir.open(scratch) as library:
            index_all(library, photos)

    def evaluate() -> None:
        with vizir.open(location) as library:
            library.evaluate()

    indexing, evaluating = cpu_seconds({"index": index, "evaluate": evaluate}, rounds=3).values()
    detail = f"{milliseconds(evaluating)}; indexing {milliseconds(indexing)}"
    yield Row("Evaluate all of corel1k", evaluating / indexing, "× indexing", ("≤", 0.1), detail)

    with vizir.open(location) as library:
        library.evaluate("default", each_descriptor=True, each_measure=True, sample=1)  # It compiles.
        wall, cpu = perf_counter(), cpu_clock()
        result = library.evaluate("default", each_descriptor=True, each_measure=True)
        wall, cpu = perf_counter() - wall, cpu_clock() - cpu
    detail = f"{len(result.methods) - 1} pairs; {wall:.0f} s of wall time"
    yield Row("Every measure on every default descriptor", cpu, "CPU s", ("<", 120), detail)
