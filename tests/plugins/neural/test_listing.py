import os

from tests.support.command import vizir


def test_the_list_of_plugins_says_what_to_install(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert vizir("plugins").stdout.count("not ready: subject and text need torch") == 2
