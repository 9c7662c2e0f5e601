import os

from hypothesis import given
from hypothesis import strategies as st

from vizir.paths import is_within, resolved, shown


@given(st.binary())
def test_any_name_is_safe_to_show(name):
    assert shown(os.fsdecode(name)).isprintable()


def test_a_link_to_a_file_keeps_its_name_and_a_link_to_a_folder_does_not(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("file")
    (tmp_path / "here").symlink_to(".")
    assert resolved(tmp_path / "here" / "link") == str(tmp_path / "link")


def test_within_goes_by_whole_names():
    assert is_within("/a/b", "/a") and is_within("/a", "/") and not is_within("/ab", "/a")
