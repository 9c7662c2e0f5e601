"""Whole commands, once the kernels are compiled, against the imports that they cannot do without."""

from collections.abc import Iterator
from functools import partial

from benchmarks.support.datasets import dataset, indexed
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds, run


def measure(_: Options) -> Iterator[Row]:
    corel = dataset("corel1k")
    # From another set, so that it has to be decoded and described.
    photo = min(dataset("ukbench-slice").glob("*/*.jpg"))
    search = partial(run, "vizir", "search", photo, "--library", indexed(corel))
    seconds = cpu_seconds(
        {
            "imports": partial(run, "python", "-c", "import numba, cv2"),
            "search": search,
            "search --in": partial(search, "--in", corel),
            "--help": partial(run, "vizir", "--help"),
        }
    )
    imports = seconds.pop("imports")
    # Help is "at once" if it comes in half the time that the heavy libraries take to load.
    limits = {"search": 2.5, "--help": 0.5}
    for command, time in seconds.items():
        yield Row(
            f"`vizir {command}`, whole process",
            time / imports,
            "× imports",
            ("≤", limits[command]) if command in limits else None,
            f"{milliseconds(time)}; `import numba, cv2` {milliseconds(imports)}",
        )
