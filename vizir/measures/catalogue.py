"""Finds a measure by name: among a descriptor's own first, then among the general ones."""

from collections.abc import Callable
from functools import lru_cache

from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.measures.bound import BoundMeasure
from vizir.measures.calibration import Calibration
from vizir.measures.contract import Measure
from vizir.measures.words import FromWords
from vizir.parameters import parse
from vizir.registry import Registry, unknown_name

MEASURES = Registry("measure", Measure)
ALIASES = {
    "q1": "city-block",
    "q2": "euclidean",
    "q3": "canberra",
    "q4": "clark",
    "q5": "correlation",
    "q6": "cohen",
    "q7": "cosine",
    "q8": "meehl",
    "p1": "tversky",
    "p2": "co-occurrence",
    "p3": "hamming",
    "p4": "russell-rao",
    "p5": "kulczynski",
    "p6": "pattern-difference",
    "p7": "pearson-phi",
    "angular": "cosine",
    "manhattan": "city-block",
}


def find_measure(descriptor: Descriptor, spelling: str | None) -> Measure:
    """`None` gives the descriptor's default."""
    if not isinstance(spelling, str | None):
        raise InvalidArgumentError(f"A measure is given by its name, not as {spelling!r:.80}.")
    return _find(descriptor, spelling)


@lru_cache(maxsize=1024)
def _find(descriptor: Descriptor, spelling: str | None) -> Measure:
    chosen = descriptor.measures[0] if spelling is None else spelling
    if isinstance(chosen, Measure):
        return chosen
    name, parameters = parse(chosen)
    own = {measure.name: measure for measure in descriptor.measures if isinstance(measure, Measure)}
    if name in own:
        return own[name].configured({**own[name].parameters, **parameters})
    if name == FromWords.name and descriptor.text_lies_apart:
        return FromWords()
    name = ALIASES.get(name, name)
    if name not in MEASURES.entry_points:
        known = [*own, *MEASURES.entry_points]
        raise InvalidArgumentError(unknown_name(f"measure for {descriptor.name}", name, known))
    return MEASURES.create(name, parameters)


def bind_measure(
    descriptor: Descriptor,
    spelling: str | None,
    calibration: Callable[[Descriptor], Calibration] | None = None,
) -> BoundMeasure:
    """Calls `calibration` only if the measure needs statistics. Without it they are `Calibration.neutral`."""
    needed = find_measure(descriptor, spelling).needs_calibration
    return _bind(descriptor, spelling, calibration(descriptor) if needed and calibration else None)


@lru_cache(maxsize=1024)
def _bind(descriptor: Descriptor, spelling: str | None, calibration: Calibration | None) -> BoundMeasure:
    return BoundMeasure(find_measure(descriptor, spelling), descriptor, calibration)
