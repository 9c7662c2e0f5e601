"""The options of `vizir search`, by the heading that they have in its help."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer


def _option(heading: str, flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags.split(), metavar=metavar, help=help, rich_help_panel=heading)


_example, _similarity, _filter, _output = (
    partial(_option, heading) for heading in ("Examples", "Similarity", "Filters", "Output")
)
Several = list[str] | None

Like = Annotated[
    Several,
    typer.Argument(
        metavar="[IMAGE]...", help="Example pictures or clips, or ids of items.", rich_help_panel="Examples"
    ),
]
Unlike = Annotated[Several, _example("--unlike", "A negative example; repeat it for more.", "IMAGE")]
Neutral = Annotated[Several, _example("--neutral", "An example that neither pulls nor pushes.", "IMAGE")]
Text = Annotated[str | None, _example("--text", "What to find, in words. Needs the text scheme.", "WORDS")]
Weight = Annotated[Several, _example("--weight", "How much one example counts.", "IMAGE=NUMBER")]
Only = Annotated[Several, _example("--only", "Count one example for only these descriptors.", "IMAGE=NAMES")]
Crop = Annotated[
    Several,
    _example(
        "--crop", "Use part of each IMAGE, or of one example. BOX is LEFT,TOP,RIGHT,BOTTOM.", "[IMAGE=]BOX"
    ),
]
Each = Annotated[bool, _example("--each", "Search for each IMAGE by itself, in one batch.")]
QueryFile = Annotated[
    str | None, _example("--query", "Run a query from --print-query. - is standard input.", "FILE")
]

Model = Annotated[
    str | None,
    _similarity(
        "--model", "How examples combine: merge, svm, rocchio, probabilistic, adaptive or cubes.", "NAME"
    ),
]
Transform = Annotated[
    str | None, _similarity("--transform", "For merged distances: linear or exponential.", "NAME")
]
Condition = Annotated[
    str | None, _similarity("--if --condition", "Only items whose distances meet this condition.", "TEXT")
]
Rerank = Annotated[
    bool, _similarity("--rerank", "Reorder the best hits by a closer look. Use it with -d object.")
]
RerankDepth = Annotated[int | None, _similarity("--rerank-depth", "Re-rank this many candidates.", "N")]
ToExpression = Annotated[bool, _output("--to-expression", "Print the condition that selects the same hits.")]
NoShortcuts = Annotated[bool, _similarity("--no-shortcuts", "Measure every distance. The hits are the same.")]

Inside = Annotated[Several, _filter("--in", "Bring this folder up to date, and search it.", "FOLDER")]
Folder = Annotated[Several, _filter("--folder", "Only items in this folder.", "FOLDER")]
Collection = Annotated[Several, _filter("--collection", "Only items in this collection.", "NAME")]
Tag = Annotated[Several, _filter("--tag", "Only items with this tag.", "TAG")]
Kind = Annotated[Several, _filter("--kind", "Only this kind: image, video or description.", "KIND")]
Date = Annotated[str | None, _filter("--date", "Only these dates: 2021, or 2019..2021-06.", "FROM..TO")]
Size = Annotated[str | None, _filter("--size", "Only these file sizes: 1MB.., or ..500kB.", "FROM..TO")]
Width = Annotated[str | None, _filter("--width", "Only these widths in pixels.", "FROM..TO")]
Height = Annotated[str | None, _filter("--height", "Only these heights in pixels.", "FROM..TO")]
Partial = Annotated[bool, _filter("--partial", "If part of a mesh is down, search the rest.")]
MaxDistance = Annotated[float | None, _filter("--max-distance", "Leave out farther items.", "0..1")]

Top = Annotated[int | None, _output("-k --top", "How many hits. The default is 20.", "N")]
All = Annotated[bool, _output("--all", "Every hit.")]
Offset = Annotated[int | None, _output("--offset", "Hits to pass over, for paging.", "N")]
Fold = Annotated[str | None, _output("--fold", "One hit for each shot, or for each video.", "shot|video")]
FoldCopies = Annotated[bool, _output("--fold-copies", "One hit for a picture and its duplicates.")]
Parts = Annotated[bool, _output("--parts", "Show each descriptor's share of the distance.")]
Coordinates = Annotated[bool, _output("--coordinates", "Show each hit's place in distance space.")]
Explain = Annotated[bool, _output("--explain", "Show the plan, and the rows that each step touched.")]
PrintQuery = Annotated[bool, _output("--print-query", "Print the query as JSON, and do not run it.")]
Html = Annotated[Path | None, _output("--html", "Also write a contact sheet.", "FILE")]
