"""Runs a descriptor's `verify`, and holds what it returns to the contract."""

from collections.abc import Sequence

import numpy as np

from vizir.descriptors.contract import Description, Descriptor, Match
from vizir.descriptors.extraction import run_method
from vizir.errors import PluginError


def verifies(descriptor: Descriptor) -> bool:
    return type(descriptor).verify is not Descriptor.verify


def verify(example: Description, candidates: Sequence[Description]) -> list[Match | None]:
    descriptor = example.descriptor

    def answers() -> list[Match | None]:
        return [
            None if match is None else _checked(match) for match in descriptor.verify(example, candidates)
        ]

    matches: list[Match | None] = run_method(descriptor, answers)
    if len(matches) != len(candidates):
        raise PluginError(f"{descriptor.name} gave {len(matches)} answers for {len(candidates)} candidates.")
    return matches


def _checked(match: Match) -> Match:
    outline = tuple((float(x), float(y)) for x, y in match.outline)
    if not (0 <= match.strength <= 1 and len(outline) in (0, 4) and np.isfinite(outline).all()):
        raise ValueError(f"a match has a strength from 0 to 1 and four corners or none, not {match!r:.200}")
    return Match(float(match.strength), outline)
