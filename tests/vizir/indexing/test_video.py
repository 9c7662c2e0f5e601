import gc
import os
import tracemalloc
from itertools import count

import av
import cv2
import numpy as np
import pytest

from tests.support.clips import RATE, joined, shot, write_clip, write_cuts
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Description
from vizir.errors import InvalidArgumentError, StoreError
from vizir.indexing.extracting import Extraction, Joiner, Task, extract
from vizir.media.picture import Frame
from vizir.store.records import Facts, ItemRecord, content_id
from vizir.video.micons import DEPTH
from vizir.video.reading import open_video
from vizir.video.shots import LOOK_AHEAD
from vizir.video.summarising import Summariser

DESCRIPTORS = ["color-layout", "edge-histogram"]
BLACK = [np.zeros_like(shot(1, 1)[0])]


def pixels(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1].astype(int)


def indexed(library, film):
    assert library.index(film, DESCRIPTORS).added == 1
    return library.shots(film)


def test_times_come_from_timestamps(library, tmp_path):
    times = [5 + n / 50 for n in range(25)] + [5.5 + n / 5 for n in range(25)]
    indexed(library, film := write_clip(tmp_path / "a.mkv", shot(1) + shot(2), times=times))
    hit = library.search(shot(2)[0])[0]
    assert hit.start == pytest.approx(0.5)
    assert np.abs(pixels(library.frame(film, hit.time)) - shot(2)[0]).mean() < 8


def test_frames_are_described_as_a_player_shows_them(library, tmp_path):
    def anamorphic_and_turned(_, stream):
        stream.codec_context.sample_aspect_ratio = 2
        stream.set_display_rotation(90)

    [only] = indexed(library, write_clip(tmp_path / "a.mp4", shot(1, pan=0), prepare=anamorphic_and_turned))
    shown = np.rot90(cv2.resize(shot(1)[0], (320, 120)))
    assert (only.width, only.height) == (120, 320)
    assert (
        library.search(np.ascontiguousarray(shown))[0].distance < library.search(shot(1)[0])[0].distance / 2
    )


def test_hdr_is_flagged_on_its_shots(library, tmp_path):
    def hdr(_, stream):
        stream.codec_context.pix_fmt, stream.codec_context.color_trc = "yuv420p10le", 16

    [only] = indexed(library, write_clip(tmp_path / "a.mp4", shot(1, 5), prepare=hdr))
    assert "approximate" in only.notes[0]


@pytest.mark.parametrize("frames", [shot(1, 1), shot(1, 9), shot(1, 60), BLACK * 5], ids=len)
def test_a_video_without_a_cut_is_one_shot(library, tmp_path, frames):
    [only] = indexed(library, film := write_clip(tmp_path / "no-extension", frames, format="mp4"))
    assert pixels(library.thumbnail(only)).shape == (120, 160, 3)
    assert set(library.key_frames(film).shots) == {only.id}
    assert library.search(frames[-1])[0].id == only.id


def test_a_flash_is_no_boundary_and_a_dissolve_is_one(library, tmp_path):
    frames = joined(shot(1, 60), shot(2, 50), "dissolve")
    frames[20] = cv2.add(frames[20], np.full_like(frames[20], 120))
    assert len(indexed(library, write_clip(tmp_path / "a.mp4", frames))) == 2


def test_a_black_lead_in_stands_for_nothing(library, tmp_path):
    films = [write_clip(tmp_path / f"{seed}.mp4", BLACK * 60 + shot(seed)) for seed in (1, 2)]
    for film in films:
        indexed(library, film)
        assert min(*library.key_frames(film).times, library.item(film).time) >= 60 / RATE
        assert pixels(library.micon(film))[DEPTH:, :-DEPTH].mean() > 40
    assert len(library.search(films[0], max_distance=0.05)) == 1


def test_a_micon_shows_time_on_its_sides(library, tmp_path):
    red, blue = (BLACK[0] + np.uint8(colour) for colour in ((220, 0, 0), (0, 0, 220)))
    indexed(library, film := write_clip(tmp_path / "a.mp4", [red] * 100 + [blue] * 100))
    strongest = pixels(library.thumbnail(film)).argmax(axis=2)
    near, far = (DEPTH - 8, 100), (8, 100)
    assert [strongest[at] for at in ((100, 100), near, far, (100, -DEPTH + 8), (100, -8))] == [0, 0, 2, 0, 2]


