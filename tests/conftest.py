import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import vizir
from tests.support.pictures import draw

pytest_plugins = ["tests.support.browser", "tests.support.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# The "test-" descriptors, for this process and those that it starts.
PLUGINS = str(Path(__file__).parent / "support" / "plugins")
sys.path.append(PLUGINS)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), PLUGINS]))

# The model hub's HTTP client overflows on a timeout of more than 24 days, which is how some write "none".
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT") or 0) > (DAY := 86_400):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(DAY)


@pytest.fixture(scope="session")
def shared_data():
    """The reference values and labelled sets, which are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the evaluation data is absent: {folder}")
    return folder


@pytest.fixture(autouse=True)
def default_library(tmp_path, monkeypatch):
    """Keeps every test away from the user's own library."""
    monkeypatch.setenv("VIZIR_LIBRARY", str(folder := tmp_path / "default-library"))
    return folder


@pytest.fixture
def library(tmp_path):
    with vizir.open(tmp_path / "library") as library:
        yield library


@pytest.fixture
def photos(tmp_path):
    """A folder with 00.png to 11.png, drawn from those seeds."""
    for seed in range(12):
        draw(tmp_path / "photos" / f"{seed:02}.png", seed)
    return tmp_path / "photos"
