import csv
import datetime as dt
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

import vizir
from tests.support.clips import write_cuts
from tests.support.command import vizir as command
from tests.support.command import vizir_json
from tests.support.pictures import pixels
from tests.support.rows import fill
from tests.support.study import DESCRIPTORS, answer, drawn_folder, positions
from vizir.evaluation.advice.predictor import r_k
from vizir.evaluation.study import conducting, records
from vizir.store.records import Change, Document

Invalid = vizir.InvalidArgumentError


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    with vizir.open(folder / "library") as library:
        library.index(drawn_folder(folder / "photos"), DESCRIPTORS, workers=1)
    return folder


@pytest.fixture
def library(indexed, tmp_path):
    with vizir.open(shutil.copytree(indexed / "library", tmp_path / "library")) as library:
        yield library


def take_part(library, name, **options):
    trial = library.next_trial(name)
    return library.hand_in(trial, answer(trial, **options))


def test_a_trial_is_the_nearest_fifty_and_ten_others_shuffled(library):
    library.plan_study("edge-histogram")
    trial = library.next_trial("p1")
    retrieved, others = positions(library, trial, "edge-histogram")
    scores = {retrieved[0]: 1, retrieved[2]: 0.9, retrieved[1]: 0.6, retrieved[49]: 0.15, others[0]: 0.3}

    assert (len(set(trial.pictures)), len(others)) == (60, 10)
    assert retrieved != sorted(retrieved)
    assert others != list(range(50, 60))
    assert library.hand_in(trial, scores).accepted
    [found] = library.study().standings
    assert found.rank_quality == pytest.approx((1 + 1 + 46) / (48 * 3))
    assert (found.score_quality, found.random_ratio) == pytest.approx((1.65, 0.25))
    assert found.predictor == r_k(library, "edge-histogram") > 0


def test_a_trial_that_misses_the_query_is_kept_but_not_counted(library):
    assert not take_part(library, "p1", with_query=False).accepted

    study = library.study()
    assert (study.trials, study.rejected, len(library.judgements())) == (0, 1, 1)
    assert {standing.score_quality for standing in study.standings} == {None}


def test_descriptors_and_schemes_take_turns_for_each_and_for_all(library):
    library.save_scheme("both", DESCRIPTORS)
    library.plan_study([*DESCRIPTORS, "both"])
    take_part(library, "p1", with_query=False)
    for _ in range(6):
        take_part(library, "p1")
    for trial in [library.next_trial(f"p{number}") for number in range(2, 8)]:
        library.hand_in(trial, answer(trial))

    accepted = [judgement for judgement in library.judgements() if judgement.accepted]
    assert list(Counter(j.descriptor for j in accepted if j.participant == "p1").values()) == [2, 2, 2]
    assert [standing.trials for standing in library.study().standings] == [4, 4, 4]


def test_an_open_trial_stays_until_a_picture_goes(library):
    trial = library.next_trial("Zoe\u0308")

    assert library.next_trial(" Zoë ") == trial
    library.remove([item for item in library.items() if library.thumbnail(item) == trial.query])
    assert library.next_trial("Zoë").id != trial.id


def test_a_trial_is_handed_in_once_even_in_a_race(library):
    trial = library.next_trial("p1")

    with ThreadPoolExecutor(4) as threads:
        attempts = [threads.submit(library.hand_in, trial, answer(trial)) for _ in range(4)]

    assert sum("already" in str(attempt.exception()) for attempt in attempts) == 3
    assert len(library.judgements()) == 1


def test_bad_scores_are_refused_and_the_trial_stays_open(library):
    trial, four = library.next_trial("p1"), dict.fromkeys(range(4), 0.5)
    scores = [{4: score} for score in (0.33, -0.05, 1.05, float("nan"), "1", None, 10**400)]
    pictures = [{picture: 1} for picture in (-1, 60, 4.5, "4")]
    for fifth in [{}, dict.fromkeys(range(11), 1), *scores, *pictures]:
        with pytest.raises(Invalid):
            library.hand_in(trial, four | fifth)
    with pytest.raises(vizir.NotFoundError):
        library.hand_in("unknown", answer(trial))

    library.hand_in(trial, dict.fromkeys(range(10), 0.1 + 0.05))
    assert {choice.score for choice in library.judgements()[0].choices} == {0.15}


@pytest.mark.parametrize("name", ["", "  ", "x" * 41, "a\nb", "\udcff", None])
def test_a_participant_needs_a_name(library, name):
    with pytest.raises(Invalid, match="nickname"):
        library.next_trial(name)


def test_limits(library, monkeypatch):
    monkeypatch.setattr(records, "MOST_OPEN_TRIALS", 2)
    monkeypatch.setattr(records, "MOST_JUDGEMENTS", 1)
    stale, _ = library.next_trial("p1"), library.next_trial("p2")
    with pytest.raises(Invalid, match="2 trials are open"):
        library.next_trial("p3")

    tomorrow = dt.datetime.now(dt.UTC) + dt.timedelta(hours=24)
    monkeypatch.setattr(conducting, "_now", lambda: tomorrow)
    with pytest.raises(vizir.NotFoundError, match="lapsed"):
        library.hand_in(stale, answer(stale))
    late = library.next_trial("p4")
    take_part(library, "p3")
    assert len(library.store.documents("study-trial")) == 1
    with pytest.raises(Invalid, match="full"):
        library.hand_in(late, answer(late))
    with pytest.raises(Invalid, match="full"):
        library.next_trial("p5")