def test_a_histogram_is_averaged_over_its_shot(library, tmp_path):
    [only] = indexed(library, film := write_clip(tmp_path / "a.mp4", shot(1, 50, pan=2)))
    rows, own = library.key_frames(film).rows["edge-histogram"], library.descriptions(only)["edge-histogram"]
    assert np.abs(own.values - rows.mean(axis=0)).mean() < np.abs(rows - rows.mean(axis=0)).mean(axis=1).min()


def test_bad_files_are_named_and_what_decodes_is_kept(library, tmp_path):
    (folder := tmp_path / "films").mkdir()
    whole = write_cuts(tmp_path / "whole.mkv").read_bytes()
    (folder / "cut.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    (folder / "junk.mp4").write_text("<html>404</html>")
    (folder / "code.ts").write_text("Greet();")
    tagged = write_clip(folder / "tags.mkv", shot(5), prepare=lambda c, _: c.metadata.update(title="caf?"))
    tagged.write_bytes(tagged.read_bytes().replace(b"caf?", b"caf\xe9"))
    with av.open(str(folder / "song.mp4"), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        sound.sample_rate = 8000
        container.mux([*stream.encode(sound), *stream.encode()])
    report = library.index(folder, DESCRIPTORS)
    assert (report.added, report.ignored) == (2, 1)
    outcomes = {problem.path.rpartition("/")[2]: problem.outcome for problem in report.problems}
    assert outcomes == {"cut.mkv": "damaged", "junk.mp4": "failed", "song.mp4": "skipped"}
    assert library.search(shot(1)[3])[0].damaged


def test_every_frame_keeps_the_watchdog_alive_and_samples_are_bounded(tmp_path, monkeypatch):
    film, steps, samples = write_clip(tmp_path / "a.mp4", shot(1, 400, pan=0.1)), [], []
    kind = type(find_descriptor("group-of-frames-color"))
    monkeypatch.setattr(kind, "extract_shot", lambda _, frames: samples.append([f.time for f in frames]))
    task = Task(content_id(film.read_bytes()), str(film), 1, 0, ("group-of-frames-color",), 10**6)
    *_, extraction = extract([task], lambda *step: steps.append(step))
    assert extraction.item.facts.frames == 400 < len(steps)
    [times] = samples
    assert 32 <= len(times) <= 64
    assert np.ptp(np.diff(times[::4])) < 1e-6
    assert np.median(np.diff(times)) == pytest.approx(1 / RATE)
    assert times[-1] - times[0] > 15


def test_shots_are_found_by_their_motion(library, tmp_path):
    frames = shot(1, 150, pan=1) + shot(2, 30, pan=0) + shot(3, 30, pan=-1)
    film = write_clip(tmp_path / "a.mp4", frames)
    assert library.index(film, "camera-motion").added == 1
    for pan, expected in zip((1, 0, -1), library.shots(film), strict=True):
        clip = write_clip(tmp_path / "clip.mp4", shot(8, 30, pan=pan))
        assert library.search(clip, descriptors="camera-motion")[0].id == expected.id


def test_a_video_is_stored_in_one_write(library, tmp_path):
    writes = []
    library.store.listeners += (lambda _: writes.append(sum(library.store.profile_counts().values())),)
    indexed(library, write_cuts(tmp_path / "a.mp4"))
    assert set(writes) - {0} == {library.count({"level": ["video", "shot", "key-frame"]})}


def test_lost_thumbnails_are_made_again(library, tmp_path):
    first, *_ = indexed(library, film := write_cuts(tmp_path / "a.mp4"))
    before = [pixels(library.thumbnail(item)) for item in (first, film)]
    for file in library.folder.rglob("*.jpg"):
        file.unlink()
    for item, was in zip((first, film), before, strict=True):
        assert np.abs(pixels(library.thumbnail(item)) - was).mean() < 5


@pytest.mark.parametrize("long", [270, 330, 390])
def test_short_shots_after_a_long_one_get_all_their_frames(tmp_path, monkeypatch, long):
    frames = shot(1, long, pan=0.1) + shot(2, 10) + shot(3, 10) + shot(4, 220, pan=0.1)
    film, samples = write_clip(tmp_path / "a.mp4", frames), []
    kind = type(find_descriptor("group-of-frames-color"))
    monkeypatch.setattr(
        kind, "extract_shot", lambda _, own: samples.append([round(f.time * RATE) for f in own])
    )
    task = Task(content_id(film.read_bytes()), str(film), 1, 0, ("group-of-frames-color",), 10**6)
    list(extract([task], lambda *_: None))
    assert samples[1:3] == [list(range(start, start + 10)) for start in (long, long + 10)]


def test_the_frames_held_do_not_grow_with_a_shot(tmp_path):
    held = []
    with open_video(write_clip(tmp_path / "a.mp4", shot(1, 1, pan=0) * 900)) as video:
        steps = count()

        def watch(_):
            if next(steps) % 150 == 0:
                held.append(sum(type(each) is Frame for each in gc.get_objects()))

        assert len(list(Summariser([find_descriptor("group-of-frames-color")], watch).shots(video))) == 1
    assert LOOK_AHEAD <= max(held) - min(held) <= LOOK_AHEAD + 64


def test_key_frames_are_read_in_pieces(library, tmp_path, monkeypatch):
    indexed(library, film := write_cuts(tmp_path / "a.mp4"))
    monkeypatch.setattr("vizir.library.interface.videos.MOST_ROWS", 2)
    keys = library.key_frames(film)
    assert len(keys.ids) > 2
    for name in DESCRIPTORS:
        assert np.array_equal(keys.rows[name], [library.descriptions(id)[name].values for id in keys.ids])


def test_parts_leave_the_worker_while_the_video_is_read(tmp_path):
    film = write_clip(tmp_path / "a.mp4", [frame for seed in range(40) for frame in shot(seed, 20)])
    task, steps = Task(content_id(film.read_bytes()), str(film), 1, 0, ("color-layout",), 10**6), count()
    steps_before = [next(steps) for _ in extract([task], lambda *_: next(steps))]
    assert steps_before[0] < steps_before[-1] / 3


def test_the_descriptions_held_do_not_grow_with_a_shot(tmp_path):
    def held():
        return sum(type(each) is Description for each in gc.get_objects())

    before = held()
    with open_video(write_clip(tmp_path / "a.mp4", shot(1, 100, pan=2))) as video:
        [only] = Summariser([find_descriptor("color-layout")]).shots(video)
    assert held() - before < 3 < len(only.key_frames)


def test_a_file_of_unknown_age_has_no_date(library, tmp_path):
    film, photo = write_cuts(tmp_path / "a.mp4"), tmp_path / "a.png"
    cv2.imwrite(str(photo), shot(1, 1)[0])
    for file in (film, photo):
        os.utime(file, (0, 0))
        library.index(file, DESCRIPTORS)
        assert library.item(file).date is None


def test_a_time_that_no_float_holds_is_refused(library, tmp_path):
    indexed(library, film := write_cuts(tmp_path / "a.mp4"))
    with pytest.raises(InvalidArgumentError, match="time"):
        library.frame(film, 10**400)


def test_parts_wait_on_disk_and_go_if_their_video_fails():
    def arriving(ending):
        yield from (Extraction("a", parts=[Extraction(str(n), thumbnail=bytes(10_000))]) for n in range(500))
        yield ending

    tracemalloc.start()
    try:
        [whole] = Joiner().join(arriving(Extraction("a", ItemRecord("a", Facts(), {}))))
        assert [part.id for part in whole.parts] == [str(n) for n in range(500)]
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()
    assert list(Joiner().join(arriving(Extraction("a")))) == [Extraction("a")]


def test_a_video_is_not_blamed_for_a_useless_temporary_folder(library, tmp_path, monkeypatch):
    film = write_clip(tmp_path / "a.mp4", [frame for seed in range(40) for frame in shot(seed, 10)])
    library.index(write_clip(tmp_path / "starts-the-worker.mp4", shot(99)), DESCRIPTORS)
    with monkeypatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
        patch.setattr("vizir.spool._IN_MEMORY", 1)
        with pytest.raises(StoreError, match="temporary folder"):
            library.index(film, DESCRIPTORS)
    assert len(indexed(library, film)) == 40
