import numpy as np
import pytest
import pytrec_eval

import vizir
from tests.support.command import vizir_json
from tests.support.rows import random_columns
from vizir.evaluation import trec

NAMES = [f"/my pictures/class {number % 3}/#{number} é\t50%.jpg" for number in range(40)]


@pytest.fixture
def labelled(library):
    columns = random_columns(["edge-histogram"], len(NAMES), clusters=4)
    columns["edge-histogram"][20:] = columns["edge-histogram"][:20]  # So that every hit ties with another.
    library.add_descriptions(NAMES, columns)
    return library


def pytrec_means(run, qrels):
    evaluator = pytrec_eval.RelevanceEvaluator(
        pytrec_eval.parse_qrel(qrels.read_text().splitlines()), {"map", "P.5", "recall.5"}
    )
    scores = evaluator.evaluate(pytrec_eval.parse_run(run.read_text().splitlines())).values()
    return [np.mean([query[name] for query in scores]) for name in ("P_5", "recall_5", "map")]


def means(result):
    return pytest.approx([result.precision, result.recall, result.mean_average_precision])


@pytest.mark.parametrize("options", [{}, {"sample": 7, "seed": 3}, {"measure": "pattern-difference"}])
def test_pytrec_eval_gives_the_same_figures(labelled, tmp_path, options):
    result = labelled.evaluate(k=5, **options)
    assert pytrec_means(*labelled.export_run(tmp_path / "my.run", result)) == means(result)


def test_the_qrels_read_back_as_the_same_truth(labelled, tmp_path):
    result = labelled.evaluate(k=5)
    run, qrels = labelled.export_run(tmp_path / "my.run", result)
    again = labelled.evaluate(k=5, truth=qrels)
    assert not again.unmatched
    assert pytrec_means(run, qrels) == means(again)
    with pytest.raises(vizir.InvalidArgumentError, match="give them again"):
        labelled.export_run(tmp_path / "other", again)
    assert labelled.export_run(tmp_path / "other", again, truth=qrels)[0].read_text() == run.read_text()


def test_another_method_to_a_depth(labelled, tmp_path):
    result = labelled.evaluate(k=5, compare="default:cosine")
    run, qrels = labelled.export_run(tmp_path / "my.run", result, method=1, depth=5)
    assert len(run.read_text().splitlines()) == 40 * 5
    assert pytrec_means(run, qrels)[0] == pytest.approx(result.methods[1].precision.mean)


def test_refusals_write_nothing(labelled, tmp_path, monkeypatch):
    result, out = labelled.evaluate(), tmp_path / "out"
    out.mkdir()
    for file, options in [(out, {}), (out / "no/run", {}), (out / "run", {"method": 1})]:
        with pytest.raises(vizir.InvalidArgumentError):
            labelled.export_run(file, result, **options)
    monkeypatch.setattr(trec, "MOST_LINES", 100)
    with pytest.raises(vizir.InvalidArgumentError, match="limit"):
        labelled.export_run(out / "run", result)
    labelled.remove(NAMES[0])
    with pytest.raises(vizir.InvalidArgumentError, match="changed"):
        labelled.export_run(out / "run", result)
    assert not list(out.iterdir())


def test_the_command_writes_a_run(labelled, tmp_path):
    run = tmp_path / "my.run"
    result = vizir_json("evaluate", "-k", 5, "--run", run, "--library", tmp_path / "library")
    assert pytrec_means(run, tmp_path / "my.run.qrels")[2] == pytest.approx(result["mean_average_precision"])


def test_qrels_that_came_with_no_run_are_kept(labelled, tmp_path):
    (own := tmp_path / "mine.qrels").write_text("a 0 b 2\n")
    with pytest.raises(vizir.InvalidArgumentError, match=r"would replace .*mine\.qrels"):
        labelled.export_run(tmp_path / "mine", labelled.evaluate())
    assert own.read_text() == "a 0 b 2\n"
