"""The soak test notices what it is meant to."""

import shutil
import subprocess
import sys

import pytest
from PIL import Image

import vizir
from tests.soak.client import Client
from tests.soak.leaks import MOST_BYTES_A_ROUND, ROUNDS, STRETCHES, growth, private_bytes
from tests.soak.state import differing, state_of
from tests.support.pictures import draw
from tests.support.processes import started


def recompress(library, photos):
    with Image.open(photos / "0.png") as picture:
        picture.save(photos / "0.jpg", quality=90)
    library.index(photos, "edge-histogram")


def copy(library, photos):
    shutil.copy(photos / "0.png", photos / "copy.png")
    library.index(photos, "edge-histogram")


CHANGES = {
    "items": lambda library, photos: library.remove(photos / "0.png"),
    "files": copy,
    "rows": lambda library, photos: library.index(photos, "color-layout"),
    "labels": lambda library, photos: library.tag(photos / "0.png", "red"),
    "schemes": lambda library, photos: library.save_scheme("edges", "edge-histogram"),
    "searches": lambda library, photos: library.save_scheme(
        "default", {"edge-histogram": 1}, {"edge-histogram": "euclidean"}
    ),
    "duplicates": recompress,
}


@pytest.mark.parametrize("part", CHANGES)
def test_a_change_shows_in_its_part_of_the_state(library, tmp_path, part):
    for seed in range(3):
        draw(tmp_path / "photos" / f"{seed}.png", seed)
    library.index(tmp_path / "photos", "edge-histogram")
    before = state_of(library)
    assert differing(before, state_of(library)) == []
    CHANGES[part](library, tmp_path / "photos")
    assert part in differing(before, state_of(library))


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize(("keeps", "is_leak"), [("True", True), ("stretch == 3", False)])
def test_steady_growth_is_a_leak_and_one_step_is_not(keeps, is_leak):
    code = f"""kept = []
for stretch, _ in enumerate(sys.stdin):
    kept += [b"x" * {4 * MOST_BYTES_A_ROUND} + bytes(n % 2 + 1) for n in range({ROUNDS}) if {keeps}]
    print(flush=True)"""
    samples = []
    with started(code, stdin=subprocess.PIPE) as process:
        for _ in range(STRETCHES):
            print(file=process.stdin, flush=True)
            process.stdout.readline()
            samples.append(private_bytes(process.pid))
    assert (growth(samples) > MOST_BYTES_A_ROUND) == is_leak


class After:
    """An event that is set after so many waits."""

    def __init__(self, waits):
        self.waits = iter(range(waits))

    def wait(self, timeout):
        return next(self.waits, None) is None


def test_a_client_tells_right_answers_from_wrong(library, tmp_path):
    client = Client(tmp_path / "other", tmp_path / "client", 0, library)
    client.run(After(15), 0)
    assert (client.calls.total(), client.faults) == (15, [])
    with vizir.open(tmp_path / "other") as other:
        other.tag(other.ids_where(), "stray")
    client.run(After(10), 0)
    assert any("stray" in fault for fault in client.faults)
