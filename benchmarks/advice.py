"""How well `advise` predicts quality without labels, and what it costs on a large library."""

import json
import os
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

import vizir
from benchmarks.support.datasets import brodatz_tiles, cached, dataset, demo_collection, descriptors_key
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import run
from vizir.arrays import Array
from vizir.evaluation.advice.recommending import Shift, recommended, shifted
from vizir.evaluation.advice.records import AdviceOptions, Rating
from vizir.evaluation.advice.survey import Survey
from vizir.library.stored import StoredLibrary

_HELD = ["default", "shape", "gradient-histogram"]
_PREDICTORS = "r_k", "prominence", "agreement"
_GREY = "grey corel1k"
# Each part is a set, how many of its classes, and how many pictures of each.
_MIXTURES = {
    "corel1k and brodatz": (("corel1k", 10, 50), ("brodatz", 31, 16)),
    "corel1k and mpeg7-shape": (("corel1k", 10, 50), ("mpeg7-shape", 25, 20)),
    "corel1k and ukbench-slice": (("corel1k", 10, 30), ("ukbench-slice", 23, 4)),
    "brodatz and mpeg7-shape": (("brodatz", 30, 16), ("mpeg7-shape", 25, 20)),
    "100 of corel1k": (("corel1k", 10, 10),),
    # These played no part in the design.
    "brodatz and ukbench-slice": (("brodatz", 20, 16), ("ukbench-slice", 23, 4)),
    "grey corel1k and brodatz": ((_GREY, 10, 70), ("brodatz", 15, 16)),
    "dvd-covers and mpeg7-shape": (("dvd-covers", 100, 5), ("mpeg7-shape", 40, 5)),
    "demo and corel1k": (("demo", 10, 10), ("corel1k", 6, 40)),
    "brodatz, 3 tiles of each": (("brodatz", 112, 3),),
}
_SOURCES = "corel1k", "brodatz", "mpeg7-shape", "ukbench-slice", "dvd-covers", "demo"
_POWERS = 1.5, 3, 4.5
_RULES = [
    (Shift(steep, much), Shift(1.5, little))
    for steep, much, little in product((3, 4.5), (1.1, 1.15, 1.2, 1.3, 1.5), (1, 1.02, 1.05, 1.1))
]
_COST = """
import json, sys, time, vizir
from pathlib import Path
start = time.perf_counter()
with vizir.open(sys.argv[1]) as library:
    library.advise()
peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
print(json.dumps([time.perf_counter() - start, time.process_time(), peak * 1024]))
"""


class _Outcome(NamedTuple):
    """Of one power: the factor on the prominence, and the change in mAP."""

    promise: float
    gain: float


def measure(options: Options) -> Iterator[Row]:
    yield from quality()
    yield from cost(options.items)


def quality() -> Iterator[Row]:
    sets = _labelled_sets()
    scores, correlations, outcomes = {}, {}, []
    for name, location in {**sets, **_mixtures(sets)}.items():
        with vizir.open(location) as library:
            default = _map(library, "default")
            for held, descriptors in (("default ones", {"default": 1.0}), ("all descriptors", None)):
                ratings, gain, by_power = _trial(library, descriptors, default)
                detail = f"{default:.3f}; " + ("kept" if gain is None else f"now {default + gain:.3f}")
                yield Row(f"Advice on {name}, {held}", gain or 0, "mAP", ("≥", -0.01), detail)
                outcomes.append((name, by_power))
            if name in sets:
                alone = scores[name] = {r.descriptor: _map(library, r.descriptor) for r in ratings}
                correlations[name] = [
                    spearmanr([getattr(r, predictor) or 0 for r in ratings], [*alone.values()])[0]
                    for predictor in _PREDICTORS
                ]
                scores[name] |= {"color": _map(library, "color"), "default": default}
    for number, predictor in enumerate(_PREDICTORS):
        each = {name: found[number] for name, found in correlations.items()}
        detail = "; ".join(f"{name} {rho:.2f}" for name, rho in each.items())
        yield Row(
            f"Rank correlation of {predictor} with mAP", float(np.mean([*each.values()])), detail=detail
        )
    for source in _SOURCES:
        others = [found for name, found in correlations.items() if source not in name]
        best = _PREDICTORS[int(np.mean(others, axis=0).argmax())]
        yield _held_out(source, outcomes, best)
    for name, score in scores["corel1k"].items():
        detail = f"{score:.3f} to {scores[_GREY][name]:.3f}; brodatz {scores['brodatz'][name]:.3f}"
        yield Row(f"{name} on grey corel1k, to colour", scores[_GREY][name] / score, "×", detail=detail)


