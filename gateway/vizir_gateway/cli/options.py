"""Options that several commands share."""

import re
from itertools import pairwise
from typing import Annotated

import typer

from vizir.errors import InvalidArgumentError

LibraryOption = Annotated[
    str | None,
    typer.Option(
        "--library",
        "-l",
        envvar="VIZIR_LIBRARY",
        metavar="LIBRARY",
        help="The library's folder, or grpc://HOST:PORT. By default it is among your user data.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
DescriptorsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--descriptor",
        "--descriptors",
        "-d",
        metavar="NAME[=WEIGHT]",
        help="A descriptor or scheme; repeat it for more. With parameters: 'color-structure(bins=32)'.",
    ),
]
MeasuresOption = Annotated[
    list[str] | None,
    typer.Option(
        "--measure",
        "-m",
        metavar="[DESCRIPTOR=]NAME",
        help="A distance measure, for every descriptor or for one. By default each uses its own.",
    ),
]


def weights_from(options: list[str] | None) -> dict[str, float] | None:
    weights = {}
    for option in separated(options):
        name, *weight = _split(option, "=")
        try:
            weights[name] = float("=".join(weight)) if weight else 1.0
        except ValueError:
            raise InvalidArgumentError(
                f"Cannot read the weight in {option!r}. Write it like color-layout=0.5."
            ) from None
    return weights or None


def measures_from(options: list[str] | None) -> tuple[str | None, dict[str, str]]:
    """The measure for all descriptors, and those for single ones."""
    measures = {
        "=".join(parts[:-1]): parts[-1] for parts in (_split(option, "=") for option in separated(options))
    }
    return measures.pop("", None), measures


def separated(options: list[str] | None) -> list[str]:
    return [part for option in options or () for part in _split(option, ",") if part]


def _split(text: str, separator: str) -> list[str]:
    """Splits outside brackets."""
    from vizir.parameters import ARGUMENTS

    cuts = [found.start() for found in re.finditer(f"{ARGUMENTS}|{separator}", text) if found[0] == separator]
    return [text[before + 1 : after].strip() for before, after in pairwise([-1, *cuts, len(text)])]
