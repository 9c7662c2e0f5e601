import csv

import numpy as np
import pytest

import vizir
from tests.support.clips import write_cuts
from tests.support.command import vizir as command
from tests.support.command import vizir_json
from tests.support.pictures import draw
from tests.support.rows import random_columns
from vizir.evaluation.quality.method_text import methods_from
from vizir.evaluation.quality.records import Method
from vizir.measures.catalogue import MEASURES
from vizir.store.records import Change, Document


@pytest.fixture
def labelled(library):
    names = [f"class-{number % 3}/{number}" for number in range(150)] + ["alone/1"]
    library.add_descriptions(names, random_columns(["edge-histogram"], len(names), clusters=4))
    return library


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


@pytest.mark.parametrize(
    "options",
    [
        {"k": 0},
        {"sample": 0},
        {"seed": -1},
        {"where": {"tag": "none"}},
        {"rounds": 11},
        {"rounds": 5, "marks": 500},
        {"model": "svm"},
        {"model": "none", "rounds": 1},
        {"compare": "colour"},
        {"compare": "default:none"},
        {"compare": "default:rerank=deep"},
        {"compare": "default:rerank=99999"},
        {"compare": [3]},
        {"compare": {"weights": "color"}},
        {"compare": {"measure": 3}},
    ],
)
def test_what_cannot_be_evaluated_is_refused(labelled, options):
    with pytest.raises(vizir.InvalidArgumentError):
        labelled.evaluate(**options)
    assert labelled.evaluations() == []


def test_the_command(labelled):
    result = vizir_json("evaluate", "-l", labelled.location, "-k", 5)
    assert result["precision"] == labelled.evaluate(k=5).precision
    table = command("evaluate", "-l", labelled.location, "--list").stdout
    assert table.count(f"{result['mean_average_precision']:.3f}") >= 2


@pytest.fixture
def telling(library):
    """Edge Histogram tells the ten classes apart, and Color Layout is noise."""
    random = np.random.default_rng(0)
    classes = np.arange(120) % 10
    edges = (random.integers(0, 8, (10, 80))[classes] + random.integers(-7, 8, (120, 80))).clip(0, 7)
    columns = random_columns(["color-layout"], 120) | {"edge-histogram": edges}
    library.add_descriptions([f"class-{label}/{row}" for row, label in enumerate(classes)], columns)
    return library


def test_methods_side_by_side_score_as_they_do_alone(telling):
    same = {"descriptors": {"color-layout": 3}}
    result = telling.evaluate("color-layout", compare=["edge-histogram:cosine", same, "color-layout"])
    first, better, equal = result.methods
    alone = telling.evaluate("edge-histogram", measure="cosine")
    assert better.mean_average_precision.mean == alone.mean_average_precision
    assert first.mean_average_precision.mean == result.mean_average_precision
    assert better.gain.mean == pytest.approx(alone.mean_average_precision - result.mean_average_precision)
    assert 0 < better.gain.low < better.gain.mean < better.gain.high
    assert (first.p_value, better.p_value, equal.p_value) == (None, 2 * 2 / 2**10, 1)
    assert better.anmrr.mean < first.anmrr.mean
    assert better.clusters < first.clusters
    assert "beats it by more than chance" in result.report().conclusions[1]


def test_each_measure_on_each_descriptor(telling, tmp_path):
    result = telling.evaluate(each_descriptor=True, each_measure=True, sample=10)
    names = {method.name for method in result.methods}
    assert names > {f"{d}:{m}" for d in ("color-layout", "edge-histogram") for m in MEASURES.entry_points}
    result.save(tmp_path / "all.html")
    result.save(tmp_path / "all.csv")
    assert "each measure on each descriptor" in (tmp_path / "all.html").read_text()
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 1 + len(names)


def test_feedback_agrees_with_a_user_who_searches(telling):
    def others(marked, **options):
        like = [item for item in marked if item.path[:7] == marked[0].path[:7]]
        unlike = [item for item in marked if item not in like]
        hits = telling.search(like, None, unlike=unlike, descriptors="color-layout", **options)
        return [items[hit.id] for hit in hits if hit.id != marked[0].id]

    def average_precision(query, ranked, without=()):
        rest = [item for item in ranked if item not in without]
        ranks = [rank for rank, item in enumerate(rest, 1) if item.path[:7] == query.path[:7]]
        return np.mean([n / rank for n, rank in enumerate(ranks, 1)])

    items, expected = {item.id: item for item in telling.items()}, []
    for query in items.values():
        marked = [query]
        first = ranked = others(marked)
        for _ in range(2):
            marked += [item for item in ranked if item not in marked][:4]
            ranked = others(marked, model="rocchio")
        views = (ranked, ()), (ranked, marked), (first, marked)
        expected.append([average_precision(query, *view) for view in views])
    last = telling.evaluate("color-layout", model="rocchio", rounds=2, marks=4).methods[0].rounds[1]
    assert (last.full.mean, last.residual.mean, last.unaided) == pytest.approx(np.mean(expected, axis=0))


