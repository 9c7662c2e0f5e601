import pytest

import vizir
from vizir.library.references import Reference


def test_an_exact_path_finds_a_file_and_never_a_folder(fresh_pair, photos, tmp_path):
    with fresh_pair() as pair:
        pair.reference.index(photos, "color-layout", workers=1)
        pair.reference.export(tmp_path / "export")
        pair.door.import_from(tmp_path / "export")

        assert pair.door.look_up(str(photos / "03.png")).path == str(photos / "03.png")
        assert len(pair.door.ids(Reference("photos", str(photos)))) == 12
        with pytest.raises(vizir.NotFoundError):
            pair.door.ids(Reference("photos", str(photos), exact=True))
