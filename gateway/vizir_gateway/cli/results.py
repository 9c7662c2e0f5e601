"""Hits, plans and conditions on the terminal."""

from vizir.paths import shown
from vizir_gateway.cli.output import print_json, print_table, short_path, warn
lazy from vizir import Hit, Hits, Query
lazy from vizir.search.logic import format_expression


def print_results(
    results: list[Hits], titles: list[str], query: Query, with_parts: bool, as_json: bool
) -> None:
    """A batch has one title for each result, and a single search has none."""
    for note in dict.fromkeys(note for hits in results for note in hits.notes):
        warn(note)
    if as_json:
        records = [
            {"hits": hits} | ({"steps": hits.steps, "condition": hits.condition} if query.explain else {})
            for hits in results
        ]
        batch = [{"example": title, **record} for title, record in zip(titles, records, strict=False)]
        print_json(batch or (records[0] if query.explain else results[0]))
    else:
        for n, hits in enumerate(results):
            if titles:
                print("\n" * (n > 0) + f"Like {shown(titles[n])}:")
            if hits:
                print_hits(hits, query.offset + 1, with_parts)
            if query.explain:
                _print_plan(hits)


def print_hits(hits: Hits, first_rank: int = 1, with_parts: bool = False) -> None:
    parts, axes = list(hits[0].parts) if with_parts else [], list(hits[0].coordinates)

    def row(rank: int, hit: Hit) -> list[object]:
        numbers = [
            hit.distance,
            *(hit.parts[name] for name in parts),
            *(hit.coordinates[axis] for axis in axes),
        ]
        return [rank, *(f"{number:.4f}" for number in numbers), _place(hit)]

    headings = ["#", "distance", *(name + " share" * bool(axes) for name in parts), *axes, "picture"]
    print_table(headings, (row(rank, hit) for rank, hit in enumerate(hits, first_rank)))


def print_conditions(queries: list[Query], as_json: bool) -> None:
    texts = [format_expression(query.condition) for query in queries if query.condition is not None]
    if as_json:
        print_json({"conditions": texts})
    else:
        print("\n".join(map(shown, texts)))


def _print_plan(hits: Hits) -> None:
    print()
    if hits.condition:
        print(f"Condition: {shown(hits.condition)}")
    rows = (
        [
            f"{step.rows:,}",
            f"{step.kept:,}",
            f"{step.nanoseconds_a_row:.1f}" if step.nanoseconds_a_row else "",
            step.action,
        ]
        for step in hits.steps
    )
    print_table(["rows", "kept", "ns a row", "step"], rows)


def _place(hit: Hit) -> str:
    remarks = [f"also at {short_path(path)}" for path in hit.paths[1:3]]
    remarks += [f"and {len(hit.paths) - 3} more"] * (len(hit.paths) > 3) + ["missing"] * hit.missing
    copies = getattr(hit, "copies", ())
    remarks += [f"copy at {short_path(copy.path)}" for copy in copies[:2]]
    remarks += [f"{len(copies)} copies in all"] * (len(copies) > 2)
    remarks += ["computed elsewhere"] * (hit.kind == "description")
    minutes, seconds = divmod(round(hit.time or 0, 2), 60)
    moment = "" if hit.time is None else f" at {minutes:.0f}:{seconds:05.2f}"
    return short_path(hit.path) + moment + (f"  ({'; '.join(remarks)})" if remarks else "")
