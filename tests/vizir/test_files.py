import pytest

from vizir.files import replacing


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    (file := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(file) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"old")
