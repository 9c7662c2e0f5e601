import os
import signal
import subprocess
import sys

import pytest

from vizir.files import replacing


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    (file := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(file) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"old")


KILLED = """
import os, pathlib, signal, sys
from vizir.files import replacing
with replacing(pathlib.Path(sys.argv[1]), durable=True) as stream:
    stream.write(bytes(2**20))
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_killed_write_leaves_no_draft(tmp_path):
    (file := tmp_path / "file").write_bytes(b"old")
    assert subprocess.run([sys.executable, "-c", KILLED, file]).returncode == -signal.SIGKILL
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"old")


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_a_durable_file_is_like_any_other(tmp_path, monkeypatch, has_nameless_files):
    if not has_nameless_files:
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)  # As a kernel that lacks them reads it.
    (file := tmp_path / "file").write_bytes(b"old")
    mode = file.stat().st_mode
    with replacing(file, durable=True) as stream:
        stream.write(b"new")
    assert (list(tmp_path.iterdir()), file.read_bytes(), file.stat().st_mode) == ([file], b"new", mode)
