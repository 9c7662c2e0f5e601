import os
from contextlib import closing

import pytest

import vizir
from tests.support.stores import served
from vizir.errors import InvalidArgumentError
from vizir.library import originals
from vizir.library.embedded import DATABASE
from vizir.library.originals import ORIGINALS, Originals
from vizir.store.records import Change, Facts, FileRecord, ItemRecord, content_id
from vizir.store.sqlite import SqliteStore
from vizir_services.persistence.media import Media
from vizir_services.persistence.media_servicer import add_media
from vizir_services.persistence.remote_media import RemoteMedia
from vizir_services.v1.media_pb2 import MediaChunk
from vizir_services.v1.media_pb2_grpc import MediaServiceStub

CONTENT = b"some content"
ID = content_id(CONTENT)


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path / DATABASE)) as store:
        yield store


@pytest.fixture
def channel(store, tmp_path):
    (tmp_path / "mount").mkdir()
    with served(add_media, Media(store, tmp_path, [tmp_path / "mount"])) as channel:
        yield channel


@pytest.fixture
def media(channel):
    return RemoteMedia(channel)


def kept(folder):
    return sorted(file.name for file in (folder / ORIGINALS).rglob("*") if file.is_file())


def test_a_large_upload_comes_back_and_goes_with_its_item(media, store):
    content = bytes(range(256)) * 20_000
    id = content_id(content)
    assert (media.lacking([id]), media.original(id), media.get(id)) == ([id], None, None)
    assert media.upload(content) == media.upload(content) == id
    media.put(id, b"jpeg\xff\xd9")
    assert (media.lacking([id]), media.original(id).content, media.get(id)) == ([], content, b"jpeg\xff\xd9")
    store.write(Change(dropped_items=[id]))
    assert (media.original(id), media.get(id)) == (None, None)


def test_more_thumbnails_than_fit_a_message_travel_together(media):
    thumbnails = {f"{number:032x}": bytes([number]) * 60_000 for number in range(150)}
    media.put_many(thumbnails)
    assert media.get_many([ID, *thumbnails]) == thumbnails
    with pytest.raises(InvalidArgumentError):
        media.put_many({"not an id": b"jpeg"})
    with pytest.raises(InvalidArgumentError):
        media.get_many(["not an id"])


def test_a_wrong_or_oversized_upload_leaves_nothing(channel, tmp_path, monkeypatch):
    upload = MediaServiceStub(channel).Upload
    with pytest.raises(InvalidArgumentError, match="does not have the id"):
        upload(iter([MediaChunk(data=CONTENT[:-1], id=ID)]))
    monkeypatch.setattr(originals, "LARGEST_UPLOAD", 15)
    with pytest.raises(InvalidArgumentError, match="at most 15 bytes"):
        upload(iter([MediaChunk(data=CONTENT)] * 2))
    assert kept(tmp_path) == []


def test_an_id_is_not_a_path(media):
    for call in (media.original, media.get, media.drop, lambda id: media.lacking([id])):
        with pytest.raises(InvalidArgumentError):
            call(f"../{DATABASE}")


def test_a_shared_mount_needs_no_upload_while_the_content_matches(media, tmp_path):
    (file := tmp_path / "mount" / "caf\udce9.png").write_bytes(CONTENT)
    assert media.lacking([ID], {ID: str(file)}) == []
    assert (media.original(ID).content, media.original(ID).name) == (CONTENT, str(file))
    file.write_bytes(CONTENT.upper())
    assert (media.original(ID), media.lacking([ID], {ID: str(file)})) == (None, [ID])


@pytest.mark.parametrize("name", ["mount-2/private", "mount/link", "mount/../mount-2/private"])
def test_nothing_outside_the_roots_is_read(media, store, tmp_path, name):
    (tmp_path / "mount-2").mkdir()
    (tmp_path / "mount-2" / "private").write_bytes(CONTENT)
    (tmp_path / "mount" / "link").symlink_to(tmp_path / "mount-2" / "private")
    store.write(Change(files=[FileRecord(str(tmp_path), name, len(CONTENT), item=ID)]))
    assert Originals(store, tmp_path / ORIGINALS).read(ID).content == CONTENT
    assert (media.lacking([ID], {ID: f"{tmp_path}/{name}"}), media.original(ID)) == ([ID], None)


def test_only_old_uploads_without_an_item_are_swept(media, store, tmp_path):
    claimed, _ = media.upload(b"claimed"), media.upload(b"unclaimed")
    store.write(Change(items=[ItemRecord(claimed, Facts(), {})]))
    (tmp_path / ORIGINALS / "cut-off.partial").touch()
    for file in (tmp_path / ORIGINALS).rglob("*"):
        os.utime(file, (0, 0))
    fresh = media.upload(b"fresh")
    Originals(store, tmp_path / ORIGINALS).sweep()
    assert kept(tmp_path) == sorted([claimed, fresh])


def test_the_embedded_library_finds_and_removes_uploads(media, photos, tmp_path):
    file = next(file for file in sorted(photos.rglob("*")) if file.is_file())
    with vizir.open(tmp_path) as library:
        library.index(file)
        id = media.upload(file)
        file.unlink()
        media.drop(id)
        assert library.thumbnail(id).startswith(b"\xff\xd8")
        library.remove(id)
    assert kept(tmp_path) == []
