"""The command for a server's indexing jobs."""

import datetime as dt
from typing import Annotated

import typer

from vizir.errors import InvalidArgumentError
from vizir.indexing.job_status import Job
from vizir.paths import shown
from vizir_gateway.cli.options import JsonOption, LibraryOption, open_existing
from vizir_gateway.cli.output import print_json, print_table


def jobs(
    cancel: Annotated[
        str | None, typer.Option(metavar="ID", help="Stop a job. What was done is kept.")
    ] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with a cancelled or failed job.")
    ] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List, cancel or resume a server's indexing jobs."""
    if cancel is not None and resume is not None:
        raise InvalidArgumentError("Give --cancel or --resume, not both.")
    with open_existing(library) as opened:
        if cancel is not None:
            found = [opened.cancel_job(cancel)]
        else:
            found = opened.jobs() if resume is None else [opened.resume_job(resume)]
    if as_json:
        print_json(found)
    elif found:
        print_table(["id", "started", "state", "files", "outcome"], list(map(_row, found)))
    else:
        print("No jobs. Only a library at a grpc:// address keeps them.")


def _row(job: Job) -> list[str]:
    return [
        job.id,
        f"{dt.datetime.fromtimestamp(job.started):%Y-%m-%d %H:%M}",
        "needs an extractor" if job.lacks_extractor else job.state,
        f"{job.report.done:,} of {job.report.total:,}",
        shown(job.error) or (str(job.report) if job.report.done else ""),
    ]
