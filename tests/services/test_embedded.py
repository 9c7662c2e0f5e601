"""A served library reads no file outside its roots, whatever a caller records."""

from contextlib import contextmanager

import pytest

import vizir
from tests.support.pictures import draw
from vizir_services.embedded import running
from vizir_services.persistence import store_servicer
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings


@contextmanager
def served(folder, *roots):
    settings = Settings(data=folder, roots=roots)
    with Server(settings) as server, running(settings, server):
        server.start()
        with vizir.open(f"grpc://{server.address}") as remote:
            yield remote


def cropped(remote, file):
    """A crop needs the original."""
    return remote.search(remote.item(file), crop=(0, 0, 50, 50), descriptors="color-layout")


def test_an_import_does_not_widen_the_roots(library, photos, tmp_path):
    library.index(photos, "color-layout")
    outside = draw(tmp_path / "outside" / "private.png", 40)
    with vizir.open(tmp_path / "other") as other:
        other.index(outside.parent, "color-layout")
        other.export(tmp_path / "export")

    with served(library.folder, outside.parent) as remote:
        remote.import_from(tmp_path / "export")
        assert cropped(remote, outside)
        with pytest.raises(vizir.NotFoundError, match="cannot be cropped"):
            cropped(remote, photos / "00.png")
    for _ in range(2):
        with served(library.folder) as remote:
            assert cropped(remote, photos / "00.png")
            with pytest.raises(vizir.NotFoundError, match="cannot be cropped"):
                cropped(remote, outside)


def test_a_client_indexes_with_the_calls_that_the_first_release_serves(photos, tmp_path, monkeypatch):
    for later in ("revision-and-items", "details-with-videos", "document"):
        monkeypatch.delitem(store_servicer._READERS, later)

    with served(tmp_path / "served") as remote:
        first = remote.index(photos, "color-layout", exclude="00.*")
        again = remote.index(photos, "color-layout")

    assert (again.added, again.unchanged) == (0, first.added) != (0, 0)
