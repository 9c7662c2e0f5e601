"""`vizir index`."""

import signal
import threading
from typing import Annotated, Any

import typer

import vizir
from vizir.search.choice_text import parse_weights
from vizir_gateway.cli.options import DescriptorsOption, JsonOption, LibraryOption
from vizir_gateway.cli.output import plural, print_json, warn
from vizir_gateway.cli.progress import showing_progress
lazy from vizir import IndexReport, Library

_MOST_PROBLEMS_SHOWN = 50
_INTERRUPTED = 130


def index(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Folders and files.")],
    library: LibraryOption = None,
    descriptors: DescriptorsOption = None,
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also put them in this collection.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Leave out matching names, also in later runs."),
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Let in names that are left out, such as '.*'."),
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try the files that failed before again.")] = False,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Processes. By default, one a core.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Give up on one step of one file.")] = 60,
    max_pixels: Annotated[int | None, typer.Option(metavar="N", help="Skip larger pictures.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Bring the library up to date with folders and files.

    Only new and changed files are read, and none is ever written to. A bad file is named with its reason,
    and the job goes on. Stop it at any time; the next run resumes.
    """
    with vizir.open(library) as opened:
        report = run_index(
            opened,
            paths,
            descriptors=parse_weights(descriptors),
            collection=collection,
            exclude=exclude or (),
            include=include or (),
            retry=retry,
            workers=workers,
            timeout=timeout,
            max_pixels=max_pixels,
        )
        if as_json:
            print_json(report)
        else:
            print(f"{str(report).capitalize()}. The library holds {plural(len(opened), 'item')}.")


def run_index(library: Library, paths: list[str], **options: Any) -> IndexReport:
    """Indexes with a progress bar, and names the problems."""
    cancel = threading.Event()

    def interrupt(*_: object) -> None:
        cancel.set()
        signal.signal(signal.SIGINT, previous)  # A second Ctrl-C does not wait.

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        with showing_progress() as progress:
            report = library.index(paths, progress=progress, cancel=cancel, **options)
    finally:
        signal.signal(signal.SIGINT, previous)
    for problem in report.problems[:_MOST_PROBLEMS_SHOWN]:
        warn(f"{problem.outcome.capitalize()}: {problem}")
    if (more := len(report.problems) - _MOST_PROBLEMS_SHOWN) > 0:
        warn(f"... and {more:,} more. List them with: vizir status --problems")
    if cancel.is_set():
        warn(f"Stopped with {report.done:,} of {plural(report.total, 'file')} done. Run it again to go on.")
        raise typer.Exit(_INTERRUPTED)
    return report
