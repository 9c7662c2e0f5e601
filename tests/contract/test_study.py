import pytest

import vizir
from tests.support.study import DESCRIPTORS, answer, drawn_folder, positions


def test_the_study_gives_the_same_results(fresh_pair, tmp_path):
    with fresh_pair() as pair:
        pair.same_error(lambda library: library.next_trial("p1"))
        for library in (pair.reference, pair.door):
            library.index(drawn_folder(tmp_path / "photos"), DESCRIPTORS)
        pair.same_error(lambda library: library.plan_study("no-such"))
        pair.same_error(lambda library: library.hand_in("unknown", dict.fromkeys(range(5), 1)))
        pair.plan_study("edge-histogram", where={"folder": tmp_path / "photos"})
        assert pair.study().standings[0].score_quality is None

        def take_part(library):
            trial = library.next_trial("Zoë")
            assert library.next_trial("Zoë") == trial
            retrieved, others = positions(library, trial, "edge-histogram")
            scores = {retrieved[0]: 1, retrieved[7]: 0.85, retrieved[2]: 0.6, retrieved[3]: 0, others[0]: 0.3}
            receipts = [library.hand_in(trial, scores)]
            with pytest.raises(vizir.InvalidArgumentError, match="already"):
                library.hand_in(trial, scores)
            missed = library.next_trial("p2")
            receipts.append(library.hand_in(missed, answer(missed, with_query=False)))
            return receipts, [(choice.rank, choice.score) for choice in library.judgements()[0].choices]

        pair.same(take_part)
        [found] = pair.study().standings
        assert (found.trials, found.rejected, found.score_quality) == (1, 1, pytest.approx(1.45))

        pair.door.export(tmp_path / "export.gz")
        with vizir.open(tmp_path / "copy") as copy:
            copy.import_from(tmp_path / "export.gz")
            assert copy.judgements() == pair.door.judgements()
        assert (pair.forget_judgements("p2"), pair.forget_judgements(everyone=True)) == (1, 1)
        assert pair.judgements() == []
