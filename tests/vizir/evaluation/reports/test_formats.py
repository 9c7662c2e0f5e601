"""Names stay text in every form of a report."""

import base64
import csv
import io
import json
import os
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct

from vizir.errors import InvalidArgumentError
from vizir.evaluation.reports.outline import Grid, Plot, Report, Section
from vizir.evaluation.reports.page import page_of
from vizir.evaluation.reports.plots import svg_of
from vizir.evaluation.reports.spreadsheet import csv_of
from vizir.evaluation.reports.writing import write_report

# As given, and as people should see them.
NAMES = [
    *(
        (name, name)
        for name in ['"><script>alert(1)</script>', "=cmd()", r"$x$ and $\frac$", "猫と犬", "&lt;"]
    ),
    (os.fsdecode(b"caf\xe9"), r"caf\xe9"),
    ("bell\x07", r"bell\x07"),
]


def plot_of(name):
    def draw(figure):
        bars, named = figure.subplots(1, 2)
        bars.barh([name], [1], label=name)
        bars.set_title(name)
        bars.legend()
        named.set_xticks([0.5], [name])
        named.annotate(name, (0, 0))

    return Plot(name, draw)


class Result(Struct):
    name: str

    def report(self):
        name = self.name
        return Report(name, name, [name], [Section(name, [name, Grid([name, "Score"], [[name, -0.12345]])])])


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.images = [], [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "img":
            self.images.append(dict(attributes))

    def handle_data(self, text):
        self.texts.append(text)


def texts_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def rows_of(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


@pytest.mark.parametrize(("name", "seen"), NAMES, ids=ascii)
def test_a_name_is_text_on_the_page(name, seen):
    page = Parsed(page_of(Result(name).report()).encode().decode())

    assert page.tags == Parsed(page_of(Result("plain").report())).tags
    assert page.texts.count(seen) == 7


@pytest.mark.parametrize(("name", "seen"), NAMES, ids=ascii)
def test_a_name_is_text_in_a_plot(name, seen):
    [image] = Parsed(page_of(Report("", "", [], [Section("", [plot_of(name)])]))).images

    assert image.keys() == {"alt", "src"}
    assert image["alt"] == seen
    assert (
        texts_in(base64.b64decode(image["src"].removeprefix("data:image/svg+xml;base64,"))).count(seen) == 5
    )


def test_a_plot_keeps_its_line_breaks():
    assert {"one", "two"} <= set(texts_in(svg_of(plot_of("one\ntwo"))))


@pytest.mark.parametrize("name", ["=cmd()", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r=1"], ids=ascii)
def test_a_spreadsheet_gets_no_formula_but_whole_numbers(name):
    [heading, _], [cell, score] = rows_of(csv_of(Result(name).report().grids[0]))

    assert heading == cell
    assert cell[0] in "'\\"
    assert cell.endswith(name.lstrip())
    assert float(score) == -0.12345


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.binary().map(os.fsdecode) | st.text() | st.text('=+-@ \t\r\n",;a'))
def test_any_name_stays_in_its_cell(name):
    rows = rows_of(csv_of(Result(name).report().grids[0]).encode().decode())

    assert [len(row) for row in rows] == [2, 2]
    assert not rows[1][0].lstrip().startswith(tuple("=+-@"))


def test_a_file_gets_the_format_of_its_name(tmp_path):
    result = Result(os.fsdecode("猫".encode() + b"\xff"))

    for name in "r.HTML", "r.csv", "r.json":
        write_report(tmp_path / name, result)

    assert r"<h1>猫\xff</h1>" in (tmp_path / "r.HTML").read_text("utf-8")
    assert (tmp_path / "r.csv").read_bytes().startswith('\ufeff"猫\\xff"'.encode())
    assert json.loads((tmp_path / "r.json").read_bytes()) == {"name": result.name}


@pytest.mark.parametrize("name", ["report.pdf", "report", "absent/report.html"])
def test_a_name_that_cannot_be_written_is_refused(tmp_path, name):
    with pytest.raises(InvalidArgumentError, match="report"):
        write_report(tmp_path / name, Result("plain"))

    assert list(tmp_path.iterdir()) == []
