"""From a video's file to the records of the whole, its shots and their key frames."""

import hashlib
import io
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

from msgspec.structs import replace

from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.errors import NotApplicableError, SkippedMediaError, StoreError, VizirError
from vizir.indexing.extracting import CHANGED, Extraction, Task, date_of, trouble_from
from vizir.store.records import Facts, ItemRecord, Level, Trouble, id_from
from vizir.store.video_parts import MOST_PARTS, marked, part_id
from vizir.video.reading import Video, open_video
from vizir.video.summarising import Descriptions, ShotSummary, Summariser

_READ_BYTES = 2**20


def extract_video(task: Task, on_step: Callable[[str | None], None]) -> Iterator[Extraction]:
    """Its parts as they are found, and last the whole.

    Every frame is a step of its own, so the timeout does not bound a video's length.
    """
    stage = "read"
    try:
        with open(task.path, "rb") if task.content is None else io.BytesIO(task.content) as file:
            _verify(file, task, on_step)
            stage = "decode"
            with open_video(file) as video:
                yield from _extractions(task, video, on_step)
    except StoreError:  # The file is not to blame, so the next run must try it again.
        raise
    except VizirError as error:
        yield Extraction(task.id, troubles=[trouble_from(error, stage)])
    except OSError as error:
        yield Extraction(task.id, troubles=[Trouble("failed", "read", f"cannot be read: {error.strerror}")])


def _verify(file: IO[bytes], task: Task, on_step: Callable[[str | None], None]) -> None:
    digest = hashlib.sha256()
    for piece in iter(partial(file.read, _READ_BYTES), b""):
        digest.update(piece)
        on_step(None)
    if id_from(digest) != task.id:
        raise VizirError(CHANGED)


def _extractions(task: Task, video: Video, on_step: Callable[[str | None], None]) -> Iterator[Extraction]:
    if video.width * video.height > task.max_pixels:
        size = f"{video.width} × {video.height}"
        raise SkippedMediaError(f"{size} pixels is over the limit of {task.max_pixels:,}")
    spellings = {find_descriptor(spelling): spelling for spelling in task.descriptors}
    summariser = Summariser(list(spellings), lambda d: on_step(None if d is None else spellings[d]))
    date = date_of(task, video.taken)
    common = Facts("video", "", date, task.size, video.width, video.height, video.format, video=task.id)
    best: tuple[int, ShotSummary] | None = None
    for number, summary in enumerate(summariser.shots(video), 1):
        if max(number, len(summary.key_frames)) > MOST_PARTS:
            raise SkippedMediaError(f"it has more than {MOST_PARTS:,} shots, or key frames in one shot")
        passed: tuple[int, ShotSummary] | None = number, summary
        if best is None or summary.prominence > best[1].prominence:
            best, passed = passed, best
        if passed:
            # Black frames would make any two videos alike, so only the best shot may keep them.
            yield from _records(common, *passed, not passed[1].representative.is_black)
    assert best
    yield from _records(common, *best, True)
    chosen = best[1]
    facts = replace(
        common,
        name=os.path.basename(task.path),
        frames=summary.shot.end_frame,
        damaged=video.damaged,
        notes=video.notes,
        time=chosen.representative.time,
        start=0.0,
        end=summary.shot.end_time,
        parts=number,
    )
    troubles = [
        trouble_from(error, identity(descriptor))
        for descriptor, error in summariser.errors.items()
        if descriptor not in chosen.descriptions or not isinstance(error, NotApplicableError)
    ]
    whole = _record(task.id, facts, chosen.descriptions, "video")
    yield Extraction(task.id, whole, summariser.micon.jpeg(), troubles)


def _records(common: Facts, number: int, summary: ShotSummary, with_key_frames: bool) -> Iterator[Extraction]:
    assert common.video
    shot, keys = summary.shot, summary.key_frames if with_key_frames else []
    facts = replace(
        common, frames=shot.end_frame - shot.start_frame, start=shot.start_time, end=shot.end_time
    )
    id, own = part_id(common.video, number), replace(facts, time=summary.representative.time, parts=len(keys))
    part = Extraction(id, _record(id, own, summary.descriptions, "shot"), summary.representative.preview)
    yield Extraction(common.video, parts=[part])
    for position, key in enumerate(keys, 1):
        id = part_id(common.video, number, position)
        # Key frames share what only the shot has, so that a query can mix look and motion.
        record = _record(id, replace(facts, time=key.time), summary.moving | key.descriptions, "key-frame")
        yield Extraction(common.video, parts=[Extraction(id, record)])


def _record(id: str, facts: Facts, descriptions: Descriptions, level: Level) -> ItemRecord:
    rows = {identity(descriptor): found.values.tobytes() for descriptor, found in descriptions.items()}
    payloads = {identity(d): found.payload for d, found in descriptions.items() if found.payload}
    return ItemRecord(id, facts, marked(rows, level), payloads)
