"""What `advise` is asked, and what it finds."""

from typing import ClassVar

from msgspec import Struct

from vizir.evaluation.assessment import Assessment
from vizir.search.where import Where


class AdviceOptions(Struct, frozen=True):
    """`Library.advise` explains the fields."""

    descriptors: dict[str, float] | None = None
    where: Where = Where()
    seed: int = 0


class Advice(Assessment, frozen=True, kw_only=True):
    kind: ClassVar[str] = "advice"

    options: AdviceOptions
