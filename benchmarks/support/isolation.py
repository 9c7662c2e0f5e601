"""Runs a subject in a process of its own."""

import multiprocessing
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

from benchmarks.support.datasets import UnavailableError
from benchmarks.support.table import Options, Row


def in_own_process(module: str, options: Options) -> tuple[list[Row], int | None]:
    """Its rows and exit status. Memory and a crash stay its own, and the rows before a crash are kept."""
    context = multiprocessing.get_context("spawn")
    incoming, outgoing = context.Pipe(duplex=False)
    process = context.Process(target=_send_rows, args=(module, options, outgoing))
    with outgoing:
        process.start()
    rows = []
    with incoming, suppress(EOFError):
        # What a crashed subject started may hold the pipe open.
        while process.is_alive() or incoming.poll():
            if incoming.poll(1):
                rows.append(incoming.recv())
    process.join()
    return rows, process.exitcode


def _send_rows(module: str, options: Options, outgoing: Connection) -> None:
    try:
        for row in import_module(module).measure(options):
            outgoing.send(row)
    except UnavailableError as error:
        sys.exit(f"Not measured in full: {error}")
