"""Relevance feedback: models that turn examples marked as like or unlike into a score."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from vizir.errors import InvalidArgumentError
from vizir.registry import unknown_name
from vizir.search.feedback import adaptive, merge, probabilistic, rocchio, svm, words
from vizir.search.feedback.marks import netted
from vizir.search.scoring import Evidence, Scoring, Space

_MODULES = {
    "merge": merge,
    "svm": svm,
    "rocchio": rocchio,
    "probabilistic": probabilistic,
    "adaptive": adaptive,
}
_ELEMENTWISE = "rocchio", "probabilistic"  # They pool the elements of rows, not distances.
MODELS: Mapping[str, str] = {name: module.SUMMARY for name, module in _MODULES.items()}


def learn(model: str | None, evidence: Evidence, space: Space) -> Scoring:
    """`None` means "merge" for one positive example and no negative, and "svm" otherwise."""
    if model is not None and model not in MODELS:
        raise InvalidArgumentError(unknown_name("feedback model", model, list(MODELS)))
    evidence, notes = netted(evidence)
    if model is None:
        model = "merge" if len(evidence.positives) == 1 and not evidence.negatives else "svm"
    # Negatives say where not to look and nothing more, so the models agree on them.
    learner = _MODULES[model].learn if evidence.positives else svm.one_sided
    if evidence.positives and model in _ELEMENTWISE:
        learner = partial(words.learn_beside, learner)
    scoring: Scoring = learner(evidence, space)
    return replace(scoring, notes=notes + scoring.notes) if notes else scoring
