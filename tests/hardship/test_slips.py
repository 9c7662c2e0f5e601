import pytest

from tests.support.command import vizir


@pytest.mark.parametrize(
    "command", ["search a.jpg", "status", "tag a b", "export e", "evaluate", "duplicates"]
)
def test_a_slip_in_the_library_option_creates_nothing(command, tmp_path):
    done = vizir(*command.split(), "-l", "typo", code=1, cwd=tmp_path)
    assert "There is no library in" in done.stderr and not list(tmp_path.iterdir())
