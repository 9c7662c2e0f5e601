"""Reads descriptors with weights, and measures, from text such as "color=2,texture"."""

import re
from itertools import pairwise

from vizir.errors import InvalidArgumentError
lazy from vizir.parameters import ARGUMENTS


def parse_weights(options: list[str] | None) -> dict[str, float] | None:
    weights = {}
    for option in separated(options):
        name, *weight = split(option, "=")
        try:
            weights[name] = float("=".join(weight)) if weight else 1.0
        except ValueError:
            raise InvalidArgumentError(
                f"Cannot read the weight in {option!r}. Write it like color-layout=0.5."
            ) from None
    return weights or None


def parse_measures(options: list[str] | None) -> tuple[str | None, dict[str, str]]:
    """The measure for all descriptors, and those for single ones."""
    measures: dict[str, str] = {}
    for option in separated(options):
        *descriptor, measure = split(option, "=")
        if (earlier := measures.setdefault("=".join(descriptor), measure)) != measure:
            raise InvalidArgumentError(
                f"A descriptor takes one measure, not {earlier} and {measure}. "
                f"To compare them: vizir evaluate -m {earlier} --compare :{measure}"
            )
    return measures.pop("", None), measures


def separated(options: list[str] | None) -> list[str]:
    return [part for option in options or () for part in split(option, ",") if part]


def split(text: str, separator: str) -> list[str]:
    """Splits outside brackets."""
    cuts = [found.start() for found in re.finditer(f"{ARGUMENTS}|{separator}", text) if found[0] == separator]
    return [text[before + 1 : after].strip() for before, after in pairwise([-1, *cuts, len(text)])]
