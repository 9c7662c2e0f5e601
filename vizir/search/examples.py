"""Gets the descriptions of an example: from the store where it has them, and else from the pixels."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.extraction import Subject, checked_rows, describe_text
from vizir.descriptors.stored import description_of
from vizir.errors import NotApplicableError, NotFoundError
from vizir.paths import shown
from vizir.search.query import Example
from vizir.sources import naming_errors
from vizir.store.interface import Store
from vizir.store.records import content_id

# For each descriptor, the description or the reason why there is none.
Described = dict[Descriptor, Description | str]


def describe_example(
    store: Store, example: Example, descriptors: Sequence[Descriptor]
) -> tuple[str | None, Described]:
    """Also returns the example's id, if it is an item of the library."""
    id = example.item or (None if example.content is None else content_id(example.content))
    item = store.items([id]).get(id) if id else None
    if example.item and not item:
        raise NotFoundError(f"The library has no item {example.name or example.item}.")
    if example.crop:
        item = None
    stored = {descriptor: description_of(item, descriptor) if item else None for descriptor in descriptors}
    lacking = [descriptor for descriptor, description in stored.items() if description is None]
    if lacking and example.item:
        original = read_original(store, example.item)
        if original is None and example.crop:
            raise NotFoundError(
                f"The file of {example.name or example.item} is missing, so it cannot be cropped."
            )
        example = replace(original, crop=example.crop) if original else Example(values={})
    fresh = describe_afresh(example, lacking) if lacking else {}
    return item.id if item else None, {
        descriptor: stored[descriptor] or fresh[descriptor] for descriptor in descriptors
    }


def describe_afresh(example: Example, descriptors: Sequence[Descriptor]) -> Described:
    if example.values is not None:
        given = {find_descriptor(spelling): row for spelling, row in example.values.items()}
        return {
            d: Description(d, checked_rows(d, [given[d]])[0])
            if d in given
            else "it has no such values and no file"
            for d in descriptors
        }
    described: Described = {}
    with naming_errors(example.name or None):
        if example.content is not None:
            from vizir.media.still import open_still

            still = open_still(example.content, name=example.name)
            subject = Subject(lambda size: still.at(size, example.crop))
        for descriptor in descriptors:
            try:
                text = example.text
                described[descriptor] = (
                    subject.describe(descriptor) if text is None else describe_text(descriptor, text)
                )
            except NotApplicableError as reason:
                described[descriptor] = str(reason)
    return described


def read_original(store: Store, id: str) -> Example | None:
    """The content of an item, from any of its files that still holds it."""
    for file in store.files_of([id]):
        with suppress(OSError):
            path = Path(file.path)
            if (
                path.is_file()
                and path.stat().st_size == file.size
                and content_id(content := path.read_bytes()) == id
            ):
                return Example(content=content, name=file.path)
    return None


def example_name(example: Example) -> str:
    return shown(example.name or example.item or example.text or "the example")
