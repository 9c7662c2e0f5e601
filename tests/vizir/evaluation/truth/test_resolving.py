import shutil
from functools import partial

import numpy as np
import pytest

import vizir
from tests.support.pictures import draw
from tests.support.rows import random_columns
from vizir.columns.block import id_list
from vizir.evaluation import census
from vizir.evaluation.truth import resolving
from vizir.evaluation.truth.reading import truth_from, truth_in
from vizir.library import paging
from vizir.search.where import where_from

NAMES = ["/p/cat/1.jpg", "/p/cat/Tom é.jpg", "/p/dog/1.jpg", "/p/dog/2.jpg", "/p/old/dog/2.jpg"]
CAT, TOM, DOG, SECOND, OLD = NAMES


@pytest.fixture(params=["by items", "by listing", "by lookups"])
def relevance_of(request, monkeypatch):
    monkeypatch.setattr(census, "_LISTED_FOR_A_LOOKUP", 0 if request.param == "by lookups" else 100)

    def resolve(library, truth, where=None):
        take = partial(census.Census, library) if request.param == "by items" else library.workbench().census
        return resolving.relevance_of(take(where or vizir.Where()), truth)

    return resolve


@pytest.fixture
def pets(library, monkeypatch):
    for module in (census, paging):
        monkeypatch.setattr(module, "ITEMS_A_PAGE", 2)
    library.add_descriptions(NAMES, random_columns(["edge-histogram"], len(NAMES)))
    return library


def sought(library, relevance):
    """By the query's path, those of its relevant items."""
    paths = np.array([library.item(id).path for id in id_list(relevance.ids)])
    relevant = relevance.relevant(relevance.queries)
    assert relevance.counts(relevance.queries).tolist() == relevant.sum(axis=1).tolist()
    return {paths[query]: set(paths[row]) for query, row in zip(relevance.queries, relevant, strict=True)}


def test_folders_are_classes(relevance_of, pets):
    relevance = relevance_of(pets, truth_from(None))
    assert sought(pets, relevance) == {CAT: {TOM}, TOM: {CAT}, DOG: {SECOND}, SECOND: {DOG}}
    assert id_list(relevance.ids) == pets.ids_where()
    assert relevance.class_names == ["cat", "dog", "old/dog"]
    assert relevance.classes[pets.ids_where().index(pets.item(OLD).id)] == 2


@pytest.mark.parametrize(
    "name",
    [
        TOM,
        "cat/Tom é.jpg",
        ".\\cat\\Tom é.jpg",
        "../p/cat/Tom é.jpg",
        "Tom é",
        "tom É.JPG",
        "Tom e\u0301.jpg",
        "Tom%20%C3%A9.jpg",
    ],
)
def test_ways_to_name_an_item(relevance_of, pets, name):
    relevance = relevance_of(pets, truth_from({name: "Big  one", pets.item(DOG): " big ONE"}))
    assert sought(pets, relevance) == {TOM: {DOG}, DOG: {TOM}}
    assert (relevance.unmatched, relevance.class_names) == ([], ["Big one"])
    assert not relevance.relevant(np.flatnonzero(relevance.classes < 0)).any()


def test_unknown_and_ambiguous_names_are_reported(relevance_of, pets):
    relevance = relevance_of(pets, truth_from(dict.fromkeys(["1.jpg", "at/1.jpg", "dog/2.jpg", TOM], "x")))
    assert sought(pets, relevance) == {SECOND: {TOM}, TOM: {SECOND}}
    assert relevance.unmatched == ["at/1.jpg", "1.jpg"]
    assert "no item" in relevance.notes[0] and "several items" in relevance.notes[1]


def test_if_nothing_matches_the_error_shows_both_kinds_of_name(relevance_of, pets):
    with pytest.raises(vizir.InvalidArgumentError, match=r'"nobody".*/p/'):
        relevance_of(pets, truth_from({"nobody": "x"}))


@pytest.mark.parametrize("given", [None, "tags", {"a": "x"}])
def test_an_empty_library_gets_a_message(relevance_of, library, given):
    with pytest.raises(vizir.InvalidArgumentError, match=r"takes? part"):
        relevance_of(library, truth_from(given))


def test_any_shared_tag_counts_unless_all_have_it(relevance_of, pets):
    for tag, names in {"all": NAMES, "a": [CAT, DOG], "b": [DOG, OLD]}.items():
        pets.tag(names, tag)
    relevance = relevance_of(pets, truth_from("tags"))
    assert sought(pets, relevance) == {CAT: {DOG}, DOG: {CAT, OLD}, OLD: {DOG}}
    assert relevance.classes is None
    assert '"all" is left out' in relevance.notes[0]


def test_judgements_go_one_way_and_need_a_grade(relevance_of, pets):
    lines = f"{CAT} 0 {DOG} 2\n{CAT} 0 {OLD} 0\n{CAT} 0 {CAT} 1\n{CAT} 0 lost 1\n{OLD} 0 {DOG} 0\n"
    relevance = relevance_of(pets, truth_in(lines.encode(), "qrels"))
    assert sought(pets, relevance) == {CAT: {DOG}}
    assert (relevance.classes, relevance.unmatched) == (None, ["lost"])
    assert "nothing to find: 1" in relevance.notes[1]


def test_identical_files_are_in_each_of_their_folders(relevance_of, library, tmp_path):
    root = tmp_path.resolve() / "photos"
    for name, seed in {"a/1": 1, "a/2": 2, "b/2": 2, "b/3": 3}.items():
        draw(root / f"{name}.png", seed)
    shutil.copytree(root, backup := root.with_name("backup"))
    library.index([root, backup], "edge-histogram", workers=1)

    relevance = relevance_of(library, truth_from(None))
    assert sorted(map(len, sought(library, relevance).values())) == [1, 1, 2]
    assert len(relevance.class_names) == 2

    within = relevance_of(library, truth_from(None), where_from({"folder": root / "b"}))
    assert (within.class_names, within.classes.tolist()) == (["b"], [0, 0])
