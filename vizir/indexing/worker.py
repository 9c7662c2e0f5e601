"""An extraction process: `python -m vizir.indexing.worker CONNECTION STEP_FILE PARENT IDLE_SECONDS`."""

import itertools
import logging
import mmap
import os
import struct
import sys
import threading
import time
from multiprocessing.connection import Connection

from vizir.errors import VizirError
from vizir.startup import spare_the_collector

# A counter, the task's position, and the descriptor's position in the request or one of the values below.
# It lies in shared memory, which outlives a crash and costs no message.
STEP = struct.Struct("qqq")
WAITING, DECODING = -2, -1
PAGE = 64  # Results in a message. One with fewer is the last.


class _Forwarder(logging.Handler):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        self._connection.send((record.name, record.levelno, record.getMessage()))


def serve(connection: Connection, step: mmap.mmap, idle_seconds: int) -> None:
    import vizir.media.still  # noqa: F401  Loading the decoder must not count against the first file.

    for log in map(logging.getLogger, ("vizir.compile", "vizir.waiting")):
        log.setLevel(logging.INFO)
        log.addHandler(_Forwarder(connection))
    counter = itertools.count(1)
    spellings: list[str] = []

    def on_step(position: int, spelling: str | None) -> None:
        STEP.pack_into(
            step, 0, next(counter), position, DECODING if spelling is None else spellings.index(spelling)
        )

    while connection.poll(idle_seconds or None):
        work, spellings = connection.recv()
        last: list[object] | VizirError
        try:
            results = iter(work(on_step))
            while len(last := list(itertools.islice(results, PAGE))) == PAGE:
                connection.send(last)
        except VizirError as error:
            last = error
        STEP.pack_into(step, 0, next(counter), 0, WAITING)
        connection.send(last)


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    spare_the_collector()
    # The parent names itself, since it may be gone before this line runs.
    threading.Thread(target=_exit_with_parent, args=(int(sys.argv[3]),), daemon=True).start()
    try:
        serve(Connection(int(sys.argv[1])), mmap.mmap(int(sys.argv[2]), STEP.size), int(sys.argv[4]))
    except EOFError, ConnectionError:
        os._exit(0)
