"""`vizir analyze`."""

import csv

from tests.support.command import vizir, vizir_json


def test_it_prints_and_writes_reports(photos, tmp_path):
    vizir("index", photos, "-d", "test-mean,test-negative")
    page, sheet = tmp_path / "analysis.html", tmp_path / "analysis.csv"

    printed = vizir("analyze", photos, "-o", page, "-o", sheet).stdout

    assert printed.startswith("12 items, 2 descriptors, 6 elements")
    assert page.read_text().count("<img") == 5  # So few items give no plot of what each one adds.
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    assert [row["descriptor"] for row in rows] == ["test-mean", "test-negative", "all together"]
    assert float(rows[2]["redundancy"]) >= 2
    found = vizir_json("analyze", "-d", "test-mean", "--sample", 5)
    assert (found["together"]["items"], found["together"]["length"], found["population"]) == (5, 3, 12)


def test_an_empty_library_gets_a_message():
    assert "3 items or more" in vizir("analyze", code=1).stderr
