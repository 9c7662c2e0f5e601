"""The query: one typed value that every door passes on unchanged."""

import operator
from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from vizir.errors import InvalidArgumentError
from vizir.parameters import is_between
from vizir.search.logic import axes_in, check_expression
from vizir.search.logic.expression import Axis, Expression, Within
from vizir.search.where import Where
from vizir.serial import from_json, to_json
from vizir.store.records import ItemId

MOST_QUERIES = 10_000
NOT_A_BATCH = f"A batch is a list of at most {MOST_QUERIES:,} queries from Library.query."
MOST_EXAMPLES = 1000
MOST_AXES = 1000
LONGEST_TEXT = 1000
# A neutral example takes no part in the ranking. Conditions and axes may still measure from it.
Role = Literal["like", "unlike", "neutral"]
Fold = Literal["shot", "video"]
Transform = Literal["linear", "exponential"]


class Example(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One of: an item, the content of a picture or video file, words, or rows of values by descriptor."""

    item: ItemId | None = None
    content: bytes | None = None
    text: str | None = None
    values: dict[str, list[float]] | None = None
    crop: tuple[int, int, int, int] | None = None  # Left, top, right and bottom, in upright pixels.
    name: str = ""  # What messages call it.
    role: Role = "like"
    weight: float = 1.0
    descriptors: tuple[str, ...] | None = None  # The descriptors and schemes that it counts for. None is all.

    def __post_init__(self) -> None:
        if sum(part is not None for part in (self.item, self.content, self.text, self.values)) != 1:
            raise InvalidArgumentError("An example has one of item, content, text and values.")
        if self.text is not None:
            check_text(self.text)
        if self.crop is not None and self.item is None and self.content is None:
            raise InvalidArgumentError("Only a picture can be cropped.")
        if not is_between(self.weight, 1e-9, 1e9):
            raise InvalidArgumentError(
                f"An example's weight is a number above 0, from 1e-9 to 1e9, not {self.weight!r:.80}."
            )
        _check_choice("role", self.role, Role)


class Query(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`Library.query` builds one, and `SearchOptions` explains the fields."""

    examples: tuple[Example, ...]
    k: int | None = 20
    offset: int = 0
    descriptors: dict[str, float] | None = None
    measure: str | None = None
    measures: dict[str, str] = {}  # By descriptor. These win over `measure`.
    where: Where = Where()
    max_distance: float | None = None
    model: str | None = None
    transform: Transform = "linear"
    condition: Expression | None = None
    rerank: bool | int = False
    coordinates: bool = False
    axes: tuple[Axis, ...] = ()  # Further coordinates.
    explain: bool = False
    shortcuts: bool = True
    partial: bool = False
    fold: Fold = "shot"
    scales: dict[str, float] = {}  # By descriptor. These win over those of the schemes.

    def __post_init__(self) -> None:
        check_example_count(len(self.examples))
        if self.max_distance is not None and not is_between(self.max_distance, 0, 1e100):
            raise InvalidArgumentError(
                f"max_distance is a number from 0 to 1, not {self.max_distance!r:.80}."
            )
        if len(self.axes) > MOST_AXES:
            raise InvalidArgumentError(f"A search has at most {MOST_AXES} axes, not {len(self.axes)}.")
        if not all(
            isinstance(name, str) for name in (self.measure or "", *self.measures, *self.measures.values())
        ):
            raise InvalidArgumentError('A measure is given by its name, such as "city-block".')
        whole_number("k", self.k or 0)
        whole_number("offset", self.offset)
        whole_number("rerank", self.rerank)
        _check_choice("fold", self.fold, Fold)
        _check_choice("transform", self.transform, Transform)
        for expression in (*map(Within, self.axes), *([] if self.condition is None else [self.condition])):
            check_expression(expression, len(self.examples))

    @property
    def condition_axes(self) -> list[Axis]:
        return [] if self.condition is None else axes_in(self.condition)

    @property
    def has_words(self) -> bool:
        """Whether words take part in the ranking."""
        return any(example.text and example.role != "neutral" for example in self.examples)

    def to_json(self) -> str:
        return to_json(self)

    @classmethod
    def from_json(cls, text: str | bytes) -> Query:
        return from_json(text, cls)


def check_example_count(count: int) -> None:
    if not 0 < count <= MOST_EXAMPLES:
        raise InvalidArgumentError(f"A search takes 1 to {MOST_EXAMPLES} examples, not {count}.")


def check_batch(queries: Sequence[Query]) -> Sequence[Query]:
    if len(queries) > MOST_QUERIES or not all(isinstance(query, Query) for query in queries):
        raise InvalidArgumentError(NOT_A_BATCH)
    return queries


def whole_number(name: str, given: int, least: int = 0) -> int:
    if not hasattr(given, "__index__") or given < least:
        raise InvalidArgumentError(f"{name} is a whole number from {least} up, not {given!r:.80}.")
    return operator.index(given)


def check_text(text: object) -> str:
    if not isinstance(text, str):
        raise InvalidArgumentError(f"Words are given as one string, not as {text!r:.80}.")
    if not text.strip():
        raise InvalidArgumentError('The words are empty. Say what to find, such as "red bus".')
    if len(text) > LONGEST_TEXT:
        raise InvalidArgumentError(f"Words take at most {LONGEST_TEXT:,} characters, not {len(text):,}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidArgumentError(f"The words are not valid Unicode: {text!r:.80}.") from None
    return text


def _check_choice(name: str, given: object, choices: object) -> None:
    if given not in get_args(choices):
        raise InvalidArgumentError(f"{name} is one of {', '.join(get_args(choices))}, not {given!r:.80}.")
