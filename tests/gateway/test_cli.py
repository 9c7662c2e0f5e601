import os
import subprocess
import sys
from pathlib import Path

import pytest

import vizir as api
from tests.support.command import vizir, vizir_json
from tests.support.pictures import draw


def test_search_in_a_folder_indexes_it_and_names_bad_files(photos, tmp_path, default_library):
    (photos / "broken.jpg").write_bytes(b"\xff\xd8\xff nothing")
    vizir("index", draw(tmp_path / "elsewhere" / "99.png", 99).parent)

    done = vizir("search", "03.png", "--in", ".", cwd=photos)

    assert done.stdout.splitlines()[1].split() == ["1", "0.0000", "03.png"]
    assert len(done.stdout.splitlines()) == 13
    assert "broken.jpg: " in done.stderr
    (photos / "04.png").unlink()
    hits = vizir_json(
        "search", photos / "03.png", "--in", photos, "-d", "color=2,edge-histogram", "-m", "city-block"
    )
    with api.open(default_library) as library:
        expected = library.search(
            photos / "03.png",
            descriptors={"color": 2, "edge-histogram": 1},
            measure="city-block",
            where={"folder": photos, "missing": False},
        )
    assert [(hit["id"], hit["distance"], hit["parts"]) for hit in hits] == [
        (h.id, h.distance, h.parts) for h in expected
    ]
    assert len(hits) == 11


def test_odd_names_stay_text_on_the_terminal_in_json_and_in_the_page(tmp_path):
    path = draw(tmp_path / "odd" / os.fsdecode(b'<img src=x> "a"\n\x1b[31m\xff.png'), 0)

    done = vizir("search", path, "--in", path.parent, "-d", "test-mean", "--html", tmp_path / "hits.html")

    assert r'"a"\n\x1b[31m\xff.png' in done.stdout
    assert vizir_json("search", path)[0]["path"] == str(path)
    page = (tmp_path / "hits.html").read_text()
    assert "<img src=x>" not in page
    assert "&lt;img src=x&gt;" in page
    assert page.count("data:image/jpeg") == 2


def test_a_library_is_tagged_exported_imported_and_emptied(photos, tmp_path):
    other = ("--library", tmp_path / "other")
    assert vizir_json("index", photos, "-d", "test-mean", "--collection", "all")["added"] == 12
    vizir("tag", "best", photos / "01.png", photos / "02.png")
    vizir("scheme", "mine", "-d", "test-mean=2", "-m", "test-mean=city-block")
    vizir("export", tmp_path / "library.vizir")

    assert vizir_json("import", tmp_path / "library.vizir", *other) == {"items": 12}
    assert len(vizir_json("search", photos / "00.png", "--tag", "best", "-d", "mine", *other)) == 2
    assert vizir_json("remove", photos / "01.png", *other) == {"items": 1}
    status = vizir_json("status", *other)
    assert (status["items"], status["tags"], status["collections"]) == (11, {"best": 1}, {"all": 11})
    assert "11 items" in vizir("status", *other).stdout


def test_describe_prints_what_the_api_gives(photos):
    described = vizir_json("describe", photos / "00.png", "-d", "color-structure(bins=32)")

    assert described == {
        "color-structure(bins=32)": api.describe(photos / "00.png", "color-structure", bins=32).to_dict()
    }


def test_plugins_lists_the_working_and_names_the_broken():
    done = vizir("plugins")

    assert "homogeneous-texture" in done.stdout
    assert "'test-broken-import' is refused" in done.stderr


def test_the_demo_finds_the_family_of_its_example(tmp_path):
    hits = vizir_json("demo", cwd=tmp_path)

    assert len({Path(hit["path"]).parent for hit in hits[:5]}) == 1
    assert (tmp_path / "demo" / "hits.html").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search absent.jpg", "absent.jpg: no such file"),
        ("search 00.png --in absent", "absent: no such file or folder"),
        ("search 00.png -d color=heavy", "Cannot read the weight"),
        ("evaluate -m cosine -m euclidean", "-m cosine --compare :euclidean"),
        ("search 00.png --crop 1,2", "four numbers"),
        ("search 00.png --html 01.png", "exists and is not an HTML file"),
        ("describe absent.jpg", "absent.jpg: no such file"),
        ("import 00.png", "not a VizIR export"),
        ("status --library 00.png", "it is a file"),
    ],
)
def test_bad_input_gets_a_message(photos, arguments, message):
    assert message in vizir(*arguments.split(), code=1, cwd=photos).stderr


def test_a_scheme_that_is_not_indexed_is_asked_for_by_its_name(photos):
    vizir("index", photos, "-d", "color-layout")
    said = vizir("search", photos / "00.png", "-d", "shape", code=1).stderr
    assert said.endswith("vizir index PATH -d shape\n")


def test_help_puts_every_command_under_a_heading():
    said = vizir("--help").stdout
    assert "\nFind:\n  search " in said and "Commands:" not in said
    assert vizir("tag", "--help").stdout.startswith("Usage: vizir tag [OPTIONS] TAG ITEM...\n")


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "vizir_gateway", "--help"], capture_output=True
    )

    assert b"search" in done.stdout
    assert not {b"numpy", b"numba", b"cv2", b"PIL"} & set(done.stderr.split())
