"""A scheme while it is being learnt: its descriptors carry their distances on the sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.evaluation.tuning.candidates import Candidate
from vizir.search.schemes import Scheme


@dataclass(frozen=True)
class Term:
    candidate: Candidate
    weight: float
    scale: float = 1.0


type Mixture = Mapping[Descriptor, Term]


def merged(mixture: Mixture, rows: Array) -> Array:
    """The distances that a search would give the queries numbered `rows`."""
    shares = (np.float32(term.weight) * term.candidate.scaled(rows, term.scale) for term in mixture.values())
    return np.asarray(sum(shares, np.float32(0)))


def effort_of(mixture: Mixture) -> float:
    return sum(term.candidate.effort for term in mixture.values())


def rounded(mixture: Mixture) -> Mixture:
    return {key: replace(term, weight=float(f"{term.weight:.3g}")) for key, term in mixture.items()}


def scheme_of(mixture: Mixture) -> Scheme:
    """A bare name would speak for its other parameters too. So those follow it, and name every setting."""
    terms = sorted(mixture.items(), key=lambda pair: (pair[0].label != pair[0].name, pair[0].label))
    measures = {key.name for key, term in terms if not term.candidate.is_default}
    scales = {key.name for key, term in terms if term.scale != 1}
    return Scheme(
        {key.label: term.weight for key, term in terms},
        {key.label: term.candidate.measure for key, term in terms if key.name in measures},
        {key.label: term.scale for key, term in terms if key.name in scales},
    )
