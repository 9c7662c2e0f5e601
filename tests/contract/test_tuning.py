"""Every door tunes alike, and keeps a scheme's scales."""

from msgspec.structs import replace

import vizir
from tests.support.classes import EDGES, GRADIENTS, add_classes


def tuning_of(library, **options):
    return replace(library.tune(**options), id="", created=None)


def test_a_tuning_is_alike_and_can_be_saved(fresh_pair):
    with fresh_pair() as both:
        assert both.same_error(tuning_of) is vizir.InvalidArgumentError
        names = add_classes(both, {EDGES: 2, GRADIENTS: 0.3})
        labels = {name: name.partition("/")[0] for name in names}
        options = {"truth": labels, "folds": 3, "sample": 100, "seed": 2, "save_as": "mine"}
        tuning = both.same(lambda library: tuning_of(library, **options))
        assert (tuning.recommended, tuning.items, tuning.available) == ("tuned", 100, 120)
        assert both.schemes()["mine"] == tuning.scheme
        # Reports print whole numbers differently, and a zero does not cross the wire.
        assert both.same(lambda library: repr(library.assessments(vizir.Tuning)[-1].contenders[0]))


def test_scales_are_kept(fresh_pair):
    with fresh_pair() as both:
        both.save_scheme("bent", [EDGES, GRADIENTS], scales={EDGES: 0.25})
        assert both.schemes()["bent"].scales == {EDGES: 0.25}


def test_a_query_can_carry_scales(fresh_pair):
    def distances(library, descriptors, **scales):
        query = replace(library.query(library.items()[0].id, descriptors=descriptors), scales=scales)
        return [hit.distance for hit in library.run_batch([query])[0]]

    with fresh_pair() as both:
        add_classes(both, {EDGES: 2, GRADIENTS: 0.3})
        both.save_scheme("bent", [EDGES, GRADIENTS], scales={EDGES: 0.25})
        bent = both.same(lambda library: distances(library, [EDGES, GRADIENTS], **{EDGES: 0.25}))
        assert bent == both.same(lambda library: distances(library, "bent"))
        assert bent != both.same(lambda library: distances(library, [EDGES, GRADIENTS]))
