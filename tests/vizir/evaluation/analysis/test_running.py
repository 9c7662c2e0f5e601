"""`Library.analyze` on rows whose structure was planted."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster

import vizir
from tests.support.clips import write_cuts
from tests.support.pictures import draw
from vizir.maps.som import positions
from vizir.serial import to_json


@pytest.fixture
def random():
    return np.random.default_rng(0)


def add(library, first=0, **columns):
    """Rows of about unit variance, under the descriptors `test-columns(role=...)`."""
    for role, rows in columns.items():
        names = [f"item-{first + number}" for number in range(len(rows))]
        descriptor = f"test-columns(role='{role}', size={rows.shape[1]})"
        library.add_descriptions(names, {descriptor: np.clip(0.5 + rows / 12, 0, 1)})


def by_role(analysis):
    return {result.descriptor.split("'")[1]: result for result in analysis.descriptors}


def said(analysis):
    return " ".join(analysis.report().conclusions)


def mixed(rows, size, random):
    return rows @ random.normal(size=(rows.shape[1], size)) / np.sqrt(rows.shape[1])


def test_planted_factors_are_found_by_every_method(library, random):
    groups = np.repeat(range(4), [9, 7, 5, 3])
    rows = random.normal(size=(600, 4))[:, groups] + random.normal(0, 0.3, (600, 24))
    add(library, planted=np.c_[rows, np.zeros((600, 2))])

    analysis = library.analyze()

    (result,), summary = analysis.descriptors, analysis.together
    assert summary == result.summary
    assert (summary.length, summary.varying, summary.factors, summary.redundancy) == (26, 24, 4, 6)
    assert summary.chance_redundancy == pytest.approx(2, abs=0.25)
    assert summary.sensitivity == pytest.approx(np.sqrt(1.09) / 12, rel=0.05)
    assert [element.factor for element in result.elements] == [*groups, None, None]
    assert min(element.loading for element in result.elements[:24]) > 0.9
    assert [f.variance for f in analysis.factors] == pytest.approx(np.bincount(groups) / 24 / 1.09, abs=0.02)
    same_group = groups[:, None] == groups
    tree = [(merge.left, merge.right, merge.distance, 2) for merge in summary.dendrogram]
    clusters = fcluster(tree, 0.5, "distance")
    assert ((clusters[:, None] == clusters) == same_group).all()
    places = positions(analysis.map_side, analysis.map_side)[[e.cell for e in result.elements[:24]]]
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    assert apart[~same_group].min() > 0
    assert apart[same_group].mean() < apart[~same_group].mean() / 2


def test_noise_in_few_items_is_not_called_redundant(library, random):
    add(library, noise=random.normal(size=(30, 200)))
    analysis = library.analyze()
    assert analysis.together.redundancy > 6
    assert "That means little" in said(analysis)


def test_mixtures_and_independent_rows(library, random):
    a, b, own = random.normal(size=(3, 800, 10))
    half = np.c_[b[:, :7], own[:, :3]]
    add(
        library, a=a, b=b, both=mixed(np.c_[a, b], 6, random), half=half, noise=random.normal(size=(800, 300))
    )

    found = by_role(library.analyze())

    assert (found["both"].verdict, found["half"].verdict) == ("repeats", "partly-new")
    assert found["both"].explained > 0.97
    assert found["both"].explained_by[found["a"].descriptor] == pytest.approx(0.5, abs=0.15)
    assert found["half"].explained == pytest.approx(0.7, abs=0.03)
    assert (found["noise"].verdict, found["noise"].explained < 0.01) == ("new", True)


def test_few_items_neither_hide_a_copy_nor_invent_one(library, random):
    original, noise, unmixed = random.normal(size=(3, 40, 100))
    add(library, original=original, copy=-original[:, ::-1], noise=noise, unmixed=unmixed)
    add(library, remix=mixed(unmixed, 100, random), short=random.normal(size=(40, 4)))

    analysis = library.analyze()

    found = by_role(analysis)
    assert (found["copy"].verdict, found["copy"].explained > 0.99) == ("repeats", True)
    assert found["noise"].explained < 0.05  # Without cross-validation it would be 1.
    assert (found["remix"].verdict, found["short"].verdict) == ("unknown", "new")
    assert "too few different items" in said(analysis)


def test_repeated_items_do_not_predict_themselves(library, random):
    a, b = np.tile(random.normal(size=(2, 30, 60)), (1, 5, 1))
    add(library, a=a, b=b)
    analysis = library.analyze()
    assert analysis.together.distinct == 0.2
    assert all(result.explained < 0.05 for result in analysis.descriptors)


def test_a_plugin_that_copies_another_on_real_pictures(library, tmp_path):
    for seed in range(30):
        draw(tmp_path / "pictures" / f"{seed}.png", seed)
    library.index(tmp_path / "pictures", descriptors=["test-mean", "test-negative"])

    analysis = library.analyze()

    assert [result.verdict for result in analysis.descriptors] == ["repeats", "repeats"]
    assert "test-negative (100%, most of it from test-mean)" in said(analysis)
    assert "one at a time" in said(analysis)


def test_a_descriptor_is_judged_on_the_items_that_have_it(library, random):
    rows = random.normal(size=(500, 8))
    add(library, whole=rows, copy=rows[:60], own=random.normal(size=(100, 3)), rare=rows[:2])

    analysis = library.analyze()

    found = by_role(analysis)
    assert {role: result.summary.items for role, result in found.items()} == {
        "whole": 500,
        "copy": 60,
        "own": 100,
    }
    assert (found["copy"].verdict, found["own"].verdict, found["whole"].verdict) == ("repeats", "new", "new")
    assert "role='rare'" in analysis.notes[0]


def test_long_rows_are_examined_in_part(library, random, monkeypatch):
    monkeypatch.setattr("vizir.evaluation.analysis.sampling.MOST_ELEMENTS", 256)
    long = mixed(random.normal(size=(120, 5)), 8192, random)
    add(library, long=long, copy=long, short=random.normal(size=(120, 6)))

    analysis = library.analyze()

    found = by_role(analysis)
    assert (analysis.together.length, analysis.together.examined) == (16_390, 256)
    assert (found["short"].summary.examined, found["long"].summary.factors) == (6, 5)
    assert (found["copy"].verdict, found["short"].verdict) == ("repeats", "new")
    last = found["long"].elements[-1]
    assert last.deviation == pytest.approx(long[:, last.number].std() / 12, abs=1e-3)
    assert len(to_json(analysis)) < 125_000  # An eighth of the elements, and of a megabyte.


def test_the_seed_draws_the_sample_and_results_are_stored(library, random):
    add(library, a=random.normal(size=(300, 5)), b=random.normal(size=(300, 5)))
    steps = []
    first = library.analyze(sample=50, seed=1, progress=steps.append)
    again, other = (library.analyze(sample=50, seed=seed) for seed in (1, 2))

    assert (first.together.items, first.population) == (50, 300)
    assert first.descriptors == again.descriptors != other.descriptors
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert [step.state for step in steps[-2:]] == ["running", "done"]
    assert library.assessments(vizir.Analysis) == [first, again, other]
    assert [r.descriptor for r in library.analyze(first.descriptors[1].descriptor).descriptors] == [
        first.descriptors[1].descriptor
    ]


def test_a_video_counts_by_its_shots(library, photos):
    write_cuts(photos / "film.mp4")
    library.index(photos, descriptors=["test-mean", "test-motion"])
    analysis = library.analyze()
    assert analysis.population == 12 + 3
    assert {r.descriptor: r.summary.items for r in analysis.descriptors} == {
        "test-mean": 15,
        "test-motion": 3,
    }


@pytest.mark.parametrize(
    "columns",
    [
        {"same": np.zeros((30, 4))},
        {"three": np.eye(3), "more": np.eye(3)},
        {"single": np.arange(25.0)[:, None] / 9, "same": np.zeros((25, 2))},
        {"single": np.arange(25.0)[:, None] / 9, "spike": np.eye(25)[:, :1], "same": np.zeros((25, 2))},
    ],
)
def test_odd_collections_give_a_whole_report(library, tmp_path, columns):
    add(library, **columns)
    analysis = library.analyze()
    analysis.save(tmp_path / "report.html")
    assert library.assessments(vizir.Analysis) == [analysis]  # NaN would differ from itself.
    assert "Every element" in (tmp_path / "report.html").read_text()
    if "same" in columns:
        assert by_role(analysis)["same"].verdict == "constant"
        assert ("never change" if len(columns) > 1 else "no search can tell them apart") in said(analysis)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_items(library, count):
    if count:
        add(library, a=np.eye(count))
    with pytest.raises(vizir.InvalidArgumentError, match=f"3 items or more, not {count}"):
        library.analyze()


@pytest.mark.parametrize(
    "options", [{"sample": 2}, {"sample": 20_001}, {"sample": 3.5}, {"seed": -1}, {"descriptors": "symmetry"}]
)
def test_bad_options(library, options):
    add(library, a=np.eye(5))
    with pytest.raises(vizir.InvalidArgumentError):
        library.analyze(**options)
