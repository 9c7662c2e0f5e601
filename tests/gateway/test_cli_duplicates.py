import shutil
from pathlib import Path

from tests.support.command import vizir, vizir_json
from tests.support.copies import GROUPS, draw_copies


def test_table_json_and_sheet(tmp_path):
    assert "The library is empty" in vizir("duplicates").stderr
    folder = draw_copies(tmp_path / "<b>pictures")
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    done = vizir("duplicates", folder, "--html", tmp_path / "sheet.html")
    standings = [" ".join(line.split()[:2]) for line in done.stdout.splitlines()[1:]]
    assert standings == ["1 best", "1 identical", "1 copy", "1 copy", "2 best", "2 copy"]
    assert "2 groups. Besides the best copies: 4 files" in done.stderr
    sheet = (tmp_path / "sheet.html").read_text()
    assert sheet.count("data:image/jpeg") == 6
    assert "<b>pictures" not in sheet

    assert [[Path(hit["path"]).name for hit in group] for group in vizir_json("duplicates")] == GROUPS
    assert "1 of 3 groups" in vizir("duplicates", "--turned", "--limit", 1).stderr
    assert "not an HTML file" in vizir("duplicates", "--html", folder / "0.png", code=1).stderr
    assert "copy at" in vizir("search", folder / "0.png", "--fold-copies").stdout.splitlines()[1]
    assert {file: file.read_bytes() for file in folder.rglob("*.*")} == before

    (folder / "link-to-4.png").symlink_to(folder / "4.png")
    assert "link-to-4.png" not in vizir("duplicates", folder).stdout
    (folder / "outside.png").symlink_to(shutil.copy(folder / "4.png", tmp_path))
    assert "outside.png  (a link)" in vizir("duplicates", folder).stdout
