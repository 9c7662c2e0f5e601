"""The part of every library that tells what works on its collection."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from vizir.evaluation.advice.records import Advice, AdviceOptions
from vizir.evaluation.analysis.records import Analysis, AnalysisOptions
from vizir.evaluation.assessment import Kind
from vizir.evaluation.quality.records import Evaluation, EvaluationOptions
from vizir.evaluation.tuning.records import Tuning, TuningOptions
from vizir.search.query import whole_number
from vizir.search.schemes import Weights, weights_from
from vizir.search.where import WhereLike, where_from


class Assessing(ABC):
    """Each result is stored, and its `save` writes a report. `progress` is called with the result so far."""

    def evaluate(
        self,
        descriptors: Weights = None,
        *,
        measure: str | Mapping[str, str] | None = None,
        where: WhereLike = None,
        k: int = 20,
        sample: int | None = None,
        seed: int = 0,
        progress: Callable[[Evaluation], None] | None = None,
    ) -> Evaluation:
        """Measure how well each item finds the others of its folder.

        descriptors, measure: as for `search`.
        where: the items that take part, as queries and as hits.
        k: the rank at which precision and recall are taken.
        sample: query with only so many items, drawn by `seed`.
        """
        options = EvaluationOptions(
            descriptors=None if descriptors is None else weights_from(descriptors),
            measure=None if isinstance(measure, Mapping) else measure,
            measures=dict(measure) if isinstance(measure, Mapping) else {},
            where=where_from(where),
            k=whole_number("k", k, 1),
            sample=None if sample is None else whole_number("sample", sample, 1),
            seed=whole_number("seed", seed),
        )
        return self._assessed(Evaluation, options, progress)

    def analyze(
        self,
        descriptors: Weights = None,
        *,
        where: WhereLike = None,
        sample: int | None = None,
        seed: int = 0,
        progress: Callable[[Analysis], None] | None = None,
    ) -> Analysis:
        """Take the statistics of the descriptions. It needs no labels.

        descriptors: descriptors or schemes, whose weights do not matter. By default, all that it holds.
        where: the items that take part. A video counts by its shots.
        sample: look at only so many items, drawn by `seed`. By default 5,000, and at most 20,000.
        """
        options = AnalysisOptions(
            sample=None if sample is None else whole_number("sample", sample),
            descriptors=None if descriptors is None else weights_from(descriptors),
            where=where_from(where),
            seed=whole_number("seed", seed),
        )
        return self._assessed(Analysis, options, progress)

    def advise(
        self,
        descriptors: Weights = None,
        *,
        where: WhereLike = None,
        k: int = 50,
        seed: int = 0,
        save_as: str | None = None,
        replace: bool = False,
        progress: Callable[[Advice], None] | None = None,
    ) -> Advice:
        """Judge the descriptors on this collection, and recommend a scheme. It needs no labels.

        descriptors: those to choose among. By default, all that the library holds.
        where: the items to judge by.
        k: the rank in Stanchev's predictor R_k.
        seed: draws the sample of a large collection.
        save_as: save the recommended scheme under this name.
        replace: let it replace a different scheme of that name.
        """
        options = AdviceOptions(
            descriptors=None if descriptors is None else weights_from(descriptors),
            where=where_from(where),
            seed=whole_number("seed", seed),
            k=whole_number("k", k, 2),
        )
        return self._assessed(Advice, options, progress)

    def tune(
        self,
        descriptors: Weights = None,
        *,
        where: WhereLike = None,
        seed: int = 0,
        progress: Callable[[Tuning], None] | None = None,
    ) -> Tuning:
        """Learn a scheme from labels."""
        options = TuningOptions(
            descriptors=None if descriptors is None else weights_from(descriptors),
            where=where_from(where),
            seed=whole_number("seed", seed),
        )
        return self._assessed(Tuning, options, progress)

    def evaluations(self) -> list[Evaluation]:
        """Those that are stored, oldest first."""
        return self.assessments(Evaluation)

    @abstractmethod
    def assessments(self, kind: type[Kind]) -> list[Kind]:
        """The stored results of one class, such as `vizir.Advice`, oldest first."""

    def _assessed(self, kind: type[Kind], options: Struct, progress: Callable[[Kind], None] | None) -> Kind:
        for assessment in self._assessing(kind, options):
            if progress:
                progress(assessment)
        return assessment

    @abstractmethod
    def _assessing(self, kind: type[Kind], options: Struct) -> Iterator[Kind]:
        """The assessment as it goes on. The last one is done."""
