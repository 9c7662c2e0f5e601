"""Runs the real command line."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "vizir_gateway"]


def vizir(*arguments, code=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def vizir_json(*arguments, **options):
    return json.loads(vizir(*arguments, "--json", **options).stdout)
