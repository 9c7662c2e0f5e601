import numpy as np
import pytest

from vizir.errors import InvalidArgumentError
from vizir_mpeg7.edge_histogram import EdgeHistogram, edge_histogram

# Blocks of 2 × 2 pixels, which is the block size of a picture of 80 × 80, in the order of their types.
BLOCKS = [[[0, 200], [0, 200]], [[0, 0], [200, 200]], [[200, 100], [100, 0]], [[100, 200], [0, 100]]]
BLOCKS += [[[200, 0], [0, 200]]]


def tiled(block):
    return np.tile(np.array(block, np.uint8), (40, 40))


@pytest.mark.parametrize("edge", range(5))
def test_a_pattern_of_one_type_fills_that_type(edge):
    assert edge_histogram(tiled(BLOCKS[edge])).tolist() == [7 * (kind == edge) for kind in range(5)] * 16


def test_parts_are_in_reading_order():
    grey = np.zeros((80, 80), np.uint8)
    grey[20:40, 60:] = tiled(BLOCKS[1])[:20, :20]
    assert np.flatnonzero(edge_histogram(grey)).tolist() == [5 * 7 + 1]


def test_an_edge_counts_from_the_threshold_up():
    faint = tiled([[0, 6], [0, 6]])
    assert edge_histogram(faint, edge_threshold=12).any()
    assert not edge_histogram(faint, edge_threshold=13).any()


@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (1, 5000), (5000, 1), (70, 20_000)])
def test_a_flat_picture_has_no_edges_at_its_borders(shape):
    assert not edge_histogram(np.full(shape, 200, np.uint8)).any()


def test_a_small_picture_keeps_its_edges():
    stripes = np.tile(np.array([0, 255], np.uint8), (20, 10))
    assert edge_histogram(stripes).reshape(16, 5).max(axis=0).tolist() == [7, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "parameters", [{"target_blocks": 0}, {"edge_threshold": -1}, {"edge_threshold": 9999}]
)
def test_parameters_out_of_range_are_refused(parameters):
    with pytest.raises(InvalidArgumentError, match=next(iter(parameters))):
        EdgeHistogram.configured(parameters)
