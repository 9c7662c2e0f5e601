"""Finds a measure by name: among a descriptor's own first, then among the general ones."""

from collections.abc import Callable
from functools import lru_cache

from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.measures.bound import BoundMeasure
from vizir.measures.calibration import Calibration
from vizir.measures.contract import Measure
from vizir.parameters import parse
from vizir.registry import Registry, unknown_name

MEASURES = Registry("measure", Measure)


@lru_cache(maxsize=1024)
def find_measure(descriptor: Descriptor, spelling: str | None) -> Measure:
    """`None` gives the descriptor's default."""
    chosen = descriptor.measures[0] if spelling is None else spelling
    if isinstance(chosen, Measure):
        return chosen
    name, parameters = parse(chosen)
    own = {measure.name: measure for measure in descriptor.measures if isinstance(measure, Measure)}
    if name in own:
        return own[name].configured({**own[name].parameters, **parameters})
    if name not in MEASURES.entry_points:
        known = [*own, *MEASURES.entry_points]
        raise InvalidArgumentError(unknown_name(f"measure for {descriptor.name}", name, known))
    return MEASURES.create(chosen)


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
