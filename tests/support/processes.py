"""Runs VizIR in processes of its own, and watches them."""

import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def started(code, *arguments, **options):
    """Python running `code`, with `vizir` imported and `arguments` set. It is killed on the way out."""
    command = [sys.executable, "-c", f"import sys, vizir; arguments = sys.argv[1:]\n{code}", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(code, *arguments, **options):
    with started(code, *arguments, **options) as process:
        output = process.communicate(timeout=300)[0]
        assert process.returncode == 0
        return output.strip()


def children_of(pid):
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True)
    pairs = [tuple(map(int, line.split())) for line in listing.stdout.splitlines()]
    return {child for child, parent in pairs if parent == pid and is_running(child)}


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result
