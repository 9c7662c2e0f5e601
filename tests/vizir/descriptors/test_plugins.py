import numpy as np
import pytest

import vizir
from tests.support.pictures import pixels
from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.descriptors.extraction import Subject
from vizir.plugin import Frame, Picture

MEAN = pixels(0).mean(axis=(0, 1)) / 255


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("test-broken-import", "model library is not installed"),
        ("test-wrong-class", "not a subclass of Descriptor"),
        ("test-cycle", "test-cycle → test-cycle-back → test-cycle"),
    ],
)
def test_a_broken_plugin_is_refused_by_name_and_harms_no_other(name, reason):
    with pytest.raises(vizir.PluginError, match=f"{name}.*{reason}"):
        vizir.describe(pixels(0), name)
    errors = {plugin.name: plugin.error for plugin in vizir.plugins()}
    assert reason in errors[name]
    assert errors["test-mean"] is errors["color-layout"] is None


def test_a_row_outside_the_contract_is_refused():
    with pytest.raises(vizir.PluginError, match="test-bad-row returned a bad row"):
        vizir.describe(pixels(0), "test-bad-row")


def test_a_required_descriptor_runs_once_and_is_part_of_the_identity():
    sizes = []
    subject = Subject(lambda size: sizes.append(size) or Picture(pixels(0)))

    assert subject.describe(find_descriptor("test-layered")).values == pytest.approx([MEAN.mean()])
    assert subject.describe(find_descriptor("test-mean")).values == pytest.approx(MEAN)
    assert sizes == [384, 384]
    assert identity(find_descriptor("test-mean")) in identity(find_descriptor("test-layered"))


def test_a_batch_descriptor_also_describes_one_picture():
    description = vizir.describe(pixels(0), "test-batch")

    assert (description.values, description.payload) == (pytest.approx(MEAN), b"\1")


def test_a_shot_is_described_by_its_motion_or_else_by_its_middle_frame():
    frames = [Frame(Picture(np.full((8, 8, 3), grey, np.uint8)), grey / 100) for grey in (0, 51, 255)]

    assert vizir.describe(frames, "test-motion").values == pytest.approx([1, 1, 1])
    assert vizir.describe(frames, "test-mean").values == pytest.approx([0.2] * 3)
    with pytest.raises(vizir.NotApplicableError):
        vizir.describe(pixels(0), "test-motion")


def test_parameters_are_spelled_or_passed():
    assert vizir.describe(pixels(0), "test-mean(gain=0.5)").values == pytest.approx(MEAN / 2)
    assert (
        vizir.describe(pixels(0), "test-mean", gain=np.float64(0.5)).descriptor.label == "test-mean(gain=0.5)"
    )


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ("color-structure(bins=33)", r"one of \(32, 64, 128, 256\)"),
        ("color-structure(bin=32)", "Its parameters are: bins"),
        ("test-mean(gain=high)", "must be a finite number"),
        ("color-structure(32)", "Cannot read"),
        ("color-structure(bins=__import__('os'))", "Cannot read"),
        ("color-structure" + "(" * 5000, "Cannot read"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_parameters_are_named(spelling, message):
    with pytest.raises(vizir.InvalidArgumentError, match=message):
        vizir.describe(pixels(0), spelling)


def test_only_like_descriptions_have_a_distance():
    first, second = (vizir.describe(pixels(seed), "test-mean") for seed in (0, 1))

    assert vizir.distance(first, second) == pytest.approx(abs(first.values - second.values).sum())
    with pytest.raises(vizir.InvalidArgumentError, match="Cannot compare"):
        vizir.distance(first, vizir.describe(pixels(1), "test-mean", gain=0.5))
