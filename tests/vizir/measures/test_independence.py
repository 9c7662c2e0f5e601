import numpy as np

from tests.support.rows import random_columns
from vizir.descriptors.catalogue import find_descriptor
from vizir.measures.calibration import Calibration
from vizir.measures.catalogue import bind_measure


def test_it_is_the_share_of_log_odds_weight_that_a_row_misses():
    descriptor = find_descriptor("edge-histogram")
    rows = random_columns([descriptor.name], 97)[descriptor.name]
    calibration = Calibration.of(descriptor, rows)
    measure = bind_measure(descriptor, "binary-independence", lambda _: calibration)
    occurs = rows > rows.mean(axis=0)
    usual = (calibration.above_mean * len(rows) + 0.5) / (len(rows) + 1)
    wanted = (occurs[0] + usual) / 2
    weights = np.abs(np.log(wanted * (1 - usual) / (usual * (1 - wanted))))
    distances = measure.distances(rows[0], rows)
    assert distances[0] == 0
    assert np.allclose(distances, (occurs != occurs[0]) @ weights / weights.sum(), atol=1e-5)