def test_two_items_leave_nothing_to_find_after_a_round(library, tmp_path):
    library.add_descriptions(["a/1", "a/2"], random_columns(["edge-histogram"], 2))
    result = library.evaluate(compare="edge-histogram:rerank", rounds=2)
    assert [(r.full.mean, r.residual) for r in result.methods[0].rounds] == [(1, None)] * 2
    result.save(tmp_path / "two.html")
    assert "nothing is left to find" in (tmp_path / "two.html").read_text()


def test_a_query_without_descriptors_finds_nothing(telling):
    telling.add_descriptions(["class-0/bare"], random_columns(["edge-histogram"], 1))
    assert "finding nothing: color-layout (1)" in " ".join(telling.evaluate("color-layout").notes)
    assert "finding nothing: color-layout (1)" in " ".join(telling.evaluate(each_descriptor=True).notes)


def test_items_that_a_method_cannot_find_are_counted(library, tmp_path):
    for seed in range(5):
        draw(tmp_path / "photos" / "ab"[seed % 2] / f"{seed}.png", seed)
    library.index(tmp_path / "photos" / "a", descriptors=["color-layout", "edge-histogram"])
    library.index(tmp_path / "photos" / "b", descriptors="color-layout")
    assert "never found" not in " ".join(library.evaluate("color-layout").notes)
    notes = library.evaluate("color-layout", compare="edge-histogram").notes
    assert "lowers its scores: edge-histogram (2)." in " ".join(notes)


def test_a_video_counts_as_one_item(library, tmp_path):
    for name, seed in ("one", 1), ("two", 5):
        (folder := tmp_path / "films" / name).mkdir(parents=True)
        write_cuts(folder / "short.mp4", (seed,))
        write_cuts(folder / "long.mp4", (seed,), frames=30)
    library.index(tmp_path / "films", "color-layout")
    result = library.evaluate(k=1, rounds=1, marks=1)
    assert (result.items, result.precision, result.methods[0].rounds[0].full.mean) == (4, 1, 1)


def test_unmatched_labels_are_in_every_output_and_the_others_are_not_kept(telling, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("".join(f"{i.path};{i.path[:7]}\n" for i in telling.items()) + "=<b>gone.jpg;class-0\n")
    reports = [f"--report={tmp_path}/report.{ending}" for ending in ("html", "csv", "json")]
    assert "<b>gone" in command("evaluate", "-l", telling.location, "--truth", labels, *reports).stdout
    assert "&lt;b&gt;gone" in (tmp_path / "report.html").read_text()
    assert "<b>gone" in (tmp_path / "report.json").read_text()
    [row] = csv.DictReader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines())
    assert row["unmatched names"] == "'=<b>gone.jpg"
    assert "1 unmatched" in command("evaluate", "-l", telling.location, "--list").stdout
    [stored] = telling.evaluations()
    assert (stored.options.truth.name, stored.options.truth.labels) == ("labels.csv", ())
    assert stored.mean_average_precision == float(row["mAP"]) == telling.evaluate().mean_average_precision


def test_a_result_with_only_three_means_still_has_a_report(library, tmp_path):
    body = {"id": "old", "created": "2026-01-01T00:00:00Z", "options": {"k": 10}, "state": "done"}
    body |= {"items": 50, "classes": 5, "queries": 50, "answered": 50, "precision": 0.5, "recall": 0.25}
    library.store.write(
        Change(documents=[Document("evaluation", "old", body | {"mean_average_precision": 0.4})])
    )
    [result] = library.evaluations()
    assert result.report().grids[0].rows == [["default", 0.4, 0.5, 0.25]]
    result.save(tmp_path / "old.html")
    assert "5.0 of the first 10" in (tmp_path / "old.html").read_text()


@pytest.mark.parametrize(
    ("text", "method"),
    [
        ("color=2,texture:cosine", Method({"color": 2, "texture": 1}, "cosine")),
        (
            "default:color-layout=minkowski(k=3)",
            Method({"default": 1}, None, {"color-layout": "minkowski(k=3)"}),
        ),
        ("shape:rerank:model=svm", Method({"shape": 1}, rerank=1000, model="svm")),
    ],
)
def test_a_method_reads_back_from_its_name(text, method):
    assert methods_from([text, str(method)]) == (method, method)
