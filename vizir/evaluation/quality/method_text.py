"""Reads the methods that users name."""

from collections.abc import Iterable, Mapping
from typing import Any

from vizir.errors import InvalidArgumentError
from vizir.evaluation.quality.records import Method
from vizir.registry import unknown_name
from vizir.search import choice_text
from vizir.search.query import whole_number
from vizir.search.reranking import DEFAULT_DEPTH
from vizir.search.schemes import Weights, weights_from

type MethodLike = str | Mapping[str, Any] | Method
type Methods = MethodLike | Iterable[MethodLike] | None
_KEYS = ["descriptors", "measure", "rerank", "model"]


def method_of(
    descriptors: Weights = None,
    measure: str | Mapping[str, str] | None = None,
    rerank: bool | int = False,
    model: str | None = None,
) -> Method:
    """From the options of a search."""
    measures = dict(measure) if isinstance(measure, Mapping) else {}
    measure = None if isinstance(measure, Mapping) else measure
    if not all(isinstance(name, str) for name in (measure or "", model or "", *measures, *measures.values())):
        raise InvalidArgumentError('A measure or model is given by its name, such as "city-block" or "svm".')
    return Method(
        None if descriptors is None else weights_from(descriptors),
        measure,
        measures,
        DEFAULT_DEPTH if rerank is True else whole_number("rerank", rerank),
        model,
    )


def methods_from(given: Methods) -> tuple[Method, ...]:
    if given is None:
        return ()
    is_single = isinstance(given, str | Mapping) or not isinstance(given, Iterable)
    return tuple(map(_method, [given] if is_single else given))  # type: ignore[arg-type]


def _method(given: object) -> Method:
    if isinstance(given, Method):
        return given
    if isinstance(given, str):
        return _parsed(given)
    if not isinstance(given, Mapping):
        raise InvalidArgumentError(f'A method is text like "color:cosine" or a mapping, not {given!r:.80}.')
    for key in given.keys() - set(_KEYS):
        raise InvalidArgumentError(unknown_name("option of a method", str(key), _KEYS))
    return method_of(**given)


def _parsed(text: str) -> Method:
    """DESCRIPTORS[:MEASURES][:rerank[=DEPTH]][:model=NAME]"""
    descriptors, *parts = choice_text.split(text, ":")
    measures, depth, model = [], 0, None
    for part in parts:
        key, _, value = (word.strip() for word in part.partition("="))
        if key == "model":
            model = value
        elif key != "rerank":
            measures.append(part)
        elif value.isdecimal() and len(value) < 10:
            depth = int(value)
        elif value:
            raise InvalidArgumentError(f"Cannot read the depth in {text!r:.80}. Write it like rerank=300.")
        else:
            depth = DEFAULT_DEPTH
    weights = choice_text.parse_weights([descriptors])
    return Method(weights and weights_from(weights), *choice_text.parse_measures(measures), depth, model)
