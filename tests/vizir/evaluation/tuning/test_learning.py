import numpy as np
import pytest

from vizir.descriptors.catalogue import find_descriptor
from vizir.evaluation.tuning.candidates import Candidate
from vizir.evaluation.tuning.learning import STAGES, Learner
from vizir.evaluation.tuning.mixtures import Term, scheme_of
from vizir.search.schemes import flatten

FIRST, SECOND = find_descriptor("contour-profile"), find_descriptor("contour-profile(closing=8)")
CLASSES = np.arange(200) // 5
VISIBLE = ~np.eye(200, dtype=bool)
RELEVANT = (CLASSES[:, None] == CLASSES) & VISIBLE


def candidate(descriptor, distances, measure="own", effort=1):
    return Candidate(descriptor, measure, measure == "own", effort, distances.astype(np.float32))


def noisy(seed, gap):
    return np.random.default_rng(seed).random((200, 200)) + gap * ~RELEVANT


def learnt(candidates, relevant=RELEVANT, visible=VISIBLE):
    learner = Learner(candidates, relevant, visible, 2)
    mixture = {key: Term(found[0], 1 / len(candidates)) for key, found in candidates.items()}
    for stage in STAGES:
        *_, mixture = learner.improved(mixture, stage)
    return mixture


@pytest.mark.parametrize(
    ("gap", "effort", "chosen"), [(0.52, 2, "other"), (0.52, 1000, "own"), (0.8, 1000, "other")]
)
def test_a_slow_measure_has_to_earn_its_cost(gap, effort, chosen):
    both = [candidate(FIRST, noisy(0, 0.5)), candidate(FIRST, noisy(0, gap), "other", effort)]
    assert learnt({FIRST: both})[FIRST].candidate.measure == chosen


def test_scales_shrink_where_one_close_match_is_enough():
    random = np.random.default_rng(0)
    by_first, distances = random.random((200, 200)) < 0.5, random.uniform(0.2, 2, (2, 200, 200))
    distances[0, RELEVANT & by_first] = distances[1, RELEVANT & ~by_first] = 0.02
    mixture = learnt({FIRST: [candidate(FIRST, distances[0])], SECOND: [candidate(SECOND, distances[1])]})
    assert [term.scale < 1 for term in mixture.values()] == [True, True]


def test_neither_labels_nor_distances_of_hidden_items_change_what_is_learnt():
    training = CLASSES % 2 == 0
    seen = np.outer(training, training)

    def outcome(seed):
        random = np.random.default_rng(seed)
        candidates = {
            key: [candidate(key, np.where(seen, noisy(number, gap), 9 * random.random((200, 200))))]
            for number, (key, gap) in enumerate({FIRST: 0.5, SECOND: 0.1}.items())
        }
        relevant = np.where(seen, RELEVANT, random.random((200, 200)) < 0.1)
        return {key: (t.weight, t.scale) for key, t in learnt(candidates, relevant, seen & VISIBLE).items()}

    assert outcome(1) == outcome(2) != {FIRST: (0.5, 1), SECOND: (0.5, 1)}


def test_the_settings_of_a_bare_name_do_not_spread_to_its_sibling():
    blank = np.zeros(1)
    mixture = {
        SECOND: Term(Candidate(SECOND, "cyclic-warping", True, 1, blank), 1),
        FIRST: Term(Candidate(FIRST, "euclidean", False, 1, blank), 1, 4),
    }
    found = {m.descriptor: (m.measure, m.scale) for m in flatten(scheme_of(mixture), {})}
    assert found == {FIRST: ("euclidean", 4), SECOND: ("cyclic-warping", 1)}
