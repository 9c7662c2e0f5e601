"""Coefficients on predicates, each turned into a distance. K is the number of elements."""

from typing import Any

import numpy as np

from vizir.measures.quantisation import PredicateMeasure
from vizir.measures.terms import TINY, require_between


class Tversky(PredicateMeasure):
    """K − (a − αb − βc), Tversky's contrast."""

    name = "tversky"
    alpha: float = 1.0
    beta: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self, 0, 1000, "alpha", "beta")

    def weights(self) -> tuple[float, float]:
        return self.alpha, self.beta

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return k - a + b + c


class CoOccurrence(PredicateMeasure):
    """K − a."""

    name = "co-occurrence"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return k - a


class Hamming(PredicateMeasure):
    """b + c."""

    name = "hamming"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return b + c


class RussellRao(PredicateMeasure):
    """1 − a / K."""

    name = "russell-rao"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 - a / k


class Kulczynski(PredicateMeasure):
    """1 / (1 + s) of the similarity s = a / (b + c), which comes to Jaccard's distance."""

    name = "kulczynski"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 / (1 + a / (b + c))


class PatternDifference(PredicateMeasure):
    """bc / K². It is 0 whenever one row dominates the other."""

    name = "pattern-difference"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return b * c / (k * k)


class PearsonPhi(PredicateMeasure):
    """1 − (ad − bc) / √((a + b)(a + c)(b + d)(c + d))."""

    name = "pearson-phi"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 - (a * d - b * c) / np.sqrt(((a + b) * (a + c)) * ((b + d) * (c + d)))


class Jaccard(PredicateMeasure):
    """(b + c) / (a + b + c)."""

    name = "jaccard"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return (b + c) / (a + b + c)


class Dice(PredicateMeasure):
    """(b + c) / (2a + b + c)."""

    name = "dice"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return (b + c) / (2 * a + b + c)


class SokalSneath(PredicateMeasure):
    """2(b + c) / (a + 2(b + c))."""

    name = "sokal-sneath"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 2 * (b + c) / (a + 2 * (b + c))


class SimpleMatching(PredicateMeasure):
    """(b + c) / (a + b + c + d)."""

    name = "simple-matching"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return (b + c) / (a + b + c + d)


class RogersTanimoto(PredicateMeasure):
    """2(b + c) / (a + d + 2(b + c))."""

    name = "rogers-tanimoto"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 2 * (b + c) / (a + d + 2 * (b + c))


class Yule(PredicateMeasure):
    """2bc / (ad + bc)."""

    name = "yule"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 2 * b * c / (a * d + b * c + TINY)


class YuleColligation(PredicateMeasure):
    """2√(bc) / (√(ad) + √(bc))."""

    name = "yule-colligation"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 2 * np.sqrt(b * c) / (np.sqrt(a * d) + np.sqrt(b * c) + TINY)


class Ochiai(PredicateMeasure):
    """1 − a / √((a + b)(a + c))."""

    name = "ochiai"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 - a / np.sqrt((a + b) * (a + c))


class Simpson(PredicateMeasure):
    """1 − a / min(a + b, a + c)."""

    name = "simpson"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 - a / (a + np.minimum(b, c))


class BraunBlanquet(PredicateMeasure):
    """1 − a / max(a + b, a + c)."""

    name = "braun-blanquet"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 - a / (a + np.maximum(b, c))


class KulczynskiMean(PredicateMeasure):
    """1 − (a / (a + b) + a / (a + c)) / 2."""

    name = "kulczynski-mean"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 - (a / (a + b) + a / (a + c)) / 2


class BaroniUrbani(PredicateMeasure):
    """(b + c) / (√(ad) + a + b + c)."""

    name = "baroni-urbani"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return (b + c) / (np.sqrt(a * d) + a + b + c)


class Faith(PredicateMeasure):
    """1 − (a + d / 2) / (a + b + c + d)."""

    name = "faith"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return 1 - (a + d / 2) / (a + b + c + d)


class SizeDifference(PredicateMeasure):
    """(b − c)² / K²."""

    name = "size-difference"

    @staticmethod
    def formula(a: float, b: float, c: float, d: float, k: float) -> Any:
        return (b - c) * (b - c) / (k * k)
