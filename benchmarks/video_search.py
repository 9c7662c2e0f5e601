"""Finding a frame's shot among photographs and clips, and the memory that indexing a long video takes."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

import vizir
from benchmarks.support.datasets import cached, corel_photos, dataset, indexed
from benchmarks.support.table import Options, Row
from vizir.media.thumbnail import jpeg_of
from vizir.media.video_formats import is_video_file
from vizir.video.reading import open_video

_QUERIES_A_CLIP = 100
_RATE, _SHOT_SECONDS = 5, 6
# A process starts with the peak of its parent, so a small one stands between.
_RELAY = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
_INDEX = """
import resource, sys, vizir
with vizir.open(sys.argv[1]) as library:
    assert library.index(sys.argv[2]).added == 1
print(*(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))
"""


def measure(_: Options) -> Iterator[Row]:
    yield _moments()
    short, long = _peak_megabytes(5), _peak_megabytes(60)
    detail = f"{long:.0f} MB against {short:.0f} MB"
    yield Row("Peak memory of indexing an hour, to five minutes", long / short, "×", ("≤", 1.2), detail)


def _moments() -> Row:
    clips = [path for path in sorted(dataset("clips").rglob("*")) if is_video_file(str(path))]
    random, right, keys, seconds = np.random.default_rng(0), [], 0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(indexed(dataset("corel1k")), f"{folder}/library")
        with vizir.open(copy) as library:
            library.index(clips)
            for clip in clips:
                whole = library.item(clip)
                keys, seconds = keys + len(library.key_frames(clip).ids), seconds + (whole.end or 0)
                chosen = set(random.permutation(whole.frames)[:_QUERIES_A_CLIP].tolist())
                with open_video(clip) as video:
                    for frame in (frame for frame in video.frames() if frame.index in chosen):
                        half = cv2.resize(
                            frame.picture().rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
                        )
                        [hit] = library.search(jpeg_of(half, 75), 1)
                        right.append(
                            hit.video == whole.id and (hit.start or 0) <= frame.time < (hit.end or 0)
                        )
    detail = f"{len(right)} frames of {len(clips)} clips; {keys / seconds:.1f} key frames a second"
    return Row("A halved frame finds its shot first", 100 * float(np.mean(right)), "%", ("≥", 95), detail)


def _peak_megabytes(minutes: int) -> float:
    """Of the indexing process and its worker together."""
    film = (
        cached(f"video-{minutes}-minutes", lambda folder: _write(folder / "film.avi", minutes)) / "film.avi"
    )
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(
            [sys.executable, "-c", _RELAY, sys.executable, "-c", _INDEX, folder, film]
        )
    return sum(map(int, output.split())) / 1024


def _write(path: Path, minutes: int) -> None:
    """Slow pans over photographs, with cuts between them."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", _RATE, width=96, height=64)
        for photo in np.random.default_rng(0).permutation(np.array(corel_photos()))[
            : minutes * 60 // _SHOT_SECONDS
        ]:
            bgr = cv2.resize(np.asarray(cv2.imread(str(photo))), (104, 64), interpolation=cv2.INTER_AREA)
            for n in range(_RATE * _SHOT_SECONDS):
                frame = av.VideoFrame.from_ndarray(
                    np.ascontiguousarray(bgr[:, n // 8 : n // 8 + 96], np.uint8), "bgr24"
                )
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
