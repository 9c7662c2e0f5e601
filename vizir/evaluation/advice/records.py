"""What `advise` is asked, and what it finds."""

from typing import ClassVar, Literal

from msgspec import Struct

from vizir.evaluation.assessment import Assessment, check_number
from vizir.search.schemes import Scheme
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


class Rating(Struct, frozen=True):
    """One descriptor on this collection. Larger is better, and a figure is `None` if too few items differ."""

    descriptor: str
    coverage: float = 0.0  # The share of the items that have it.
    r_k: float | None = None
    agreement: float | None = None  # The share of its nearest neighbours that the others name, beyond chance.
    prominence: float | None = None  # Deviations by which the nearest neighbours lie closer than the mean.
    spread: float | None = None  # The median distance, over the one that is typical of unrelated pictures.
    start_weight: float = 0.0
    weight: float = 0.0  # In the recommended scheme.


class Caution(Struct, frozen=True):
    about: Literal["few-items", "monochrome", "silhouettes", "uniform", "lacking", "unconfirmed"]
    text: str
    descriptors: tuple[str, ...] = ()


class Advice(Assessment, frozen=True, kw_only=True):
    """`scheme` is the recommended one. Unless it `is_new`, it is the scheme that the advice started from."""

    kind: ClassVar[str] = "advice"

    options: AdviceOptions
    items: int = 0
    sampled: int = 0
    ratings: tuple[Rating, ...] = ()  # The best agreement first.
    warnings: tuple[Caution, ...] = ()
    scheme: Scheme | None = None
    is_new: bool = False
    start_prominence: float | None = None
    prominence: float | None = None
