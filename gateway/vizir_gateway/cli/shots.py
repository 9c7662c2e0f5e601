"""`vizir shots`."""

import csv
import sys
from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

import typer

from vizir.paths import shown
from vizir_gateway.cli.options import JsonOption
from vizir_gateway.cli.output import print_json, print_table, warn
lazy from vizir.sources import naming_errors
lazy from vizir.video.reading import open_video
lazy from vizir.video.shots import Shot, ShotDetector
lazy from vizir_gateway.contact_sheet import check_sheet_name, shot_sheet, time_code, write_sheet


def shots(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", readable=False)],
    method: Annotated[
        str, typer.Option(metavar="NAME", help="models, or twin-comparison of MPEG-7 descriptions.")
    ] = "models",
    as_json: JsonOption = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a contact sheet.")] = None,
) -> None:
    """List the shots of a video, and the transition that begins each."""
    if as_csv and as_json:
        raise typer.BadParameter("Choose --csv or --json.")
    if html:
        check_sheet_name(html)
    detector = ShotDetector(method)
    with naming_errors(video), open_video(video) as opened:
        found = list(detector.split(opened.frames(rough=True)))
        for note in opened.notes:
            warn(f"{shown(video)}: {note}")
        if as_json:
            print_json(found)
        elif as_csv:
            rows = [[field.name for field in fields(Shot)], *map(astuple, found)]
            csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        else:
            rows = [
                (
                    n,
                    *map(time_code, (shot.start_time, shot.end_time)),
                    f"{shot.start_frame}-{shot.end_frame - 1}",
                    shot.transition,
                )
                for n, shot in enumerate(found, 1)
            ]
            print_table(["#", "start", "end", "frames", "transition"], rows)
        if html:
            write_sheet(html, shot_sheet(video.name, opened, found))
