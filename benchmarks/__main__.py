"""Runs the subjects. A subject is a module with `measure(options)`, which yields rows."""

import argparse
import sys
import traceback
from importlib import import_module

from benchmarks.support.datasets import CACHE, UnavailableError
from benchmarks.support.table import Options, Row, print_table

SUBJECTS = (
    "extraction",
    "indexing",
    "search",
    "queries",
    "measures",
    "startup",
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
    "remote",
    "gateway",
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

    rows: list[Row] = []
    complete = True
    for name in arguments.names or SUBJECTS:
        print(f"Measuring {name}", file=sys.stderr)
        try:
            for row in import_module(f"benchmarks.{name}").measure(Options(arguments.items)):
                rows.append(row)
        except UnavailableError as error:
            print(f"Not measured in full: {error}", file=sys.stderr)
            complete = False
        except Exception:
            traceback.print_exc()  # The other subjects' figures are still worth having.
            complete = False
    print_table(rows)
    return 1 if any(row.missed for row in rows) else 0 if complete else 2


if __name__ == "__main__":
    sys.exit(main())
