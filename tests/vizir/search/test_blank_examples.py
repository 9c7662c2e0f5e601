import pytest

import vizir
from tests.support.scenes import save_scenes


def test_a_blank_example_is_passed_over_unless_it_has_to_lead(library, tmp_path):
    folder = save_scenes(tmp_path / "scenes")
    library.index(folder, "object", workers=1)
    scene, blank = folder / "0.png", folder / "blank.png"
    expected = library.search(scene, descriptors="object", rerank=True)
    for examples in ({"like": scene, "unlike": blank}, {"like": [blank, scene]}):
        hits = library.search(**examples, descriptors="object", rerank=True)
        assert hits == expected and "object was left out for" in hits.notes[0]
    for examples in ({"like": blank, "unlike": scene}, {"unlike": blank}):
        with pytest.raises(vizir.InvalidArgumentError, match="No descriptor of this search applies"):
            library.search(**examples, descriptors="object")
    assert "finding nothing: object (1)" in " ".join(library.evaluate("object", rounds=1).notes)
