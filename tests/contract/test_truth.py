"""Every door takes the same ground truth, and exports the same run."""

import os

from tests.support.rows import random_columns


def test_labels_and_runs(fresh_pair, tmp_path):
    names = [f"set/{number} é.jpg" for number in range(11)] + [os.fsdecode(b"set/\xff.jpg")]
    labels = {name: f"größe {number % 3}" for number, name in enumerate([*names, "lost.jpg"])}

    def exported(library):
        result = library.evaluate(truth=labels)
        run, qrels = library.export_run(tmp_path / "run", result, truth=labels)
        judged = library.evaluate(truth=qrels)
        assert judged.mean_average_precision == result.mean_average_precision
        return result.queries, result.unmatched, run.read_text(), qrels.read_text()

    with fresh_pair() as both:
        both.add_descriptions(names, random_columns(["edge-histogram"], len(names)))
        assert both.same(exported)[:2] == (12, ("lost.jpg",))
