"""Rates each descriptor, warns, and recommends a scheme."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from vizir.evaluation.advice.cautions import about_pictures, about_ratings
from vizir.evaluation.advice.recommending import LEAST_ITEMS, recommended
from vizir.evaluation.advice.records import Advice
from vizir.evaluation.advice.survey import Survey
from vizir.evaluation.workbench import Workbench


def run(bench: Workbench, advice: Advice) -> Iterator[Advice]:
    survey = Survey(bench, advice.options)
    advice = replace(advice, state="running", items=survey.items, sampled=len(survey.ids))
    ratings = []
    for number in range(len(survey.members)):
        yield replace(advice, done=number / (len(survey.members) + 1))
        ratings.append(survey.rate(number))
    yield replace(advice, done=len(ratings) / (len(ratings) + 1))
    ratings = survey.compared(ratings)
    start = np.array([rating.start_weight for rating in ratings])
    new = recommended(ratings, survey.prominence_of) if survey.items >= LEAST_ITEMS else None
    weights = start if new is None else new
    ratings = [replace(rating, weight=w) for rating, w in zip(ratings, weights.tolist(), strict=True)]
    ratings.sort(key=lambda rating: np.inf if rating.agreement is None else -rating.agreement)
    yield replace(
        advice,
        state="done",
        done=1,
        ratings=tuple(ratings),
        warnings=(
            *about_pictures(bench, survey.ids, survey.measures, ratings),
            *about_ratings(ratings, survey.items),
        ),
        scheme=survey.scheme(weights),
        is_new=new is not None,
        start_prominence=survey.prominence_of(start),
        prominence=survey.prominence_of(weights),
    )
