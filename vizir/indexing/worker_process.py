"""The parent's end of one worker process."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from multiprocessing.connection import Pipe
from typing import Any

from vizir.errors import VizirError
from vizir.indexing.extracting import StepListener
from vizir.indexing.worker import DECODING, PAGE, STEP, WAITING
from vizir.scratch import needing_room

_SETUP_SECONDS = 300  # For starting and compiling, which no file is to blame for.
_POLL_SECONDS = 0.2
IDLE_SECONDS = 30
# One process to a core: thread pools inside it would only spin.
_SINGLE_THREADED = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")

# It is pickled, to be called in the worker.
type Work[Result] = Callable[[StepListener], Iterable[Result]]
# It is given the results as they arrive.
type Sieve[Result] = Callable[[Iterator[Result]], Iterator[Result]]


class WorkerLostError(Exception):
    """`position` is None if no task had begun, and `spelling` is None outside a descriptor."""

    def __init__(self, reason: str, position: int | None, spelling: str | None) -> None:
        super().__init__(reason)
        self.position = position
        self.spelling = spelling


class WorkerProcess:
    def __init__(self, idle_seconds: int = IDLE_SECONDS) -> None:
        """With 0 it waits for work for ever."""
        with needing_room("a worker's file"), ExitStack() as on_failure:
            self._step = on_failure.enter_context(tempfile.TemporaryFile(buffering=0))
            self._step.write(STEP.pack(0, 0, WAITING))
            on_failure.pop_all()
        self._connection, far_end = Pipe()
        inherited = far_end.fileno(), self._step.fileno()
        arguments = map(str, (*inherited, os.getpid(), idle_seconds))
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "vizir.indexing.worker", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=2,  # A plugin's prints must not mix with the caller's JSON.
                pass_fds=inherited,
                env={
                    **os.environ,
                    **_SINGLE_THREADED,
                    "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                },
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )

    def run[Result](
        self, work: Work[Result], spellings: list[str], timeout: float, sieve: Sieve[Result] = iter
    ) -> list[Result]:
        """Raises `WorkerLostError`, with the process ended, if it dies or one step outlasts `timeout`.

        A `VizirError` from the work ends the process too, and is raised here.
        """
        try:
            self._connection.send((work, spellings))
            return list(sieve(self._results(timeout)))
        except VizirError:
            self.close()
            raise
        except TimeoutError:
            reason = f"no result within {timeout:g} seconds"
        except EOFError, OSError:
            reason = self._cause_of_death()
        _, position, stage = self._current_step()
        self.close()
        raise WorkerLostError(
            reason, None if stage == WAITING else position, spellings[stage] if stage > DECODING else None
        )

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._connection.close()
        self._step.close()

    def _results(self, timeout: float) -> Iterator[Any]:
        while len(page := self._answer(timeout)) == PAGE:
            yield from page
        yield from page

    def _answer(self, timeout: float) -> list[Any]:
        watched, deadline = None, 0.0
        while True:
            message = self._connection.recv() if self._connection.poll(_POLL_SECONDS) else None
            if isinstance(message, list):
                return message
            if isinstance(message, VizirError):
                raise message
            if message:
                log, level, text = message
                logging.getLogger(log).log(level, text)
            step = self._current_step()
            if message or step != watched:
                is_setup = message or step[2] == WAITING
                watched, deadline = step, time.monotonic() + max(timeout, _SETUP_SECONDS if is_setup else 0)
            elif time.monotonic() > deadline:
                raise TimeoutError

    def _current_step(self) -> tuple[int, ...]:
        return STEP.unpack(os.pread(self._step.fileno(), STEP.size, 0))

    def _cause_of_death(self) -> str:
        try:
            code = self._process.wait(5)
        except subprocess.TimeoutExpired:
            return "it stopped answering"
        return (
            f"it crashed ({signal.strsignal(-code)})"
            if code < 0
            else f"it ended the process (exit code {code})"
        )
