import resource
from functools import partial

import pytest

from tests.support.classes import EDGES, add_classes
from tests.support.command import vizir
from tests.support.pictures import draw
from vizir.errors import InvalidArgumentError


@pytest.mark.parametrize(
    "command", ["search a.jpg", "status", "tag a b", "export e", "evaluate", "duplicates"]
)
def test_a_slip_in_the_library_option_creates_nothing(command, tmp_path):
    done = vizir(*command.split(), "-l", "typo", code=1, cwd=tmp_path)
    assert "There is no library in" in done.stderr and not list(tmp_path.iterdir())


def test_a_run_replaces_only_a_run(library, tmp_path):
    add_classes(library, {EDGES: 0.1}, classes=2)
    evaluation, photo = library.evaluate(EDGES), draw(tmp_path / "photo.png", 0)
    content = photo.read_bytes()
    with pytest.raises(InvalidArgumentError, match="is not a run"):
        library.export_run(photo, evaluation)
    assert photo.read_bytes() == content
    for depth in (1, 2):
        run, _ = library.export_run(tmp_path / "run", evaluation, depth=depth)
        assert len(run.read_text().splitlines()) == 10 * depth


def test_too_many_examples_are_refused_before_any_is_read(library):
    names = [f"absent-{number}.jpg" for number in range(1001)]
    with pytest.raises(InvalidArgumentError, match="not 1001"):
        library.search(names)
    assert "not 1001" in vizir("search", *names, code=1).stderr


def test_a_file_too_large_for_the_memory_gives_a_message(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Each thread counts against the cap.
    with open(tmp_path / "query.json", "wb") as file:
        file.truncate(2**29)  # The most that a saved query may hold.
    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (2**29, 2**29))
    assert "not enough memory" in vizir("search", "--query", file.name, code=1, preexec_fn=cap).stderr
