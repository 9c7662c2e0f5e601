import numpy as np
import pytest

import vizir
from tests.support.command import vizir as command
from tests.support.command import vizir_json
from tests.support.rows import random_columns
from vizir.evaluation.quality.metrics import scores_of


@pytest.fixture
def labelled(library):
    names = [f"class-{number % 3}/{number}" for number in range(150)] + ["alone/1"]
    library.add_descriptions(names, random_columns(["edge-histogram"], len(names), clusters=4))
    return library


def test_scores_of_a_worked_ranking():
    scores = scores_of(np.array([True, False, True, False]), relevant=3, k=2)
    assert scores == pytest.approx((1 / 2, 1 / 3, (1 + 2 / 3) / 3))


def test_it_agrees_with_counting_hits(labelled):
    expected = []
    for item in labelled.items():
        folder = item.path.split("/")[0]
        hits = [hit for hit in labelled.search(item, None) if hit.id != item.id]
        if ranks := [rank for rank, hit in enumerate(hits, 1) if hit.path.startswith(folder)]:
            top = sum(rank <= 10 for rank in ranks)
            expected.append((top / 10, top / 49, np.mean([n / rank for n, rank in enumerate(ranks, 1)])))
    result = labelled.evaluate(k=10)
    assert (result.state, result.items, result.classes, result.queries) == ("done", 151, 4, 150)
    scores = result.precision, result.recall, result.mean_average_precision
    assert scores == pytest.approx(np.mean(expected, axis=0))
    assert labelled.evaluations() == [result]


def test_a_sample_follows_its_seed(labelled):
    first, again, other = (labelled.evaluate(sample=20, seed=seed) for seed in (1, 1, 2))
    assert first.answered == 20
    assert first.mean_average_precision == again.mean_average_precision != other.mean_average_precision


@pytest.mark.parametrize("options", [{"k": 0}, {"sample": 0}, {"seed": -1}, {"where": {"tag": "none"}}])
def test_what_cannot_be_evaluated_is_refused(labelled, options):
    with pytest.raises(vizir.InvalidArgumentError):
        labelled.evaluate(**options)
    assert labelled.evaluations() == []


def test_the_command(labelled):
    result = vizir_json("evaluate", "-l", labelled.location, "-k", 5)
    assert result["precision"] == labelled.evaluate(k=5).precision
    table = command("evaluate", "-l", labelled.location, "--list").stdout
    assert table.count(f"{result['mean_average_precision']:.3f}") >= 2
