"""Options that several commands share."""

import os
from typing import Annotated

import typer

import vizir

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


def open_existing(library: str | None, *, create: bool = False) -> vizir.Library:
    """A slip in --library must not start an empty library. The user's usual one is always there."""
    return vizir.open(library, create=create or library in (None, os.environ.get("VIZIR_LIBRARY")))