def test_judgements_survive_an_export_and_are_not_doubled(library, tmp_path):
    library.plan_study("color-layout")
    trial = library.next_trial("p1")
    library.export(tmp_path / "open.gz")
    library.hand_in(trial, answer(trial))
    library.export(tmp_path / "judged.gz")

    with vizir.open(tmp_path / "copy") as copy:
        for name in ("judged.gz", "judged.gz", "open.gz"):
            copy.import_from(tmp_path / name)
        assert (copy.judgements(), copy.study()) == (library.judgements(), library.study())
        with pytest.raises(Invalid, match="already"):
            copy.hand_in(trial, answer(trial))
        assert copy.next_trial("p1").id != trial.id


def test_an_import_refuses_a_damaged_judgement(library, tmp_path):
    take_part(library, "p1")
    [good] = library.store.documents("study-judgement")
    library.store.write(Change(documents=[Document(good.kind, good.name, good.body | {"choices": []})]))
    library.export(tmp_path / "damaged.gz")

    with vizir.open(tmp_path / "copy") as copy, pytest.raises(Invalid, match="5 to 10"):
        copy.import_from(tmp_path / "damaged.gz")


def test_a_small_library_says_what_it_lacks(library):
    library.remove(library.items(limit=10))
    assert len(library.next_trial("p1").pictures) == 60

    library.remove(library.items(limit=1))
    fill(library, DESCRIPTORS, 100)  # Descriptions have no picture to show.
    with pytest.raises(Invalid, match="has only 59"):
        library.next_trial("p1")
    assert "has only 59" in library.study().report().conclusions[-1]


def test_an_empty_library_has_an_empty_report(tmp_path):
    with vizir.open(tmp_path / "empty") as library:
        library.study().save(tmp_path / "study.html")

    assert "has only 0" in (tmp_path / "study.html").read_text()


def test_copies_of_a_picture_count_once(library, indexed, tmp_path):
    (copies := tmp_path / "copies").mkdir()
    for seed in range(70):
        Image.fromarray(pixels(seed)).save(copies / f"{seed:02}.bmp")
    library.index(copies, DESCRIPTORS, workers=1)

    assert len(library) == 140
    assert len(set(library.next_trial("p1").pictures)) == 60

    library.remove([f for n in range(11) for f in (copies / f"{n:02}.bmp", indexed / f"photos/{n:02}.png")])
    with pytest.raises(Invalid, match="copies of a picture count once") as refusal:
        library.next_trial("p2")
    assert not any(name in str(refusal.value) for name in DESCRIPTORS)


def test_videos_take_no_part(library, tmp_path):
    library.index(write_cuts(tmp_path / "clip.mp4"), [*DESCRIPTORS, "motion-activity"], workers=1)
    library.remove(library.items({"kind": "image"}, limit=10))

    pictures = {library.thumbnail(item) for item in library.items({"kind": "image"})}
    assert (len(library), set(library.next_trial("p1").pictures)) == (61, pictures)
    assert [standing.descriptor for standing in library.study().standings] == DESCRIPTORS


def test_a_plan_is_checked_and_keeps_its_pictures_once_judged(library):
    for bad in ("no-such", "color-structure", {"color-layout": 2}):
        with pytest.raises(Invalid):
            library.plan_study(bad)
    library.add_to_collection(part := library.items(limit=60), "part")
    library.plan_study(where={"collection": "part"})

    assert set(library.next_trial("p1").pictures) == set(map(library.thumbnail, part))
    take_part(library, "p1")
    with pytest.raises(Invalid, match="other pictures"):
        library.plan_study()


def test_a_deleted_scheme_keeps_its_results(library):
    library.save_scheme("both", DESCRIPTORS)
    library.plan_study("both")
    take_part(library, "p1")
    library.delete_scheme("both")

    [found], [note] = library.study().standings, library.study().notes
    assert (found.trials, found.predictor, note[:19]) == (1, None, "both gets no trials")


def test_the_command_line(library, tmp_path):
    own = "study", "--library", library.location
    assert "--plan" in command(*own, "-d", "color-layout", code=1).stderr
    assert vizir_json(*own, "--plan", "-d", "color-layout")["plan"]["descriptors"] == ["color-layout"]
    take_part(library, "=1+1")
    take_part(library, "<b>", with_query=False)

    files = "--judgements", tmp_path / "raw.csv", "-o", tmp_path / "study.html"
    printed = command(*own, *files, "--forget", "<b>").stdout

    assert "1 accepted trial and 0 rejected" in printed
    assert "data:image/svg+xml" in (tmp_path / "study.html").read_text()
    rows = csv.DictReader((tmp_path / "raw.csv").read_text("utf-8-sig").splitlines())
    assert Counter((row["participant"], row["accepted"]) for row in rows) == {
        ("'=1+1", "1"): 5,
        ("<b>", "0"): 5,
    }
