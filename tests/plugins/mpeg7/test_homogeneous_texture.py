import numpy as np
import pytest

from vizir.measures.bound import BoundMeasure
from vizir_mpeg7 import tables
from vizir_mpeg7.homogeneous_texture import HomogeneousTexture, homogeneous_texture


def grating(cycles, degrees, side=128):
    y, x = np.indices((side, side)) / side
    along = y * np.cos(np.radians(degrees)) + x * np.sin(np.radians(degrees))
    return np.round(128 + 20 * np.cos(2 * np.pi * cycles * along)).astype(np.uint8)


@pytest.mark.parametrize(("band", "cycles"), [(3, 22), (4, 46)])
@pytest.mark.parametrize("direction", range(6))
def test_a_grating_adds_most_to_its_own_channel(band, cycles, direction):
    values = homogeneous_texture(grating(cycles, 30 * direction))[2:32].reshape(5, 6)
    energies = tables.ENERGY_MIN + values / 255 * (tables.ENERGY_MAX - tables.ENERGY_MIN)
    assert np.unravel_index(energies.argmax(), (5, 6)) == (band, direction)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (300, 40)])
def test_a_flat_picture_of_any_size_gives_the_same_row(shape):
    values = homogeneous_texture(np.full(shape, 90, np.uint8))
    assert values[:2].tolist() == [90, 0]
    assert values.tolist() == homogeneous_texture(np.full((128, 128), 90, np.uint8)).tolist()


def test_the_whole_picture_counts():
    patch = np.random.default_rng(5).integers(0, 256, (128, 128), np.uint8)
    assert (
        homogeneous_texture(patch.repeat(2, 0).repeat(3, 1)).tolist() == homogeneous_texture(patch).tolist()
    )


def test_the_base_layer_omits_the_deviations():
    base = homogeneous_texture(grating(10, 0), layer="base")
    assert base.tolist() == homogeneous_texture(grating(10, 0))[:32].tolist()
    assert list(HomogeneousTexture(layer="base").to_dict(base)) == ["average", "standard_deviation", "energy"]


def test_the_rotation_invariant_measure_forgives_a_quarter_turn():
    descriptor = HomogeneousTexture()
    plain, invariant = (BoundMeasure(measure, descriptor) for measure in descriptor.measures[:2])
    upright, turned = (homogeneous_texture(grating(22, degrees)) for degrees in (30, 120))
    assert invariant.distances(upright, turned)[0] < 0.7 * plain.distances(upright, turned)[0]


@pytest.mark.parametrize("layer", ["base", "full"])
@pytest.mark.parametrize("measure", HomogeneousTexture.measures, ids=lambda measure: measure.name)
def test_preparing_one_row_leaves_no_trace_in_the_next(measure, layer):
    descriptor = HomogeneousTexture(layer=layer)
    bound = BoundMeasure(measure, descriptor)
    rows = np.random.default_rng(0).integers(0, 256, (4, descriptor.length), np.uint8)
    distances = np.array([bound.distances(row, rows) for row in rows])
    assert ((distances < 1e-4) == np.eye(4, dtype=bool)).all()
