"""What an evaluation is asked, what it finds, and how the store keeps both."""

import datetime as dt
import secrets
from typing import Literal

import msgspec
from msgspec import Struct

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.search.query import whole_number
from vizir.search.where import Where
from vizir.serial import from_builtins
from vizir.store.interface import Store
from vizir.store.records import Change, Document

EVALUATION = "evaluation"
_LARGEST_NUMBER = 2**32 - 1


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
        sample = 1 if self.sample is None else self.sample
        for name, number, least in (("k", self.k, 1), ("sample", sample, 1), ("seed", self.seed, 0)):
            if whole_number(name, number, least) > _LARGEST_NUMBER:
                raise InvalidArgumentError(f"{name} is at most {_LARGEST_NUMBER:,}.")


class Evaluation(Struct, frozen=True):
    """The scores are means over the queries `answered` so far. Precision and recall are at rank `k`."""

    id: str
    created: dt.datetime
    options: EvaluationOptions
    state: Literal["queued", "running", "done", "failed"] = "queued"
    items: int = 0
    classes: int = 0
    queries: int = 0
    answered: int = 0
    precision: float = 0
    recall: float = 0
    mean_average_precision: float = 0
    error_class: str = ""
    error: str = ""

    @classmethod
    def new(cls, options: EvaluationOptions) -> "Evaluation":
        return cls(secrets.token_hex(6), dt.datetime.now(dt.UTC), options)

    @property
    def has_ended(self) -> bool:
        return self.state in ("done", "failed")


def save_evaluation(store: Store, evaluation: Evaluation) -> None:
    store.write(Change(documents=[Document(EVALUATION, evaluation.id, msgspec.to_builtins(evaluation))]))


def stored_evaluations(store: Store) -> list[Evaluation]:
    """Oldest first."""
    found = [from_builtins(document.body, Evaluation) for document in store.documents(EVALUATION)]
    return sorted(found, key=lambda evaluation: evaluation.created)


def stored_evaluation(store: Store, id: str) -> Evaluation:
    for evaluation in stored_evaluations(store):
        if evaluation.id == id:
            return evaluation
    raise NotFoundError(f"The library has no evaluation {id!r:.80}.")
