"""Installs plugin packages with pip into a folder of their own, without a network."""

import os
import subprocess
import sys
from pathlib import Path


def environment(site):
    """In it, `pip install` fills `site`, and `vizir` finds what is there."""
    return os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([str(site), os.environ["PYTHONPATH"]]),
        "PIP_TARGET": str(site),
        "PIP_NO_DEPS": "1",
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this as the value of "build isolation".
    }


def installed(package, site):
    """Returns the environment."""
    env = environment(site)
    command = [sys.executable, "-m", "pip", "install", package]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return env
