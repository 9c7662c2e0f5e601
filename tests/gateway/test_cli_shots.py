import csv

from tests.support.clips import write_cuts
from tests.support.command import vizir, vizir_json


def test_table_json_csv_and_contact_sheet(tmp_path):
    film, sheet = write_cuts(tmp_path / "<b>.mp4"), tmp_path / "shots.html"
    table = vizir("shots", film, "--html", sheet).stdout.splitlines()
    assert table[2].split() == ["2", "0:00:01.000", "0:00:02.000", "25-49", "cut"]
    assert sheet.read_text().count("data:image/jpeg") == 3
    assert "<h1>&lt;b&gt;.mp4" in sheet.read_text()
    records = vizir_json("shots", film)
    assert [record["start_frame"] for record in records] == [0, 25, 50]
    rows = list(csv.DictReader(vizir("shots", film, "--csv").stdout.splitlines()))
    assert rows == [{name: str(value) for name, value in record.items()} for record in records]


def test_the_sheet_never_replaces_a_video(tmp_path):
    film = write_cuts(tmp_path / "a.mp4")
    before = film.read_bytes()
    assert "not an HTML file" in vizir("shots", film, "--html", film, code=1).stderr
    assert film.read_bytes() == before


def test_a_search_sheet_shows_the_clip_and_links_to_the_moment(tmp_path):
    film, clip = write_cuts(tmp_path / "a.mp4"), write_cuts(tmp_path / "clip.mp4", [2])
    library, sheet = ("--library", tmp_path / "library"), tmp_path / "hits.html"
    vizir("index", film, "-d", "color-layout", *library)
    [hit] = vizir_json("search", clip, "-k", "1", "--html", sheet, *library)
    assert 1 <= hit["time"] < 2
    assert sheet.read_text().count("data:image/jpeg") == 2
    assert f'a.mp4#t={hit["time"]:.3f}"' in sheet.read_text()
    assert f"a.mp4 at 0:00:0{hit['time']:.3f}" in sheet.read_text()
