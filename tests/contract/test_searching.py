"""Every door ranks alike, to the last bit of every distance."""

import os

import numpy as np
import pytest

import vizir
from tests.support.pictures import draw, pixels
from tests.support.rows import random_columns
from vizir.search.preparing import MODELS

ODD_NAME = os.fsdecode(b"odd \xff\xfe\n'name'.png")
ROWS = ["edge-histogram", "color-layout"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for seed in range(24):
        draw(folder / "ab"[seed % 2] / f"{seed:02}.png", seed, (96 + seed, 64))
    draw(folder / ODD_NAME, 50)
    draw(folder / "copy.png", 0)
    return folder


@pytest.fixture(scope="module")
def both(fresh_pair, folder):
    with fresh_pair() as pair:
        assert pair.index(folder).added == 25
        pair.add_descriptions([f"row-{row}" for row in range(600)], random_columns(ROWS, 600))
        pair.tag(folder / "a", "even")
        pair.add_to_collection([folder / "b", "row-3"], "Größe")
        pair.calibrate()
        yield pair


@pytest.fixture(scope="module")
def files(folder):
    return sorted(folder.glob("?/*.png"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": None},
        {"k": 10**30},
        {"k": 7, "offset": 5},
        {"descriptors": {"edge-histogram": 3, "color": 1}},
        {"descriptors": "texture", "measure": "euclidean"},
        {"measure": {"color-layout": "cosine"}},
        {"descriptors": ROWS, "measure": "mahalanobis"},
        {"descriptors": ROWS, "measure": "standardised-euclidean"},
        {"descriptors": ROWS, "measure": "tversky"},
        {"transform": "exponential"},
        {"max_distance": 0.45, "k": None},
        {"rerank": True},
        {"rerank": 12, "k": 5, "offset": 2},
        {"coordinates": True},
        {"shortcuts": False},
        {"partial": True},
        {"crop": (0, 0, 70, 50)},
        {"condition": "color-layout <= 0.6 and not edge-histogram < 0.1", "k": None, "explain": True},
        {"condition": "color-layout <= 0.3 or edge-histogram <= 0.4"},
        {"where": {"tag": "even"}},
        {"where": {"collection": "Größe", "kind": "image"}},
        {"where": {"width": "100..110", "size": "1..", "date": "2000..", "missing": False}},
    ],
    ids=str,
)
def test_options(both, files, options):
    assert both.search(files[0], **options)


@pytest.mark.parametrize("options", [{"k": 0}, {"offset": 10**30}, {"where": {"tag": "unused"}}], ids=str)
def test_no_hits(both, files, options):
    assert both.search(files[0], **options) == []


@pytest.mark.parametrize("model", [None, *MODELS])
def test_feedback(both, files, model):
    assert both.search(files[:3], unlike=files[5:7], neutral=files[9], model=model)


def test_kinds_of_example(both, files, tmp_path):
    item = both.item(files[1])
    described = list(both.descriptions(item).values())
    for example in (item, item.id, described, files[1].read_bytes()):
        assert both.search(example)[0].id == item.id
    assert both.search("row-5", descriptors=ROWS)[0].path == "row-5"
    assert both.search([pixels(70), draw(tmp_path / "new.jpg", 71)])
    assert both.search(item, crop=(5, 5, 80, 60))
    weighted = both.example(files[0], weight=3, descriptors="color")
    assert both.search([weighted, files[2]])


def test_an_example_larger_than_a_message(both):
    large = pixels(3, (1600, 1200))
    assert large.nbytes > 2**22
    assert both.search(large)


def test_odd_names(both, folder):
    assert both.search(folder / ODD_NAME, where={"folder": folder})[0].path == str(folder / ODD_NAME)
    assert len(both.item(folder / "copy.png").paths) == 2


def test_pages_make_up_the_whole(both, files):
    paged = [hit for offset in (0, 9, 18) for hit in both.search(files[3], k=9, offset=offset)]
    assert paged == both.search(files[3], k=27)
    assert both.items(offset=10, limit=5) == both.items()[10:15]
    assert len(both.items({"tag": "even"})) == 12


def test_batches(both, files):
    queries = [both.query(file, k) for file, k in zip(files, (3, 0, None, 20), strict=False)]
    assert [len(hits) for hits in both.run_batch(queries)] == [3, 0, 625, 20]
    assert [len(ids) for ids, _ in both.rank_batch(queries)] == [3, 0, 625, 20]
    assert both.run_batch([]) == []


def test_conversion_to_an_expression(both, files):
    query = both.query(files[:2], k=6, model="merge")
    assert {hit.id for hit in both.run(both.to_expression(query))} >= {hit.id for hit in both.run(query)}


def test_the_deepest_expression(both, files):
    assert both.search(files[0], condition="not (color-layout > 0.9 or " * 15 + "color-layout < 0" + ")" * 15)


def test_explaining(both, files):
    assert both.door.search(files[0], explain=True).steps


def test_what_the_library_holds(both, files):
    assert both.status().items == both.same(len) == 625
    assert both.thumbnail(files[0]).startswith(b"\xff\xd8")
    assert both.thumbnail("row-1") is None
    assert len(both.ids([files[0].parent, files[0]])) == 12
    assert "color-layout" in [plugin.name for plugin in both.plugins()]


@pytest.mark.parametrize(
    "call",
    [
        lambda library, file: library.search("no-such-file.png"),
        lambda library, file: library.search(vizir.Example(item="0" * 32)),
        lambda library, file: library.search(b"not a picture"),
        lambda library, file: library.search(file.read_bytes()[:60]),
        lambda library, file: library.search(file, descriptors="colour-layout"),
        lambda library, file: library.search(file, descriptors="color-structure(bins=7)"),
        lambda library, file: library.search(file, measure="manhatten"),
        lambda library, file: library.search(file, model="oracle"),
        lambda library, file: library.search(file, crop=(500, 500, 600, 600)),
        lambda library, file: library.search(file, rerank=10**9),
        lambda library, file: library.search(file, condition="shape < 0.1"),
        lambda library, file: library.search(unlike=file, rerank=True),
        lambda library, file: library.search(text="a red bus"),
        lambda library, file: library.search(vizir.Example(values={"color-layout": [1.0]})),
        lambda library, file: library.run_batch(["query"]),
        lambda library, file: library.item(file.parent),
        lambda library, file: library.item(os.fsdecode(b"/nowhere/\xff")),
        lambda library, file: library.tag("nothing", "tag"),
        lambda library, file: library.remove([file, "nothing"]),
        lambda library, file: library.save_scheme("Bad Name", "color"),
        lambda library, file: library.save_scheme(None, "color"),
        lambda library, file: library.save_scheme("loop", "loop"),
        lambda library, file: library.delete_scheme("color"),
        lambda library, file: library.add_descriptions(["a"], {"color-layout": np.zeros((2, 12))}),
        lambda library, file: library.add_descriptions(["a"], {"color-layout": [[0.5] * 12]}),
        lambda library, file: library.add_descriptions(["a"], {"unknown": [[1]]}),
        lambda library, file: library.import_from(file),
        lambda library, file: library.import_from(file.with_name("absent")),
        lambda library, file: library.export(file),
        lambda library, file: library.index(file.with_name("absent")),
        lambda library, file: library.index(file, "unknown"),
    ],
)
def test_errors(both, files, call):
    both.same_error(lambda library: call(library, files[0]))
    assert both.same(len) == 625
