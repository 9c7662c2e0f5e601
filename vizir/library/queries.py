"""Builds a query from the arguments of `Library.search`."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict

from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.library.arguments import Examples, examples_from, listed
from vizir.registry import unknown_name
from vizir.search.logic import condition_from
from vizir.search.query import Example, Fold, Query, Role, Transform, whole_number
from vizir.search.schemes import Weights, weights_from
from vizir.search.where import WhereLike, where_from

Box = tuple[int, int, int, int]
Finder = Callable[[str], str | None]


class SearchOptions(TypedDict, total=False):
    """The keyword arguments of `Library.search`.

    unlike: negative examples.
    neutral: examples that do not count in the ranking.
    text: what to find, in words. The library must be indexed with the "text" scheme.
    crop: use only this part of each positive example: left, top, right and bottom, in pixels.
    descriptors: a scheme's name, a list of names, or `{name: weight}`.
    measure: one for every descriptor, or `{descriptor: measure}`. The default is each one's own.
    model: how examples combine: "merge", "svm", "rocchio", "probabilistic", "adaptive" or "cubes".
        The default is "merge" for one example, and "svm" for more.
    transform: "exponential" merges 1 − e^(−d) in place of each distance d.
    condition: a logical expression that hits must meet, as text or built with `vizir.by`.
    where: filters, such as `{"folder": "~/Pictures", "date": "2019..2021", "tag": "family"}`.
    rerank: a second pass over the best candidates. A number says how many.
    offset: hits to pass over, for paging.
    max_distance: from 0 to 1. Farther items are left out, even if none remain.
    coordinates: give every hit its distance to the nearest positive example, by each descriptor.
    explain: record the steps of the plan in `hits.steps`.
    shortcuts: `False` measures every distance of every item. The hits are the same.
    partial: if part of a mesh is down, search the rest and say so in `hits.notes`, instead of failing.
    fold: "video" gives one hit for each video, its best shot. The default is one for each shot.
    """

    unlike: Examples
    neutral: Examples
    text: str | None
    crop: Box | None
    descriptors: Weights
    measure: str | Mapping[str, str] | None
    model: str | None
    transform: Transform
    condition: Any
    where: WhereLike
    rerank: bool | int
    offset: int
    max_distance: float | None
    coordinates: bool
    explain: bool
    shortcuts: bool
    partial: bool
    fold: Fold


def query_from(like: Examples, k: int | None, options: SearchOptions, find: Finder) -> Query:
    for name in options.keys() - SearchOptions.__annotations__.keys():
        raise InvalidArgumentError(unknown_name("search option", name, list(SearchOptions.__annotations__)))

    def with_role(given: Examples, role: Role) -> list[Example]:
        return [replace(example, role=role) for example in examples_from(given, find)]

    examples = [adjusted(example, crop=options.get("crop")) for example in examples_from(like, find)]
    if (text := options.get("text")) is not None:
        examples.append(Example(text=text))
    examples += with_role(options.get("unlike"), "unlike") + with_role(options.get("neutral"), "neutral")
    positions: dict[object, int] = {}

    def position_of(given: Any) -> int:
        # An example that a condition names many times is read once.
        key = given if isinstance(given, str | os.PathLike) else id(given)
        if key not in positions:
            positions[key] = len(examples)
            examples.append(with_role([given], "neutral")[0])
        return positions[key]

    condition, descriptors, measure = (
        options.get("condition"),
        options.get("descriptors"),
        options.get("measure"),
    )
    expression = None if condition is None else condition_from(condition, position_of)
    rerank = options.get("rerank", False)
    return Query(
        examples=tuple(examples),
        k=None if k is None else whole_number("k", k),
        offset=whole_number("offset", options.get("offset", 0)),
        descriptors=None if descriptors is None else weights_from(descriptors),
        measure=None if isinstance(measure, Mapping) else measure,
        measures=dict(measure) if isinstance(measure, Mapping) else {},
        where=where_from(options.get("where")),
        max_distance=_plain_number(options.get("max_distance")),
        model=options.get("model"),
        transform=options.get("transform", "linear"),
        condition=expression,
        rerank=rerank if isinstance(rerank, bool) else whole_number("rerank", rerank),
        coordinates=bool(options.get("coordinates")),
        explain=bool(options.get("explain")),
        shortcuts=bool(options.get("shortcuts", True)),
        partial=bool(options.get("partial")),
        fold=options.get("fold", "shot"),
    )


def adjusted(
    example: Example,
    *,
    crop: Box | None = None,
    weight: float | None = None,
    descriptors: str | Iterable[str] | None = None,
) -> Example:
    changes: dict[str, Any] = {}
    if crop is not None:
        if not (isinstance(crop, tuple | list) and len(crop) == 4):
            raise InvalidArgumentError(f"A crop is left, top, right and bottom, not {crop!r:.80}.")
        changes["crop"] = tuple(whole_number("Each side of a crop", side) for side in crop)
    if weight is not None:
        changes["weight"] = _plain_number(weight)
    if descriptors is not None:
        changes["descriptors"] = tuple(weights_from(listed(descriptors)))
    return replace(example, **changes) if changes else example


def _plain_number(given: Any) -> Any:
    """NumPy's numbers have no JSON form."""
    return given.item() if hasattr(given, "item") else given
