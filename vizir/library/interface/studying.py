"""The part of every library that runs the user study."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from vizir.errors import InvalidArgumentError
from vizir.evaluation.study.desk import StudyDesk
from vizir.evaluation.study.records import (
    SHOWN,
    Judgements,
    Receipt,
    Score,
    Study,
    StudyPlan,
    Trial,
    check_count,
    checked_score,
    participant_name,
)
from vizir.search.query import whole_number
from vizir.search.schemes import weights_from
from vizir.search.where import WhereLike, where_from


class Studying(ABC):
    """People judge, blind, what each descriptor retrieves. `vizir serve` has the page at /study."""

    def plan_study(self, descriptors: str | Iterable[str] | None = None, *, where: WhereLike = None) -> None:
        """Choose the descriptors or schemes that take turns, and the pictures. Open trials lapse.

        Without a plan, every descriptor that the library holds is judged on all its pictures.
        """
        weights = {} if descriptors is None else weights_from(descriptors)
        if any(weight != 1 for weight in weights.values()):
            raise InvalidArgumentError("Each is judged alone, without a weight. Save a mixture as a scheme.")
        self._study_desk().plan(StudyPlan(tuple(weights), where_from(where)))

    def next_trial(self, participant: str) -> Trial:
        """A query and 60 pictures to judge. It stays the same until it is handed in."""
        return self._study_desk().next_trial(participant_name(participant))

    def hand_in(self, trial: Trial | str, scores: Mapping[int, float]) -> Receipt:
        """Store a judgement: `{position in trial.pictures: score}` for 5 to 10 pictures.

        A score runs from 0 to 1 in steps of 0.05. A trial is handed in once.
        """
        id = trial.id if isinstance(trial, Trial) else trial
        if not (isinstance(id, str) and id.isascii() and isinstance(scores, Mapping)):
            raise InvalidArgumentError("Give a trial or its id, and a dictionary such as {17: 0.85}.")
        check_count(len(scores))
        given = [Score(_position(picture), checked_score(score)) for picture, score in scores.items()]
        return self._study_desk().hand_in(id, given)

    def study(self) -> Study:
        """RQ, SQ and RR beside R_k, from the judgements so far."""
        return self._study_desk().results()

    def judgements(self) -> Judgements:
        """Everything that participants have handed in."""
        return Judgements(self._study_desk().judgements())

    def forget_judgements(self, participant: str | None = None, *, everyone: bool = False) -> int:
        """Delete the judgements and open trials of one participant, or of everyone. Returns how many went."""
        if everyone == (participant is not None):
            raise InvalidArgumentError("Name a participant, or else say everyone=True.")
        return self._study_desk().forget(None if everyone else participant_name(participant))

    @abstractmethod
    def _study_desk(self) -> StudyDesk: ...


def by_position(scores: list[Score]) -> dict[int, float]:
    """Scores from a request, as `hand_in` takes them."""
    found = {given.picture: given.score for given in scores}
    if len(found) < len(scores):
        raise InvalidArgumentError("A picture can be chosen only once.")
    return found


def _position(given: int) -> int:
    if (position := whole_number("A picture's position", given)) >= SHOWN:
        raise InvalidArgumentError(f"The pictures of a trial are numbered from 0 to {SHOWN - 1}.")
    return position
