import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import vizir
from vizir.descriptors.catalogue import find_descriptor
from vizir.measures.calibration import Calibration
from vizir.measures.catalogue import bind_measure
from vizir.search.feedback import MODELS
from vizir.search.query import Example

COLORS = {
    "red": (250, 0, 0),
    "green": (0, 250, 0),
    "blue": (0, 0, 250),
    "yellow": (250, 250, 0),
    "cyan": (0, 250, 250),
    "magenta": (250, 0, 250),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colors")
    for name, color in COLORS.items():
        Image.new("RGB", (64, 64), color).save(folder / f"{name}.png")
    return folder


@pytest.fixture(scope="module")
def colors(folder, tmp_path_factory):
    with vizir.open(tmp_path_factory.mktemp("library")) as library:
        library.index(folder, ["color-layout", "test-apart"])
        yield library


def names(hits):
    return [hit.path.rpartition("/")[2].removesuffix(".png") for hit in hits]


def test_words_find_their_descriptor_and_spread_the_distances(colors):
    hits = colors.search(text="red")
    assert (names(hits)[0], names(hits)[-1]) == ("red", "cyan")
    assert hits[0].distance < 0.45 < 0.55 < hits[-1].distance
    assert (list(hits[0].parts), list(hits.notes)) == (["test-apart"], [])
    assert colors.search(text="red", shortcuts=False) == hits


@pytest.mark.parametrize("model", [None, *MODELS])
def test_words_and_pictures_both_count_in_every_model(colors, folder, model):
    assert names(colors.search(text="red", model=model))[0] == "red"
    with_red, with_blue = (
        names(colors.search(folder / "green.png", text=word, model=model)) for word in ("red", "blue")
    )
    assert with_red.index("yellow") < with_red.index("cyan")
    assert with_blue.index("cyan") < with_blue.index("yellow")
    assert with_red.index("yellow") < with_red.index("magenta")
    for unlike in (folder / "green.png", Example(text="green")):
        found = names(colors.search(folder / "red.png", text="red", unlike=unlike, model=model))
        assert found.index("magenta") < found.index("yellow")


def test_chosen_descriptors_serve_the_picture_and_the_words_get_their_own(colors, folder):
    hits = colors.search(folder / "green.png", text="red", descriptors="color-layout", coordinates=True)
    alone = {hit.id: hit.distance for hit in colors.search(text="red")}
    for hit in hits:
        assert hit.coordinates["test-apart"] == pytest.approx(alone[hit.id], abs=1e-6)
        assert hit.distance == pytest.approx(np.mean(list(hit.coordinates.values())), abs=1e-6)
    assert "need a picture" in colors.search(text="red", descriptors="color-layout").notes[0]


def test_a_condition_measures_from_words(colors, folder):
    hits = colors.search(
        folder / "green.png", neutral=Example(text="red"), condition="test-apart to #2 < 0.5"
    )
    assert set(names(hits)) == {"red", "yellow", "magenta"}
    assert list(hits[0].parts) == ["color-layout"]
    assert names(colors.search(text="red", model="cubes"))[0] == "red"
    assert names(colors.search(text="red", rerank=True))[0] == "red"


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "empty"), (" \n", "empty"), ("a" * 1001, "at most"), ("\udcff", "Unicode"), (["a"], "one string")],
)
def test_bad_words_are_refused(colors, text, message):
    with pytest.raises(vizir.InvalidArgumentError, match=message):
        colors.search(text=text)


def test_a_library_without_words_says_how_to_index(library, folder):
    library.index(folder, "color-layout")
    with pytest.raises(vizir.InvalidArgumentError, match="vizir index PATH -d text"):
        library.search(text="red")


@given(st.integers(0, 1000))
def test_the_measure_ranks_by_cosine_around_one(seed):
    descriptor = find_descriptor("test-apart")
    words, *others = np.random.default_rng(seed).uniform(-0.5, 0.5, (41, descriptor.length))
    rows = np.array(others, np.float32) + np.sign(words, dtype=np.float32) * 0.2
    measure = bind_measure(descriptor, "from-words", lambda _: Calibration.of(descriptor, rows))
    logarithms = np.log(measure.distances(words, rows))
    assert np.corrcoef(logarithms, rows @ words / np.linalg.norm(rows, axis=1))[0, 1] < -0.99999
    assert abs(logarithms.mean()) < 0.05
    assert np.isfinite(measure.distances(0 * words, 0 * rows)).all()


def test_long_words_come_with_a_note(colors):
    assert "only the start" in colors.search(text="red " * 60).notes[0]
