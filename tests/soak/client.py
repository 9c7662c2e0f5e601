"""Makes each call to the mesh and then to the embedded library, and compares the answers."""

import logging
import random
import time
from collections import Counter

import vizir
from tests.contract.comparing import plain
from tests.soak.operations import Operations
from tests.soak.state import first_difference

PATIENCE = 180  # Seconds in which a refused call must succeed.

log = logging.getLogger("soak")


class Client:
    def __init__(self, address, folder, seed, reference):
        self.calls, self.refusals, self.faults, self.slowest = Counter(), Counter(), [], (0.0, "")
        self._address, self._name, self._reference = address, folder.name, reference
        self._operations = Operations(folder, seed, reference)
        self._random = random.Random(f"{seed} pauses of {folder.name}")

    def run(self, stopping, pause):
        with vizir.open(self._address) as remote:
            while not stopping.wait(self._random.uniform(0, 2 * pause)):
                self._compare(remote, *self._operations.next())

    def _compare(self, remote, name, call):
        start, refusals = time.monotonic(), 0
        while isinstance(found := _outcome(call, remote), vizir.UnavailableError):
            log.info("%s, %s: refused: %s", self._name, name, found)
            refusals += 1
            if time.monotonic() - start > PATIENCE:
                break
            time.sleep(0.5)
        if (seconds := time.monotonic() - start) > 15:
            log.info("%s, %s: took %.0f s", self._name, name, seconds)
        self.slowest = max(self.slowest, (seconds, name))
        self.calls[name] += 1
        self.refusals[name] += refusals
        expected = _outcome(call, self._reference)
        if refusals and name in ("remove", "scheme") and isinstance(found, vizir.NotFoundError):
            return  # The refused try had deleted it. The final state shows whether that is so.
        if isinstance(expected, vizir.VizirError) or isinstance(found, vizir.VizirError):
            log.info("%s, %s: ended in %.200r", self._name, name, found)
            expected, found = repr(expected), repr(found)
        if found != expected:
            self.faults.append(f"{self._name}, {name}: {first_difference(expected, found)}")
            log.error("WRONG: %s", self.faults[-1])


def _outcome(call, library):
    try:
        return plain(call(library))
    except vizir.VizirError as error:
        return error
