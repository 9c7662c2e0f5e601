"""The query: one typed value that every door passes on unchanged."""

import operator
from numbers import Real

from msgspec import Struct
from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.search.where import Where
from vizir.store.records import ItemId

MOST_EXAMPLES = 1000


class Example(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One of: an item, the content of a picture file, words, or rows of values by descriptor."""

    item: ItemId | None = None
    content: bytes | None = None
    text: str | None = None
    values: dict[str, list[float]] | None = None
    crop: tuple[int, int, int, int] | None = None  # Left, top, right and bottom, in upright pixels.
    name: str = ""  # What messages call it.

    def __post_init__(self) -> None:
        if sum(part is not None for part in (self.item, self.content, self.text, self.values)) != 1:
            raise InvalidArgumentError("An example has one of item, content, text and values.")
        if self.crop is not None and self.item is None and self.content is None:
            raise InvalidArgumentError("Only a picture can be cropped.")


class Query(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    examples: tuple[Example, ...]
    k: int = 20
    offset: int = 0
    descriptors: dict[str, float] | None = None  # None: the default scheme, as far as the library has it.
    measure: str | None = None
    measures: dict[str, str] = {}  # By descriptor. These win over `measure`.
    where: Where = Where()
    max_distance: float | None = None

    def __post_init__(self) -> None:
        if not 0 < len(self.examples) <= MOST_EXAMPLES:
            raise InvalidArgumentError(
                f"A search takes 1 to {MOST_EXAMPLES} examples, not {len(self.examples)}."
            )
        if self.max_distance is not None and not (
            isinstance(self.max_distance, Real) and self.max_distance >= 0
        ):
            raise InvalidArgumentError(f"max_distance is a number from 0 to 1, not {self.max_distance}.")
        whole_number("k", self.k)
        whole_number("offset", self.offset)


def cropped(example: Example, crop: tuple[int, int, int, int] | None) -> Example:
    if crop is None:
        return example
    if not (isinstance(crop, tuple | list) and len(crop) == 4):
        raise InvalidArgumentError(f"A crop is left, top, right and bottom, not {crop!r:.80}.")
    return replace(example, crop=tuple(whole_number("Each side of a crop", side) for side in crop))


def whole_number(name: str, given: int, least: int = 0) -> int:
    if not hasattr(given, "__index__") or given < least:
        raise InvalidArgumentError(f"{name} is a whole number from {least} up, not {given!r:.80}.")
    return operator.index(given)
