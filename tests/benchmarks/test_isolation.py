import textwrap

import pytest

from benchmarks.support.isolation import in_own_process
from benchmarks.support.table import Options, Row


@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("os.kill(os.getpid(), 9)", -9)])
def test_the_rows_before_a_crash_are_kept(tmp_path, monkeypatch, ending, status):
    source = f"""
        import os
        from benchmarks.support.table import Row

        def measure(options):
            yield Row("items", options.items)
            {ending}
    """
    (tmp_path / "a_subject.py").write_text(textwrap.dedent(source))
    monkeypatch.syspath_prepend(tmp_path)
    assert in_own_process("a_subject", Options(7)) == ([Row("items", 7)], status)
