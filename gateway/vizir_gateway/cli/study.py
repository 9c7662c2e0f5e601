"""`vizir study`."""

from typing import Annotated

import typer

import vizir
from vizir.search.choice_text import separated
from vizir_gateway.cli.options import JsonOption, LibraryOption, open_existing
from vizir_gateway.cli.output import plural, warn
from vizir_gateway.cli.reporting import ReportsOption, check_reports, present
lazy from vizir_gateway.http.invitation import invitation_of
lazy from vizir_services.settings import Settings


def study(
    plan: Annotated[
        bool, typer.Option("--plan", help="Set what is compared, by -d, --folder and --collection.")
    ] = False,
    descriptors: Annotated[
        list[str] | None,
        typer.Option(
            "--descriptor",
            "-d",
            metavar="NAME",
            help="With --plan: a descriptor or scheme; repeat it for more. By default, all that are held.",
        ),
    ] = None,
    folders: Annotated[
        list[str] | None,
        typer.Option("--folder", metavar="FOLDER", help="With --plan: only the pictures below it."),
    ] = None,
    collections: Annotated[
        list[str] | None,
        typer.Option("--collection", metavar="NAME", help="With --plan: only the pictures in it."),
    ] = None,
    judgements: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the raw judgements: .csv, .json or .html.")
    ] = None,
    forget: Annotated[
        str | None, typer.Option(metavar="NAME", help="Delete this participant's judgements.")
    ] = None,
    forget_all: Annotated[bool, typer.Option("--forget-all", help="Delete everyone's judgements.")] = False,
    invitation: Annotated[
        bool, typer.Option("--invitation", help="Print the address for participants, from VIZIR_TOKEN.")
    ] = False,
    reports: ReportsOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how people have judged each descriptor.

    They take part at /study, under vizir serve. RQ and RR are better when small, and SQ when large.
    """
    if invitation:
        _print_invitation()
        return
    if not plan and (descriptors or folders or collections):
        raise vizir.InvalidArgumentError("-d, --folder and --collection change the study, so add --plan.")
    if forget is not None and forget_all:
        raise vizir.InvalidArgumentError("Give --forget or --forget-all, not both.")
    check_reports([judgements] if judgements else None)
    check_reports(reports, judgements)
    with open_existing(library) as opened:
        if judgements:  # Before any are forgotten.
            opened.judgements().save(judgements)
            warn(f"Wrote {judgements}")
        if forget is not None or forget_all:
            warn(f"Forgot {plural(opened.forget_judgements(forget, everyone=forget_all), 'judgement')}.")
        if plan:
            where = {"folder": folders, "collection": collections}
            opened.plan_study(separated(descriptors) or None, where=where)
        result = opened.study()
    present(result, reports, as_json)


def _print_invitation() -> None:
    token = Settings.from_environment().token
    if token is None:
        raise vizir.InvalidArgumentError("Set VIZIR_TOKEN as for vizir serve. Without one, /study is open.")
    print(f"/study?token={invitation_of(token)}")
