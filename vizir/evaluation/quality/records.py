"""What `evaluate` is asked, and what it finds."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from vizir.errors import InvalidArgumentError
from vizir.evaluation.assessment import Assessment, check_number
from vizir.evaluation.truth.records import Truth
from vizir.search.query import Example, Query
from vizir.search.where import Where

MOST_METHODS = 600
MOST_ROUNDS = 10
MOST_MARKS = 900  # Of all rounds. A search takes 1,000 examples.


class Method(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One way to search. `rerank` is a number of candidates, and `model` learns from the marks."""

    descriptors: dict[str, float] | None = None
    measure: str | None = None
    measures: dict[str, str] = {}
    rerank: int = 0
    model: str | None = None

    def __post_init__(self) -> None:
        check_number("rerank", self.rerank)

    def query(self, examples: Sequence[Example], where: Where, k: int | None = None) -> Query:
        """It searches videos whole, as they are listed. The model counts once there are marks."""
        return Query(
            tuple(examples),
            k,
            descriptors=self.descriptors,
            measure=self.measure,
            measures=self.measures,
            where=where.or_at("video"),
            model=self.model if len(examples) > 1 else None,
            rerank=self.rerank,
        )

    def __str__(self) -> str:
        """As `compare` takes it."""
        weights = (self.descriptors or {"default": 1}).items()
        parts = [
            ",".join(name if weight == 1 else f"{name}={weight:g}" for name, weight in weights),
            ",".join(filter(None, [self.measure, *map("=".join, self.measures.items())])),
            self.rerank and f"rerank={self.rerank}",
            self.model and f"model={self.model}",
        ]
        return ":".join(part for part in parts if part)


class EvaluationOptions(Struct, frozen=True):
    """`Library.evaluate` explains the fields."""

    descriptors: dict[str, float] | None = None
    measure: str | None = None
    measures: dict[str, str] = {}
    where: Where = Where()
    k: int = 20
    sample: int | None = None
    seed: int = 0
    truth: Truth = Truth()
    rerank: int = 0
    model: str | None = None
    compare: tuple[Method, ...] = ()
    each_descriptor: bool = False
    each_measure: bool = False
    rounds: int = 0
    marks: int = 20

    def __post_init__(self) -> None:
        check_number("k", self.k, 1)
        check_number("sample", self.sample, 1)
        check_number("seed", self.seed)
        check_number("rerank", self.rerank)
        check_number("rounds", self.rounds, 0, MOST_ROUNDS)
        check_number("marks", self.marks, 1, MOST_MARKS // max(self.rounds, 1))
        if len(self.compare) >= MOST_METHODS:
            raise InvalidArgumentError(f"An evaluation compares at most {MOST_METHODS} methods.")
        if not self.rounds and any(method.model is not None for method in (self.first, *self.compare)):
            raise InvalidArgumentError("A model learns from marks, so it needs at least 1 in rounds.")

    @property
    def first(self) -> Method:
        return Method(self.descriptors, self.measure, self.measures, self.rerank, self.model)


class Estimate(Struct, frozen=True):
    """A mean over queries, with its 95% confidence interval unless they are too few."""

    mean: float
    low: float | None = None
    high: float | None = None


class FeedbackRound(Struct, frozen=True):
    """mAP after a round of marks. `residual` leaves the marked items out, and `unaided` is the first
    ranking's on the same rest. Both are None if no query has anything left to find.
    `gain` and `p_value` compare `full` with the first method's.
    """

    full: Estimate
    residual: Estimate | None = None
    unaided: float | None = None
    gain: Estimate | None = None
    p_value: float | None = None


class MethodScores(Struct, frozen=True, kw_only=True):
    """`gain` is in mAP over the first method. `p_value` is its, corrected for the number of methods."""

    name: str
    method: Method
    precision: Estimate
    recall: Estimate
    mean_average_precision: Estimate
    anmrr: Estimate
    bulls_eye: Estimate
    curve: tuple[float, ...]  # Interpolated precision at a recall of 0, 0.1 and so on to 1.
    clusters: float
    cluster_distance: float
    cluster_pollution: float
    query_seconds: float | None = None  # The median wall time of a few searches for `k` hits.
    gain: Estimate | None = None
    p_value: float | None = None
    rounds: tuple[FeedbackRound, ...] = ()


class Evaluation(Assessment, frozen=True, kw_only=True):
    """The single scores are the first method's means over the queries `answered` so far.

    Precision and recall are at rank `k`. `methods` come when it is done.
    """

    kind: ClassVar[str] = "evaluation"

    options: EvaluationOptions
    items: int = 0
    classes: int = 0
    queries: int = 0
    answered: int = 0
    precision: float = 0
    recall: float = 0
    mean_average_precision: float = 0
    methods: tuple[MethodScores, ...] = ()
    unmatched: tuple[str, ...] = ()  # Names in the ground truth that match no item. A long list is cut.
    unmatched_count: int = 0
    notes: tuple[str, ...] = ()
