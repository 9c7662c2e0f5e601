"""Runs the study on a store. All state is there, so any peer can take any call."""

import datetime as dt
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.evaluation.study import records
from vizir.evaluation.study.dealing import chance, check_enough, contenders, drawn, in_turn
from vizir.evaluation.study.documents import deleting, saving, stored, stored_plan
from vizir.evaluation.study.records import (
    OPEN_FOR,
    RETRIEVED,
    SHOWN,
    Choice,
    Deal,
    Judgement,
    Receipt,
    Score,
    Study,
    StudyPlan,
    Trial,
)
from vizir.evaluation.workbench import Workbench
from vizir.store.interface import Store
from vizir.store.records import Change, Document
lazy from vizir.evaluation.study.results import results


class Conductor:
    def __init__(self, store: Store, workbench: Callable[[], Workbench]) -> None:
        self._store = store
        self._workbench = workbench
        self._lock = threading.Lock()

    def plan(self, plan: StudyPlan) -> None:
        bench = self._workbench()
        check_enough(bench, plan)
        for descriptor in plan.descriptors:
            drawn(bench, plan, descriptor)  # What cannot fill a trial is refused now, by name.
        with self._lock:
            if plan.where != stored_plan(self._store).where and self.judgements():
                raise InvalidArgumentError(
                    "The stored judgements are on other pictures. Keep the same filter, or save and "
                    "forget them first: vizir study --judgements FILE, then vizir study --forget-all."
                )
            self._write(saving(plan), *map(deleting, stored(self._store, Deal)))

    def next_trial(self, participant: str) -> Trial:
        with self._lock:
            judgements, deals = self.judgements(), stored(self._store, Deal)
            _check_room(len(judgements))
            judged = sum(judgement.participant == participant for judgement in judgements)
            handed_in = {judgement.id for judgement in judgements}
            waiting = {deal.id: deal for deal in deals if _is_open(deal) and deal.id not in handed_in}
            bench = self._workbench()
            # The same trial again, so that reloading does not skip a hard one.
            for own in [deal for deal in waiting.values() if deal.participant == participant]:
                if thumbnails := _thumbnails(bench, own):
                    return _blind(own, thumbnails, judged)
                del waiting[own.id]
            if len(waiting) >= records.MOST_OPEN_TRIALS:
                raise InvalidArgumentError(
                    f"{len(waiting):,} trials are open, which is the limit. Try again later."
                )
            counted: list[Deal | Judgement] = [judgement for judgement in judgements if judgement.accepted]
            counted += waiting.values()
            deal, thumbnails = self._deal(bench, participant, counted)
            self._write(saving(deal), *(deleting(old) for old in deals if old.id not in waiting))
            return _blind(deal, thumbnails, judged)

    def hand_in(self, trial: str, scores: list[Score]) -> Receipt:
        with self._lock:
            judgements = self.judgements()
            if any(judgement.id == trial for judgement in judgements):
                raise InvalidArgumentError("This trial has been handed in already.")
            deal = next((deal for deal in stored(self._store, Deal) if deal.id == trial), None)
            if deal is None or not _is_open(deal):
                raise NotFoundError("This trial is not open. It may have lapsed: start another.")
            _check_room(len(judgements))
            chosen = sorted((deal.order[given.picture], given.score) for given in scores)
            choices = [Choice(deal.items[n], score, n if n < RETRIEVED else None) for n, score in chosen]
            judgement = Judgement(
                deal.id, deal.participant, deal.descriptor, deal.dealt, _now(), deal.items[0], choices
            )
            self._write(saving(judgement), deleting(deal))
        return Receipt(judgement.accepted)

    def results(self) -> Study:
        return results(self._workbench(), stored_plan(self._store), self.judgements())

    def judgements(self) -> list[Judgement]:
        return sorted(stored(self._store, Judgement), key=lambda judgement: judgement.handed_in)

    def forget(self, participant: str | None) -> int:
        with self._lock:
            trials: list[Deal | Judgement] = [*stored(self._store, Deal), *self.judgements()]
            doomed = [trial for trial in trials if participant in (None, trial.participant)]
            self._write(*map(deleting, doomed))
        return sum(isinstance(trial, Judgement) for trial in doomed)

    def _deal(
        self, bench: Workbench, participant: str, counted: list[Deal | Judgement]
    ) -> tuple[Deal, list[bytes]]:
        check_enough(bench, plan := stored_plan(self._store))
        for descriptor in in_turn(contenders(bench, plan), participant, counted):
            with suppress(InvalidArgumentError):  # Its message would give the descriptor away.
                hand = drawn(bench, plan, descriptor)
                order = chance.sample(range(SHOWN), SHOWN)
                deal = Deal(secrets.token_hex(16), participant, descriptor, _now(), list(hand), order)
                return deal, list(hand.values())
        raise InvalidArgumentError(
            f"A trial needs {SHOWN} pictures that look different and are indexed with one of the study's "
            "descriptors. The library has too few: copies of a picture count once."
        )

    def _write(self, *documents: Document) -> None:
        self._store.write(Change(documents=list(documents)))


def _blind(deal: Deal, thumbnails: list[bytes], judged: int) -> Trial:
    return Trial(deal.id, judged, thumbnails[0], [thumbnails[n] for n in deal.order])


def _thumbnails(bench: Workbench, deal: Deal) -> list[bytes] | None:
    """None if a picture has gone since."""
    with suppress(NotFoundError):
        if len(found := list(filter(None, map(bench.library.thumbnail, deal.items)))) == SHOWN:
            return found
    return None


def _check_room(judgements: int) -> None:
    if judgements >= records.MOST_JUDGEMENTS:
        raise InvalidArgumentError(f"The study is full: it holds {judgements:,} judgements.")


def _is_open(deal: Deal) -> bool:
    return _now() - deal.dealt < OPEN_FOR


def _now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)
