"""What `advise` is asked, and what it finds."""

from typing import ClassVar

from msgspec import Struct

from vizir.evaluation.assessment import Assessment, check_number
from vizir.search.where import Where


class AdviceOptions(Struct, frozen=True):
    """`Library.advise` explains the fields."""

    descriptors: dict[str, float] | None = None
    where: Where = Where()
    seed: int = 0
    k: int = 50

    def __post_init__(self) -> None:
        check_number("k", self.k, 2, 1000)
        check_number("seed", self.seed)


class Advice(Assessment, frozen=True, kw_only=True):
    kind: ClassVar[str] = "advice"

    options: AdviceOptions
