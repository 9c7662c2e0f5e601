"""From a video's file to the records of the whole, its shots and their key frames."""

import datetime as dt
import hashlib
import io
import os
from collections.abc import Callable
from functools import partial
from typing import IO

from msgspec.structs import replace

from vizir.dates import seconds_from
from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.errors import NotApplicableError, SkippedMediaError, VizirError
from vizir.indexing.extracting import CHANGED, Extraction, Task, trouble_from
from vizir.store.records import Facts, ItemRecord, Level, Trouble, id_from
from vizir.store.video_parts import MOST_PARTS, marked, part_id
from vizir.video.reading import Video, open_video
from vizir.video.summarising import Descriptions, ShotSummary, Summariser

_READ_BYTES = 2**20


def extract_video(task: Task, on_step: Callable[[str | None], None]) -> Extraction:
    """Every frame is a step of its own, so the timeout does not bound a video's length."""
    stage = "read"
    try:
        with open(task.path, "rb") if task.content is None else io.BytesIO(task.content) as file:
            _verify(file, task, on_step)
            stage = "decode"
            with open_video(file) as video:
                return _extraction(task, video, on_step)
    except VizirError as error:
        return Extraction(task.id, troubles=[trouble_from(error, stage)])
    except OSError as error:
        return Extraction(task.id, troubles=[Trouble("failed", "read", f"cannot be read: {error.strerror}")])


def _verify(file: IO[bytes], task: Task, on_step: Callable[[str | None], None]) -> None:
    digest = hashlib.sha256()
    for piece in iter(partial(file.read, _READ_BYTES), b""):
        digest.update(piece)
        on_step(None)
    if id_from(digest) != task.id:
        raise VizirError(CHANGED)


def _extraction(task: Task, video: Video, on_step: Callable[[str | None], None]) -> Extraction:
    if video.width * video.height > task.max_pixels:
        size = f"{video.width} × {video.height}"
        raise SkippedMediaError(f"{size} pixels is over the limit of {task.max_pixels:,}")
    spellings = {find_descriptor(spelling): spelling for spelling in task.descriptors}
    summariser = Summariser(list(spellings), lambda d: on_step(None if d is None else spellings[d]))
    date = seconds_from(video.taken or dt.datetime.fromtimestamp(task.modified // 10**9))
    common = Facts("video", "", date, task.size, video.width, video.height, video.format, video=task.id)
    parts: list[Extraction] = []
    best: tuple[int, ShotSummary] | None = None
    for number, summary in enumerate(summariser.shots(video), 1):
        if max(number, len(summary.key_frames)) > MOST_PARTS:
            raise SkippedMediaError(f"it has more than {MOST_PARTS:,} shots, or key frames in one shot")
        # Black frames would make any two videos alike.
        parts += _records(common, number, summary, not summary.representative.is_black)
        if best is None or summary.prominence > best[1].prominence:
            best = number, summary
    assert best
    chosen = best[1]
    if chosen.representative.is_black:
        parts = [part for part in parts if part.id != part_id(task.id, best[0])] + _records(
            common, *best, True
        )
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
    return Extraction(task.id, whole, summariser.micon.jpeg(), troubles, parts)


def _records(common: Facts, number: int, summary: ShotSummary, with_key_frames: bool) -> list[Extraction]:
    assert common.video
    shot, keys = summary.shot, summary.key_frames if with_key_frames else []
    facts = replace(
        common, frames=shot.end_frame - shot.start_frame, start=shot.start_time, end=shot.end_time
    )
    id, own = part_id(common.video, number), replace(facts, time=summary.representative.time, parts=len(keys))
    records = [Extraction(id, _record(id, own, summary.descriptions, "shot"), summary.representative.preview)]
    for position, key in enumerate(keys, 1):
        id = part_id(common.video, number, position)
        records.append(
            Extraction(id, _record(id, replace(facts, time=key.time), key.descriptions, "key-frame"))
        )
    return records


def _record(id: str, facts: Facts, descriptions: Descriptions, level: Level) -> ItemRecord:
    rows = {identity(descriptor): found.values.tobytes() for descriptor, found in descriptions.items()}
    payloads = {identity(d): found.payload for d, found in descriptions.items() if found.payload}
    return ItemRecord(id, facts, marked(rows, level), payloads)
