import sqlite3
from contextlib import closing

import pytest

import vizir
from tests.support.rows import random_columns
from vizir.store.records import Change, Document


@pytest.fixture
def filled(library):
    names = [f"{n % 2}/{n}" for n in range(60)]
    library.add_descriptions(names, random_columns(["color-layout"], len(names)))
    return library


def put(library, kind, name, body):
    library.store.write(Change(documents=[Document(kind, name, body)]))


def test_an_unreadable_scheme_stops_no_other_and_can_be_deleted(filled, caplog):
    put(filled, "scheme", "novel", {"stages": []})
    assert len(filled.search("0/0")) == 20
    assert "scheme 'novel' is damaged, or needs a newer VizIR" in caplog.text
    filled.delete_scheme("novel")
    assert not filled.store.documents("scheme")


def test_an_unreadable_evaluation_hides_no_other(filled, caplog):
    known = filled.evaluate()
    body = filled.store.document("evaluation", known.id).body
    put(filled, "evaluation", "novel", body | {"state": "paused"})
    assert filled.evaluations() == [known]
    assert "evaluation 'novel'" in caplog.text


@pytest.mark.parametrize("is_short", [False, True])
def test_unreadable_statistics_are_named_and_can_be_renewed(filled, is_short):
    filled.calibrate()
    expected = filled.search("0/0", measure="mahalanobis")
    [stored] = filled.store.documents("calibration")
    short = stored.body | {"statistics": stored.body["statistics"] | {"deviation": "AAAAAA=="}}
    put(filled, "calibration", stored.name, short if is_short else {"novel": 1})
    with pytest.raises(vizir.StoreError, match="vizir calibrate"):
        filled.search("0/0", measure="mahalanobis")
    filled.calibrate()
    assert [hit.id for hit in filled.search("0/0", measure="mahalanobis")] == [hit.id for hit in expected]


def test_an_unreadable_study_is_named(filled):
    put(filled, "study-judgement", "novel", {"novel": 1})
    with pytest.raises(vizir.StoreError, match="study-judgement 'novel' is damaged, or needs a newer VizIR"):
        filled.study()


def test_nothing_is_written_to_a_library_that_was_converted_while_open(filled):
    with closing(sqlite3.connect(f"{filled.location}/library.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(vizir.StoreError, match="Upgrade VizIR"):
        filled.tag("0/0", "a")


def test_an_unknown_kind_travels_in_an_export(filled, tmp_path):
    put(filled, "novel", "a", {"b": 1})
    filled.export(tmp_path / "export")
    with vizir.open(tmp_path / "other") as other:
        other.import_from(tmp_path / "export")
        assert other.store.document("novel", "a").body == {"b": 1}
