import shutil

import cv2
import numpy as np
import pytest

import vizir
from tests.support.clips import RATE, scene, shot, write_clip, write_cuts

DESCRIPTORS = ["color-layout", "edge-histogram"]


def still(rgb):
    return cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()


def pixels(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]


@pytest.fixture
def folder(tmp_path):
    for name in ("one", "two"):
        (tmp_path / "media" / name).mkdir(parents=True)
    write_clip(tmp_path / "media/one/film.mp4", shot(1) + shot(2, 50, pan=2) + shot(3))
    write_cuts(tmp_path / "media/two/other.mkv", (4, 5))
    (tmp_path / "media/two/photo.jpg").write_bytes(still(scene(9)))
    return tmp_path / "media"


@pytest.fixture
def pair(fresh_pair, folder):
    with fresh_pair() as pair:
        assert pair.index(folder, DESCRIPTORS).added == 3
        yield pair


def records(pair):
    return pair.count({"level": ["video", "shot", "key-frame"]})


def test_a_still_a_shot_and_a_clip_find_their_moment(pair, folder, tmp_path):
    film, example = folder / "one/film.mp4", still(shot(2, 50, pan=2)[40])
    shots = pair.shots(film)
    assert [(each.start, each.end) for each in shots] == [(0, 1), (1, 3), (3, 4)]
    assert pair.same(len) == len(pair.items()) == pair.status().items == 3

    hits = pair.search(example, None)
    assert (hits[0].id, hits[0].path, hits[0].video) == (shots[1].id, str(film), pair.item(film).id)
    assert hits[0].time == pytest.approx(1 + 40 / RATE, abs=0.25)
    assert len({hit.id for hit in hits}) == len(hits) == 6
    assert [pair.search(example, 1, offset=n)[0] for n in range(6)] == hits
    assert pair.same(lambda library: library.rank(library.query(example))[0]) == [hit.id for hit in hits]
    best = {hit.path: hit for hit in reversed(hits)}
    assert pair.search(example, fold="video") == [hit for hit in hits if best[hit.path] is hit]

    assert pair.search(shots[2])[0].id == shots[2].id
    assert pair.search(shots[2], crop=(0, 0, 150, 110))[0].id == shots[2].id
    assert pair.search(write_clip(tmp_path / "clip.mp4", shot(3)[5:20]))[0].id == shots[2].id
    assert pair.search(film)[0].id == shots[1].id

    keys = pair.key_frames(film)
    assert keys.shots.count(shots[1].id) > 2
    assert keys.rows["edge-histogram"].shape == (len(keys.times), 80)
    assert np.abs(pixels(pair.frame(film, 3.2)).astype(int) - shot(3)[5]).mean() < 6
    assert pixels(pair.thumbnail(shots[0])).shape == (120, 160, 3)
    assert pair.micon(film) == pair.thumbnail(film) != pair.micon(shots[1])
    assert pair.same(lambda library: b"".join(library.read_original(hits[0]))) == film.read_bytes()
    assert (
        pair.same_error(lambda library: library.shots(folder / "two/photo.jpg")) is vizir.InvalidArgumentError
    )


def test_the_records_of_a_video_stay_together(pair, folder, tmp_path):
    film, example, before = folder / "one/film.mp4", still(shot(1)[3]), records(pair)
    ids = {each.id for each in pair.shots(film)}

    def found(**where):
        return {hit.id for hit in pair.search(example, None, where=where)}

    assert pair.tag(pair.shots(film)[0], "kept") == 1
    assert found(tag="kept") == found(folder=folder / "one") == ids
    assert (len(found(kind="video")), len(found(kind="image")), found(date="1999")) == (5, 1, set())

    assert pair.index(folder, [*DESCRIPTORS, "group-of-frames-color"]).updated == 3
    assert records(pair) == before
    assert not pair.search(example, descriptors="group-of-frames-color").notes

    moved = shutil.move(film, folder / "two/moved.mp4")
    assert pair.index(folder, DESCRIPTORS).unchanged == 3
    assert pair.search(example)[0].path == str(moved)

    pair.door.export(tmp_path / "all.vizir")
    with vizir.open(tmp_path / "copy") as copy:
        assert copy.import_from(tmp_path / "all.vizir").items == 3
        assert copy.search(example) == pair.search(example)

    write_cuts(moved, (7,))
    assert pair.index(folder, DESCRIPTORS).added == 1
    assert len(found(tag="kept")) == 1
    assert not found() & ids

    moved.unlink()
    assert pair.index(folder, DESCRIPTORS).missing == 1
    assert found(missing=True) == found(tag="kept") == found() - found(missing=False)
    assert pair.remove_missing() == 1
    assert pair.remove(folder / "two/other.mkv") == 1
    assert records(pair) == 1


def test_results_larger_than_a_message_arrive_whole(fresh_pair, tmp_path):
    random = np.random.default_rng(0)
    tints = random.integers(0, 2, (190, 3)) * 40 + 50 + np.arange(190)[:, None] % 2 * 90
    frames = [(tint + random.integers(-50, 50, (256, 256, 3))).astype(np.uint8) for tint in tints]
    film = write_clip(
        tmp_path / "noise.avi", [rgb for rgb in frames for _ in range(5)], codec="mjpeg", prepare=_finely
    )
    with fresh_pair() as pair:
        assert pair.door.index(film, "color-layout").added == 1
        shots = pair.door.shots(film)
        assert sum(len(pair.door.thumbnail(each)) for each in shots) > 2**22
        assert sum(each.frames for each in shots) == 950


def _finely(_, stream):
    stream.codec_context.pix_fmt, stream.codec_context.bit_rate = "yuvj420p", 6_000_000
