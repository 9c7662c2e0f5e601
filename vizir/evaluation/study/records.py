"""The study's rules, what participants see and hand in, and what is stored."""

import datetime as dt
import math
import unicodedata
from numbers import Real
from typing import Annotated

from msgspec import Meta, Struct

from vizir.errors import InvalidArgumentError
from vizir.evaluation.reports.outline import Report
from vizir.paths import AnyPath
from vizir.search.where import Where
from vizir.store.records import ItemId
lazy from vizir.evaluation.reports.writing import write_report
lazy from vizir.evaluation.study.report import raw_report, report

RETRIEVED = 50  # The query is the first of them.
RANDOM = 10
SHOWN = RETRIEVED + RANDOM
FEWEST_CHOSEN, MOST_CHOSEN = 5, 10
SCORE_STEPS = 20

LONGEST_NAME = 40
MOST_JUDGEMENTS = 10_000
MOST_OPEN_TRIALS = 500
OPEN_FOR = dt.timedelta(hours=24)

Moment = Annotated[dt.datetime, Meta(tz=True)]


class StudyPlan(Struct, frozen=True):
    """The descriptors or schemes that take turns, and the pictures. No names means all that are held."""

    descriptors: tuple[str, ...] = ()
    where: Where = Where()


class Trial(Struct, frozen=True):
    """All that a participant may know. Pictures are JPEGs, without ids, in random order."""

    id: str
    judged: int  # How many trials the participant has handed in.
    query: bytes
    pictures: list[bytes]


class Score(Struct, frozen=True, forbid_unknown_fields=True):
    picture: int  # Its position in `Trial.pictures`.
    score: float


class Receipt(Struct, frozen=True):
    accepted: bool  # False if the query was not among the chosen.


class Deal(Struct, frozen=True):
    """An open trial as the library knows it. `items` has the retrieved, best first, and then the random."""

    id: str
    participant: str
    descriptor: str
    dealt: Moment
    items: Annotated[list[ItemId], Meta(min_length=SHOWN, max_length=SHOWN)]
    order: list[int]  # For each position on the page, an index into `items`.

    def __post_init__(self) -> None:
        if sorted(self.order) != list(range(SHOWN)):
            raise InvalidArgumentError("A trial shows each of its pictures once.")


class Choice(Struct, frozen=True):
    item: ItemId
    score: float
    rank: Annotated[int, Meta(ge=0, lt=RETRIEVED)] | None = None  # 0 is the query, and None a random picture.


class Judgement(Struct, frozen=True):
    """A trial that was handed in. The pictures that were not chosen score 0."""

    id: str
    participant: str
    descriptor: str
    dealt: Moment
    handed_in: Moment
    query: ItemId
    choices: list[Choice]

    def __post_init__(self) -> None:
        check_count(len(self.choices))
        for choice in self.choices:
            checked_score(choice.score)
        ranks = [choice.rank for choice in self.choices if choice.rank is not None]
        if len(set(ranks)) < len(ranks):
            raise InvalidArgumentError("A picture can be chosen only once.")

    @property
    def accepted(self) -> bool:
        return any(choice.rank == 0 for choice in self.choices)


class Judgements(list[Judgement]):
    """Oldest first, with the rejected ones."""

    def report(self) -> Report:
        return raw_report(self)

    def save(self, file: AnyPath) -> None:
        """Write them as CSV or HTML, with a row for each chosen picture, or as JSON."""
        write_report(file, self)


class Standing(Struct, frozen=True):
    """How one descriptor or scheme did. A measure that nothing supports is None."""

    descriptor: str
    trials: int  # Accepted ones. Only they enter the measures.
    rejected: int
    participants: int
    rank_quality: float | None = None  # RQ. Smaller is better.
    score_quality: float | None = None  # SQ. Larger is better.
    random_ratio: float | None = None  # RR. Smaller is better.
    predictor: float | None = None  # R_k for k = 50, on the library as it is now.


class Study(Struct, frozen=True):
    """The results so far, best SQ first."""

    plan: StudyPlan
    pictures: int
    participants: int
    trials: int
    rejected: int
    standings: list[Standing]
    notes: list[str]

    def report(self) -> Report:
        return report(self)

    def save(self, file: AnyPath) -> None:
        """Write the report. The name's ending chooses among HTML, CSV and JSON."""
        write_report(file, self)


def participant_name(given: object) -> str:
    """Spaces at its ends and the way that accents were typed do not matter."""
    name = unicodedata.normalize("NFC", given).strip() if isinstance(given, str) else ""
    if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InvalidArgumentError(f"Give a name or nickname of 1 to {LONGEST_NAME} printable characters.")
    return name


def check_count(chosen: int) -> None:
    if not FEWEST_CHOSEN <= chosen <= MOST_CHOSEN:
        raise InvalidArgumentError(f"Choose {FEWEST_CHOSEN} to {MOST_CHOSEN} pictures, not {chosen}.")


def checked_score(given: object) -> float:
    if isinstance(given, Real) and 0 <= given <= 1:  # type: ignore[operator]
        score = round(float(given) * SCORE_STEPS) / SCORE_STEPS
        if math.isclose(score, given, abs_tol=1e-6):
            return score
    raise InvalidArgumentError(f"A score runs from 0 to 1 in steps of 0.05, unlike {given!r:.40}.")