def cost(items: int) -> Iterator[Row]:
    location = large_library(blends, real_descriptions()[1], items)
    seconds, cpu, peak = json.loads(run("python", "-c", _COST, location))
    yield Row(f"Advice on {items:,} items", seconds, "s", ("<", 60), f"{cpu:.1f} s of CPU time")
    yield Row(f"Peak memory, advice on {items:,} items", peak / 1e9, "GB", ("<", 2), "mapped files included")


def _map(library: vizir.Library, descriptors: str | dict[str, float]) -> float:
    return library.evaluate(descriptors).mean_average_precision


def _trial(
    library: vizir.Library, descriptors: dict[str, float] | None, default: float
) -> tuple[list[Rating], float | None, dict[float, _Outcome]]:
    """The ratings, the gain of the recommended weights if they are new, and what each power would give."""
    assert isinstance(library, StoredLibrary)
    survey = Survey(library.workbench(), AdviceOptions(descriptors))
    ratings = survey.compared([survey.rate(number) for number in range(len(survey.members))])
    before = survey.prominence_of(np.array([rating.start_weight for rating in ratings]))
    assert before

    @cache
    def outcome(*weights: float) -> _Outcome:
        promise = (survey.prominence_of(np.array(weights)) or 0) / before
        return _Outcome(promise, _map(library, survey.scheme(np.array(weights)).weights) - default)

    new = recommended(ratings, survey.prominence_of)
    by_power = {power: outcome(*shifted(ratings, power)) for power in _POWERS}
    return ratings, None if new is None else outcome(*new).gain, by_power


def _held_out(source: str, outcomes: list[tuple[str, dict[float, _Outcome]]], predictor: str) -> Row:
    """Chooses the rule on the collections that have no picture of `source`, and tries it on the rest."""

    def gains(rule: tuple[Shift, ...], is_held_out: bool) -> Array:
        return np.array(
            [
                next((by[power].gain for power, least in rule if by[power].promise >= least), 0.0)
                for name, by in outcomes
                if (source in name) == is_held_out
            ]
        )

    # A loss weighs four times as much as a gain.
    rule = max(_RULES, key=lambda rule: np.minimum(seen := gains(rule, False), 4 * seen).mean())
    unseen = gains(rule, True)
    detail = f"worst {unseen.min():+.3f} of {len(unseen)}; chose {predictor} and {[*map(tuple, rule)]}"
    return Row(f"Mean gain with {source} held out", float(unseen.mean()), "mAP", detail=detail)


def _labelled_sets() -> dict[str, Path]:
    def make_grey(folder: Path) -> None:
        for file in dataset("corel1k").glob("*/*.jpg"):
            (folder / file.parent.name).mkdir(exist_ok=True)
            with Image.open(file) as picture:
                picture.convert("L").save(folder / file.parent.name / f"{file.stem}.png")

    folders = {
        "corel1k": lambda: dataset("corel1k"),
        _GREY: lambda: cached("corel1k-grey", make_grey),
        "brodatz": brodatz_tiles,
        "mpeg7-shape": lambda: dataset("mpeg7-shape"),
        "ukbench-slice": lambda: dataset("ukbench-slice"),
        "dvd-covers": lambda: dataset("dvd-covers"),
        "demo": demo_collection,
    }
    locations = {}
    for name, folder in folders.items():
        pictures = folder()
        locations[name] = cached(f"advice-{name}-{descriptors_key(_HELD)}", lambda _: None)
        with vizir.open(locations[name]) as library:
            library.index(pictures, _HELD)
            library.remove_missing()
    return locations


def _mixtures(sets: dict[str, Path]) -> dict[str, Path]:
    locations = {}
    for name, parts in _MIXTURES.items():
        locations[name] = cached(f"advice-{name}-{descriptors_key(_HELD)}", lambda _: None)
        with vizir.open(locations[name]) as mixture:
            for source, classes, size in parts:
                with vizir.open(sets[source]) as library:
                    folders: dict[str, list[vizir.Item]] = {}
                    for item in sorted(library.items(), key=lambda item: item.path):
                        folders.setdefault(os.path.dirname(item.path), []).append(item)
                    drawn = np.random.default_rng(0).permutation([*folders])[:classes]
                    items = [item for folder in drawn for item in folders[folder][:size]]
                    rows = library.rows([item.id for item in items], _HELD)
                names = ["/".join((source, *Path(item.path).parts[-2:])) for item in items]
                mixture.add_descriptions(names, {label: found.values for label, found in rows.items()})
    return locations
