"""Runs the blocks of each page in order, on drawn pictures, with a library of the page's own."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import Image

import vizir
from tests.docs.pages import PAGES, ROOT, blocks_in, text_of
from tests.support.clips import scene, shot, write_cuts
from tests.support.gateway import serving
from tests.support.processes import wait_until
from tests.support.servers import tool

# The docs' own addresses, which are replaced by those of a server that the test starts.
_HTTP, _GRPC = re.compile(r"(localhost|127\.0\.0\.1):8000"), re.compile(r"127\.0\.0\.1:50051")
_NEEDS_A_MARK = re.compile(
    r"\b(vizir (serve|service|demo)|make|pip|docker|benchmarks)\s|grpcs?://(?!127\.0\.0\.1:50051)|text=|--text"
)
_PICTURES = ["a.jpg", "b.jpg", "c.jpg", "photo.jpg", "cover.jpg", "shelf.jpg", "house.png", "logo.png"]
_LINKS = {
    "photos": "Pictures",
    "labelled": "Pictures",
    "drawings": "Pictures/scans",
    "footage": "Movies",
    "film.mp4": "Movies/film.mp4",
    "clip.mp4": "Movies/film.mp4",
}


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """The files that the examples name, and a library of the pictures."""
    home = tmp_path_factory.mktemp("home")
    labels = []
    for seed, folder in enumerate(["scans/maps", "scans/deeds", "sorted/cats", "sorted/dogs", *"abcd"]):
        (home / "Pictures" / folder).mkdir(parents=True)
        whole = scene(seed)
        for n in range(8):
            part = whole[n * 15 : n * 15 + 120, n * 20 : n * 20 + 160]
            Image.fromarray(part).save(home / "Pictures" / folder / f"{n}.jpg")
            labels += [f"{folder}/{n}.jpg,{folder}\n"] * folder.startswith("s")
    (home / "labels.csv").write_text("".join(["file,label\n", *labels]))
    for seed, name in enumerate(_PICTURES):
        Image.fromarray(scene(seed)).resize((640, 480)).save(home / name)
    (home / "Movies").mkdir()
    write_cuts(home / "Movies" / "film.mp4", seeds=(21, 22, 23), frames=40)
    Image.fromarray(shot(22)[10]).save(home / "still.jpg")
    for name, target in _LINKS.items():
        (home / name).symlink_to(home / target)
    (home / "protos").symlink_to(ROOT / "protos")
    (home / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\nnoproxy=*\n")
    with vizir.open(home / ".library") as library:
        library.index(home / "Pictures", collection="holidays")
        library.tag(home / "Pictures" / "sorted", "family")
        library.tag(home / "Pictures" / "scans", "papers")
    return home


class Reader:
    """Types the examples as they are printed."""

    def __init__(self, library, folder, stack):
        self._folder, self._stack, self._addresses = folder, stack, None
        self._names = {"vizir": vizir, "library": library}
        self._placeholders = {"ITEM_ID": library.items(limit=1)[0].id}

    def follow(self, text):
        for block in blocks_in(text):
            if block.language not in ("python", "sh") or block.mark == "norun":
                continue
            assert not _NEEDS_A_MARK.search(block.code), f"mark this block as norun:\n{block.code}"
            if block.mark:
                Path(block.mark.removeprefix("file=")).write_text(self._addressed(block.code))
            elif block.language == "python":
                self._execute(self._addressed(block.code))
            else:
                for line in block.lines:
                    self._type(self._addressed(line))

    def _execute(self, code):
        library = self._names["library"]
        exec(code, self._names)
        self._names["library"] = library  # An example may have opened and closed its own.

    def _type(self, line):
        """A comment like `# {"state": "done", "result": "ID", ...}` is awaited, and gives ID its value."""
        command, _, reply = line.partition("# {")
        expected = json.loads("{" + reply.replace(", ...", "")) if reply else {}
        for placeholder, value in self._placeholders.items():
            command = re.sub(rf"\b{placeholder}\b", value, command)
        if (program := command.split()[0]).endswith("curl"):
            tool(program)

        def is_answered():
            done = subprocess.run(["sh", "-c", command], capture_output=True, text=True, timeout=300)
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
            answer = json.loads(done.stdout) if expected else {}
            if "state" in expected and answer["state"] in ("queued", "running"):
                return False
            for key, value in expected.items():
                if isinstance(value, str) and value.isupper():
                    self._placeholders[value] = answer[key]
                else:
                    assert answer[key] == value, answer
            return True

        wait_until(is_answered)

    def _addressed(self, code):
        if not (_HTTP.search(code) or _GRPC.search(code)):
            assert not re.search(r"curl |://", code), f"use localhost:8000 or 127.0.0.1:50051 in:\n{code}"
            return code
        if not self._addresses:
            server = self._stack.enter_context(serving(self._folder, "--grpc", "127.0.0.1:0"))
            [grpc] = (line.rpartition("/")[2] for line in server.said if line.startswith("gRPC"))
            self._addresses = f"127.0.0.1:{server.port}", grpc
        return _GRPC.sub(self._addresses[1], _HTTP.sub(self._addresses[0], code))


@pytest.fixture
def reader(home, default_library, tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    for file in home.glob("[!.]*"):
        (work / file.name).symlink_to(file)
    shutil.copytree(home / ".library", default_library)
    monkeypatch.chdir(work)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with vizir.open(default_library) as library, ExitStack() as stack:
        yield Reader(library, default_library, stack)


def _has_examples(page):
    return any(block.language in ("python", "sh") and not block.mark for block in blocks_in(text_of(page)))


@pytest.mark.parametrize("page", list(filter(_has_examples, PAGES)))
def test_the_examples_run(page, reader):
    reader.follow(text_of(page))


@pytest.mark.parametrize(
    ("block", "error", "message"),
    [
        ("sh\nvizir search photo.jpg -d colour\nvizir status", AssertionError, "colour"),
        ("python\nlibrary.search('photo.jpg')[0].score", AttributeError, "score"),
        ("sh\nvizir serve", AssertionError, "norun"),
        ('sh\necho \'{"added": 1}\'  # {"added": 2, ...}', AssertionError, "added"),
    ],
)
def test_a_wrong_example_fails(reader, block, error, message):
    with pytest.raises(error, match=message):
        reader.follow(f"```{block}\n```")
