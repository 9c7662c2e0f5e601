import json

import numpy as np
import pytest

import vizir
from tests.support.clips import write_cuts
from tests.support.command import vizir as command
from tests.support.rows import fill

EDGES, COLORS, GRADIENTS = "edge-histogram", "color-structure", "gradient-histogram"
NAMES = [f"class-{row // 5}/{row}" for row in range(300)]


def grouped(length, high, noise, seed):
    random = np.random.default_rng(seed)
    rows = np.repeat(random.uniform(0, 1, (60, length)), 5, axis=0) + random.normal(0, noise, (300, length))
    return (rows.clip(0, 1) * high).round().astype(int)


@pytest.fixture
def lopsided(library):
    """Only the gradients, which the default scheme lacks, tell the classes well."""
    columns = {EDGES: grouped(80, 7, 0.8, 0), COLORS: grouped(64, 255, 0.8, 1)}
    library.add_descriptions(NAMES, {**columns, GRADIENTS: grouped(128, 255, 0.05, 2)})
    return library


def ratings(advice):
    return {rating.descriptor: rating for rating in advice.ratings}


def warned(advice):
    return {caution.about: caution.descriptors for caution in advice.warnings}


def test_the_recommended_scheme_beats_the_default_where_one_descriptor_stands_out(lopsided):
    advice = lopsided.advise(save_as="advised")
    assert advice.is_new
    assert advice.ratings[0].descriptor == next(iter(advice.scheme.weights)) == GRADIENTS
    assert lopsided.schemes()["advised"] == advice.scheme
    before, after = (lopsided.evaluate(name).mean_average_precision for name in ("default", "advised"))
    assert after > before + 0.2
    assert lopsided.assessments(vizir.Advice) == [advice]


def test_the_default_stays_where_the_descriptors_are_alike(library):
    library.add_descriptions(NAMES, {EDGES: grouped(80, 7, 0.2, 0), COLORS: grouped(64, 255, 0.2, 1)})
    advice = library.advise()
    assert not advice.is_new
    assert not advice.warnings
    assert advice.scheme.weights == pytest.approx({COLORS: 0.6, EDGES: 0.4})
    assert advice.report().conclusions[0].startswith("Keep the default")


def test_sharp_groups_that_no_other_descriptor_confirms_get_no_weight(lopsided):
    shuffled = np.random.default_rng(0).permutation(grouped(35, 15, 0.01, 3))
    lopsided.add_descriptions(NAMES, {"region-shape": shuffled, EDGES: grouped(80, 7, 0.3, 0)})
    advice = lopsided.advise()
    assert warned(advice)["unconfirmed"] == ("region-shape",)
    assert advice.is_new
    assert "region-shape" not in advice.scheme.weights


def test_a_descriptor_that_most_items_lack_is_rated_on_the_rest_and_gets_no_weight(lopsided):
    lopsided.add_descriptions(NAMES[:100], {"region-shape": grouped(35, 15, 0.01, 3)[:100]})
    advice = lopsided.advise()
    rating = ratings(advice)["region-shape"]
    assert (rating.coverage, rating.weight) == (pytest.approx(1 / 3), 0)
    assert rating.agreement > 0.1
    assert warned(advice)["lacking"] == ("region-shape",)


def test_the_measures_and_scales_of_a_saved_default_are_kept(lopsided):
    lopsided.save_scheme("default", [EDGES, GRADIENTS], {GRADIENTS: "euclidean"}, {GRADIENTS: 2})
    scheme = lopsided.advise().scheme
    assert (scheme.measures, scheme.scales) == ({GRADIENTS: "euclidean"}, {GRADIENTS: 2})


def test_descriptors_and_a_filter_narrow_it(lopsided):
    lopsided.tag(NAMES[:60], "some")
    advice = lopsided.advise([EDGES, COLORS], where={"tag": "some"})
    assert (advice.items, ratings(advice).keys()) == (60, {EDGES, COLORS})


def test_a_different_scheme_is_only_replaced_when_asked(lopsided):
    lopsided.save_scheme("mine", EDGES)
    for name in ("mine", "texture"):
        with pytest.raises(vizir.InvalidArgumentError, match="different scheme"):
            lopsided.advise(save_as=name)
    assert lopsided.schemes()["mine"].weights == {EDGES: 1}
    lopsided.advise(save_as="mine", replace=True)
    assert lopsided.advise(save_as="mine").scheme == lopsided.schemes()["mine"]
    assert lopsided.advise(save_as="default").scheme == lopsided.schemes()["default"]


@pytest.mark.parametrize(
    "options", [{"k": 1}, {"k": 10**6}, {"seed": -1}, {"save_as": "No Name"}, {"save_as": EDGES}]
)
def test_bad_options_are_refused_before_the_work(lopsided, options):
    with pytest.raises(vizir.InvalidArgumentError):
        lopsided.advise(**options)
    assert not lopsided.assessments(vizir.Advice)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_it_needs_three_items(library, count):
    if count:
        fill(library, [EDGES], count)
    with pytest.raises(vizir.InvalidArgumentError, match="at least 3 items"):
        library.advise()


@pytest.mark.parametrize(("count", "about"), [(3, "few-items"), (60, "uniform")])
def test_identical_items_give_a_warning_and_a_report(library, tmp_path, count, about):
    library.add_descriptions(
        NAMES[:count], {EDGES: np.ones((count, 80), int), COLORS: np.ones((count, 64), int)}
    )
    advice = library.advise()
    assert about in warned(advice)
    assert not advice.is_new
    assert [rating.r_k for rating in advice.ratings] == [None, None]
    advice.save(tmp_path / "advice.html")
    assert "Keep the default" in (tmp_path / "advice.html").read_text()


def test_a_video_counts_as_one_item(library, photos):
    write_cuts(photos / "film.mp4")
    library.index(photos, ["default", "camera-motion"], workers=1)
    advice = library.advise()
    assert advice.items == 13
    assert ratings(advice)[EDGES].coverage == 1
    assert "camera-motion" in warned(advice)["lacking"]


def test_the_command_reports_and_saves(lopsided, tmp_path):
    advise = "advise", "--library", tmp_path / "library"
    page, sheet = tmp_path / "advice.html", tmp_path / "advice.csv"
    printed = command(*advise, "--save-as", "mine", "-o", page, "-o", sheet).stdout
    assert f"led by {GRADIENTS}" in printed
    assert page.read_text().count("<img") == 2
    assert sheet.read_text().splitlines()[1].startswith(f'"{GRADIENTS}"')
    refused = command(*advise, "-d", EDGES, "--save-as", "mine", "--json", code=1)
    assert "--replace" in refused.stderr
    assert json.loads(refused.stdout)["scheme"]["weights"] == {EDGES: 1}
    assert GRADIENTS in lopsided.schemes()["mine"].weights
