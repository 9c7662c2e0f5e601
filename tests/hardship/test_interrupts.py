"""Ctrl-C at any point of a long call loses nothing, and the same call then gives the right result."""

import inspect
import itertools
import shutil
import sys
from pathlib import Path

import pytest

import vizir
from tests.support.pictures import draw

DESCRIPTORS = ["color-layout", "edge-histogram"]
POINTS = 6  # In each call.
SOURCE = str(Path(vizir.__file__).parent)

CALLS = {
    "index": lambda library, top: library.index(top / "more", DESCRIPTORS, workers=1, collection="more"),
    "import": lambda library, top: library.import_from(top / "more.vizir"),
    "tag": lambda library, top: library.tag(top / "photos", "new"),
    "remove": lambda library, top: library.remove(library.items({"folder": top / "photos" / "0"})),
    "export": lambda library, top: library.export(library.folder / "export"),
    "export_xml": lambda library, top: library.export_xml(library.folder / "xml"),
    "import_xml": lambda library, top: library.import_xml(top / "xml"),
    "search": lambda library, top: library.search(top / "more" / "20.png", rerank=True),
    "duplicates": lambda library, top: library.duplicates(),
    "calibrate": lambda library, top: library.calibrate(),
    "evaluate": lambda library, top: library.evaluate(rounds=1, sample=3),
    "advise": lambda library, top: library.advise(k=3),
    "analyze": lambda library, top: library.analyze("color-layout"),
    "tune": lambda library, top: library.tune("color-layout", folds=2),
}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("interrupts")
    for seed in range(24):
        draw(top / (f"photos/{seed % 4}" if seed < 20 else "more") / f"{seed}.png", seed)
    draw(top / "photos" / "0" / "0.bmp", 0)
    with vizir.open(top / "library") as library:
        library.index(top / "photos", DESCRIPTORS, workers=1)
        library.tag(top / "photos" / "1", "kept")
    with vizir.open(top / "other") as library:
        CALLS["index"](library, top)
        library.export(top / "more.vizir")
        library.export_xml(top / "xml")
    return top


def interrupted(call, at):
    """Interrupts on entering the function call with this number. Returns how many calls were entered."""
    entered = itertools.count()

    def trace(frame, event, _):
        # Python drops what a generator raises while it is being collected.
        is_plain = not frame.f_code.co_flags & inspect.CO_GENERATOR
        if is_plain and frame.f_code.co_filename.startswith(SOURCE) and next(entered) == at:
            raise KeyboardInterrupt

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        pass
    finally:
        sys.settrace(before)
    return next(entered)


def state(library):
    items = library.items()
    return items, library.search(items[0], None), list(library.duplicates()), library.problems()


@pytest.mark.parametrize("name", CALLS)
def test_an_interrupted_call_can_be_repeated(name, top, tmp_path):
    def run(at):
        folder = shutil.copytree(top / "library", tmp_path / str(at))
        with vizir.open(folder) as library:
            calls = interrupted(lambda: CALLS[name](library, top), at)
            CALLS[name](library, top)
            found = state(library)
        with vizir.open(folder) as library:
            assert state(library) == found
        assert not list(folder.rglob("*.partial"))
        return calls, found

    run("to load the code")
    calls, expected = run("never")
    for at in sorted({calls * point // POINTS for point in range(1, POINTS)}):
        assert run(at)[1] == expected, at
