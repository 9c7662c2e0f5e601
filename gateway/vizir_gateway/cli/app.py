"""Gathers the commands, and turns errors into messages."""

import copy
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

import vizir
from vizir_gateway.cli import (
    advising,
    analyzing,
    demo,
    describing,
    duplicates,
    evaluating,
    indexing,
    jobs,
    managing,
    plugin_kit,
    searching,
    serving,
    shots,
    study,
    tuning,
)
from vizir_gateway.cli.help import SectionedCommand, SectionedGroup
from vizir_gateway.cli.output import announce_compilation, warn

app = typer.Typer(
    name="vizir",
    cls=SectionedGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Find": [searching.search, duplicates.duplicates, demo.demo],
    "Keep a library": [
        indexing.index,
        managing.status,
        managing.tag,
        managing.remove,
        managing.export,
        managing.import_,
        managing.scheme,
        managing.calibrate,
    ],
    "Learn what works": [evaluating.evaluate, tuning.tune, advising.advise, analyzing.analyze, study.study],
    "Serve": [serving.serve, serving.service, serving.health, jobs.jobs],
    "Without a library": [describing.describe, shots.shots],
}
for heading, commands in _COMMANDS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), cls=SectionedCommand, rich_help_panel=heading)(command)
plugins = typer.Typer(rich_markup_mode=None)
plugins.callback(invoke_without_command=True)(describing.plugins)
plugins.command(cls=SectionedCommand)(plugin_kit.new)
plugins.command(cls=SectionedCommand)(plugin_kit.check)
app.add_typer(plugins, name="plugins", rich_help_panel="Without a library")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"vizir {vizir.__version__}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Search images and video by what they look like.

    \b
    Start with:  vizir search photo.jpg --in ~/Pictures
    """
    announce_compilation()


def _narrowed(first_word: list[str]) -> typer.Typer:
    """Only the command that is asked for, since Typer builds all that it has before it runs one."""
    narrowed = copy.copy(app)
    if asked := [command for command in app.registered_commands if command.name in first_word]:
        narrowed.registered_commands, narrowed.registered_groups = asked, []
    return narrowed


def run() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _narrowed(sys.argv[1:2])(prog_name="vizir")
    except vizir.VizirError as error:
        warn(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        warn(f"Error: {place}{error.strerror or error}")
        sys.exit(1)
