import os

import numpy as np
import pytest

import vizir
from tests.support.command import vizir as run
from vizir.plugin import find_descriptor

EDGES, LAYOUT = "edge-histogram", "color-layout"


def write(file, *spellings, level=1):
    descriptors = map(find_descriptor, spellings)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(vizir.to_xml(vizir.Description(d, np.full(d.length, level)) for d in descriptors))


@pytest.mark.parametrize(
    "files",
    [
        ("a.jpg.edge-histogram.xml", "a.jpg_ColorLayout.XML"),
        ("a.jpg/edge_histogram.xml", "a.jpg/color_layout.xml"),
        ("EdgeHistogram/a.jpg.xml", "ColorLayout/a.jpg.xml"),
    ],
)
def test_files_on_one_picture_join(library, tmp_path, monkeypatch, files):
    for file, spelling in zip(files, (EDGES, LAYOUT), strict=True):
        write(tmp_path / "xml" / file, spelling)
    report = library.import_xml(tmp_path / "xml")
    assert (report.items, report.files, len(library)) == (1, 2, 1)
    monkeypatch.chdir(tmp_path)
    assert set(library.descriptions("xml/a.jpg")) == {EDGES, LAYOUT}


def test_a_repeated_descriptor_lists_pictures(library, tmp_path):
    write(tmp_path / "set.xml", EDGES, EDGES)
    library.import_xml(tmp_path / "set.xml")
    assert {os.path.basename(item.path) for item in library.items()} == {"set#1", "set#2"}


def test_bad_files_are_named_and_the_rest_go_on(library, tmp_path):
    write((folder := tmp_path / "xml") / "a.edge-histogram.xml", EDGES)
    write(folder / "a.xml", EDGES, level=2)
    write(folder / "b.xml", EDGES)
    (folder / "b.xml").write_text((folder / "b.xml").read_text().replace("1 1", "1 9"))
    os.mkfifo(folder / "c.xml")
    write(folder / "d.xml", EDGES)
    report = library.import_xml(folder)
    reasons = {os.path.basename(problem.path): problem.reason for problem in report.problems}
    assert (report.items, sorted(reasons)) == (2, ["a.xml", "b.xml", "c.xml"])
    assert "other values" in reasons["a.xml"] and reasons["b.xml"].startswith("line 5: ")
    with pytest.raises(vizir.NotFoundError):
        library.import_xml(folder / "absent")


def test_an_indexed_picture_keeps_its_own_values(library, photos):
    library.index(photos / "00.png", EDGES, workers=1)
    write(photos / "00.png.xml", EDGES)
    assert [problem.outcome for problem in library.import_xml(photos).problems] == ["skipped"]
    assert [item.kind for item in library.items()] == ["image"]


def test_exported_names_stay_apart_and_inside(library, tmp_path):
    names = ["../../up", "/abs/A", "/abs/a", "other/a", "..", '?>"<%41\n', "caf\udce9", "é" * 3000]
    library.add_descriptions(names, {EDGES: np.ones((len(names), 80), int)})
    folder = tmp_path / "deep" / "out"
    assert library.export_xml(folder).items == len(names)
    assert [file.parent for file in tmp_path.rglob("*.xml")] == [folder] * len(names)
    with vizir.open(tmp_path / "again") as again:
        again.import_xml(folder)
        assert again.items() == library.items()


def test_the_command_line_shows_what_was_computed_elsewhere(photos, tmp_path):
    (photos / "one.xml").write_text(run("describe", photos / "00.png", "-d", EDGES, "--xml").stdout)
    (photos / "bad.xml").write_text("<Mpeg7>\n<")
    done = run("import", photos, code=1)
    assert "bad.xml: line 2: " in done.stderr and "1 item" in done.stdout
    assert "Computed elsewhere" in run("status").stdout
    assert "one  (computed elsewhere)" in run("search", photos / "00.png", "-d", EDGES).stdout
    assert "Exported 1 item" in run("export", "--xml", tmp_path / "out").stdout
