"""A supervised program with a log file, which can be killed and started again."""

import os
import random
import signal
import socket
import subprocess
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from vizir.errors import UnavailableError

START_SECONDS = 120
STOP_SECONDS = 20

_ports_given: deque[int] = deque(maxlen=1000)


def free_port() -> int:
    """Below the ports of outgoing connections, which could take it before a start or a restart."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_768)
        if port not in _ports_given:
            with suppress(OSError), socket.create_server(("127.0.0.1", port)):
                _ports_given.append(port)
                return port


class Process:
    """It is ready once its log shows `ready_text`. An open port might be some other program's."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        ready_text: str,
        url: str = "",
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.command, self.log, self.url = command, log, url
        self._ready_text, self._environment = ready_text, environment
        self._process: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    def pid(self) -> int | None:
        """None unless it is running."""
        return self._process.pid if self._process and self._process.poll() is None else None

    def output(self) -> str:
        """Since it was last started."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def launch(self) -> None:
        if self.pid:
            return
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            # A group of its own keeps Ctrl-C away, so that the launcher can stop things in order.
            self._process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._environment,
                process_group=0,
            )

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._ready_text not in self.output():
            if self.pid is None or time.monotonic() > deadline:
                ending = "\n".join(self.output().splitlines()[-5:])
                raise UnavailableError(f"{self.log.stem} did not start. {self.log} ends with:\n{ending}")
            time.sleep(0.03)

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def kill(self) -> None:
        """As `kill -9` does, but with its children."""
        if self._process and self.pid:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def terminate(self) -> None:
        if self._process:
            self._process.terminate()

    def wait(self) -> int | None:
        """Its exit status. It is killed if it takes too long."""
        if self._process is None:
            return None
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_SECONDS)
        self.kill()
        return self._process.returncode

    def stop(self) -> int | None:
        self.terminate()
        return self.wait()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
