"""The warnings."""

from collections.abc import Iterator, Sequence

from vizir.evaluation.advice import looks
from vizir.evaluation.advice.recommending import FULL_COVERAGE, LEAST_ITEMS, unconfirmed, uniform
from vizir.evaluation.advice.records import Caution, Rating
from vizir.evaluation.reports.outline import listed
from vizir.evaluation.workbench import Workbench
from vizir.measures.bound import BoundMeasure

_PICTURES = 100
_NEARLY_ALL = 0.8
_MOST = 0.5


def about_ratings(ratings: Sequence[Rating], items: int) -> Iterator[Caution]:
    if items < LEAST_ITEMS:
        text = f"{items} items are too few to judge by. Weights are only changed from {LEAST_ITEMS} items on."
        yield Caution("few-items", text)
    if alike := uniform(ratings):
        text = f"Most items look nearly the same to {listed(alike)}."
        yield Caution("uniform", text, tuple(alike))
    if items >= LEAST_ITEMS and (lonely := [name for name in unconfirmed(ratings) if name not in alike]):
        text = f"The other descriptors hardly ever confirm the neighbours found by {listed(lonely)}."
        yield Caution("unconfirmed", text, tuple(lonely))
    if lacking := [rating for rating in ratings if rating.coverage < FULL_COVERAGE]:
        shares = listed([f"{rating.descriptor} ({1 - rating.coverage:.0%})" for rating in lacking])
        text = (
            f"Items lack {shares}. A search with a descriptor ranks those that lack it lower. "
            "Index them with it, if it applies to them."
        )
        yield Caution("lacking", text, tuple(rating.descriptor for rating in lacking))


def about_pictures(
    bench: Workbench, ids: Sequence[str], measures: Sequence[BoundMeasure], ratings: Sequence[Rating]
) -> Iterator[Caution]:
    """`ids` are in random order."""
    looked_at = ids[:_PICTURES]
    pictures = looks.thumbnails(bench.library, looked_at)
    if len(pictures) <= _MOST * len(looked_at):
        return
    if (share := looks.monochrome_share(pictures)) >= _NEARLY_ALL and (
        colored := [measure.descriptor.label for measure in measures if looks.sees_color(measure)]
    ):
        text = (
            f"{_part(share)} the pictures looked at are monochrome. That leaves only tones to "
            f"{listed(colored)}, so do not search by colour alone."
        )
        yield Caution("monochrome", text, tuple(colored))
    if (share := sum(map(looks.is_silhouette, pictures)) / len(pictures)) > _MOST:
        held = {descriptor.label for descriptor in bench.holdings.usable()}
        held -= {rating.descriptor for rating in ratings if rating.coverage < _MOST}
        if absent := [d.label for d in bench.holdings.to_index({"shape": 1}) if d.label not in held]:
            text = (
                f"{_part(share)} the pictures looked at are silhouettes, which the scheme shape is made for. "
                "Index them with it, and then ask again: vizir index PATH -d shape"
            )
            yield Caution("silhouettes", text, tuple(absent))


def _part(share: float) -> str:
    return "All" if share == 1 else f"{share:.0%} of"
