"""Nothing here needs PyTorch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vizir
from tests.support.processes import output_of
from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.measures.catalogue import bind_measure
from vizir_neural.permitted import DINOV2
from vizir_neural.rows import quantised

ELSEWHERE = "subject(model='someone/else', revision='abc', dimensions=384)"


@given(st.integers(0, 2**32), st.floats(1, 100), st.floats(1e-6, 1e6))
def test_rows_keep_the_angles_of_embeddings_with_an_outsize_element(seed, outsize, scale):
    embeddings = np.random.default_rng(seed).standard_normal((8, 384)) * scale
    embeddings[:, seed % 384] *= outsize
    unit = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    rows = quantised(embeddings)
    distances = bind_measure(find_descriptor("subject"), None).distances(rows[0], rows)
    # The rare element that is clipped shortens its row by a percent or two.
    assert distances == pytest.approx(1 - unit @ unit[0], abs=0.005, rel=0.03)
    assert distances[0] == 0


def test_the_rotation_is_fixed():
    assert quantised(np.arange(8.0)[None]).tolist() == [[-38, 36, -20, 27, -38, -3, 49, -19]]


def test_the_longest_and_farthest_rows_do_not_overflow():
    rows = np.array([[127] * 8192, [-127] * 8192], np.int8)
    measure = bind_measure(find_descriptor("subject(model='a/b', dimensions=8192)"), None)
    assert measure.distances(rows[0], rows) == pytest.approx([0, 32])


def test_the_weights_are_part_of_the_identity():
    assert DINOV2.revision in identity(find_descriptor("subject"))
    for spelling in ("subject", "text", "subject(revision='abc')", "subject(model='a/b')", ELSEWHERE):
        assert find_descriptor(find_descriptor(spelling).label) == find_descriptor(spelling)
    assert find_descriptor(f"subject(model={DINOV2.name!r})").label == "subject"


@pytest.mark.parametrize("parameters", ["model=''", r"model='a\x00'", "dimensions=-1", "dimensions=9000"])
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(vizir.InvalidArgumentError):
        find_descriptor(f"subject({parameters})")


def test_stored_rows_serve_without_the_model(library, tmp_path):
    rows = quantised(np.random.default_rng(0).standard_normal((3, 384)))
    rows[2] = rows[0] // 2
    library.add_descriptions(["a", "b", "c"], {ELSEWHERE: rows})
    code = """
vizir.plugins()
library = vizir.open(arguments[0])
library.status(), library.export(arguments[1])
first = next(item for item in library.items() if item.path == "a")
print(library.search(first, 2, descriptors="subject")[1].path)
print({"torch", "transformers", "huggingface_hub"} & set(sys.modules))
"""
    assert output_of(code, library.folder, tmp_path / "export").split() == ["c", "set()"]


def test_what_a_library_holds_is_not_trusted(library, photos):
    library.add_descriptions(["a"], {ELSEWHERE: np.ones((1, 384), np.int8)})
    with pytest.raises(vizir.PermissionDeniedError, match="someone/else has not been chosen"):
        library.search(photos / "00.png")
    with pytest.raises(vizir.PermissionDeniedError, match="someone/else has not been chosen"):
        library.index(photos, descriptors="subject")


def test_a_search_takes_up_no_model_that_the_library_lacks(library, photos):
    for _ in ("empty", "indexed"):
        for descriptors in ("text", ELSEWHERE, ["default", "subject"]):
            with pytest.raises(vizir.InvalidArgumentError, match="Index with it first"):
                library.search(photos / "00.png", descriptors=descriptors)
        library.index(photos)
