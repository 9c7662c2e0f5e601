import pytest

from tests.support.rows import fill, random_columns
from vizir.columns.block import ALL_SHARDS, id_list
from vizir.search.where import Where
from vizir_services.query import pager
from vizir_services.query.holding import Holding
from vizir_services.query.questions import Answer, Question

NAMES = ["color-layout"]
EVEN = frozenset(range(0, 256, 2))


class TwoPeers:
    def __init__(self, library, folder):
        self.store, self.ids_sent = library.store, 0
        self.holding = Holding(self.store, folder)
        self.holding.hold(ALL_SHARDS)

    def ask(self, listing, shards):
        answers = []
        for share in (shards & EVEN, shards - EVEN):
            question = Question.from_message(Question(self.store.revision(), [], listing).to_message(share))
            answers.append(Answer.from_message(self.holding.answer(question, share).to_message(), question))
            self.ids_sent += len(answers[-1].ids)
        return answers


@pytest.fixture
def peers(library, tmp_path):
    fill(library, NAMES, 1000)
    library.tag([str(number) for number in range(0, 1000, 7)], "some")
    library.remove([str(number) for number in range(50)])
    return TwoPeers(library, tmp_path / "peer")


@pytest.mark.parametrize("few", [1, 68, 4096])
@pytest.mark.parametrize("where", [Where(), Where(tag=("some",)), Where(tag=("none",))])
def test_pages_are_slices_of_the_whole_listing(library, peers, monkeypatch, few, where):
    monkeypatch.setattr(pager, "_FEW", few)
    whole, pages = library.ids_where(where), pager.Pager(peers.ask, where)
    assert len(pages) == len(whole)
    for offset in (500, *range(40), len(whole) // 2, max(len(whole) - 1, 0), len(whole), 10**30):
        for limit in (0, 1, 9):
            assert id_list(pages.page(offset, limit)) == whole[offset:][:limit]
    assert id_list(pages.page(3, None)) == whole[3:]


def test_a_page_fetches_few_ids_and_outlasts_a_write(library, peers, monkeypatch):
    monkeypatch.setattr(pager, "_FEW", 10)
    pages = pager.Pager(peers.ask, Where())
    assert id_list(pages.page(500, 20)) == library.ids_where()[500:520]
    assert peers.ids_sent < 40
    library.add_descriptions([f"new-{number}" for number in range(500)], random_columns(NAMES, 500, 1))
    assert id_list(pages.page(100, 20)) == library.ids_where()[100:120]
