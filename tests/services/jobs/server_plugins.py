"""Descriptors that only the services of these tests have. `conftest.py` installs them there."""

import os
import signal
import time
from pathlib import Path

from vizir_test_plugins import Mean, Misbehaving


class Gated(Misbehaving):
    """On a cursed picture it makes the file "reached", and waits while the file "gate" exists."""

    name = "gated"

    def misbehave(self):
        (Path(__file__).parent / "reached").touch()
        while (Path(__file__).parent / "gate").exists():
            time.sleep(0.02)
        return [0, 0, 0]


class Lethal(Misbehaving):
    """On a cursed picture it kills the extractor whose worker it runs in."""

    name = "lethal"

    def misbehave(self):
        os.kill(os.getppid(), signal.SIGKILL)
        os._exit(1)


class Modelled(Mean):
    """The file "loaded" names the process that last loaded its model."""

    name = "modelled"

    def load(self):
        (Path(__file__).parent / "loaded").write_text(str(os.getpid()))
