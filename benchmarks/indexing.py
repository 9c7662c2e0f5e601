"""`Library.index` into a new library, with everything included: workers, hashes, thumbnails, the store."""

import os
import statistics
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

import vizir
from benchmarks.support.datasets import DEFAULT, dataset, index_all
from benchmarks.support.decoding import decoding
from benchmarks.support.inputs import SCANS, full_hd_video, large_photos, scans, tiny_files
from benchmarks.support.table import Options, Row, Target
from benchmarks.support.timing import Work, cpu_clock, cpu_seconds, milliseconds, pinned, wall_seconds
from vizir.descriptors.catalogue import find_descriptor
from vizir.media.picture import Picture

_TINY_FILES = 2000
_CELLS = 48
_ROUNDS = 3


def measure(options: Options) -> Iterator[Row]:
    corel, large = dataset("corel1k"), large_photos()
    yield _against_decoding("Index corel1k, a photo", corel, ("≤", 20))
    yield _against_decoding("Index a 12-megapixel JPEG", large, ("<", 1))

    rounds = [[wall_seconds(partial(_index, corel), cores) for cores in (1, 2)] for _ in range(_ROUNDS)]
    one, two = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{two:.2f} s; one core {one:.2f} s"
    yield Row("Index corel1k on two cores, wall time", one / two, "× faster", ("≥", 1.7), detail)
    yield from _untuned(options)


def _untuned(options: Options) -> Iterator[Row]:
    for kind in SCANS:
        yield _per_file(f"Index an A4 scan, {kind}", scans(kind), ("≤", 2))
    tiny = tiny_files(min(_TINY_FILES, options.items))
    yield _per_file("Index a JPEG of 32 × 32", tiny)
    files = sorted(tiny.rglob("*.jpg"))
    yield _warm(
        "  beside its eight descriptors alone", tiny, _describing(files), len(files), None, "description"
    )
    film = full_hd_video()
    yield _warm("Index ten seconds of 1080p H.264", film, partial(_decode_video, film), 1, ("≤", 2))
    yield _time_map(film)


def _time_map(film: Path) -> Row:
    """The frames of a map's cells, asked for one by one in order of time, as the page does."""
    with tempfile.TemporaryDirectory() as location, vizir.open(location) as library:
        index_all(library, film)
        video = library.item(film)
        times = [(cell + 0.5) / _CELLS * (video.end or 0) for cell in range(_CELLS)]
        seconds = cpu_seconds(
            {
                "frames": lambda: [library.frame(video, time, 256) for time in times],
                "decode": partial(_decode_video, film),
            },
            _ROUNDS,
        )
    frames, decode = seconds.values()
    detail = f"{milliseconds(frames)}; decode {milliseconds(decode)}"
    return Row(f"{_CELLS} frames of that video, for a time map", frames / decode, "decodes", ("≤", 2), detail)


def _against_decoding(what: str, folder: Path, target: Target) -> Row:
    photos = sorted(folder.rglob("*.jpg"))
    seconds = cpu_seconds({"index": partial(_index, folder), "decode": decoding(photos)}, _ROUNDS)
    index, decode = seconds["index"] / len(photos), seconds["decode"] / len(photos)
    return Row(
        what, index / decode, "decodes", target, f"{milliseconds(index)}; decode {milliseconds(decode)}"
    )


def _index(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as location, vizir.open(location) as library:
        index_all(library, folder)


def _per_file(what: str, folder: Path, target: Target | None = None) -> Row:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return _warm(what, folder, decoding(files), len(files), target)


def _warm(what: str, path: Path, peer: Work, count: int, target: Target | None, unit: str = "decode") -> Row:
    """With a worker that is already running, whose CPU time counts: the cost of one more file."""
    with tempfile.TemporaryDirectory() as location, vizir.open(location) as library, pinned():
        rounds = []
        for _ in range(1 + _ROUNDS):
            start = _cpu_with_workers()
            index_all(library, path)
            middle = _cpu_with_workers()
            peer()
            rounds.append((middle - start, _cpu_with_workers() - middle))
            library.remove(path)
    index, bare = (statistics.median(times) / count for times in zip(*rounds[1:], strict=True))
    return Row(what, index / bare, f"{unit}s", target, f"{milliseconds(index)}; {unit} {milliseconds(bare)}")


def _cpu_with_workers() -> float:
    """Running children too, which `getrusage` leaves out."""
    seconds = cpu_clock()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int((process / "stat").read_text().rpartition(")")[2].split()[1]) == os.getpid():
                seconds += int((process / "schedstat").read_text().split()[0]) / 1e9
    return seconds


def _describing(files: list[Path]) -> Work:
    pictures = [Picture(np.asarray(cv2.imread(file, cv2.IMREAD_COLOR_RGB))) for file in files]
    descriptors = list(map(find_descriptor, DEFAULT))
    return lambda: [descriptor.extract(picture) for picture in pictures for descriptor in descriptors]


def _decode_video(file: Path) -> None:
    with av.open(str(file)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        deque(container.decode(video=0), 0)
