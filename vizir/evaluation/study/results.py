"""Sums up the judgements, and puts the predictor beside them."""

from vizir.errors import InvalidArgumentError
from vizir.evaluation.advice.predictor import r_k
from vizir.evaluation.study.dealing import check_enough, contenders, pictures_of
from vizir.evaluation.study.measures import averaged, random_ratio, rank_quality, score_quality
from vizir.evaluation.study.records import RETRIEVED, Judgement, Standing, Study, StudyPlan
from vizir.evaluation.workbench import Workbench


def results(bench: Workbench, plan: StudyPlan, judgements: list[Judgement]) -> Study:
    notes, standings, where = [], [], pictures_of(plan)
    try:
        check_enough(bench, plan)
    except InvalidArgumentError as error:
        notes.append(str(error))
    for name in sorted({*contenders(bench, plan), *(judgement.descriptor for judgement in judgements)}):
        try:
            predictor = r_k(bench.library, name, where=where, k=RETRIEVED)
        except InvalidArgumentError as error:  # A scheme or plugin has gone. Its judgements stay.
            predictor = None
            notes.append(f"{name} gets no trials and has no R_k. {error}")
        standings.append(standing(name, judgements, predictor))
    standings.sort(key=lambda found: (found.score_quality is None, -(found.score_quality or 0)))
    accepted = sum(judgement.accepted for judgement in judgements)
    return Study(
        plan=plan,
        pictures=bench.library.count(where),
        participants=len({judgement.participant for judgement in judgements}),
        trials=accepted,
        rejected=len(judgements) - accepted,
        standings=standings,
        notes=notes,
    )


def standing(descriptor: str, judgements: list[Judgement], predictor: float | None) -> Standing:
    own = [judgement for judgement in judgements if judgement.descriptor == descriptor]
    accepted = [judgement for judgement in own if judgement.accepted]
    return Standing(
        descriptor=descriptor,
        trials=len(accepted),
        rejected=len(own) - len(accepted),
        participants=len({judgement.participant for judgement in accepted}),
        rank_quality=averaged(rank_quality, accepted),
        score_quality=averaged(score_quality, accepted),
        random_ratio=averaged(random_ratio, accepted),
        predictor=predictor,
    )
