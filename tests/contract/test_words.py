"""Words give the same hits through every door."""

import vizir
from tests.support.pictures import draw
from vizir.search.preparing import MODELS


def test_words_alone_and_with_pictures(fresh_pair, tmp_path):
    files = [draw(tmp_path / f"{seed}.png", seed) for seed in range(8)]
    with fresh_pair() as pair:
        pair.index(tmp_path, ["color-layout", "test-apart"])
        assert len({hit.distance for hit in pair.search(text="red é")}) == 8
        for model in MODELS:
            assert pair.search(
                files[0], text="red", unlike=[files[1], vizir.Example(text="blue")], model=model
            )
        assert [d.name for d in pair.status().descriptors if d.takes_words] == ["test-apart"]
