"""`vizir demo`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

import vizir
from vizir_gateway.cli.indexing import run_index
from vizir_gateway.cli.options import JsonOption
from vizir_gateway.cli.output import print_json, short_path, warn
from vizir_gateway.cli.results import print_hits
lazy from vizir.paths import resolved
lazy from vizir_gateway.contact_sheet import write_contact_sheet
lazy from vizir_gateway.demo import draw_collection
lazy from vizir_gateway.doors import Doors, serve_until_stopped
lazy from vizir_gateway.listening import address_of, listen_as_usual
lazy from vizir_services.settings import Settings

_HITS = 12


def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="Where the demo keeps its files.")
    ] = Path("demo"),
    photos: Annotated[str | None, typer.Option(metavar="FOLDER", help="Use your own pictures.")] = None,
    library: Annotated[
        str | None, typer.Option("--library", "-l", metavar="LIBRARY", help="By default, one in FOLDER.")
    ] = None,
    serve: Annotated[
        bool | None,
        typer.Option("--serve/--no-serve", help="Serve the page until Ctrl-C. By default, on a terminal."),
    ] = None,
    http: Annotated[str | None, typer.Option(metavar="H:P", help="Where to serve the page.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Index some drawn coats of arms, and show them in the page."""
    folder.mkdir(parents=True, exist_ok=True)
    if photos is None:
        photos = str(folder / "arms")
        warn(
            f"{len(draw_collection(Path(photos)))} coats of arms are in {photos}, one folder for each family."
        )
    library = library or str(folder / "library")
    with vizir.open(library) as opened:
        warn(f"{str(run_index(opened, [photos])).capitalize()}.")
        where = {"folder": photos, "missing": False}
        examples = opened.items(where, limit=1)
        if not examples:
            raise vizir.NotFoundError(f"There are no pictures in {photos}.")
        query = opened.query(examples, _HITS, where=where)
        hits = opened.run(query)
        write_contact_sheet(folder / "hits.html", opened, query, hits)
    example = short_path(examples[0].path)
    warn(f"\nThe pictures most like {example}:\n")
    if as_json:
        print_json(hits)
    else:
        print_hits(hits)
    warn(f"\nSee them: {(folder / 'hits.html').resolve().as_uri()}")
    command = [short_path(sys.argv[0]), "search", example, "--library", library, "--parts"]
    warn(f"Try it:   {shlex.join(command)}")
    if serve is None:
        serve = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    _offer_page(library, photos, http, serve)


def _offer_page(library: str, photos: str, http: str | None, serve: bool) -> None:
    settings = Settings.from_environment(roots=(Path(resolved(photos)),))
    if serve:
        warn("\nCtrl-C stops the server.")
        serve_until_stopped(library, Doors(http=http), settings)
        return
    if http is None:
        with listen_as_usual() as listener:
            http = address_of(listener)
    command = [short_path(sys.argv[0]), "serve", "--http", http, "--library", library, "--root", photos]
    warn(f"Serve it: {shlex.join(command)}")
    warn(f"The page is then at {'https' if settings.tls_cert else 'http'}://{http}/")
