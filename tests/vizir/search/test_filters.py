import datetime as dt
import os
from pathlib import Path

import pytest

import vizir
from tests.support.pictures import draw, pixels
from vizir.search.where import where_from


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Picture n lies in a/ or ab/ by parity, is 40 + n pixels wide, and dates from the end of month n + 1."""
    folder = tmp_path_factory.mktemp("filters")
    for n in range(10):
        path = draw(folder / ("a", "ab")[n % 2] / f"{n}.bmp", n, (40 + 4 * n, 30))
        moment = (dt.datetime(2021, n + 2, 1) - dt.timedelta(seconds=1)).timestamp()
        os.utime(path, (moment, moment))
    with vizir.open(folder / "library") as library:
        library.index([folder / "a", folder / "ab"], "test-mean")
        library.add_descriptions(["10"], {"test-mean": [[0, 0, 0]]})
        library.tag([folder / "a", folder / "ab" / "1.bmp"], "x")
        library.tag(folder / "ab", "y")
        library.add_to_collection(folder / "a" / "4.bmp", "one")
        library.add_to_collection([folder / "a" / "4.bmp", "10"], "two")
        (folder / "ab" / "9.bmp").unlink()
        library.index(folder / "ab", "test-mean")
        yield library, folder


@pytest.mark.parametrize(
    ("where", "numbers"),
    [
        ({"folder": "a"}, [0, 2, 4, 6, 8]),
        ({"folder": ["ab/", "nowhere"], "missing": False}, [1, 3, 5, 7]),
        ({"missing": True}, [9]),
        ({"tag": ["x", "y"]}, [1]),
        ({"tag": "unused"}, []),
        ({"collection": ["one", "two"]}, [4, 10]),
        ({"kind": "Description"}, [10]),
        ({"date": "2021-03"}, [2]),
        ({"date": "..2021/2"}, [0, 1]),
        ({"date": (dt.date(2021, 9, 30), None)}, [8, 9]),
        ({"date": 2020}, []),
        ({"width": "44..52", "height": 30}, [1, 2, 3]),
        ({"size": "6.5kB..", "folder": "a"}, [8]),
    ],
)
def test_filters_apply_before_the_best_are_taken(indexed, where, numbers, monkeypatch):
    library, folder = indexed
    monkeypatch.chdir(folder)
    expected = [hit for hit in library.search(pixels(0)) if int(Path(hit.path).stem) in numbers]

    assert len(expected) == len(numbers)
    assert library.search(pixels(0), 3, where=where) == expected[:3]
    assert [item.id for item in library.items(where)] == sorted(hit.id for hit in expected)


@pytest.mark.parametrize("spelling", ["2021-06-30", "2021/6/30", "2021:06:30", " 2021.06.30 ", "20210630"])
def test_a_day_may_be_spelled_in_several_ways(spelling):
    assert where_from({"date": spelling}).date == (1625011200, 1625097599)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"date": "01/02/2024"}, "Write the year first"),
        ({"date": "2021-13"}, "Cannot read the date"),
        ({"date": "2022..2021"}, "ends before it begins"),
        ({"size": "big"}, "Cannot read the size"),
        ({"size": "1..2..3"}, "not a range"),
        ({"tags": "x"}, "Did you mean 'tag'"),
        ({"kind": "sound"}, "no kind named"),
        ("folder", "takes a dictionary"),
    ],
)
def test_a_bad_filter_is_named(where, message):
    with pytest.raises(vizir.InvalidArgumentError, match=message):
        where_from(where)
