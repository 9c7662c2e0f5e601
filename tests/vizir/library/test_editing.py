import shutil

import pytest

import vizir

MEAN = "test-mean"


@pytest.fixture
def named(library):
    library.add_descriptions(["a", "b", "c"], {MEAN: [[0, 0, 0], [0, 0, 1], [1, 1, 1]]})
    return library


def paths(library, **where):
    return sorted(item.path for item in library.items(where))


def test_tags_and_collections(named):
    assert named.tag(["a", "b", "a"], " e\u0301te\u0301 ") == 2
    named.untag("b", "été")
    for collection in ("one", "two"):
        named.add_to_collection(["a", "c"], collection)
    named.remove_from_collection("c", "one")
    assert (named.item("a").tags, named.item("a").collections) == (("été",), ("one", "two"))
    assert (paths(named, tag="été"), paths(named, collection="two")) == (["a"], ["a", "c"])
    assert (named.status().tags, named.status().collections) == ({"été": 1}, {"one": 1, "two": 2})


def test_one_unknown_item_stops_the_whole_edit(named):
    with pytest.raises(vizir.NotFoundError, match="typo"):
        named.remove(["a", "typo"])
    with pytest.raises(vizir.NotFoundError, match="typo"):
        named.tag(["a", "typo"], "x")
    assert (len(named), named.status().tags) == (3, {})


def test_a_removed_item_leaves_search_and_takes_its_tags(named):
    named.tag("a", "gone")
    assert named.remove([named.item("a"), named.item("b").id]) == 2
    assert [hit.path for hit in named.search("c")] == ["c"]
    named.add_descriptions(["a"], {MEAN: [[0, 0, 0]]})
    assert named.item("a").tags == ()


def test_removing_one_copy_keeps_the_item_and_thumbnails_follow_their_items(library, photos):
    copy = shutil.copy(photos / "00.png", photos / "copy.png")
    library.index(photos, MEAN)
    assert (library.remove(photos / "00.png"), library.item(copy).paths) == (0, (str(copy),))
    thumbnail = library.thumbnail(copy)
    next(library.folder.rglob(f"{library.item(copy).id}.jpg")).write_bytes(thumbnail[:50])
    assert library.thumbnail(copy) == thumbnail
    assert (library.remove(photos), library.status().folders) == (12, [])
    assert not list(library.folder.rglob("*.jpg"))


def test_schemes_are_saved_nested_and_protected(named):
    named.save_scheme("inner", {MEAN: 2})
    named.save_scheme("outer", ["inner"])
    assert [hit.path for hit in named.search("a", descriptors="outer")] == ["a", "b", "c"]
    for name, weights in [("inner", "outer"), (MEAN, "inner"), ("Bad Name", MEAN), ("new", "unknown")]:
        with pytest.raises(vizir.InvalidArgumentError):
            named.save_scheme(name, weights)
    with pytest.raises(vizir.InvalidArgumentError, match="part of outer"):
        named.delete_scheme("inner")
    named.delete_scheme("outer")
    with pytest.raises(vizir.NotFoundError):
        named.delete_scheme("outer")
    with vizir.open(named.folder) as reopened:
        assert reopened.schemes()["inner"].weights == {MEAN: 2} and "outer" not in reopened.schemes()


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (["a", "a"], [[0] * 3] * 2),
        ([""], [[0] * 3]),
        (["a"], [[0] * 3] * 2),
        (["a"], [[2] * 3]),
        (["a"], [[0]]),
    ],
)
def test_bad_descriptions_are_refused(library, names, rows):
    with pytest.raises(vizir.InvalidArgumentError):
        library.add_descriptions(names, {MEAN: rows})
    assert len(library) == 0
