"""What `tune` is asked, and what it finds."""

from typing import ClassVar

from msgspec import Struct

from vizir.evaluation.assessment import Assessment, check_number
from vizir.evaluation.truth.records import Truth
from vizir.search.schemes import Scheme, weights_from
from vizir.search.where import Where

TUNED = "tuned"
FOLDS = 5
SAMPLE = 1200
FEWEST_QUERIES = 10
_MOST_FOLDS = 10
_LARGEST_SAMPLE = 3000


class TuningOptions(Struct, frozen=True):
    """`Library.tune` explains the fields."""

    descriptors: dict[str, float] | None = None
    where: Where = Where()
    seed: int = 0
    truth: Truth = Truth()
    folds: int = FOLDS
    sample: int = SAMPLE

    def __post_init__(self) -> None:
        weights_from(self.descriptors)
        check_number("seed", self.seed)
        check_number("folds", self.folds, 2, _MOST_FOLDS)
        check_number("sample", self.sample, 2 * FEWEST_QUERIES, _LARGEST_SAMPLE)


class Gain(Struct, frozen=True):
    """A difference in mAP on the same queries, with its 95% interval."""

    mean: float = 0.0
    low: float = 0.0
    high: float = 0.0


class Contender(Struct, frozen=True):
    """A built-in scheme, or what was learnt up to a stage. `effort` is a multiple of the default's."""

    name: str
    is_learnt: bool
    mean_average_precision: float
    over_default: Gain
    effort: float


class Part(Struct, frozen=True):
    """A descriptor of the learnt scheme. `influence` is its share of the spread of the merged distance."""

    descriptor: str
    measure: str
    weight: float
    scale: float
    influence: float


class Tuning(Assessment, frozen=True, kw_only=True):
    """`scheme` is the recommended one, and `recommended` is "tuned" or the name of a built-in scheme.

    The learnt contenders are scored on held-out queries. The last of them is what `parts` describe.
    """

    kind: ClassVar[str] = "tuning"

    options: TuningOptions
    available: int = 0
    items: int = 0
    queries: int = 0
    folds_split_classes: bool = False
    descriptors: tuple[str, ...] = ()
    contenders: tuple[Contender, ...] = ()
    parts: tuple[Part, ...] = ()
    best_built_in: str = ""
    over_best_built_in: Gain = Gain()
    recommended: str = ""
    scheme: Scheme | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_new(self) -> bool:
        return self.recommended == TUNED
