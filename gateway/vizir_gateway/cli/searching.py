"""`vizir search`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import vizir
from vizir_gateway.cli.indexing import run_index
from vizir_gateway.cli.options import (
    DescriptorsOption,
    JsonOption,
    LibraryOption,
    MeasuresOption,
    measures_from,
    weights_from,
)
from vizir_gateway.cli.output import print_json, print_table, short_path, warn

if TYPE_CHECKING:
    from vizir import Hit, Hits


def _filter(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


def search(
    examples: Annotated[
        list[str] | None, typer.Argument(metavar="IMAGE...", help="Example pictures, or ids of items.")
    ] = None,
    inside: Annotated[
        list[str] | None, _filter("--in", "FOLDER", "Bring this folder up to date, and search it.")
    ] = None,
    k: Annotated[int, typer.Option("-k", "--top", metavar="N", help="How many hits.")] = 20,
    offset: Annotated[int, typer.Option(metavar="N", help="Hits to pass over, for paging.")] = 0,
    library: LibraryOption = None,
    descriptors: DescriptorsOption = None,
    measures: MeasuresOption = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="For descriptors that understand words.")
    ] = None,
    crop: Annotated[
        str | None, typer.Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Use part of the example.")
    ] = None,
    max_distance: Annotated[
        float | None, typer.Option(metavar="0..1", help="Leave out farther items.")
    ] = None,
    folder: Annotated[list[str] | None, _filter("--folder", "FOLDER", "Only items in this folder.")] = None,
    collection: Annotated[
        list[str] | None, _filter("--collection", "NAME", "Only items in this collection.")
    ] = None,
    tag: Annotated[list[str] | None, _filter("--tag", "TAG", "Only items with this tag.")] = None,
    kind: Annotated[list[str] | None, _filter("--kind", "KIND", "Only images, or only descriptions.")] = None,
    date: Annotated[
        str | None, _filter("--date", "FROM..TO", "Only these dates: 2021, or 2019..2021-06.")
    ] = None,
    size: Annotated[
        str | None, _filter("--size", "FROM..TO", "Only these file sizes: 1MB.., or ..500kB.")
    ] = None,
    width: Annotated[str | None, _filter("--width", "FROM..TO", "Only these widths in pixels.")] = None,
    height: Annotated[str | None, _filter("--height", "FROM..TO", "Only these heights in pixels.")] = None,
    parts: Annotated[
        bool, typer.Option("--parts", help="Show each descriptor's share of the distance.")
    ] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a contact sheet.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the pictures that look most like the examples.

    \b
      vizir search photo.jpg --in ~/Pictures
      vizir search a.jpg b.jpg -d color -d edge-histogram=2 --date 2021 --html hits.html

    Distances run from 0 (the same) to 1. Unrelated pictures lie near 0.5.
    """
    from msgspec.structs import replace

    weights, (measure, own_measures) = weights_from(descriptors), measures_from(measures)
    where = {"collection": collection, "tag": tag, "kind": kind, "date": date, "size": size, "width": width}
    where |= {"height": height, "folder": folder or inside}
    with vizir.open(library) as opened:
        # Built first, so that a slip in it is reported before a long job and not after.
        query = opened.query(
            examples,
            k,
            text=text,
            descriptors=weights,
            measure=measure,
            where={**where, "missing": False if inside else None},
            offset=offset,
            max_distance=max_distance,
            crop=_box(crop),
        )
        query = replace(query, measures=own_measures)
        if inside:
            report = run_index(opened, inside, descriptors=weights)
            if report.added or report.updated or report.failed:
                warn(f"{str(report).capitalize()}.")
        hits = opened.run(query)
        for note in hits.notes:
            warn(note)
        if not hits:
            is_empty = not inside and not len(opened)
            warn(
                "The library is empty. Add --in FOLDER, or run: vizir index FOLDER"
                if is_empty
                else "No hits."
            )
        if as_json:
            print_json(hits)
        elif hits:
            print_hits(hits, first_rank=offset + 1, with_parts=parts)
        if html:
            from vizir_gateway.contact_sheet import write_contact_sheet

            write_contact_sheet(html, opened, query, hits)
            warn(f"Contact sheet: {os.path.abspath(html)}")


def print_hits(hits: "Hits", first_rank: int = 1, with_parts: bool = False) -> None:
    names = list(hits[0].parts) if with_parts else []
    rows = (
        [rank, f"{hit.distance:.4f}", *(f"{hit.parts[name]:.4f}" for name in names), _place(hit)]
        for rank, hit in enumerate(hits, first_rank)
    )
    print_table(["#", "distance", *names, "picture"], rows)


def _place(hit: "Hit") -> str:
    remarks = [f"also at {short_path(path)}" for path in hit.paths[1:3]]
    remarks += [f"and {len(hit.paths) - 3} more"] * (len(hit.paths) > 3) + ["missing"] * hit.missing
    return short_path(hit.path) + (f"  ({'; '.join(remarks)})" if remarks else "")


def _box(crop: str | None) -> tuple[int, int, int, int] | None:
    if crop is None:
        return None
    try:
        left, top, right, bottom = map(int, crop.replace(",", " ").split())
    except ValueError:
        raise vizir.InvalidArgumentError(
            f"--crop takes four numbers of pixels, such as 0,0,200,100, not {crop!r}."
        ) from None
    return left, top, right, bottom
