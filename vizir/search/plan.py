"""What the engine asks of a scan, and what it gets back. Both can travel between peers.

A dimension's distance is scaled into [0, 1] as a `float32`. Scores are whole numbers of 2⁻³⁰ths, so that
they do not depend on the order in which a planner adds them up.
"""

from dataclasses import dataclass, field
from typing import Protocol

from msgspec import Struct

from vizir.arrays import Array
from vizir.search.where import Where
from vizir.store.records import Revision

WHOLE = 2**30


class Dimension(Struct, frozen=True):
    """One axis of distance space: one descriptor's distance to one example, by one measure.

    A distance d is scaled to d / (d + typical). A `typical` of 0 says that it lies in [0, 1] already.
    Rows that lack the descriptor are at 1.
    """

    descriptor: str  # Spelled with every parameter.
    measure: str | None
    query: bytes  # What the measure's `prepare` returned.
    typical: float


class Interval(Struct, frozen=True, tag=True):
    """low ≤ distance ≤ high, compared as `float32`."""

    dimension: int
    low: float
    high: float


class AllOf(Struct, frozen=True, tag=True):
    parts: tuple[Condition, ...]


class AnyOf(Struct, frozen=True, tag=True):
    parts: tuple[Condition, ...]


# Negations are pushed into the intervals. An empty AllOf is true, and an empty AnyOf is false.
type Condition = Interval | AllOf | AnyOf


class WeightedSum(Struct, frozen=True, tag=True):
    """Σ weight · h(distance), by dimension. The weights sum to at most 1.

    h is the identity, or if `exponential` (1 − e^(−d)) / (1 − 1/e).
    """

    weights: dict[int, float]
    exponential: bool = False


class KernelSum(Struct, frozen=True, tag=True):
    """Σ c · (1 − k) over the groups with c > 0, plus Σ |c| · k over the rest; k = e^(−gamma · its sum).

    The coefficients c sum to at most 1 in magnitude, so this is a decision function turned into [0, 1].
    If no c is above 0, a descriptor that a row lacks adds nothing to the sums: lacking it is no advantage.
    """

    groups: tuple[WeightedSum, ...]
    coefficients: tuple[float, ...]
    gamma: float

    @property
    def only_repels(self) -> bool:
        return max(self.coefficients, default=0) <= 0


type Score = WeightedSum | KernelSum


class Scan(Struct, frozen=True):
    """The `count` rows with the lowest scores, of those that pass the filter and the condition.

    Ties go to the `pinned` ids, and then by id. Rows that lack every dimension's descriptor take no part.
    """

    dimensions: tuple[Dimension, ...]
    score: Score
    count: int
    condition: Condition | None = None
    where: Where = Where()
    pinned: tuple[str, ...] = ()
    limit: int | None = None  # The highest score wanted.
    explain: bool = False
    shortcuts: bool = True  # False measures every dimension of every row. The result is the same.
    origins: tuple[str, ...] = ()  # For `explain`: what each dimension measures from, such as "#2".
    partial: bool = False  # Do without rows that are out of reach, and say so in the ranking's notes.
    scores_only: bool = False  # The ranking's `distances` have no columns, which spares measuring again.

    @property
    def distances_a_row(self) -> int:
        return 0 if self.scores_only else len(self.dimensions)


class Step(Struct, frozen=True):
    """One step of a plan that was carried out."""

    action: str
    rows: int  # Rows that it touched.
    kept: int
    nanoseconds_a_row: float = 0


@dataclass(frozen=True)
class Ranking:
    """Best first."""

    ids: Array
    scores: Array
    distances: Array  # For each id, a row with the scaled distance in every dimension.
    # How many of the filtered rows lack each set of descriptors, by their spellings.
    lacking: dict[tuple[str, ...], int] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()


class Paged(Protocol):
    """Ids in order."""

    def __len__(self) -> int: ...

    def page(self, offset: int, limit: int | None) -> Array: ...


class Scanner(Protocol):
    """Holds the columns of a library, on one machine or on several."""

    def scan(self, scans: list[Scan], revision: Revision | None = None) -> list[Ranking]:
        """Scans that come together share one pass over the columns.

        The rankings are no older than `revision`, which is by default the store's latest.
        """

    def ids(self, where: Where) -> Array:
        """The ids that pass a filter, in order."""

    def pages(self, where: Where, revision: Revision) -> Paged:
        """The same ids, for one who needs only some."""
