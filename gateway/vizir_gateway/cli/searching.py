"""`vizir search`."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import typer
lazy from msgspec.structs import replace

import vizir
from vizir.errors import InvalidArgumentError
from vizir.search.choice_text import parse_measures, parse_weights
from vizir_gateway.cli import search_options as option
from vizir_gateway.cli.examples import examples_from
from vizir_gateway.cli.indexing import run_index
from vizir_gateway.cli.options import (
    DescriptorsOption,
    JsonOption,
    LibraryOption,
    MeasuresOption,
    open_existing,
)
from vizir_gateway.cli.output import warn
from vizir_gateway.cli.progress import waiting
from vizir_gateway.cli.results import print_conditions, print_results
lazy from vizir import Library, Query
lazy from vizir.descriptors.extraction import describes_text
lazy from vizir.search.choosing import TEXT
lazy from vizir.search.query import check_example_count
lazy from vizir.search.schemes import Scheme, flatten
lazy from vizir_gateway.contact_sheet import write_contact_sheet

# What a saved query leaves open: how much of its result is shown, and how.
_BESIDE_A_SAVED_QUERY = {"query_file", "library", "to_expression", "as_json", "k", "every", "offset", "fold"}
_BESIDE_A_SAVED_QUERY |= {"parts", "coordinates", "explain", "no_shortcuts", "partial", "print_query", "html"}
_BESIDE_A_SAVED_QUERY |= {"fold_copies"}

_LARGEST_QUERY = 2**29  # Bytes, which hold the longest clip.


def search(
    context: typer.Context,
    like: option.Like = None,
    unlike: option.Unlike = None,
    neutral: option.Neutral = None,
    text: option.Text = None,
    weight: option.Weight = None,
    only: option.Only = None,
    crop: option.Crop = None,
    each: option.Each = False,
    query_file: option.QueryFile = None,
    library: LibraryOption = None,
    descriptors: DescriptorsOption = None,
    measures: MeasuresOption = None,
    model: option.Model = None,
    transform: option.Transform = None,
    condition: option.Condition = None,
    rerank: option.Rerank = False,
    rerank_depth: option.RerankDepth = None,
    no_shortcuts: option.NoShortcuts = False,
    inside: option.Inside = None,
    folder: option.Folder = None,
    collection: option.Collection = None,
    tag: option.Tag = None,
    kind: option.Kind = None,
    date: option.Date = None,
    size: option.Size = None,
    width: option.Width = None,
    height: option.Height = None,
    max_distance: option.MaxDistance = None,
    partial: option.Partial = False,
    k: option.Top = None,
    every: option.All = False,
    offset: option.Offset = None,
    fold: option.Fold = None,
    fold_copies: option.FoldCopies = False,
    parts: option.Parts = False,
    coordinates: option.Coordinates = False,
    explain: option.Explain = False,
    to_expression: option.ToExpression = False,
    print_query: option.PrintQuery = False,
    html: option.Html = None,
    as_json: JsonOption = False,
) -> None:
    """Find the pictures and shots that look most like the examples.

    \b
      vizir search photo.jpg --in ~/Pictures
      vizir search a.jpg b.jpg -d color -d edge-histogram=2 --date 2021 --html hits.html
      vizir search a.jpg b.jpg --unlike c.jpg
      vizir search --text 'red bus' --in ~/Pictures
      vizir search a.jpg --all --if 'color-layout <= 0.2 and not edge-histogram to b.jpg < 0.3'

    Distances run from 0 (the same) to 1. Unrelated pictures lie near 0.5.
    """
    _refuse_clashes(context)
    weights, (measure, own_measures) = parse_weights(descriptors), parse_measures(measures)
    where = _given(collection=collection, tag=tag, kind=kind, date=date, size=size, width=width)
    where |= _given(height=height, folder=folder or inside, missing=False if inside else None)
    shaping = _given(text=text, descriptors=weights, measure=measure, model=model, transform=transform)
    shaping |= _given(condition=condition, where=where, max_distance=max_distance)
    shaping |= _given(rerank=rerank or None) | _given(rerank=rerank_depth)
    showing = _given(k=k, offset=offset, explain=explain or None, coordinates=coordinates or None)
    showing |= _given(partial=partial or None, fold=fold)
    showing |= {"k": None} if every else {}
    showing |= {"shortcuts": False} if no_shortcuts else {}
    like, unlike, neutral = like or [], unlike or [], neutral or []
    with open_existing(library, create=bool(inside)) as opened:
        # Built first, so that a slip in them is reported before a long job and not after.
        if query_file is not None:
            queries = [replace(_read_query(query_file), **showing)]
        else:
            if count := len(like[:1] if each else like) + len(unlike) + len(neutral):
                check_example_count(count)  # Before the files are read.
            named = examples_from(opened, like, unlike + neutral, weight or [], only or [], crop or [])
            shaping |= {
                "unlike": [named[name] for name in unlike],
                "neutral": [named[name] for name in neutral],
            }
            groups = [[named[name]] for name in like] if each and like else [[named[name] for name in like]]
            queries = [
                replace(opened.query(group, **shaping, **showing), measures=own_measures) for group in groups
            ]
        if inside:
            _bring_up_to_date(opened, inside, queries[0])
        if to_expression:
            queries = [opened.to_expression(query) for query in queries]
        if print_query:
            print("\n".join(query.to_json() for query in queries))
            return
        if to_expression:
            print_conditions(queries, as_json)
            return
        with waiting("Loading the model for words") if queries[0].has_words else nullcontext():
            results = list(map(opened.run_folded, queries)) if fold_copies else opened.run_batch(queries)
        if not any(results):
            is_empty = not inside and not len(opened)
            warn(
                f"The library is empty: {opened.location}\nAdd --in FOLDER, or run: vizir index FOLDER"
                if is_empty
                else "No hits."
            )
        print_results(results, like if each else [], queries[0], parts, as_json)
        if html:
            write_contact_sheet(html, opened, queries[0], results[0])
            warn(f"Contact sheet: {os.path.abspath(html)}")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse_clashes(context: typer.Context) -> None:
    """An option that would have no effect is more likely a slip than a wish."""
    flags = {
        parameter.name: parameter.opts[0] if parameter.opts[0].startswith("-") else "IMAGE"
        for parameter in context.command.params
        if (value := context.params.get(parameter.name or "")) is not False and value not in (None, (), [])
    }
    clashes = [("every", "k"), ("html", "each"), ("html", "print_query"), ("html", "to_expression")]
    clashes += [("fold_copies", "print_query"), ("fold_copies", "to_expression")]
    clashes += [("query_file", name) for name in flags if name and name not in _BESIDE_A_SAVED_QUERY]
    for one, other in clashes:
        if one in flags and other in flags:
            raise InvalidArgumentError(f"{flags[one]} cannot be combined with {flags[other]}.")


def _read_query(file: str) -> Query:
    with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).expanduser().open("rb") as stream:
        if len(text := stream.read(_LARGEST_QUERY + 1)) > _LARGEST_QUERY:
            raise vizir.InvalidArgumentError(f"A saved query holds at most {_LARGEST_QUERY:,} bytes.")
    return vizir.Query.from_json(text)


def _descriptors_for(library: Library, query: Query) -> dict[str, float]:
    wanted = {axis.descriptor: 1.0 for axis in query.condition_axes} | (query.descriptors or {})
    if not query.has_words:
        return wanted if query.descriptors else wanted | {"default": 1.0}
    if wanted and any(describes_text(m.descriptor) for m in flatten(Scheme(wanted), library.schemes())):
        return wanted
    held = [descriptor.name for descriptor in library.status().descriptors if descriptor.takes_words]
    return wanted | dict.fromkeys(held or [TEXT], 1.0)


def _bring_up_to_date(library: Library, folders: list[str], query: Query) -> None:
    report = run_index(library, folders, descriptors=_descriptors_for(library, query))
    if report.added or report.updated or report.failed:
        warn(f"{str(report).capitalize()}.")
