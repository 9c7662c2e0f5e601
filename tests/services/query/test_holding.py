import numpy as np
import pytest

from tests.support.rows import example, fill, random_columns
from vizir.columns.block import ALL_SHARDS, id_list
from vizir.search.plan import Scan
from vizir.search.scanning.rankings import merge_rankings
from vizir.search.where import Where
from vizir_services.query.holding import Holding
from vizir_services.query.questions import Answer, Listing, Question, from_pieces, in_pieces
from vizir_services.v1.peer_pb2 import PeerAnswer

NAMES = ["edge-histogram", "color-layout"]
EVEN = frozenset(range(0, 256, 2))


def listed(holding, library, shards=ALL_SHARDS):
    answer = holding.answer(Question(library._store.revision(), listing=Listing(Where(), None)), shards)
    return answer.shards, id_list(answer.ids)


def ids_in(library, shards):
    return [item.id for item in library.items() if int(item.id[:2], 16) in shards]


def test_it_follows_the_store_while_shards_come_and_go(library, tmp_path):
    fill(library, NAMES, 3000)
    holding = Holding(library._store, tmp_path / "peer")
    for step, wanted in enumerate([EVEN, ALL_SHARDS, frozenset(range(100)), EVEN, frozenset(), EVEN]):
        holding.hold(wanted)
        library.remove([str(number) for number in range(step * 20, step * 20 + 20)])
        library.add_descriptions([f"new-{step}", "2999"], random_columns(NAMES, 2, step))
        assert listed(holding, library) == (wanted, ids_in(library, wanted))


def test_a_restart_reads_its_shards_from_disk(library, tmp_path, monkeypatch):
    fill(library, NAMES, 3000)
    Holding(library._store, tmp_path / "peer").hold(ALL_SHARDS)
    expected = ids_in(library, EVEN)
    monkeypatch.setattr(library._store, "delta", lambda *_: pytest.fail("It read from the store."))
    for _ in range(2):
        holding = Holding(library._store, tmp_path / "peer")
        holding.hold(EVEN)
        assert listed(holding, library) == (EVEN, expected)
    assert len(list((tmp_path / "peer").iterdir())) == 1


def test_parts_join_to_one_scan_over_the_wire(library, tmp_path, monkeypatch):
    """Large enough for plans and tiles, whose chunks the shards cut through."""
    columns = fill(library, NAMES, 70_000)
    library.add_descriptions(["a", "b", "c"], random_columns(NAMES[:1], 3))
    like = [example(columns, row) for row in range(12)]
    queries = [library.query(one, 50, measure="city-block") for one in like]
    queries += [library.query(like[:2], 50, unlike=like[2]), library.query(like[0], None)]
    scans: list[Scan] = []
    scan = library._scanner.scan
    monkeypatch.setattr(library._scanner, "scan", lambda some, *rest: scans.extend(some) or scan(some, *rest))
    library.rank_batch(queries)
    library.run_batch(queries[:-1])

    holding = Holding(library._store, tmp_path / "peer")
    holding.hold(ALL_SHARDS)
    question = Question(library._store.revision(), scans)
    answers = []
    for shards in (frozenset(range(77)), EVEN - set(range(77)), ALL_SHARDS - EVEN - set(range(77))):
        answer = holding.answer(Question.from_message(question.to_message(shards)), shards)
        answers.append(Answer.from_message(from_pieces(in_pieces(answer.to_message()), PeerAnswer), question))
    for number, whole in enumerate(scan(scans)):
        joined = merge_rankings(scans[number], [answer.rankings[number] for answer in answers])
        assert joined.lacking == whole.lacking
        for field in ("ids", "scores", "distances"):
            assert np.array_equal(getattr(joined, field), getattr(whole, field))
