"""Full disks, read-only folders and damaged caches end in the right result or a clear message."""

import json
import os
import random
import resource
import shutil
import subprocess
from contextlib import contextmanager

import pytest

import vizir
from tests.support.command import COMMAND
from tests.support.pictures import draw
from tests.support.servers import tool

DESCRIPTOR = "color-layout"


@pytest.fixture
def folder(tmp_path):
    """A closed library of two classes, with one copy."""
    for seed in range(8):
        draw(tmp_path / "photos" / "ab"[seed % 2] / f"{seed}.png", seed)
    draw(tmp_path / "photos" / "a" / "0.bmp", 0)
    with vizir.open(tmp_path / "library") as library:
        library.index(tmp_path / "photos", DESCRIPTOR, workers=1)
        library.tag(tmp_path / "photos" / "a", "kept")
        library.export(tmp_path / "export")
    return tmp_path / "library"


def answers(folder):
    with vizir.open(folder) as library:
        items = library.items()
        return items, library.search(items[0]), list(library.duplicates()), [*map(library.thumbnail, items)]


@contextmanager
def full_disk():
    """No file can grow. Python ignores the signal that comes with it."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_allows_reading_and_loses_nothing(folder, tmp_path, caplog):
    expected, export = answers(folder), (tmp_path / "export").read_bytes()
    shutil.rmtree(folder / "vizir-cache")
    new = draw(tmp_path / "new.png", 99)
    with full_disk(), vizir.open(folder) as library:
        assert answers(folder) == expected
        evaluation = library.evaluate(DESCRIPTOR)
        for write in (
            lambda: library.index(new, DESCRIPTOR, workers=1),
            lambda: library.tag(expected[0], "new"),
            lambda: library.remove(expected[0]),
            lambda: library.import_from(tmp_path / "export"),
            lambda: library.export(tmp_path / "export"),
            lambda: library.export_xml(tmp_path / "xml"),
            lambda: evaluation.save(tmp_path / "report.json"),
            lambda: vizir.open(tmp_path / "another"),
        ):
            with pytest.raises(vizir.StoreError, match=r"^Cannot "):
                write()
    assert evaluation.state == "done" and "The evaluation is not stored" in caplog.text
    assert answers(folder) == expected and (tmp_path / "export").read_bytes() == export
    assert not list(tmp_path.rglob("*.partial"))
    vizir.open(tmp_path / "another").close()


def test_a_reader_without_locks_follows_a_writer(folder):
    with full_disk():
        reader = vizir.open(folder)
    with reader, vizir.open(folder) as writer:
        writer.tag(writer.items(), "new")
        assert reader.count({"tag": "new"}) == 9


def test_a_read_only_library_and_home(folder, tmp_path):
    [items, hits, *_], home = answers(folder), tmp_path / "home"
    home.mkdir(0o500)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    as_a_user = [tool("setpriv"), "--bounding-set=-dac_override"] if os.getuid() == 0 else []

    def run(*arguments):
        environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
        done = subprocess.run(
            [*as_a_user, *COMMAND, *arguments], env=environment, capture_output=True, text=True
        )
        return done.returncode, done.stderr if done.returncode else done.stdout

    code, found = run("search", items[0].id, "-l", folder, "--json")
    assert code == 0 and [hit["id"] for hit in json.loads(found)] == [hit.id for hit in hits]
    code, message = run("tag", "new", items[0].id, "-l", folder)
    assert code == 1 and message.endswith("its folder is read-only.\n")
    code, message = run("index", tmp_path / "photos")
    assert code == 1 and message.startswith(f"Error: Cannot keep a library in the folder {home}")


@pytest.mark.parametrize("seed", range(4))
def test_damaged_thumbnails_and_fingerprints_are_made_again(folder, seed):
    expected, choice = answers(folder), random.Random(seed)
    for file in sorted([*folder.rglob("*.jpg"), *folder.rglob("*.npz")]):
        content = bytearray(file.read_bytes())
        content[place := choice.randrange(len(content))] ^= 1
        file.write_bytes(content[:place] if seed % 2 else content)
    assert answers(folder) == expected


def test_thumbnails_of_the_first_release_are_still_used(folder, tmp_path):
    *_, thumbnails = answers(folder)
    shutil.rmtree(tmp_path / "photos")
    for file in folder.rglob("*.jpg"):
        file.write_bytes(file.read_bytes()[:-4])
    assert answers(folder)[-1] == thumbnails
