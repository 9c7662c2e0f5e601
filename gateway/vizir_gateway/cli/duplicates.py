"""`vizir duplicates`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from vizir_gateway.cli import search_options as option
from vizir_gateway.cli.indexing import run_index
from vizir_gateway.cli.options import JsonOption, LibraryOption, open_existing
from vizir_gateway.cli.output import plural, print_json, print_table, short_path, warn
lazy from vizir import Duplicates
lazy from vizir.search.where import where_from
lazy from vizir_gateway.contact_sheet import check_sheet_name, duplicate_sheet, write_sheet
lazy from vizir_gateway.copy_text import facts_of, file_size, standing

_MANY = 20_000  # Pictures whose first check takes long enough to be announced.


def duplicates(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FOLDER]...", help="Bring these up to date, and look only in them."),
    ] = None,
    library: LibraryOption = None,
    turned: Annotated[bool, typer.Option("--turned", help="Also turned and mirrored copies.")] = False,
    collection: option.Collection = None,
    tag: option.Tag = None,
    kind: option.Kind = None,
    date: option.Date = None,
    size: option.Size = None,
    width: option.Width = None,
    height: option.Height = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=0, help="Only the N largest groups.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a review sheet.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List identical, recompressed and resized copies. No file is changed or deleted.

    \b
      vizir duplicates ~/Pictures
      vizir duplicates --turned --html copies.html

    Each group starts with its best copy: the one with the most pixels, and then the most bytes.
    """
    filters = {"folder": folders, "collection": collection, "tag": tag, "kind": kind, "date": date}
    where = where_from(filters | {"size": size, "width": width, "height": height})
    if html:
        check_sheet_name(html)
    with open_existing(library) as opened:
        if folders and ((report := run_index(opened, folders)).added or report.updated or report.failed):
            warn(f"{str(report).capitalize()}.")
        if len(opened) >= _MANY:
            warn("Comparing. The first time takes a while; if you stop it, the next run goes on from there.")
        groups = opened.duplicates(where, turned=turned, limit=limit)
        if as_json:
            print_json(list(map(list, groups)))
        elif groups:
            _print_groups(groups)
        for note in groups.notes:
            warn(note)
        is_empty = not folders and not len(opened)
        warn("The library is empty. Run: vizir duplicates FOLDER" if is_empty else _summary(groups))
        if html:
            write_sheet(html, duplicate_sheet(opened, groups))
            warn(f"Review sheet: {os.path.abspath(html)}")


def _print_groups(groups: Duplicates) -> None:
    rows = (
        [number, standing(hit, group), *facts_of(hit), short_path(hit.path) + _link_remark(hit.path)]
        for number, group in enumerate(groups, 1)
        for hit in group
    )
    print_table(["group", "copy", "pixels", "size", "format", "date", "file"], rows)


def _link_remark(path: str) -> str:
    # Its file is not in the list, and deleting the link frees no space.
    return "  (a link)" if os.path.islink(path) else ""


def _summary(groups: Duplicates) -> str:
    if not groups.total:
        return "No duplicates."
    spare = [hit.size for group in groups for hit in group[1:]]
    shown = f"{len(groups):,} of " * (len(groups) < groups.total) + plural(groups.total, "group")
    return f"{shown}. Besides the best copies: {plural(len(spare), 'file')}, {file_size(sum(spare))}."
