import itertools
import sys

from vizir.media import shared_change


def is_interrupted(shared, line):
    lines = itertools.count()

    def trace(frame, event, _):
        if event == "line" and frame.f_code.co_filename == shared_change.__file__ and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        with shared():
            return False
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)


def test_it_is_made_and_undone_again_after_ctrl_c_at_any_line():
    steps = []

    @shared_change.SharedChange
    def shared():
        steps.append("made")
        yield
        steps.append("undone")

    line = 0
    while is_interrupted(shared, line):
        steps.clear()
        with shared(), shared():
            assert steps[-1:] == ["made"], line
        assert steps[-2:] == ["made", "undone"], line
        line += 1
    assert line > 5
