"""Shows how an indexing job is going."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from vizir_gateway.cli.output import warn
lazy from vizir.indexing.report import IndexReport, ProgressListener

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress() -> Iterator[ProgressListener]:
    """A bar on a terminal, and an occasional line in a log. A job that is over at once shows neither."""
    bar: Progress | None = None
    next_line = 0.0

    def show(report: IndexReport) -> None:
        nonlocal bar, next_line
        counts = f"{report.done:,} done, {report.failed:,} failed, {report.remaining:,} to go"
        if bar:
            bar.update(bar.task_ids[0], completed=report.done, total=report.total, description=counts)
        elif report.remaining and sys.stderr.isatty():
            bar = stack.enter_context(_bar())
            bar.add_task(counts, completed=report.done, total=report.total)
        elif report.remaining and time.monotonic() >= next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            warn(f"Indexing: {counts}")

    with ExitStack() as stack:
        yield show


def waiting(message: str) -> AbstractContextManager[object]:
    """A spinner on a terminal."""
    if not sys.stderr.isatty():
        return nullcontext()
    return Console(stderr=True).status(message)


def _bar() -> Progress:
    columns = "Indexing", BarColumn(24), TaskProgressColumn(), "{task.description}", TimeRemainingColumn()
    return Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5
    )
