"""Maps as users see them."""

import re
from typing import Literal

from msgspec import Struct

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.maps.som import COLUMNS, ROWS

type Tree = Literal["time", "content"]
type Route = tuple[int, ...]  # The cells that were opened, from the top.
CELLS = ROWS * COLUMNS
_PATH = re.compile(r"([0-9]{1,2}(\.[0-9]{1,2}){0,149})?")


class Cell(Struct, frozen=True):
    """It shows `item`, at `time` if that is a shot. `count` is the number of items or frames beneath it."""

    cell: int
    row: int
    column: int
    item: str
    time: float | None
    start: float | None
    end: float | None
    count: int
    has_children: bool


class Map(Struct, frozen=True):
    """Empty cells are left out. Odd rows lie half a cell to the right."""

    rows: int
    columns: int
    path: str
    start: float | None
    end: float | None
    cells: tuple[Cell, ...]


class Match(Struct, frozen=True):
    """A cell of the other tree. Unless it is `exact`, it shows another frame of the same shot."""

    tree: Tree
    path: str
    cell: int
    exact: bool


def cell_at(
    cell: int, item: str, count: int, time: float | None, start: float | None = None, end: float | None = None
) -> Cell:
    return Cell(cell, *divmod(cell, COLUMNS), item, time, start, end, count, count > 1)


def map_at(route: Route, cells: list[Cell]) -> Map:
    """Its interval is the least that holds those of its cells."""
    start = min((cell.start for cell in cells if cell.start is not None), default=None)
    end = max((cell.end for cell in cells if cell.end is not None), default=None)
    return Map(ROWS, COLUMNS, path_of(route), start, end, tuple(sorted(cells, key=lambda cell: cell.cell)))


def path_of(route: Route) -> str:
    return ".".join(map(str, route))


def no_map(route: Route) -> NotFoundError:
    return NotFoundError(f"There is no map at {path_of(route)}. The library may have changed.")


def route_of(path: str) -> Route:
    if not (isinstance(path, str) and _PATH.fullmatch(path)):
        raise InvalidArgumentError(f"A map's path is cell numbers joined by dots, as 3.17, not {path!r:.80}.")
    return tuple(int(cell) for cell in path.split(".") if cell)
