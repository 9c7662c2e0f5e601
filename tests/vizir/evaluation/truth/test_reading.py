import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vizir
from vizir.evaluation.truth.reading import truth_from, truth_in
from vizir.evaluation.truth.records import MOST_LINES, MOST_TEXT, Judged, Labelled, Truth

CLEAN = [("a 1.jpg", "cat"), ("b.jpg", "cat"), ("é.jpg", "big dog")]
BARE = "a 1.jpg,cat\nb.jpg,cat\né.jpg,big dog\n"
HEADED = "file,label\n" + BARE


def pairs(truth):
    return [(line.item, line.label) for line in truth.labels]


@pytest.mark.parametrize(
    "text",
    [
        BARE,
        HEADED,
        HEADED.replace(",", ";").replace("\n", "\r\n"),
        HEADED.replace(",", "\t").replace("\n", "\r"),
        HEADED.replace(",", " , ").replace("\n", ",,\n,,,\n\n"),
        "My pictures, as of May\n\n" + HEADED,
        "My pictures\n" + BARE,
        "sep=;\nBild;Klasse\n" + BARE.replace(",", ";"),
        "cat,a 1.jpg\ncat,b.jpg\nbig dog,é.jpg",
        ',Class,Note,File Name\n0,cat,,a 1.jpg\n1,cat,"two\nlines",b.jpg\n2,big dog,x,é.jpg\n',
        ",a 1.jpg,cat\n,b.jpg,cat\n,é.jpg,big dog\n",
        HEADED.replace("b.jpg", "file,label\nb.jpg"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_csv_as_people_save_it_reads_like_a_clean_one(text, encoding):
    assert pairs(truth_in(text.encode(encoding), "labels.csv")) == CLEAN


def test_without_extensions_the_column_that_varies_holds_the_items():
    assert pairs(truth_in(b"0,17\n0,18\n1,19\n", "x.csv")) == [("17", "0"), ("18", "0"), ("19", "1")]


def test_a_list_may_be_parted_by_spaces():
    assert pairs(truth_in(b"a.jpg 1\nb.jpg 1\n", "train.txt")) == [("a.jpg", "1"), ("b.jpg", "1")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"file,label\n", "no labels"),
        (HEADED.encode("cp1252"), "UTF-8"),
        (b"PK\3\4\0\0\x08\0", "not text"),
        (b"a.jpg,cat,x\nb.jpg,cat,y\n", "3 columns"),
        (b"file,label\na.jpg,cat\nb.jpg,cat,dog\n", "Line 3 .* more cells"),
        (b"file,label\na.jpg,cat\n,cat\n", "Line 3 .* no item"),
        (b'file,label\na.jpg,"cat\nb.jpg,cat\n', "not closed"),
        (b"a 0 b 1\na 0 c 1\na 0 my picture 1\n", "Line 3 .*%20"),
    ],
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(vizir.InvalidArgumentError, match=cause):
        truth_in(content, "given.txt")


def test_qrels_are_known_by_their_content(tmp_path):
    (file := tmp_path / "judged.txt").write_text("a 0 b 2\n\na\tQ0\tc  -1\n")
    assert truth_from(file).judgements == (Judged("a", "b", 2), Judged("a", "c", -1))


def test_words_and_mappings():
    assert [truth_from(given).source for given in (None, "folders", "tags")] == ["folders", "folders", "tags"]
    given = {Path("a.jpg"): {"y", "x"}, "b": 7, "c": None, "d": float("nan")}
    assert pairs(truth_from(given)) == [("a.jpg", "x"), ("a.jpg", "y"), ("b", "7"), ("c", ""), ("d", "")]
    with pytest.raises(vizir.NotFoundError, match='"folders"'):
        truth_from("folder")
    for wrong in (3, {}, {3: "x"}, "a\0"):
        with pytest.raises(vizir.InvalidArgumentError):
            truth_from(wrong)


def test_a_path_through_a_link_is_spelled_as_the_library_does(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    assert pairs(truth_from({tmp_path / "link/a.jpg": "x"})) == [
        (str(tmp_path.resolve() / "real/a.jpg"), "x")
    ]


@pytest.mark.parametrize(
    ("name", "lines"), [("a", MOST_LINES + 1), ("é" * (MOST_TEXT // 6), 2)], ids=["lines", "text"]
)
def test_too_much_is_refused(name, lines):
    with pytest.raises(vizir.InvalidArgumentError, match="limited"):
        Truth("labels", labels=(Labelled(name, "x"),) * lines)


WORDS = st.text('ab é,;"|', min_size=1, max_size=8).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("file", "label"), *rows])
    assert pairs(truth_in(text.getvalue().encode(), "x.csv")) == rows


@given(st.text('a.jpg,;\t\n\r" 01', max_size=40))
def test_any_text_gives_truth_or_a_message(text):
    try:
        truth = truth_in(text.encode(), "x.txt")
    except vizir.InvalidArgumentError as error:
        assert "x.txt" in str(error)
    else:
        assert truth.labels or truth.judgements
