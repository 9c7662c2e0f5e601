"""The installed descriptors, and the checks that admit them."""

import math
from functools import lru_cache

import numpy as np

from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError, VizirError
from vizir.measures.contract import Measure
from vizir.parameters import LONGEST_SPELLING, parse, spell
from vizir.registry import Registry

LONGEST_ROW = 8192
ROW_TYPES = (np.uint8, np.int8, np.int16, np.float32)
_DEEPEST_LAYER = 16
_DEEPEST_WRAPPING = 3


def _check(descriptor: Descriptor) -> None:
    low, high = descriptor.value_range
    limits = np.finfo(np.float32) if descriptor.dtype not in ROW_TYPES[:-1] else np.iinfo(descriptor.dtype)
    ways = ("extract", "extract_batch", "extract_shot")
    rules = {
        "version must be a positive whole number": _is_count(descriptor.version),
        f"length must be from 1 to {LONGEST_ROW}": _is_count(descriptor.length, LONGEST_ROW),
        "dtype must be numpy.uint8, int8, int16 or float32": descriptor.dtype in ROW_TYPES,
        "value_range must be (low, high) within its dtype": limits.min <= low < high <= limits.max,
        "typical_difference must be above 0 and at most 1": 0 < descriptor.typical_difference <= 1,
        "working_size must be a positive whole number": _is_count(descriptor.working_size),
        "batch_size must be a positive whole number": _is_count(descriptor.batch_size),
        "measures must be a tuple of measures or their names": _is_tuple_of(descriptor.measures, Measure, str)
        and len(descriptor.measures) > 0,
        "requires must be a tuple of descriptor names": _is_tuple_of(descriptor.requires, str),
        "wraps must be a tuple of descriptors": _is_tuple_of(descriptor.wraps, Descriptor),
        "it must define extract": any(
            getattr(type(descriptor), way) is not getattr(Descriptor, way) for way in ways
        ),
    }
    if broken := [rule for rule, holds in rules.items() if not holds]:
        raise TypeError("; ".join(broken))
    _check_layers(descriptor, (descriptor.name,))
    if _wrapping(descriptor) > _DEEPEST_WRAPPING:
        raise InvalidArgumentError(f"Descriptors nest at most {_DEEPEST_WRAPPING} deep.")
    # A library keeps this spelling, and must be able to read it back.
    if len(spell(descriptor.name, descriptor.parameters)) > LONGEST_SPELLING:
        raise InvalidArgumentError(f"{descriptor.name} is spelled in over {LONGEST_SPELLING} characters.")


def _wrapping(descriptor: Descriptor) -> int:
    return max((1 + _wrapping(inner) for inner in descriptor.wraps), default=0)


def _check_layers(descriptor: Descriptor, above: tuple[str, ...]) -> None:
    for spelling in descriptor.requires:
        try:
            name, parameters = parse(spelling)
            if name in above or len(above) > _DEEPEST_LAYER:
                raise TypeError(f"it builds on itself: {' → '.join((*above, name))}")
            required = DESCRIPTORS.load(name).configured(parameters)
        except VizirError as error:
            raise TypeError(f"it requires {spelling}: {error}") from error
        _check_layers(required, (*above, name))


def _is_count(value: object, most: float = math.inf) -> bool:
    return isinstance(value, int) and 0 < value <= most


def _is_tuple_of(value: object, *kinds: type) -> bool:
    return isinstance(value, tuple | list) and all(isinstance(member, kinds) for member in value)


DESCRIPTORS = Registry("descriptor", Descriptor, _check)


@lru_cache(maxsize=256)
def find_descriptor(spelling: str) -> Descriptor:
    return DESCRIPTORS.create(spelling)


@lru_cache(maxsize=256)
def identity(descriptor: Descriptor) -> str:
    """Everything that the values depend on. Rows are compared only where this is equal."""
    own = f"{spell(descriptor.name, descriptor.parameters)} v{descriptor.version} @{descriptor.working_size}"
    if descriptor.wraps:
        own += f" around [{', '.join(map(identity, descriptor.wraps))}]"
    below = ", ".join(identity(find_descriptor(spelling)) for spelling in descriptor.requires)
    return f"{own} on [{below}]" if below else own
