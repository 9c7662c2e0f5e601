"""The commands that look after a library."""

import os
from typing import Annotated

import typer

import vizir
from vizir.paths import shown
from vizir.search.choice_text import parse_measures, parse_weights
from vizir_gateway.cli.options import (
    DescriptorsOption,
    JsonOption,
    LibraryOption,
    MeasuresOption,
    open_existing,
)
from vizir_gateway.cli.output import plural, print_json, print_table, short_path, warn
lazy from vizir.library.xml_files import XmlReport

_ITEMS_HELP = "Files, folders, ids or names."


def status(
    library: LibraryOption = None,
    problems: Annotated[
        bool, typer.Option("--problems", help="List the files that failed or were skipped.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show what the library holds."""
    with open_existing(library) as opened:
        if as_json:
            print_json(opened.problems() if problems else opened.status())
        elif problems:
            rows = [[p.outcome, p.stage, f"{short_path(p.path)}: {p.reason}"] for p in opened.problems()]
            print_table(["outcome", "stage", "file"], rows)
        else:
            _print_status(opened)


def calibrate(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Renew the statistics that some measures use.

    They stay frozen as pictures arrive, so that distances keep their meaning. Renew them when the library
    has changed much.
    """
    with open_existing(library) as opened:
        version = opened.calibrate()
    if as_json:
        print_json({"version": version})
    else:
        print(f"The calibration is now at version {version}.")


def tag(
    name: Annotated[str, typer.Argument(metavar="TAG")],
    items: Annotated[list[str], typer.Argument(metavar="ITEM...", help=_ITEMS_HELP)],
    collection: Annotated[
        bool, typer.Option("--collection", help="TAG is the name of a collection.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take it off them.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tag items, or put them in a collection."""
    with open_existing(library) as opened:
        attach, detach = (
            (opened.add_to_collection, opened.remove_from_collection)
            if collection
            else (opened.tag, opened.untag)
        )
        count = (detach if remove else attach)(items, name)
    _print_count(count, f"{'Took' if remove else 'Put'} {name!r} {'off' if remove else 'on'}", as_json)


def scheme(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    descriptors: DescriptorsOption = None,
    measures: MeasuresOption = None,
    scales: Annotated[
        list[str] | None,
        typer.Option(
            "--scale", metavar="DESCRIPTOR=SCALE", help="Below 1, only a descriptor's close matches count."
        ),
    ] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the saved scheme NAME.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List schemes, or save a weighted set of descriptors as one.

    \b
      vizir scheme logos -d color-layout=2 -d edge-histogram -m edge-histogram=city-block
    """
    for_all, own_measures = parse_measures(measures)
    if for_all or ((descriptors or delete) and not name) or ((measures or scales) and not descriptors):
        raise typer.BadParameter("Write it like: vizir scheme NAME -d DESCRIPTOR -m DESCRIPTOR=MEASURE")
    with open_existing(library, create=bool(descriptors)) as opened:
        if name and delete:
            opened.delete_scheme(name)
        elif name and descriptors:
            opened.save_scheme(name, parse_weights(descriptors), own_measures, parse_weights(scales))
        schemes = {key: found for key, found in opened.schemes().items() if delete or name in (None, key)}
    if not schemes:
        raise vizir.NotFoundError(f"There is no scheme named {name}.")
    if as_json:
        print_json(schemes)
        return
    rows = [
        [
            key,
            ", ".join(
                [
                    *(f"{d}={w:g}" for d, w in found.weights.items()),
                    *(f"{d} by {m}" for d, m in found.measures.items()),
                    *(f"{d} at scale {s:g}" for d, s in found.scales.items()),
                ]
            ),
        ]
        for key, found in schemes.items()
    ]
    print_table(["scheme", "weights"], rows)


def remove(
    items: Annotated[list[str] | None, typer.Argument(metavar="[ITEM]...", help=_ITEMS_HELP)] = None,
    missing: Annotated[bool, typer.Option("--missing", help="All items whose files are gone.")] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove items from the library. No file is touched."""
    if bool(items) == missing:
        raise typer.BadParameter("Name the items, or give --missing.")
    with open_existing(library) as opened:
        _print_count(opened.remove(items) if items else opened.remove_missing(), "Removed", as_json)


def export(
    file: Annotated[str, typer.Argument(metavar="FILE")],
    as_xml: Annotated[
        bool, typer.Option("--xml", help="FILE is a folder, and gets an MPEG-7 XML file for each item.")
    ] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the library to one file, without the originals."""
    with open_existing(library) as opened:
        if as_xml:
            _print_xml_report(opened.export_xml(file), "Exported", as_json)
        else:
            opened.export(file)
            _print_count(len(opened), "Exported", as_json)


def import_(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...")],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add an export, or MPEG-7 XML files and folders."""
    with vizir.open(library) as opened:
        if len(paths) > 1 or os.path.isdir(paths[0]) or paths[0].lower().endswith(".xml"):
            _print_xml_report(opened.import_xml(paths), "Imported", as_json)
            return
        report = opened.import_from(paths[0])
    for note in report.notes:
        warn(note)
    _print_count(report.items, "Imported", as_json)


def _print_xml_report(report: XmlReport, verb: str, as_json: bool) -> None:
    for line in (*(f"{short_path(p.path)}: {p.reason}" for p in report.problems), *report.notes):
        warn(line)
    if as_json:
        print_json(report)
    else:
        print(f"{verb} {plural(report.items, 'item')} in {plural(report.files, 'file')}.")
    if any(problem.outcome == "failed" for problem in report.problems):
        raise typer.Exit(1)


def _print_count(count: int, verb: str, as_json: bool) -> None:
    if as_json:
        print_json({"items": count})
    else:
        print(f"{verb} {plural(count, 'item')}.")


def _print_status(library: vizir.Library) -> None:
    found = library.status()
    print(f"{plural(found.items, 'item')} in {shown(found.location)}")
    for heading, rows in {
        "descriptor": [
            [d.items, d.name + ("" if d.usable else "  (no such version is installed)")]
            for d in found.descriptors
        ],
        "collection": [[count, name] for name, count in found.collections.items()],
        "tag": [[count, name] for name, count in found.tags.items()],
    }.items():
        if rows:
            print()
            print_table(["items", heading], rows)
    if found.folders:
        print()
        print_table(["folder"], [[folder] for folder in found.folders])
    if elsewhere := found.computed_elsewhere:
        print(f"\nComputed elsewhere, perhaps at another size: {plural(elsewhere, 'item')}.")
    if found.missing:
        print(f"\nMissing: {plural(found.missing, 'file')}. Forget them with: vizir remove --missing")
    if found.failed or found.skipped:
        print(
            f"\nFailed: {found.failed:,}. Skipped: {found.skipped:,}. List them with: vizir status --problems"
        )
