"""What `evaluate` is asked, and what it finds."""

from typing import ClassVar

from msgspec import Struct

from vizir.evaluation.assessment import Assessment, check_number
from vizir.search.where import Where


class EvaluationOptions(Struct, frozen=True):
    """`Library.evaluate` explains the fields."""

    descriptors: dict[str, float] | None = None
    measure: str | None = None
    measures: dict[str, str] = {}
    where: Where = Where()
    k: int = 20
    sample: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("k", self.k, 1)
        check_number("sample", self.sample, 1)
        check_number("seed", self.seed)


class Evaluation(Assessment, frozen=True, kw_only=True):
    """The scores are means over the queries `answered` so far. Precision and recall are at rank `k`."""

    kind: ClassVar[str] = "evaluation"

    options: EvaluationOptions
    items: int = 0
    classes: int = 0
    queries: int = 0
    answered: int = 0
    precision: float = 0
    recall: float = 0
    mean_average_precision: float = 0
