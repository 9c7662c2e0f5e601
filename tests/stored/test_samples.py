"""What earlier versions stored still opens whole, and gives the answers that it gave then."""

import gzip
import json
from contextlib import closing
from pathlib import Path

import pytest
from bson import json_util
from pymongo import MongoClient

import vizir
from tests.stored.writing import answers
from tests.support.stores import new_database
from vizir.library.transfer import Part, packed, write_export
from vizir_services.persistence.mongo import MongoStore


@pytest.fixture(params=sorted(file.parent.name for file in Path(__file__).parent.glob("*/answers.json.gz")))
def sample(request):
    return Path(__file__).parent / request.param


def unpacked(file):
    return gzip.decompress(file.read_bytes())


def assert_holds(found, recorded, where="answers"):
    """Later versions may add fields."""
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(recorded, list):
        assert len(found) == len(recorded), where
        for position, value in enumerate(recorded):
            assert_holds(found[position], value, f"{where}[{position}]")
    else:
        assert found == (pytest.approx(recorded, abs=1e-4) if isinstance(recorded, float) else recorded), (
            where
        )


def assert_whole(library, sample):
    recorded = json.loads(unpacked(sample / "answers.json.gz"))
    assert all(recorded["answers"]["hits"])
    assert_holds(answers(library, **recorded["asked"]), recorded["answers"])
    assert all(descriptor.usable for descriptor in library.status().descriptors)


def test_a_library_opens_and_takes_more(sample, tmp_path, photos):
    (tmp_path / "library.sqlite").write_bytes(unpacked(sample / "library.sqlite.gz"))
    with vizir.open(tmp_path) as library:
        assert_whole(library, sample)
        library.index(photos / "11.png", "color-layout", workers=1)
        library.tag(photos / "11.png", "new")
        [hit] = library.search(photos / "11.png", descriptors="color-layout", where={"tag": "new"})
        assert hit.distance == 0


def test_an_export_is_imported(sample, library):
    assert not library.import_from(sample / "export.vizir").notes
    assert_whole(library, sample)
    assert all(library.thumbnail(item) for item in library.items())


def test_a_mongodb_database_opens(sample, library, mongo_url, tmp_path):
    url = new_database(mongo_url)
    with MongoClient(url) as client:
        for name, entries in json_util.loads(unpacked(sample / "mongodb.json.gz")).items():
            if entries:
                client.get_default_database()[name].insert_many(entries)
    with closing(MongoStore(url)) as store:
        write_export(tmp_path / "export", packed(map(Part, store.dump())))
    library.import_from(tmp_path / "export")
    assert_whole(library, sample)
