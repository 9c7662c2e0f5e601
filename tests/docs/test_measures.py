"""The measures that the manual shows are only defined by their examples, so they are used here."""

from importlib import import_module

import numpy as np
import pytest

import vizir
from tests.docs.pages import blocks_in, text_of
from tests.support.pictures import pixels
from vizir.measures.catalogue import MEASURES


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(page, name):
        [code] = (block.code for block in blocks_in(text_of(page)) if f"class {name}(" in block.code)
        # A real module, since a cached kernel imports its own by name.
        (tmp_path / f"documented_{name}.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        measure = getattr(import_module(f"documented_{name}"), name)
        monkeypatch.setitem(MEASURES.entry_points, measure.name, [])
        monkeypatch.setitem(MEASURES._classes, measure.name, measure)

    return install


def described(descriptor):
    return [vizir.describe(pixels(seed), descriptor) for seed in (1, 2)]


@pytest.mark.parametrize("descriptor", ["color-layout", "scalable-color"])
def test_largest(install, descriptor):
    install("docs/plugins.md", "Largest")
    a, b = described(descriptor)
    assert vizir.distance(a, b, "largest") == np.abs(a.values.astype(int) - b.values).max()


def test_variance(install):
    install("docs/measures.md", "Variance")
    a, b = described("color-layout")
    assert vizir.distance(a, b, "variance") == pytest.approx(vizir.distance(a, b, "hamming") / (4 * 12))
    assert vizir.distance(a, b, "variance") > 0
