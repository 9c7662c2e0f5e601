import numpy as np
import pytest

import vizir
from tests.support.classes import COLORS, EDGES, add_classes
from tests.support.command import vizir as command
from vizir.search.schemes import Scheme, flatten
from vizir.serial import from_json


def distances(library, descriptors):
    hits = library.search(library.items()[0].id, descriptors=descriptors, k=None)
    return np.array([hit.distance for hit in sorted(hits, key=lambda hit: hit.id)])


def test_a_scale_multiplies_the_typical_distance(library):
    add_classes(library, {EDGES: 0.3, COLORS: 0.3}, classes=4)
    library.save_scheme("bent", {EDGES: 3, COLORS: 1}, scales={EDGES: 0.25})
    edges, colors = distances(library, EDGES), distances(library, COLORS)
    raw = edges / (1 - edges)
    assert distances(library, "bent") == pytest.approx(0.75 * raw / (raw + 0.25) + 0.25 * colors, abs=1e-4)
    assert distances(library, EDGES) == pytest.approx(edges)


def test_an_outer_scale_wins_and_an_inner_one_stays():
    inner = Scheme({EDGES: 1, COLORS: 1}, scales={EDGES: 2, COLORS: 3})
    members = flatten(Scheme({"inner": 1}, scales={EDGES: 4}), {"inner": inner})
    assert [member.scale for member in members] == [4, 3]


def test_a_scheme_that_was_stored_without_scales_loads():
    assert from_json('{"weights": {"color": 1}, "measures": {}}', Scheme) == Scheme({"color": 1})


@pytest.mark.parametrize(
    "scales", [{EDGES: 0}, {EDGES: float("nan")}, {EDGES: 1e4}, {EDGES: "2"}, {COLORS: 2}]
)
def test_bad_scales_are_refused(library, scales):
    with pytest.raises(vizir.InvalidArgumentError, match="scale"):
        library.save_scheme("bent", EDGES, scales=scales)


def test_the_command_saves_and_lists_scales(tmp_path):
    result = command("scheme", "bent", "-d", EDGES, "--scale", f"{EDGES}=0.5", "-l", tmp_path / "library")
    assert f"{EDGES} at scale 0.5" in result.stdout
