from collections import Counter

import numpy as np
import pytest
from PIL import Image

from vizir.errors import InvalidArgumentError
from vizir_gateway.demo import draw_collection


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo") / "arms"


@pytest.fixture(scope="module")
def paths(folder):
    return draw_collection(folder)


def test_the_folders_label_distinct_pictures(folder, paths):
    assert sorted(path for path in folder.rglob("*") if path.is_file()) == sorted(paths)
    assert list(Counter(path.parent.name for path in paths).values()) == [10] * 11
    assert all(path.name.startswith(f"{path.parent.name}-") for path in paths)
    assert len({path.read_bytes() for path in paths}) == len(paths)


def test_each_picture_is_nearest_to_one_of_its_family(paths):
    rows = np.array([np.asarray(Image.open(path).reduce(32), int).ravel() for path in paths])
    nearest = np.abs(rows[:, None] - rows).sum(axis=2).argsort(axis=1)[:, 1]
    assert [paths[index].parent for index in nearest] == [path.parent for path in paths]


def test_a_second_run_draws_only_what_is_missing(folder, paths):
    lost, *kept = paths[::-1]
    content, times = lost.read_bytes(), [path.stat().st_mtime_ns for path in kept]
    lost.unlink()
    assert draw_collection(folder) == paths
    assert lost.read_bytes() == content
    assert [path.stat().st_mtime_ns for path in kept] == times


def test_the_seed_changes_the_pictures(paths, tmp_path):
    assert draw_collection(tmp_path, seed=1)[0].read_bytes() != paths[0].read_bytes()


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InvalidArgumentError, match="cannot draw"):
        draw_collection(tmp_path / "file")
