import os
import signal
import subprocess
import sys

from tests.support.command import vizir_json
from tests.support.processes import children_of, is_running
from vizir_services.local.process import Process


def test_it_serves_until_ctrl_c_and_leaves_nothing_running(tmp_path, photos):
    command = [sys.executable, "-m", "vizir_services.local", tmp_path / "mesh", "--port", "0"]
    with Process(command, tmp_path / "log", "VIZIR_LIBRARY=") as launcher:
        address = launcher.output().partition("VIZIR_LIBRARY=")[2].strip()
        assert vizir_json("index", photos, "--library", address)["added"] == 12
        second = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert "already running" in second.stderr
        services = children_of(launcher.pid)
        assert len(services) == 7
        started = services.union(*map(children_of, services))
        os.kill(launcher.pid, signal.SIGINT)
        assert launcher.wait() == 0
    assert not any(map(is_running, started))
    for name in ("persistence", "extractor-0", "query-0", "query-1", "evaluation"):
        assert '"Stopped"' in (tmp_path / "mesh" / "logs" / f"{name}.log").read_text()
