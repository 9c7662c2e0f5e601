"""What `analyze` is asked, and what it finds."""

from typing import ClassVar

from msgspec import Struct

from vizir.evaluation.assessment import Assessment
from vizir.search.where import Where


class AnalysisOptions(Struct, frozen=True):
    """`Library.analyze` explains the fields."""

    descriptors: dict[str, float] | None = None
    where: Where = Where()
    seed: int = 0


class Analysis(Assessment, frozen=True, kw_only=True):
    kind: ClassVar[str] = "analysis"

    options: AnalysisOptions
