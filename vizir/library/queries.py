"""Builds a query from the arguments of `Library.search`."""

from collections.abc import Callable, Mapping
from typing import TypedDict

from vizir.errors import InvalidArgumentError
from vizir.library.arguments import Examples, examples_from
from vizir.registry import unknown_name
from vizir.search.query import Example, Query, cropped, whole_number
from vizir.search.schemes import Weights, weights_from
from vizir.search.where import WhereLike, where_from


class SearchOptions(TypedDict, total=False):
    """The keyword arguments of `Library.search`.

    text: words, for descriptors that understand them.
    descriptors: a scheme's name, a list of names, or `{name: weight}`.
    measure: one for every descriptor, or `{descriptor: measure}`. The default is each one's own.
    where: filters, such as `{"folder": "~/Pictures", "date": "2019..2021", "tag": "family"}`.
    offset: hits to pass over, for paging.
    max_distance: from 0 to 1. Farther items are left out, even if none remain.
    crop: use only this part of each example: left, top, right and bottom, in pixels.
    """

    text: str | None
    descriptors: Weights
    measure: str | Mapping[str, str] | None
    where: WhereLike
    offset: int
    max_distance: float | None
    crop: tuple[int, int, int, int] | None


def query_from(like: Examples, k: int, options: SearchOptions, find: Callable[[str], str | None]) -> Query:
    for name in options.keys() - SearchOptions.__annotations__.keys():
        raise InvalidArgumentError(unknown_name("search option", name, list(SearchOptions.__annotations__)))
    text, descriptors, measure = options.get("text"), options.get("descriptors"), options.get("measure")
    examples = [cropped(example, options.get("crop")) for example in examples_from(like, find)]
    return Query(
        examples=(*examples, *([] if text is None else [Example(text=text)])),
        k=whole_number("k", k),
        offset=whole_number("offset", options.get("offset", 0)),
        descriptors=None if descriptors is None else weights_from(descriptors),
        measure=None if isinstance(measure, Mapping) else measure,
        measures=dict(measure) if isinstance(measure, Mapping) else {},
        where=where_from(options.get("where")),
        max_distance=options.get("max_distance"),
    )
