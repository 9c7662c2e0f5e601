"""The threads on which kernels run."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel[Job, Result](work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    if len(jobs) < 2 or usable_cores() < 2:
        return [work(job) for job in jobs]
    return list(_pool(os.getpid()).map(work, jobs))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # A forked child inherits the pool without its threads, so each process has its own.
    return ThreadPoolExecutor(usable_cores(), f"vizir-scan-{process}")
