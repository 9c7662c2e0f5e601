"""CPU time of a call, over this process and the servers that answer it."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from benchmarks.support.timing import Work, cpu_clock

_ROUNDS = 5
_ROUND_SECONDS = 0.03  # A shorter call is repeated to fill it.
_ENOUGH_SECONDS = 0.25


def seconds_of(
    work: Work, processes: Callable[[], Iterable[int]], before: Work | None = None, *, warm: bool = True
) -> float:
    """The best of a few rounds, or of one if it is long. With `warm`, a first call is not counted."""

    def round_of(calls: int) -> float:
        if before:
            before()
        others, own = spent(processes()), cpu_clock()
        for _ in range(calls):
            work()
        return (cpu_clock() - own + spent(processes()) - others) / calls

    first = round_of(1)
    if not warm:
        return first
    times = [round_of(1)]
    calls = 1 if before else max(1, round(_ROUND_SECONDS / times[0]))
    while len(times) < _ROUNDS and sum(times) < _ENOUGH_SECONDS:
        times.append(round_of(calls))
    return min(times)


def seconds_here(work: Work) -> float:
    return seconds_of(work, tuple)


def children(pid: int) -> set[int]:
    return {child for child, (parent, _) in _processes().items() if parent == pid}


def spent(pids: Iterable[int]) -> float:
    """By running processes and all their descendants."""
    family, total = list(pids), 0.0
    known = _processes() if family else {}
    for pid in family:
        with suppress(OSError, KeyError):  # It has ended, and counts for its parent.
            clock = ~pid << 3 | 2  # What clock_getcpuclockid gives on Linux.
            total += time.clock_gettime(clock) + known[pid][1]
            family += [child for child, (parent, _) in known.items() if parent == pid]
    return total


def _processes() -> dict[int, tuple[int, float]]:
    """Each one's parent, and the CPU seconds of its ended children."""
    found = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            fields = Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2].split()
            found[int(pid)] = int(fields[1]), (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    return found
