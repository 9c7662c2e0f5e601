import subprocess
import sys

from benchmarks.support.stopwatch import spent

_WORK = "import time\nwhile time.process_time() < 0.1: pass\nprint(flush=True); input()"


def test_the_time_of_a_servers_worker_counts_for_the_server():
    server = [
        sys.executable,
        "-c",
        f"import subprocess, sys; subprocess.run([sys.executable, '-c', {_WORK!r}])",
    ]
    with subprocess.Popen(server, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        seconds = spent([process.pid])
        process.communicate(b"\n")
    assert seconds >= 0.1
