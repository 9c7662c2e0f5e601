from pathlib import Path

import numpy as np
import pytest

from vizir.columns.mapped import MappedFile, write_mapped


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="It reads Linux's lists of files and mappings.")
def test_an_array_keeps_its_mapping_but_no_open_file(tmp_path):
    file = tmp_path / "numbers"
    write_mapped(file, {"count": 5}, [np.arange(5)])

    mapped = MappedFile(file)
    part = mapped.next_array(np.int64, mapped.contents["count"])[2:]
    mapped.check()
    del mapped

    assert part.tolist() == [2, 3, 4]
    assert not part.flags.writeable
    assert file not in [link.resolve() for link in Path("/proc/self/fd").iterdir()]
    assert str(file) in Path("/proc/self/maps").read_text()
    del part
    assert str(file) not in Path("/proc/self/maps").read_text()
