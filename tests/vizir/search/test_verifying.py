from pathlib import Path

import pytest

import vizir
from tests.support.scenes import save_scenes
from vizir.plugin import Match
from vizir.search.preparing import MODELS
from vizir.search.verifying import MOST_EXAMPLES
from vizir.store.sqlite import SqliteStore
from vizir_classic.objects import Object


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return save_scenes(tmp_path_factory.mktemp("verifying") / "scenes")


@pytest.fixture(scope="module")
def library(scenes):
    with vizir.open(scenes.parent / "library") as library:
        library.index(scenes, ["object", "color-layout"])
        yield library


@pytest.fixture
def search(library, scenes):
    def searching(like=("0",), descriptors="object", rerank=True, **options):
        examples = [scenes / f"{name}.png" for name in like]
        hits = library.search(examples, descriptors=descriptors, rerank=rerank, **options)
        return {Path(hit.path).stem: hit for hit in hits}

    return searching


def outlined(hits):
    return {name for name, hit in hits.items() if hit.outline}


def test_a_match_comes_nearer_and_the_rest_stays(search):
    before, after = search(rerank=False), search()
    assert after["view"].distance < before["view"].distance / 2
    assert after["3"].distance == before["3"].distance
    assert list(search(max_distance=0.3)) == ["0", "view"]
    assert outlined(search(offset=1, k=1)) == {"view"}


@pytest.mark.parametrize("model", MODELS)
def test_it_joins_other_descriptors_and_every_model(search, scenes, model):
    hits = search(["0", "1"], ["object", "color-layout"], unlike=scenes / "4.png", model=model)
    assert {"0", "1"} <= outlined(hits) == {"0", "1", "view"} & set(hits)
    distances = [hit.distance for hit in hits.values()]
    assert distances == sorted(distances)
    assert all(sum(hit.parts.values()) == pytest.approx(hit.distance) for hit in hits.values())


def test_a_match_counts_by_the_weight_of_its_descriptor(search, monkeypatch):
    monkeypatch.setattr(Object, "verify", lambda _, __, found: [None] * len(found))
    plain = search(descriptors={"object": 1, "color-layout": 3})
    monkeypatch.setattr(Object, "verify", lambda _, __, found: [Match(0.8)] * len(found))
    matched = search(descriptors={"object": 1, "color-layout": 3})
    assert matched["3"].distance == pytest.approx(plain["3"].distance * (1 - 0.8 / 4))
    assert matched["blank"].distance == plain["blank"].distance


def test_a_negative_example_is_not_promoted(search, scenes):
    assert outlined(search(unlike=scenes / "view.png")) == {"0"}


def test_an_example_without_detail_is_searched_by_the_rest(search):
    hits = search(["blank"], ["object", "color-layout"])
    assert (next(iter(hits)), outlined(hits)) == ("blank", set())


def test_only_the_payloads_of_those_checked_are_read(search, monkeypatch):
    read, items = [], SqliteStore.items

    def recording(store, ids, *, payloads=False):
        read.extend(ids if payloads else ())
        return items(store, ids, payloads=payloads)

    monkeypatch.setattr(SqliteStore, "items", recording)
    search(rerank=False)
    search(descriptors="color-layout")
    assert not read
    hits = search(rerank=3)
    assert set(read) == {hit.id for hit in list(hits.values())[:3]}


def test_the_number_of_examples_checked_is_bounded(search, monkeypatch):
    calls = []
    monkeypatch.setattr(Object, "verify", lambda _, __, found: calls.append(found) or [None] * len(found))
    search(list("012345") * 2)
    assert len(calls) == MOST_EXAMPLES


@pytest.mark.parametrize(
    "answer",
    [[], [Match(2)] * 7, [Match(0.5, ((0, 0),))] * 7, [Match(0.5, ((0, float("nan")),) * 4)] * 7, None],
)
def test_a_bad_answer_names_the_plugin(search, monkeypatch, answer):
    monkeypatch.setattr(Object, "verify", lambda *_: answer)
    with pytest.raises(vizir.PluginError, match="object"):
        search()
