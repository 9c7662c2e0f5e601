"""What `analyze` is asked, and what it finds. docs/analysis.md defines the figures."""

from typing import ClassVar, Literal

from msgspec import Struct, field

from vizir.evaluation.assessment import Assessment, check_number
from vizir.search.where import Where

DEFAULT_SAMPLE, LARGEST_SAMPLE = 5_000, 20_000
FEWEST_ITEMS = 3

Distribution = Literal["constant", "uniform", "gaussian", "exponential", "irregular"]
Verdict = Literal["new", "partly-new", "repeats", "constant", "unknown"]


class AnalysisOptions(Struct, frozen=True):
    """`Library.analyze` explains the fields."""

    descriptors: dict[str, float] | None = None
    where: Where = Where()
    seed: int = 0
    sample: int | None = None

    def __post_init__(self) -> None:
        check_number("seed", self.seed)
        check_number("sample", self.sample, FEWEST_ITEMS, LARGEST_SAMPLE)


class Element(Struct, frozen=True, kw_only=True):
    """One place in a descriptor's rows. Its values are mapped from the descriptor's range to [0, 1]."""

    number: int
    mean: float
    deviation: float
    bins: list[float]  # The share of the items in each tenth of the range.
    distribution: Distribution
    holes: list[int]  # Unused bins between used ones.
    factor: int | None = None  # The one of `Analysis.factors` on which it loads most.
    loading: float | None = None
    cell: int | None = None  # On the map, row by row.


class Merge(Struct, frozen=True):
    """A step of a dendrogram, numbered as by SciPy's `linkage`. The leaves are the elements that vary."""

    left: int
    right: int
    distance: float  # 1 − correlation.


class Summary(Struct, frozen=True, kw_only=True):
    """Of one descriptor, or of all together."""

    items: int = 0
    length: int = 0
    examined: int = 0  # Elements: fewer than `length` where rows are long.
    varying: int = 0
    factors: int = 0
    factor_variance: float | None = None  # The share that the factors hold.
    redundancy: float | None = None  # Varying elements for each factor.
    chance_redundancy: float | None = None  # The same after shuffling, which leaves nothing in common.
    sensitivity: float | None = None  # The mean deviation of the varying elements.
    distinct: float = 0.0  # Different rows for each item.
    completeness: float = 0.0  # The share of the elements' bins that is used.
    with_holes: int = 0  # Elements.
    dendrogram: list[Merge] = []


class DescriptorAnalysis(Struct, frozen=True, kw_only=True):
    descriptor: str
    summary: Summary
    elements: list[Element]
    explained: float | None = None  # The share of its variance that the others predict on unseen items.
    explained_by: dict[str, float] = {}  # The same for each of them alone.
    detectable: float | None = None  # What a remixed copy of it would explain, with this many items.
    verdict: Verdict


class Factor(Struct, frozen=True):
    """After rotation."""

    variance: float  # Its share of the whole.
    shares: list[float]  # What it holds of the variance of each of `Analysis.descriptors`.


class Analysis(Assessment, frozen=True, kw_only=True):
    kind: ClassVar[str] = "analysis"

    options: AnalysisOptions
    population: int = 0  # The items that the sample was drawn from.
    together: Summary | None = None
    descriptors: list[DescriptorAnalysis] = field(default_factory=list)
    factors: list[Factor] = field(default_factory=list)  # The strongest first.
    map_side: int = 0  # The map has this many rows and columns.
    notes: list[str] = field(default_factory=list)
