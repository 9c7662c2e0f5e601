"""Times that can be compared: taken in turns, on the same cores, with child processes included."""

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.support.datasets import UnavailableError

Work = Callable[[], object]


@contextmanager
def pinned(cores: int = 1) -> Iterator[None]:
    """Confine this thread, and the threads and processes that it starts."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < cores:
        raise UnavailableError(f"{cores} cores are needed, and there are {len(allowed)}.")
    os.sched_setaffinity(0, sorted(allowed)[-cores:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def cpu_clock() -> float:
    """CPU seconds of this process, and of the children that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cpu_seconds(contenders: Mapping[str, Work], rounds: int = 5) -> dict[str, float]:
    """The median CPU time of each on one core. A first round, for compilers and caches, is not counted."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    with pinned():
        for _ in range(1 + rounds):
            for name, work in contenders.items():
                start = cpu_clock()
                work()
                times[name].append(cpu_clock() - start)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def wall_seconds(work: Work, cores: int) -> float:
    with pinned(cores):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds * 1000:,.0f} ms"


def run(program: str, *arguments: str | Path) -> str:
    """The output of a program from this Python's environment."""
    command = [Path(sys.executable).with_name(program), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    if result.returncode:
        raise RuntimeError(f"{program} exited with {result.returncode}:\n{result.stderr}")
    return result.stdout
