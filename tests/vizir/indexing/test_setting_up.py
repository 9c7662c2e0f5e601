"""What a worker does before its first file, and batches of key frames."""

import time

import pytest

from tests.support.clips import shot, write_clip
from vizir.descriptors import waiting
from vizir.descriptors.catalogue import find_descriptor
from vizir.errors import NotReadyError
from vizir.indexing.worker_process import WorkerProcess
from vizir.video.reading import open_video
from vizir.video.summarising import Summariser


class Code:
    """Work for a worker, which cannot import this module."""

    def __init__(self, source):
        self.source = source

    def __reduce__(self):
        return eval, (f"lambda on_step: exec({self.source!r}) or ['done']",)


def test_an_announced_wait_outlasts_the_timeout(caplog):
    work = """
import time, vizir.plugin
on_step(0, None)
with vizir.plugin.waiting_for('Fetching'): time.sleep(1.5)
"""
    worker = WorkerProcess()
    try:
        assert worker.run(Code(work), [], timeout=0.5) == ["done"]
    finally:
        worker.close()
    assert caplog.messages == ["Fetching."]


def test_a_long_wait_is_announced_again(caplog, monkeypatch):
    monkeypatch.setattr(waiting, "_REMINDER_SECONDS", 0.01)
    with waiting.waiting_for("Fetching"):
        time.sleep(0.2)
    assert "Fetching: not done yet." in caplog.messages


def test_an_error_before_the_first_file_reaches_the_caller():
    worker = WorkerProcess()
    with pytest.raises(NotReadyError, match="no model"):
        worker.run(Code("import vizir; raise vizir.NotReadyError('no model')"), [], timeout=60)
    assert worker.has_ended


def test_key_frames_are_described_in_batches(tmp_path):
    write_clip(tmp_path / "pan.mp4", shot(1, frames=60, pan=2))
    batched, single = find_descriptor("test-batch"), find_descriptor("test-crashes")
    with open_video(tmp_path / "pan.mp4") as video:
        keys = [key for found in Summariser([batched, single]).shots(video) for key in found.key_frames]
    assert max(key.descriptions[batched].payload for key in keys) == bytes([batched.batch_size])
    for key in keys:
        assert (key.descriptions[batched].values == key.descriptions[single].values).all()
