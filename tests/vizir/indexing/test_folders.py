import os
import tempfile
from pathlib import Path

import pytest

import vizir
from tests.support.pictures import draw
from tests.support.processes import output_of

MEAN = "test-mean"


def names(library, folder):
    return sorted(os.path.relpath(path, folder) for item in library.items() for path in item.paths)


def outcomes(problems):
    return {Path(problem.path).name: (problem.outcome, problem.stage) for problem in problems}


def test_links_are_followed_once_and_loops_reported(library, tmp_path):
    folder = draw(tmp_path / "in" / "real" / "a.png", 1).parents[1]
    (folder / "alias").symlink_to("real")
    (folder / "real" / "loop").symlink_to("..")
    (folder / "dangling.png").symlink_to("nowhere")
    (folder / "itself").symlink_to("itself")
    (folder / "file.png").symlink_to(draw(tmp_path / "out" / "b.png", 2))
    (folder / "more").symlink_to(draw(tmp_path / "far" / "c.png", 3).parent)
    report = library.index(folder, MEAN)
    assert names(library, folder) == ["file.png", "more/c.png", "real/a.png"]
    links = dict.fromkeys(["alias", "loop", "dangling.png", "itself"], ("skipped", "scan"))
    assert outcomes(report.problems) == outcomes(library.problems()) == links
    (folder / "itself").unlink()
    assert (library.index(folder, MEAN).skipped, len(library.problems())) == (3, 3)


def test_odd_names_are_indexed_reopened_and_shown_escaped(library, tmp_path):
    odd = [os.fsdecode(b"caf\xe9.png"), "a b:c.png", "line\nbreak.png", "%_*[x]'\".png", "写真.png"]
    folder = tmp_path / os.fsdecode(b"\xff\n")
    paths = [draw(folder / name, seed) for seed, name in enumerate(odd)]
    (folder / os.fsdecode(b"bad\xfe.jpg")).write_bytes(b"\xff\xd8\xff no picture")
    [problem] = library.index(folder, MEAN).problems
    assert "\\xff\\n/bad\\xfe.jpg" in str(problem) and str(problem).isprintable()
    with vizir.open(library.folder) as reopened:
        assert [reopened.item(path).path for path in paths] == list(map(str, paths))
        assert reopened.problems() == [problem]
        assert reopened.index(folder, MEAN).unchanged == len(odd)


def test_clutter_is_left_out_and_patterns_stay_with_the_folder(library, tmp_path):
    folder = tmp_path / ".photos[1]"
    clutter = ["._a.png", ".git/a.png", "@eaDir/a.png", "$Recycle.Bin/a.png", "#recycle/a.png"]
    for seed, name in enumerate([*clutter, "a.png", "b.BMP", "raw/c.png", "old/raw/d.png", "cache/e.png"]):
        draw(folder / name, seed)
    (folder / "cache" / "CACHEDIR.TAG").touch()
    library.index(folder, MEAN, exclude=["*.bmp", "old/raw"])
    library.index(folder, MEAN)
    assert names(library, folder) == ["a.png", "raw/c.png"]
    library.index(folder, MEAN, include=["@eaDir", "*.bmp"])
    assert names(library, folder) == ["@eaDir/a.png", "a.png", "b.BMP", "raw/c.png"]


def test_a_library_inside_the_folder_is_not_scanned(photos):
    with vizir.open(photos) as library:
        library.index(photos, MEAN)
        assert str(library.index(photos, MEAN)) == "12 unchanged"


def test_empty_files_pipes_and_other_files_are_passed_over(library, photos):
    (photos / "empty.jpg").touch()
    os.mkfifo(photos / "pipe.jpg")
    (photos / "notes.txt").write_text("no picture")
    report = library.index(photos, MEAN)
    assert str(report) == "12 added, 1 failed, 1 skipped, 1 ignored"
    assert outcomes(report.problems) == {"empty.jpg": ("failed", "decode"), "pipe.jpg": ("skipped", "scan")}


def test_a_read_only_archive_works_and_unreadable_files_are_reported(photos):
    # Root gives up its rights after a first job has loaded everything, as Python may lie in root's home.
    code = """
import os
os.umask(0)
library = vizir.open(arguments[0])
library.index(arguments[1], "test-mean")
if os.geteuid() == 0:
    os.seteuid(65534)
report = library.index(arguments[2], "test-mean")
print(report, *{problem.reason for problem in report.problems}, sep="; ")
"""
    # The folders of pytest are closed to other users.
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        archive = draw(Path(home, "archive", "open.png"), 21).parent
        closed = [draw(archive / "closed.png", 22), draw(archive / "vault" / "a.png", 23).parent]
        for path in closed:
            path.chmod(0)
        archive.chmod(0o555)
        assert (
            output_of(code, home, photos, archive) == "1 added, 2 failed; cannot be read: Permission denied"
        )
        for path in closed:
            path.chmod(0o555)
        draw(photos / "new.png", 24)
        assert output_of(code, home, photos, archive) == "2 added, 1 unchanged"


def test_originals_are_never_touched(library, photos):
    def state():
        return {path: path.stat().st_ctime_ns for path in [photos, *photos.rglob("*")]}

    before = state()
    library.index(photos, MEAN)
    library.tag(photos, "all")
    assert library.remove(photos) == 12
    assert state() == before


def test_nested_and_repeated_paths_give_each_file_one_place(library, photos):
    inner = draw(photos / "inner" / "a.png", 20)
    draw(sibling := photos.with_name("photos-2") / "b.png", 21)
    library.index([inner, sibling], MEAN)
    assert str(library.index([inner.parent, photos, photos, inner], MEAN)) == "12 added, 1 unchanged"
    assert sorted(library.status().folders) == [str(photos), str(sibling.parent)]
    assert library.item(inner).paths == (str(inner),)


@pytest.mark.parametrize(
    "arguments",
    [
        *({"paths": path} for path in ("", "a\0b", "\ud800", 3)),
        {"workers": 0},
        {"timeout": float("nan")},
        {"max_pixels": -1},
        {"exclude": [1]},
        {"collection": " "},
        {"descriptors": "no-such-thing"},
    ],
    ids=ascii,
)
def test_bad_arguments_are_refused(library, tmp_path, arguments):
    with pytest.raises(vizir.InvalidArgumentError):
        library.index(**{"paths": tmp_path, **arguments})


def test_an_unknown_path_is_refused_before_any_work(library, photos):
    with pytest.raises(vizir.NotFoundError, match="typo"):
        library.index([photos, photos / "typo"], MEAN)
    assert len(library) == 0
