import re
import subprocess
from pathlib import Path

import pytest

from tests.support.command import vizir
from tests.support.installing import environment
from tests.support.pictures import draw
from vizir.errors import InvalidArgumentError
from vizir.kit.starting import start_plugin

MANUAL = Path(__file__).parents[3] / "docs" / "plugins.md"


def test_the_tutorial_as_printed(tmp_path, photos):
    draw(tmp_path / "photo.jpg", 5)
    tutorial = MANUAL.read_text().partition("## Tutorial")[2].partition("\n## ")[0]
    said = ""
    for prose, language, code in re.findall(r"(.*?)```(\w+)[^\n]*\n(.*?)```", tutorial, re.DOTALL):
        if language == "python":
            file = tmp_path / re.search(r"`(\S+\.py)`", prose)[1]
            assert file.is_file()
            file.write_text(code)
            continue
        env = environment(tmp_path / "site")
        done = subprocess.run(["sh", "-ec", code], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        said += done.stdout
    assert "vividness passed." in said and "warning" not in said
    assert re.search(r"\d\d\.png", said)[0] == "05.png"


def test_nothing_is_overwritten(tmp_path):
    module, _ = start_plugin("my-2nd-try", tmp_path)
    compile(module.read_text(), module, "exec")
    module.write_text("mine")
    assert "exists already" in vizir("plugins", "new", "my-2nd-try", cwd=tmp_path, code=1).stderr
    assert module.read_text() == "mine"


@pytest.mark.parametrize("name", ["", "../up", "Capital", "a_b", "a\n", "x" * 65, "color-layout", "default"])
def test_bad_and_taken_names_are_refused(tmp_path, name):
    with pytest.raises(InvalidArgumentError):
        start_plugin(name, tmp_path)
    assert not list(tmp_path.iterdir())
