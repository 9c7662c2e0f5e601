"""Gets the descriptions of examples: from the store where it has them, and else from the pixels."""

import dataclasses
import io
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.extraction import Subject, checked_rows, describe_text
from vizir.descriptors.stored import description_of
from vizir.errors import InvalidArgumentError, NotApplicableError, NotFoundError
from vizir.media.video_formats import is_video
from vizir.paths import shown
from vizir.search.query import Example, Query
from vizir.sources import naming_errors
from vizir.store.interface import Store
from vizir.store.records import ItemRecord, content_id
from vizir.store.video_parts import level_of
lazy from vizir.media.still import open_still
lazy from vizir.video.reading import open_video
lazy from vizir.video.summarising import Summariser

_MOST_KNOWN = 10_000
# For each descriptor, the description or the reason why there is none.
Described = dict[Descriptor, Description | str]
# Each further page and each round of feedback repeats the words, and a model takes long over them.
_describe_words = lru_cache(maxsize=256)(describe_text)


def describe_afresh(
    example: Example, descriptors: Sequence[Descriptor], on_progress: Callable[[], None] = lambda: None
) -> Described:
    """From a file's content or from words."""
    described: Described = {}
    with naming_errors(example.name or None):
        if _is_clip(example):
            return _describe_clip(example, descriptors, on_progress)
        if example.content is not None:
            still = open_still(example.content, name=example.name)
            subject = Subject(lambda size: still.at(size, example.crop))
        for descriptor in descriptors:
            try:
                text = example.text
                described[descriptor] = (
                    subject.describe(descriptor) if text is None else _describe_words(descriptor, text)
                )
            except NotApplicableError as reason:
                described[descriptor] = str(reason)
    return described


def _is_clip(example: Example) -> bool:
    return example.content is not None and is_video(example.name, example.content)


def _describe_clip(
    example: Example, descriptors: Sequence[Descriptor], on_progress: Callable[[], None]
) -> Described:
    """By its longest shot that is not black, as for a video in the library."""
    if example.crop:
        raise InvalidArgumentError("A clip cannot be cropped. Use one of its frames.")
    summariser = Summariser(descriptors, lambda _: on_progress())
    with open_video(io.BytesIO(example.content or b"")) as video:
        found = max(summariser.shots(video), key=lambda shot: shot.prominence).descriptions
    for descriptor, error in summariser.errors.items():
        if descriptor not in found and not isinstance(error, NotApplicableError):
            raise error
    return {d: found.get(d) or str(summariser.errors[d]) for d in descriptors}


def items_among(queries: Sequence[Query]) -> list[str]:
    """The examples to read ahead, so that the store is asked once."""
    ids = {example.item for query in queries for example in query.examples if example.item}
    return list(ids) if len(ids) <= _MOST_KNOWN else []


@dataclasses.dataclass(frozen=True)
class ExampleReader:
    store: Store
    original: Callable[[str], Example | None]  # The content of an item.
    describe: Callable[[Example, Sequence[Descriptor]], Described] = describe_afresh
    known: Mapping[str, ItemRecord] = dataclasses.field(default_factory=dict)  # Without payloads.

    def read(
        self, examples: Sequence[Example], wanted: Sequence[Sequence[Descriptor]], payloads: bool = False
    ) -> Iterator[tuple[str | None, Described]]:
        """For each example, its id if it is an item of the library, and the descriptions wanted of it."""
        ids = [
            example.item or (example.content and content_id(example.content)) or "" for example in examples
        ]
        items, asked = self.known, [id for id in ids if id]
        if asked and (payloads or not all(id in items for id in asked)):
            items = self.store.items(asked, payloads=payloads)
        for example, id, descriptors in zip(examples, ids, wanted, strict=True):
            if example.item and id not in items:
                raise NotFoundError(f"The library has no item {example_name(example)}.")
            item = None if example.crop else items.get(id)
            yield item.id if item else None, self._described(example, item, descriptors)

    def has_shot(self, examples: Sequence[Example], ids: Sequence[str]) -> bool:
        """Whether an example may describe more than one frame. `ids` are those in the library."""
        if any(example.values is not None or _is_clip(example) for example in examples):
            return True
        profiles: list[Container[str]] = [self.known[id].rows for id in ids if id in self.known]
        if len(profiles) < len(ids):
            profiles += self.store.profiles(ids).values()
        return any(level_of(profile) in ("video", "shot") for profile in profiles)

    def _described(
        self, example: Example, item: ItemRecord | None, descriptors: Sequence[Descriptor]
    ) -> Described:
        described: Described = dict.fromkeys(descriptors, "it has no such values and no file")
        if example.values is not None:
            given = {find_descriptor(spelling): row for spelling, row in example.values.items()}
            return described | {
                d: Description(d, checked_rows(d, [given[d]])[0]) for d in descriptors if d in given
            }
        if item:
            described |= {d: found for d in descriptors if (found := description_of(item, d))}
        if lacking := [descriptor for descriptor in descriptors if isinstance(described[descriptor], str)]:
            if not example.item:
                described |= self.describe(example, lacking)
            elif original := self.original(example.item):
                described |= self.describe(replace(original, crop=example.crop), lacking)
            elif example.crop:
                raise NotFoundError(
                    f"The file of {example_name(example)} is missing, so it cannot be cropped."
                )
        return described


def example_name(example: Example) -> str:
    words = example.text and f'"{example.text:.80}"'
    return shown(example.name or example.item or words or "the example")
