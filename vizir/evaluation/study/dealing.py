"""Picks the descriptor and the pictures of a trial."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from vizir.descriptors.catalogue import identity
from vizir.errors import InvalidArgumentError
from vizir.evaluation.study.looks import Looks
from vizir.evaluation.study.records import RANDOM, RETRIEVED, SHOWN, Deal, Judgement, StudyPlan
from vizir.evaluation.workbench import Workbench
from vizir.search.query import Example, Query
from vizir.search.where import Where
from vizir.store.video_parts import MARKS

_CANDIDATES = 1000  # How far down the ranking, and into a random sample, new looks are sought.
# The order of a trial must not follow from a seed that the program has set.
chance = random.SystemRandom()


def pictures_of(plan: StudyPlan) -> Where:
    return replace(plan.where, kind=("image",))


def contenders(bench: Workbench, plan: StudyPlan) -> list[str]:
    """Those of the plan, or else every descriptor that enough items other than videos have."""
    if plan.descriptors:
        return list(plan.descriptors)
    counts: Counter[str] = Counter()
    for profile, items in bench.store.profile_counts().items():
        if set(MARKS.values()).isdisjoint(profile):
            counts.update(dict.fromkeys(profile, items))
    return [held.label for held in bench.holdings.usable() if counts[identity(held)] >= SHOWN]


def in_turn(names: Sequence[str], participant: str, trials: Sequence[Deal | Judgement]) -> list[str]:
    """First what this participant has had least, then what all have had least. Chance breaks ties."""
    own = Counter(trial.descriptor for trial in trials if trial.participant == participant)
    everyone = Counter(trial.descriptor for trial in trials)
    return sorted(names, key=lambda name: (own[name], everyone[name], chance.random()))


def check_enough(bench: Workbench, plan: StudyPlan) -> None:
    if (count := bench.library.count(pictures_of(plan))) < SHOWN:
        raise InvalidArgumentError(
            f"A trial shows {SHOWN} pictures, and the study has only {count}. "
            "Videos, and descriptions without a picture, take no part."
        )


def drawn(bench: Workbench, plan: StudyPlan, descriptor: str) -> dict[str, bytes]:
    """Thumbnails by id: a random query, its nearest in order, then random others. No two look the same.

    Its errors may name the descriptor, so they are not for participants.
    """
    library, where, weights = bench.library, pictures_of(plan), {descriptor: 1.0}
    hand: dict[str, bytes] = {}
    looks, tried = Looks(), set()

    def fill(candidates: Iterable[str], size: int) -> None:
        for id in candidates:
            if id not in tried:
                tried.add(id)
                if (thumbnail := library.thumbnail(id)) and looks.add(thumbnail):
                    hand[id] = thumbnail
                if len(hand) == size:
                    return
        raise InvalidArgumentError(f"Found no {SHOWN} pictures that look different and have {descriptor}.")

    needed = {identity(member.descriptor) for member in bench.holdings.chosen(weights)}
    sample = [item.id for item in library.sample(_CANDIDATES, where)]
    profiles = bench.store.profiles(sample)
    fill((id for id in sample if needed.issubset(profiles.get(id, ()))), 1)
    [query] = hand
    nearest, _ = library.rank(Query((Example(item=query),), _CANDIDATES, descriptors=weights, where=where))
    fill(nearest, RETRIEVED)
    fill(chance.sample(sample, len(sample)), RETRIEVED + RANDOM)
    return hand
