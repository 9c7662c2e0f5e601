"""Kills processes of a mesh and starts them again."""

import logging
import random
import time
from collections import Counter

log = logging.getLogger("soak")


class Killer:
    def __init__(self, mesh, seed, spared):
        self.kills = Counter()
        self._mesh, self._random = mesh, random.Random(f"{seed} kills")
        self._victims = [name for name in mesh.processes if name not in spared]

    def run(self, stopping, calm):
        """Each victim has its turn in every round. One time in three, another dies with it."""
        turns = []
        while not stopping.wait(self._random.uniform(0, 2 * calm)):
            turns = turns or self._random.sample(self._victims, len(self._victims))
            names = {turns.pop()}
            if self._random.random() < 1 / 3:
                names.add(self._random.choice(self._victims))
            # One outage in five outlasts the 10 s for which services wait for each other.
            seconds = self._random.uniform(0, 4) + 12 * (self._random.random() < 0.2)
            log.info("Killing %s for %.1f s", " and ".join(sorted(names)), seconds)
            for name in names:
                self._mesh.kill(name)
            self.kills.update(names)
            time.sleep(seconds)
            self._mesh.start(*names)
            log.info("Started again")
