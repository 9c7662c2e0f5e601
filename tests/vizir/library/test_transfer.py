import gzip
import json
import os

import pytest

import vizir
from tests.support.pictures import draw
from vizir.store.records import Change, Document

HEADER = {"format": "vizir-export", "version": 1}
ID = "ab" * 16


@pytest.fixture
def other(tmp_path):
    with vizir.open(tmp_path / "other") as library:
        yield library


@pytest.fixture
def export(tmp_path):
    return tmp_path / "export.gz"


def write_lines(file, *lines):
    file.write_bytes(gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode()))


def test_a_round_trip_keeps_everything_and_needs_no_originals(library, other, photos, export):
    odd = draw(photos / os.fsdecode(b"caf\xe9:\n.png"), 50)
    (photos / os.fsdecode(b"bad\xff.jpg")).write_bytes(b"\xff\xd8\xff no picture")
    library.index(photos, "test-payload", collection="all", exclude="11.*")
    library.add_descriptions(["name\udcff"], {"test-payload": [[0, 0, 1]]})
    library.tag(odd, "写真")
    library.save_scheme("mine", "test-payload")
    library.export(export)
    away = photos.rename(photos.with_name("away"))
    assert [other.import_from(export).items for _ in range(2)] == [13, 13]
    for view in (
        lambda one: (one.items(), one.problems(), one.schemes(), one.thumbnail(odd)),
        lambda one: one.search(one.item(odd), descriptors="mine"),
        lambda one: one.descriptions(odd)["test-payload"].payload,
    ):
        assert view(other) == view(library)
    away.rename(photos)
    assert str(other.index(photos, "mine")) == "12 unchanged, 1 failed"


def test_a_library_keeps_its_own_paths_and_schemes(library, other, photos, export):
    inner = draw(photos / "inner" / "a.png", 50)
    library.index(photos, "test-mean")
    library.tag(photos, "theirs")
    library.save_scheme("mine", "test-mean")
    library.export(export)
    draw(inner, 51)
    other.index(inner, "test-mean")
    other.save_scheme("mine", "test-payload")
    own = other.item(inner)
    assert other.import_from(export).notes == ["The library's own scheme mine was kept."]
    assert (other.item(inner), other.schemes()["mine"].weights) == (own, {"test-payload": 1})
    assert (len(other), other.status().folders, other.status().tags) == (13, [str(photos)], {"theirs": 12})


def test_an_old_export_does_not_displace_current_values(library, other, export):
    library.add_descriptions(["a"], {"test-versioned": [[0, 0, 1]]})
    library.export(export)
    export.write_bytes(gzip.compress(gzip.decompress(export.read_bytes()).replace(b" v1 ", b" v0 ")))
    library.import_from(export)
    other.import_from(export)
    assert (list(library.descriptions("a")), other.descriptions("a")) == (["test-versioned"], {})


def test_damaged_and_foreign_files_add_nothing(library, other, export):
    library.add_descriptions(["a"], {"test-mean": [[0, 0, 1]]})
    library.export(export)
    good = export.read_bytes()
    unfinished = gzip.compress(gzip.decompress(good).replace(b'{"end":true}\n', b""))
    flipped = [good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :] for at in range(10, len(good) - 10, 7)]
    for content in (b"", b"text", gzip.compress(b"[]"), good[:-1], good[:100], unfinished, *flipped):
        export.write_bytes(content)
        with pytest.raises(vizir.VizirError, match=r"export\.gz"):
            other.import_from(export)
    assert len(other) == 0


@pytest.mark.parametrize(
    "change",
    [
        {"items": [{"id": "../x", "facts": {}, "rows": {}}]},
        {"items": [{"id": ID, "facts": {}, "rows": {"unknown": "AAAA"}}]},
        {"files": [{"root": "relative", "relative": "a"}]},
        {"files": [{"root": "/a", "relative": "../b"}]},
        {"files": [{"root": "/a", "relative": "/b"}]},
        {"files": [{"root": "/a", "relative": "\ud800"}]},
        {"labels": [{"kind": "tag", "name": "\n", "item": ID}]},
        {"documents": [{"kind": "scheme", "name": "a", "body": {"weights": 3}}]},
        {"documents": [{"kind": "setting", "name": "exclusion", "body": {"rules": 3}}]},
        {"documents": [{"kind": "note", "name": "\udcff", "body": {}}]},
        {"unknown": []},
    ],
    ids=ascii,
)
def test_bad_records_are_refused(library, export, change):
    good = {"items": [{"id": ID, "facts": {}, "rows": {}}]}
    write_lines(export, HEADER, {"change": good}, {"change": change}, {"end": True})
    with pytest.raises(vizir.InvalidArgumentError):
        library.import_from(export)
    assert len(library) == 0


def test_a_newer_or_absent_export_is_refused(library, export):
    with pytest.raises(vizir.NotFoundError):
        library.import_from(export)
    write_lines(export, HEADER | {"version": 2})
    with pytest.raises(vizir.StoreError, match="Upgrade"):
        library.import_from(export)


def test_an_export_replaces_only_an_export(library, export, photos):
    library.export(export)
    library.export(export)
    for precious in (photos / "00.png", photos, library.folder / "library.sqlite"):
        with pytest.raises(vizir.InvalidArgumentError, match="not an export"):
            library.export(precious)
    with pytest.raises(vizir.StoreError, match="Cannot write"):
        library.export(photos / "no-folder" / "export.gz")


def test_a_document_keeps_numbers_that_are_not_finite(library, other, export):
    document = Document("note", "limits", {"most": float("inf")})
    library.store.write(Change(documents=[document]))
    library.export(export)
    other.import_from(export)
    assert other.store.documents("note") == [document]
