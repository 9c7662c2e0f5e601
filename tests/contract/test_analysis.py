"""Every door gives the same analysis."""

import numpy as np
from msgspec.structs import replace

import vizir


def test_an_analysis_is_the_same_through_every_door(fresh_pair):
    edges = np.random.default_rng(0).integers(0, 8, (90, 80))
    columns = {
        "edge-histogram": edges,
        "color-layout": edges[:, :12] * 9,
        "color-structure": np.ones((90, 64)),
    }
    with fresh_pair() as both:
        assert both.same_error(lambda library: library.analyze()) is vizir.InvalidArgumentError
        both.add_descriptions([f"item-{number}" for number in range(90)], columns)

        found = both.same(lambda library: replace(library.analyze(sample=60, seed=3), id="", created=None))

        assert [result.verdict for result in found.descriptors] == ["repeats", "constant", "unknown"]
        assert both.door.assessments(vizir.Analysis)[-1].descriptors == found.descriptors
