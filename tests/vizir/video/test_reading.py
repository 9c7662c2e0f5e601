import io
import os
from datetime import datetime
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.clips import shot, write_clip, write_cuts
from vizir import InvalidArgumentError, MediaError
from vizir.video.reading import open_video


def gap(picture, rgb):
    return np.abs(picture.rgb.astype(int) - rgb).mean()


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    return write_cuts(tmp_path_factory.mktemp("film") / "film.mp4", options={"movflags": "faststart"})


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        ("mp4", "libx264"),
        ("mkv", "libx264"),
        ("ts", "libx264"),
        ("flv", "libx264"),
        ("avi", "mpeg4"),
        ("mpg", "mpeg2video"),
        ("wmv", "wmv2"),
    ],
)
def test_seeking_gives_the_frame_that_streaming_gives(tmp_path, suffix, codec):
    with open_video(write_cuts(tmp_path / f"a.{suffix}", codec=codec)) as video:
        frames = list(video.frames())
        assert [frame.index for frame in frames] == list(range(75))
        assert [frame.time for frame in frames] == pytest.approx(np.arange(75) / 25, abs=0.041)
        for n in (0, 24, 25, 40, 74):
            assert gap(video.frame_at(frames[n].time + 0.01).picture(), frames[n].picture().rgb) == 0
        assert (video.frame_at(-1).time, video.frame_at(1e300).time) == (frames[0].time, frames[-1].time)
        assert not video.damaged


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("start", [0, 7])
def test_times_come_from_timestamps(tmp_path, start, suffix):
    times = [0, 0.04, 0.08, 0.5, 0.52, 2, 2.04, 2.08]
    path = write_clip(tmp_path / f"a.{suffix}", shot(1, 8), times=[start + time for time in times])
    with open_video(path) as video:
        assert [frame.time for frame in video.frames()] == pytest.approx(times)
        assert video.frame_at(1.9).time == pytest.approx(0.52)
        assert not video.damaged


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation(tmp_path, turns, mirrored):
    frames = shot(1, 2)
    path = write_clip(
        tmp_path / "a.mp4",
        frames,
        prepare=lambda _, stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    upright = np.rot90(frames[0], turns)[:, :: -1 if mirrored else 1]
    with open_video(path) as video:
        assert (video.height, video.width) == upright.shape[:2]
        assert gap(video.frame_at(0).picture(), upright) < 8


def test_a_live_recording_states_no_duration(tmp_path):
    with open_video(write_cuts(tmp_path / "a.mkv", options={"live": "1"})) as video:
        assert video.duration == pytest.approx(3)
        assert video.frame_at(2).time == 2


def test_pixels_are_made_square(tmp_path):
    def widen(_, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    with open_video(write_clip(tmp_path / "a.mp4", shot(1, 2), prepare=widen)) as video:
        assert (video.width, video.height) == (240, 120)
        assert video.frame_at(0).picture(100).rgb.shape == (50, 100, 3)
        assert video.frame_at(0).picture(1000).rgb.shape == (120, 240, 3)


def test_hdr_is_flagged(tmp_path):
    def make_hdr(_, stream):
        context = stream.codec_context
        context.pix_fmt = "yuv420p10le"
        context.color_trc, context.color_primaries, context.colorspace = 16, 9, 9

    frames = shot(1, 2)
    with open_video(write_clip(tmp_path / "a.mp4", frames, prepare=make_hdr)) as video:
        assert "HDR" in video.notes[0] and not video.damaged
        assert gap(video.frame_at(0).picture(), frames[0]) < 15
        assert video.frame_at(0).miniature().dtype == np.uint8


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_cut_off_file_keeps_what_decodes(tmp_path, suffix):
    data = write_cuts(
        tmp_path / f"a.{suffix}", options={"movflags": "faststart"} if suffix == "mp4" else None
    ).read_bytes()
    with open_video(io.BytesIO(data[: len(data) * 6 // 10])) as video:
        frames = list(video.frames())
        assert 20 < len(frames) < 60
        assert video.damaged and "cut off" in video.notes[0]
        assert video.frame_at(2.9).time == frames[-1].time


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=30), st.floats(0, 1))
def test_corruption_gives_ordered_frames_or_a_media_error(film, changes, kept):
    data = bytearray(film.read_bytes())
    for place, value in changes:
        data[int(place * len(data))] = value
    try:
        with open_video(io.BytesIO(data[: int(kept * len(data))])) as video:
            times = [frame.time for frame in video.frames()]
    except MediaError:
        return
    assert times and times == sorted(set(times))


@pytest.mark.parametrize("name", ["a:b.mp4", "%03d.png", "-x", "list.m3u8", os.fsdecode(b"caf\xe9.mp4")])
def test_odd_names(film, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(film.read_bytes())
    with open_video(name) as video:
        assert (video.format, video.duration) == ("MP4", 3)


def test_tags_need_not_be_utf8(tmp_path):
    tags = {"title": "cafe!", "creation_time": "2020-05-17T10:00:00Z"}
    data = write_clip(
        tmp_path / "a.mp4", shot(1, 2), prepare=lambda file, _: file.metadata.update(tags)
    ).read_bytes()
    assert b"cafe!" in data
    with open_video(io.BytesIO(data.replace(b"cafe!", b"caf\xe9\xff"))) as video:
        assert video.taken == datetime(2020, 5, 17, 10)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ffconcat", "ffconcat version 1.0\nfile other.ts\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_playlists_are_not_followed(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    write_cuts(tmp_path / "other.ts")
    (tmp_path / name).write_text(text)
    with av.open(name) as unguarded:
        assert next(unguarded.decode(video=0))
    with pytest.raises(MediaError, match="unsupported"):
        open_video(name)


def test_sound_alone_is_refused_with_a_reason(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("aac", 8000)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*stream.encode(silence), *stream.encode()])
    with pytest.raises(MediaError, match="no video stream"):
        open_video(tmp_path / "a.mp4")


def test_bad_arguments(film, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty").touch()
    for name in ("pipe", "empty", "absent", "."):
        with pytest.raises(MediaError):
            open_video(tmp_path / name)
    with open_video(film) as video:
        with pytest.raises(InvalidArgumentError):
            video.frame_at(float("nan"))
        with pytest.raises(InvalidArgumentError):
            video.frame_at(0).picture(0)


def test_seeking_does_not_disturb_a_stream(film):
    with open(film, "rb") as file:
        with open_video(file) as video:
            for frame in video.frames():
                if frame.index % 30 == 0:
                    assert video.frame_at(2).time == 2
        assert frame.index == 74 and not file.closed
