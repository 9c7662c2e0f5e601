"""Schemes: named, weighted sets of descriptors or other schemes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from msgspec import Struct

from vizir.descriptors.catalogue import DESCRIPTORS, find_descriptor
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.parameters import NAME, is_between, parse
from vizir.registry import unknown_name

type Weights = str | Iterable[str] | Mapping[str, float] | None
MOST_DESCRIPTORS = 64
_DEEPEST_SCHEME = 8
_LONGEST_SCHEME_NAME = 64
_LARGEST_SCALE = 1000


class Scheme(Struct, frozen=True, omit_defaults=True):
    """`weights` name descriptors or schemes. `measures` name a measure for some of the descriptors.

    `scales` multiply their typical distance in d / (d + typical): a large one makes a descriptor count
    almost linearly, and with a small one only its close matches count.
    """

    weights: dict[str, float]
    measures: dict[str, str] = {}
    scales: dict[str, float] = {}


BUILT_IN = {
    "default": Scheme(
        {
            "color-structure": 3,
            "color-layout": 1.5,
            "scalable-color": 1.5,
            "dominant-color": 0.5,
            "edge-histogram": 2,
            "homogeneous-texture": 1.5,
            "local-binary-pattern": 3,
            "brightness-histogram": 0.5,
        }
    ),
    "color": Scheme(
        {"color-structure": 3, "color-layout": 1.5, "scalable-color": 1.5, "dominant-color": 0.5}
    ),
    # Part of `default`, so that it needs no further indexing.
    "texture": Scheme({"local-binary-pattern": 6, "homogeneous-texture": 1, "brightness-histogram": 1}),
    "shape": Scheme({"contour-profile": 6, "contour-profile(closing=8)": 3, "region-shape": 1}),
    "motion": Scheme(
        {"camera-motion": 3, "motion-activity": 3, "parametric-motion": 2, "motion-trajectory": 2}
    ),
    "object": Scheme({"object": 1}),
    "subject": Scheme({"subject": 1}),
    "text": Scheme({"text": 1}),
}


@dataclass(frozen=True)
class Member:
    """One descriptor of a flattened scheme. The weights of all members sum to 1."""

    descriptor: Descriptor
    weight: float
    measure: str | None = None
    scale: float | None = None


def check_scheme_name(name: object) -> None:
    if not (isinstance(name, str) and NAME.fullmatch(name) and len(name) <= _LONGEST_SCHEME_NAME):
        raise InvalidArgumentError(
            f"A scheme's name is lower-case words joined by hyphens, not {name!r:.80}."
        )


def weights_from(given: Weights) -> dict[str, float]:
    """A name, a list of names or `{name: weight}`, as a dictionary."""
    if given is None or isinstance(given, str):
        return {"default" if given is None else given: 1.0}
    pairs = given.items() if isinstance(given, Mapping) else ((name, 1) for name in _listed(given))
    weights = {}
    for name, weight in pairs:
        if not (isinstance(name, str) and is_between(weight, 0, 1e100)):
            raise InvalidArgumentError(
                f"Descriptors are names with weights from 0 up to 1e100, not {name!r:.80}: {weight!r:.20}."
            )
        weights[name] = float(weight)
    if not any(weights.values()) or len(weights) > MOST_DESCRIPTORS:
        raise InvalidArgumentError(
            f"Choose 1 to {MOST_DESCRIPTORS} descriptors, and give one a weight above 0."
        )
    return weights


def scales_from(given: Mapping[str, float] | None) -> dict[str, float]:
    for name, scale in (given or {}).items():
        if not is_between(scale, 1 / _LARGEST_SCALE, _LARGEST_SCALE):
            raise InvalidArgumentError(
                f"A scale is from {1 / _LARGEST_SCALE} to {_LARGEST_SCALE}, not {name!r:.80}: {scale!r:.20}."
            )
    return {name: float(scale) for name, scale in (given or {}).items()}


def flatten(scheme: Scheme, saved: Mapping[str, Scheme]) -> list[Member]:
    """The descriptors that a scheme comes down to. An outer scheme's measures and scales win."""
    return _flatten(scheme, {**BUILT_IN, **saved}, (), {})


def schemes_in(scheme: Scheme) -> set[str]:
    """The names that it refers to directly."""
    return {parse(spelling)[0] for spelling in scheme.weights}


def with_measures(members: list[Member], measures: Mapping[str, str]) -> list[Member]:
    chosen = _by_descriptor(members, measures, "measure")
    return [replace(member, measure=chosen.get(member.descriptor, member.measure)) for member in members]


def normalised(members: Iterable[Member]) -> list[Member]:
    merged: dict[Descriptor, Member] = {}
    for member in members:
        earlier = merged.get(member.descriptor, Member(member.descriptor, 0))
        merged[member.descriptor] = Member(
            member.descriptor,
            earlier.weight + member.weight,
            earlier.measure or member.measure,
            earlier.scale or member.scale,
        )
    total = math.fsum(member.weight for member in merged.values())
    return [replace(member, weight=member.weight / total) for member in merged.values()]


def with_scales(members: list[Member], scales: Mapping[str, float]) -> list[Member]:
    chosen = _by_descriptor(members, scales_from(scales), "scale")
    return [replace(member, scale=chosen.get(member.descriptor, member.scale)) for member in members]


def _by_descriptor[Value](
    members: list[Member], given: Mapping[str, Value], what: str
) -> dict[Descriptor, Value]:
    """A key names a descriptor with its parameters, or without them for any."""
    descriptors = [member.descriptor for member in members]
    chosen: dict[Descriptor, Value] = {}
    for spelling, value in given.items():
        wanted, (name, parameters) = find_descriptor(spelling), parse(spelling)
        matching = [
            d
            for d in descriptors
            if d == wanted or wanted.stands_for(d) or (d.name == name and not parameters)
        ]
        if not matching:
            raise InvalidArgumentError(
                f"A {what} is given for {wanted.label}, which is not among the descriptors."
            )
        chosen |= dict.fromkeys(matching, value)
    return chosen


def _flatten(
    scheme: Scheme, schemes: Mapping[str, Scheme], above: tuple[str, ...], done: dict[str, list[Member]]
) -> list[Member]:
    members = []
    for spelling, weight in weights_from(scheme.weights).items():
        name, parameters = parse(spelling)
        # Inside a scheme that is named after a descriptor, that name means the descriptor.
        is_descriptor = name in DESCRIPTORS.entry_points and (above[-1:] == (name,) or bool(parameters))
        if not is_descriptor and (name in above or len(above) > _DEEPEST_SCHEME):
            chain = " → ".join((*above, name))
            raise InvalidArgumentError(
                f"A scheme must not hold itself or nest over {_DEEPEST_SCHEME} deep: {chain}."
            )
        if name in schemes and not (parameters or is_descriptor):
            if name not in done:
                done[name] = _flatten(schemes[name], schemes, (*above, name), done)
            inner = done[name]
        elif name in DESCRIPTORS.entry_points:
            inner = [Member(find_descriptor(spelling), 1)]
        else:
            raise InvalidArgumentError(
                unknown_name("descriptor or scheme", name, [*schemes, *DESCRIPTORS.entry_points])
            )
        members += [replace(member, weight=weight * member.weight) for member in inner]
    members = with_scales(with_measures(members, scheme.measures), scheme.scales)
    return normalised(member for member in members if member.weight)


def _listed(given: object) -> Iterable[object]:
    return given if isinstance(given, Iterable) else [given]
