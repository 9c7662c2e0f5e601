"""Runs the subjects. A subject is a module with `measure(options)`, which yields rows."""

import argparse
import sys
import time
from dataclasses import replace

from benchmarks.support.datasets import CACHE
from benchmarks.support.isolation import in_own_process
from benchmarks.support.table import Options, Row, print_table

SUBJECTS = (
    "extraction",
    "indexing",
    "updating",
    "transfer",
    "search",
    "queries",
    "measures",
    "doors",
    "quality",
    "claims",
    "shapes",
    "neural",
    "objects",
    "advice",
    "tuning",
    "human_world",
    "feedback",
    "subject",
    "evaluation",
    "sketch",
    "duplicates",
    "shots",
    "maps",
    "analysis",
    "persistence",
    "mesh_indexing",
    "mesh_search",
    "page",
    "video_search",
)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Exits with 1 if a target is missed, or else with 2 if something could not be measured.",
        epilog=f"Libraries are kept in {CACHE}. Delete it to have them built again.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(SUBJECTS)} (default: all)")
    parser.add_argument("--items", type=int, default=Options.items, help="size of the large libraries")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SUBJECTS):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    if arguments.items < 1:
        parser.error("--items must be at least 1")

    missed: list[Row] = []
    unfinished = []
    for name in arguments.names or SUBJECTS:
        print(f"## {name}\n", flush=True)
        start = time.monotonic()
        rows, status = in_own_process(f"benchmarks.{name}", Options(arguments.items))
        if rows:
            print_table(rows)
        ending = f" It ended early, with status {status}." if status else ""
        print(f"{name} took {time.monotonic() - start:,.0f} s.{ending}\n", flush=True)
        missed += [replace(row, what=f"{name}: {row.what}") for row in rows if row.missed]
        if status:
            unfinished.append(name)
    print("## Missed targets\n")
    if missed:
        print_table(missed)
    else:
        print("None.")
    if unfinished:
        print(f"Not measured in full: {', '.join(unfinished)}.")
    return 1 if missed else 2 if unfinished else 0


if __name__ == "__main__":
    sys.exit(main())
