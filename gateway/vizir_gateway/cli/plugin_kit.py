"""`vizir plugins new` and `vizir plugins check`."""

from pathlib import Path
from typing import Annotated

import typer

from vizir_gateway.cli.options import JsonOption
from vizir_gateway.cli.output import print_json, print_table
lazy from vizir.kit.checking import check_plugin
lazy from vizir.kit.starting import start_plugin

NameArgument = Annotated[str, typer.Argument(metavar="NAME")]


def new(name: NameArgument) -> None:
    """Start a package with a working descriptor, in a new folder NAME."""
    module, project = start_plugin(name, Path())
    print(f"Wrote {module} and {project}. Next:\n  pip install ./{name}\n  vizir plugins check {name}")


def check(
    name: NameArgument,
    photos: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Use some of these pictures in place of drawn ones."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Give up on one picture or one measure.")
    ] = 60,
    as_json: JsonOption = False,
) -> None:
    """Test an installed descriptor, and exit with 1 if it fails.

    It covers determinism, odd inputs, the properties of its distances, and speed.

    \b
      vizir plugins check 'color-structure(bins=32)'
    """
    report = check_plugin(name, photos, timeout)
    if as_json:
        print_json(report)
    else:
        print_table(["check", "outcome", ""], [[f.check, f.outcome, f.detail] for f in report.findings])
        print(f"\n{name} {'passed' if report.passed else 'failed'}.")
    if not report.passed:
        raise typer.Exit(1)
