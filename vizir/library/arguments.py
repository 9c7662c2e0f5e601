"""Reads what users pass for examples and items."""

import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
lazy from PIL import Image, PngImagePlugin

from vizir.arrays import Array
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.extraction import checked_rows
from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.items import Item
from vizir.library.references import Reference
from vizir.media.reading import DEFAULT_MAX_PIXELS, read_file
from vizir.media.video_formats import is_video_file
from vizir.parameters import spell
from vizir.paths import LONGEST_PATH, AnyPath, resolved, shown
from vizir.search.query import Example, check_example_count
from vizir.sources import Source, naming_errors
lazy from vizir.media.samples import IS_MASK, image_from_array
lazy from vizir.media.still import open_still

type ExampleLike = Source | Item | Description | Example
type Examples = ExampleLike | Iterable[ExampleLike] | None
# An item, its id, the path of its file or of a folder above it, or its name.
type ItemLike = Item | AnyPath | Reference
type Items = ItemLike | Iterable[ItemLike]

LARGEST_CLIP = 2**28  # Bytes of a video that serves as an example. A query holds them in memory.
_ONE_THOUGH_ITERABLE = (str, bytes, bytearray, memoryview, np.ndarray, io.IOBase)


def listed(given: Any) -> list[Any]:
    """One thing or several, as a list."""
    if given is None:
        return []
    is_single = isinstance(given, _ONE_THOUGH_ITERABLE) or not isinstance(given, Iterable)
    return [given] if is_single else list(given)


def names_from(given: Iterable[AnyPath]) -> list[str]:
    try:
        names = [os.fsdecode(name) for name in listed(given)]
        os.fsencode("".join(names))
    except TypeError, UnicodeError:
        raise InvalidArgumentError("Names must be text.") from None
    if not all(0 < len(name) <= LONGEST_PATH for name in names):
        raise InvalidArgumentError(f"A name has 1 to {LONGEST_PATH} characters.")
    if len(set(names)) < len(names):
        raise InvalidArgumentError(
            f"The name {Counter(names).most_common(1)[0][0]!r} is given more than once."
        )
    return names


def references_from(given: Items) -> list[Reference]:
    return [item if isinstance(item, Reference) else _reference(item) for item in listed(given)]


def _reference(item: Item | AnyPath) -> Reference:
    if isinstance(item, Item):
        return Reference(item.id)
    return Reference(path=resolved(item), name=os.fsdecode(item))


def column_from(spelling: str, rows: object, count: int) -> tuple[Descriptor, Array]:
    """One descriptor's rows for `count` names."""
    descriptor = find_descriptor(spelling)
    column = checked_rows(descriptor, rows)
    if len(column) != count:
        raise InvalidArgumentError(f"There are {count} names but {len(column)} rows of {spelling}.")
    return descriptor, column


def examples_from(given: Examples, find: Callable[[str], str | None]) -> Iterator[Example]:
    """`find` gives the id of the item that a path or name stands for, where there is no such file."""
    values: dict[str, list[float]] = {}
    examples = listed(given)
    if count := sum(not isinstance(example, Description) for example in examples):
        check_example_count(count)  # Before the files are read.
    for example in examples:
        if isinstance(example, Description):
            # Descriptions by different descriptors make up one example.
            spelling = spell(example.descriptor.name, example.descriptor.parameters)
            if spelling in values:
                yield Example(values=values)
                values = {}
            values[spelling] = example.values.tolist()
        else:
            yield _example(example, find)
    if values:
        yield Example(values=values)


def _example(given: Any, find: Callable[[str], str | None]) -> Example:
    if isinstance(given, Example):
        return given
    if isinstance(given, Item):
        return Example(item=given.id, name=given.path)
    if isinstance(given, bytes | bytearray | memoryview):
        return Example(content=bytes(given))
    if not isinstance(given, str | os.PathLike):
        return Example(content=_as_png(given))
    if not (name := os.fsdecode(given)):
        raise InvalidArgumentError("An example's path is empty.")
    if len(name) > LONGEST_PATH:
        raise InvalidArgumentError(f"A path has at most {LONGEST_PATH:,} characters, unlike {name!r:.80}.")
    if is_video_file(path := os.path.expanduser(name)):
        return _clip(path, name, find)
    with suppress(NotFoundError), naming_errors(name):
        return Example(content=read_file(path, name, DEFAULT_MAX_PIXELS), name=name)
    if id := find(name):
        return Example(item=id, name=name)
    raise NotFoundError(f"{shown(name)}: no such file, and no such item in the library")


def _clip(path: str, name: str, find: Callable[[str], str | None]) -> Example:
    if os.path.getsize(path) <= LARGEST_CLIP:
        with open(path, "rb") as file:
            return Example(content=file.read(), name=name)
    if id := find(name):
        return Example(item=id, name=name)
    raise InvalidArgumentError(
        f"{shown(name)}: a clip has at most {LARGEST_CLIP:,} bytes. Index it, and search by one of its shots."
    )


def _as_png(pixels: Any) -> bytes:
    """Pixels as an uncompressed file, so that a query holds one kind of picture."""
    still = open_still(pixels)
    if isinstance(pixels, np.ndarray):
        image = image_from_array(pixels)
    else:
        picture = still.at(None)
        image = Image.fromarray(picture.rgb)
        if picture.mask is not None:
            image.putalpha(Image.fromarray(picture.mask))
    chunks = PngImagePlugin.PngInfo()
    if IS_MASK in image.info:
        chunks.add_text(IS_MASK, "1")
    image.save(content := io.BytesIO(), "PNG", compress_level=0, pnginfo=chunks)
    return content.getvalue()
