"""From the files of some items to their records. This is what a worker does."""

import datetime as dt
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from vizir.dates import seconds_from
from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.descriptors.contract import Descriptor
from vizir.descriptors.extraction import Subject, describe_batch, load_all, working_sizes
from vizir.errors import NotApplicableError, SkippedMediaError, VizirError
from vizir.media.reading import read_file
from vizir.media.thumbnail import thumbnail
from vizir.media.video_formats import is_video, is_video_file
from vizir.spool import Spool
from vizir.store.records import Facts, ItemRecord, Outcome, Trouble, content_id
lazy from vizir.indexing.extracting_video import extract_video
lazy from vizir.media.still import Still, open_still

# Called before each step with the task's position, and the descriptor's spelling or None for decoding.
StepListener = Callable[[int, str | None], None]
WHOLE_BATCH = -1
CHANGED = "it changed while it was being indexed"


class Task(Struct, frozen=True):
    id: str
    path: str
    size: int
    modified: int
    descriptors: tuple[str, ...]
    max_pixels: int
    content: bytes | None = None  # If it is given, the path is a mere name.


class Extraction(Struct):
    """There is no item if the picture could not be decoded."""

    id: str
    item: ItemRecord | None = None
    thumbnail: bytes = b""
    troubles: list[Trouble] = []
    parts: Sequence[Extraction] = ()  # A video's shots and key frames.


class Joiner:
    """A video's parts come ahead of it, in extractions that hold nothing else. They wait on disk."""

    def __init__(self) -> None:
        self._parts: defaultdict[str, Spool[Extraction]] = defaultdict(Spool)

    def join(self, extractions: Iterable[Extraction]) -> Iterator[Extraction]:
        for extraction in extractions:
            if extraction.parts and not extraction.item:
                self._parts[extraction.id].extend(extraction.parts)
            elif (parts := self._parts.pop(extraction.id, None)) and extraction.item:
                yield replace(extraction, parts=parts)
            else:
                yield extraction


def previews(extraction: Extraction) -> Iterator[tuple[str, bytes]]:
    """The thumbnails in it, by id."""
    return (
        (each.item.id, each.thumbnail)
        for each in chain(extraction.parts, [extraction])
        if each.item and each.thumbnail
    )


def extract(tasks: Sequence[Task], on_step: StepListener) -> Iterator[Extraction]:
    """For a `Joiner`, which then gives one for each task. Raises if a descriptor cannot run here at all."""
    spellings = dict.fromkeys(spelling for task in tasks for spelling in task.descriptors)
    load_all(map(find_descriptor, spellings))
    opened: list[tuple[Extraction, Subject | None]] = []
    for position, task in enumerate(tasks):
        on_step(position, None)
        if is_video_file(task.path) if task.content is None else is_video(task.path, task.content):
            for extraction in extract_video(task, partial(on_step, position)):
                if extraction.parts:
                    yield extraction
            opened.append((extraction, None))
        else:
            opened.append(_open(task))
    for spelling in spellings:
        descriptor = find_descriptor(spelling)
        wanting = [
            (position, extraction, subject)
            for position, (extraction, subject) in enumerate(opened)
            if subject and spelling in tasks[position].descriptors
        ]
        for start in range(0, len(wanting), descriptor.batch_size):
            batch = wanting[start : start + descriptor.batch_size]
            if len(batch) > 1:
                on_step(WHOLE_BATCH, spelling)
                with suppress(VizirError):  # One at a time, below, finds the picture that is to blame.
                    describe_batch(descriptor, [subject for *_, subject in batch])
            for position, extraction, subject in batch:
                on_step(position, spelling)
                _describe(extraction, subject, descriptor)
    yield from (extraction for extraction, _ in opened)


def trouble_from(error: VizirError, stage: str) -> Trouble:
    outcome: Outcome = "failed"
    if isinstance(error, NotApplicableError):
        outcome = "not-applicable"
    elif isinstance(error, SkippedMediaError):
        outcome = "skipped"
    return Trouble(outcome, stage, str(error)[:1000])


def date_of(task: Task, taken: dt.datetime | None) -> int | None:
    """A modification time of 0 stands for one that is not known."""
    if taken is None and not task.modified:
        return None
    return seconds_from(taken or dt.datetime.fromtimestamp(task.modified // 10**9))


def content_of(task: Task) -> bytes:
    content = read_file(task.path, task.path, task.max_pixels)
    if content_id(content) != task.id:
        raise VizirError(CHANGED)
    return content


def _open(task: Task) -> tuple[Extraction, Subject | None]:
    stage = "read"
    try:
        content = content_of(task) if task.content is None else task.content
        stage = "decode"
        still = open_still(content, name=task.path, max_pixels=task.max_pixels)
        # Only these small pictures outlive the call, so a worker holds one decoded original at a time.
        pictures = {size: still.at(size) for size in working_sizes(map(find_descriptor, task.descriptors))}
        preview = thumbnail(still)
    except VizirError as error:
        return Extraction(task.id, troubles=[trouble_from(error, stage)]), None
    return Extraction(task.id, ItemRecord(task.id, _facts(task, still), {}, {}), preview), Subject(
        pictures.__getitem__
    )


def _facts(task: Task, still: Still) -> Facts:
    return Facts(
        name=os.path.basename(task.path),
        date=date_of(task, still.taken),
        size=task.size,
        width=still.width,
        height=still.height,
        format=still.format,
        frames=still.frames,
        damaged=still.damaged,
        notes=still.notes,
    )


def _describe(extraction: Extraction, subject: Subject, descriptor: Descriptor) -> None:
    assert extraction.item and extraction.item.payloads is not None
    try:
        description = subject.describe(descriptor)
    except VizirError as error:
        extraction.troubles.append(trouble_from(error, identity(descriptor)))
        return
    extraction.item.rows[identity(descriptor)] = description.values.tobytes()
    if description.payload:
        extraction.item.payloads[identity(descriptor)] = description.payload
