import numpy as np
import pytest

import vizir
from tests.support.classes import COLORS, EDGES, GRADIENTS, add_classes
from tests.support.clips import write_cuts
from tests.support.command import vizir as command
from vizir.descriptors.catalogue import find_descriptor
from vizir.evaluation.truth.records import Truth
from vizir.evaluation.truth.resolving import relevance_of
from vizir.evaluation.tuning import candidates
from vizir.evaluation.tuning.sampling import drawn
from vizir.serial import to_json

LOPSIDED = {EDGES: 1.5, COLORS: 1.5, GRADIENTS: 0.6}  # The default scheme lacks the gradients.


def scores(tuning):
    return {contender.name: contender.mean_average_precision for contender in tuning.contenders}


def test_the_figures_are_those_that_evaluate_gives(library):
    add_classes(library, LOPSIDED)
    tuning = library.tune(save_as="mine")
    assert (tuning.recommended, tuning.parts[0].descriptor) == ("tuned", GRADIENTS)
    before, after = (library.evaluate(name).mean_average_precision for name in ("default", "mine"))
    assert scores(tuning)["default"] == pytest.approx(before, abs=1e-4)
    assert scores(tuning)["scales"] == pytest.approx(after, abs=0.05)
    assert after > before + 0.2
    assert library.assessments(vizir.Tuning) == [tuning]


@pytest.mark.parametrize("seed", range(3))
def test_labels_that_mean_nothing_give_no_tuned_scheme(library, seed):
    add_classes(library, dict.fromkeys(LOPSIDED, 1000), seed=seed)
    tuning = library.tune()
    assert tuning.recommended == tuning.best_built_in
    assert "did not clearly beat" in " ".join(tuning.report().conclusions)


def test_a_better_built_in_scheme_is_recommended_and_can_become_the_default(library):
    add_classes(library, {EDGES: 5, COLORS: 0.7})
    tuning = library.tune(EDGES, save_as="default")
    assert (tuning.descriptors, tuning.recommended) == ((EDGES,), "color")
    assert library.evaluate().mean_average_precision == pytest.approx(scores(tuning)["color"], abs=1e-4)


def test_another_scheme_is_replaced_only_on_request(library):
    add_classes(library, LOPSIDED, classes=6)
    library.save_scheme("mine", EDGES)
    with pytest.raises(vizir.InvalidArgumentError, match="different scheme"):
        library.tune(save_as="mine")
    assert library.schemes()["mine"].weights == {EDGES: 1}
    assert library.tune(save_as="mine", replace=True).scheme == library.schemes()["mine"]


def test_a_measure_that_ties_others_with_the_example_is_not_eligible(library, monkeypatch):
    monkeypatch.setattr(candidates, "GENERAL", ("euclidean", "co-occurrence", "correlation"))
    rows = np.repeat(np.arange(20)[:, None] * 10, 64, axis=1)  # Flat rows have no correlation.
    library.add_descriptions([str(row) for row in range(20)], {COLORS: rows})
    bench, descriptor = library.workbench(), find_descriptor(COLORS)
    table = bench.table([item.id for item in library.items()], [descriptor])
    found = candidates.candidates_for(bench, table, np.arange(20), descriptor)
    assert [candidate.measure for candidate in found] == ["mpeg7", "euclidean"]


@pytest.mark.parametrize(("classes", "size", "by_class"), [(600, 2, True), (4, 300, False)])
def test_a_sample_has_things_to_find_and_even_folds(library, classes, size, by_class):
    add_classes(library, {EDGES: 1}, classes, size)
    random = np.random.default_rng(0)
    sample = drawn(relevance_of(library.workbench().census(vizir.Where()), Truth()), 100, 1, random)
    assert len(set(sample.ids)) == 100
    assert len(sample.queries) >= 98
    assert sample.splits_classes == by_class
    folds = sample.folds(5, random)
    assert np.ptp(np.bincount(folds)) <= 2
    assert {len(set(folds[sample.classes == label])) for label in sample.classes[sample.queries]} == {
        1 if by_class else 5
    }
    visible = sample.visible(folds != 0)
    assert visible.any()
    assert not visible[:, folds == 0].any()
    assert not visible[folds[sample.queries] == 0].any()


def test_identical_rows_missing_descriptors_and_video_do_no_harm(library, tmp_path):
    names = [f"class-{row // 4}/{row}" for row in range(16)]
    library.add_descriptions(names, {EDGES: np.ones((16, 80), int)})
    library.add_descriptions(names[:3], {COLORS: np.ones((3, 64), int)})
    (folder := tmp_path / "clips").mkdir()
    write_cuts(folder / "clip.mp4")
    library.index(folder, EDGES)
    tuning = library.tune()
    assert not tuning.is_new
    tuning.save(tmp_path / "report.html")
    assert "NaN" not in to_json(tuning)


def test_too_few_labels_are_refused(library):
    add_classes(library, {EDGES: 1}, classes=1, size=3)
    with pytest.raises(vizir.InvalidArgumentError, match="at least 10"):
        library.tune()


@pytest.mark.parametrize(
    "options", [{"folds": 1}, {"folds": 11}, {"sample": 5}, {"sample": 10**6}, {"seed": -1}]
)
def test_bad_options_are_refused(library, options):
    with pytest.raises(vizir.InvalidArgumentError, match=next(iter(options))):
        library.tune(**options)


def test_the_command_reads_labels_saves_and_reports(tmp_path):
    with vizir.open(location := tmp_path / "library") as library:
        names = add_classes(library, LOPSIDED)
    (labels := tmp_path / "labels.csv").write_text(
        "".join(f"{name},{name.split('/')[0]}\n" for name in names)
    )
    result = command(
        "tune", "-l", location, "--truth", labels, "--save-as", "mine", "-o", tmp_path / "r.html"
    )
    assert "Use the tuned scheme" in result.stdout
    assert "Folds split the classes" in (tmp_path / "r.html").read_text()
    with vizir.open(location) as library:
        assert GRADIENTS in library.schemes()["mine"].weights
        assert not library.assessments(vizir.Tuning)[0].options.truth.labels
