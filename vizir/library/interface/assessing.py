"""The part of every library that tells what works on its collection."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import cast

from msgspec import Struct

from vizir.errors import InvalidArgumentError
from vizir.evaluation.advice.records import Advice, AdviceOptions
from vizir.evaluation.analysis.records import Analysis, AnalysisOptions
from vizir.evaluation.assessment import AbandonedError, Assessment
from vizir.evaluation.quality.method_text import Methods, method_of, methods_from
from vizir.evaluation.quality.records import Evaluation, EvaluationOptions
from vizir.evaluation.saving import check_name, save_recommended
from vizir.evaluation.truth.reading import TruthLike, truth_from
from vizir.evaluation.tuning.records import Tuning, TuningOptions
from vizir.paths import AnyPath
from vizir.search.query import whole_number
from vizir.search.schemes import Weights, weights_from
from vizir.search.where import WhereLike, where_from
lazy from vizir.evaluation.trec import write_run
lazy from vizir.library.interface import Library


class Assessing(ABC):
    """Each result is stored, and its `save` writes a report. `progress` is called with the result so far."""

    def evaluate(
        self,
        descriptors: Weights = None,
        *,
        measure: str | Mapping[str, str] | None = None,
        rerank: bool | int = False,
        model: str | None = None,
        compare: Methods = None,
        each_descriptor: bool = False,
        each_measure: bool = False,
        truth: TruthLike = None,
        where: WhereLike = None,
        k: int = 20,
        rounds: int = 0,
        marks: int = 20,
        sample: int | None = None,
        seed: int = 0,
        progress: Callable[[Evaluation], None] | None = None,
    ) -> Evaluation:
        """Measure how well each item finds the others of its class.

        descriptors, measure, rerank, model: the first method, as for `search`. The model learns from marks.
        compare: further methods, each a mapping of those four, or text like "texture:euclidean:rerank".
        each_descriptor: also each of the `descriptors` alone. Without them, each that the library holds.
        each_measure: also every measure, on the first method or with `each_descriptor` on each.
        truth: "folders" (the default), "tags", a CSV or TREC qrels file, or `{item: label}`.
        where: the items that take part, as queries and as hits.
        k: the rank at which precision and recall are taken.
        rounds: of simulated feedback. In each, the best `marks` items that have no mark get one.
        sample: query with only so many items, drawn by `seed`.
        """
        first = method_of(descriptors, measure, rerank, model)
        options = EvaluationOptions(
            descriptors=first.descriptors,
            measure=first.measure,
            measures=first.measures,
            rerank=first.rerank,
            model=first.model,
            compare=methods_from(compare),
            each_descriptor=bool(each_descriptor),
            each_measure=bool(each_measure),
            truth=truth_from(truth),
            where=where_from(where),
            k=whole_number("k", k, 1),
            rounds=whole_number("rounds", rounds),
            marks=whole_number("marks", marks, 1),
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

        descriptors: judge only these, and start from their weights. By default it judges all that the
            library holds, and starts from its default scheme.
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
        library = cast("Library", self)
        if save_as is not None:
            check_name(save_as)
        advice = self._assessed(Advice, options, progress)
        if save_as is not None:
            save_recommended(library, advice, save_as, replace=replace)
        return advice

    def tune(
        self,
        descriptors: Weights = None,
        *,
        truth: TruthLike = None,
        where: WhereLike = None,
        folds: int = 5,
        sample: int = 1200,
        seed: int = 0,
        save_as: str | None = None,
        replace: bool = False,
        progress: Callable[[Tuning], None] | None = None,
    ) -> Tuning:
        """Learn a scheme from labels, and recommend it if it beats the built-in ones on held-out queries.

        descriptors: those to choose among. By default, all that the library holds.
        truth, where: as for `evaluate`.
        folds: of the cross-validation, from 2 to 10.
        sample: look at no more items than this, up to 3,000.
        seed: draws the sample and the folds.
        save_as: save the recommended scheme under this name.
        replace: let it replace a different scheme of that name.
        """
        options = TuningOptions(
            descriptors=None if descriptors is None else weights_from(descriptors),
            where=where_from(where),
            seed=whole_number("seed", seed),
            truth=truth_from(truth),
            folds=whole_number("folds", folds),
            sample=whole_number("sample", sample),
        )
        if save_as is not None:
            check_name(save_as)
        tuning = self._assessed(Tuning, options, progress)
        if save_as is not None:
            save_recommended(cast("Library", self), tuning, save_as, replace=replace)
        return tuning

    def export_run(
        self,
        file: AnyPath,
        evaluation: Evaluation,
        *,
        truth: TruthLike = None,
        method: int = 0,
        depth: int | None = None,
    ) -> tuple[Path, Path]:
        """Write an evaluation's rankings as a TREC run, and its truth as FILE.qrels. Returns both paths.

        truth: the file or dictionary that `evaluate` was given, since a result keeps only its name.
        method: which of `evaluation.methods`, counted from 0.
        depth: only so many hits for each query. The default is all, from which mAP is taken.
        """
        if not (isinstance(evaluation, Evaluation) and evaluation.state == "done"):
            raise InvalidArgumentError("A run is exported from the finished result of `evaluate`.")
        methods = [scores.method for scores in evaluation.methods] or [evaluation.options.first]
        if whole_number("method", method) >= len(methods):
            raise InvalidArgumentError(f"method is at most {len(methods) - 1} for this evaluation.")
        hits = None if depth is None else whole_number("depth", depth, 1)
        judged = truth_from(evaluation.options.truth if truth is None else truth)
        return write_run(cast("Library", self), evaluation, judged, methods[method], file, hits)

    def evaluations(self) -> list[Evaluation]:
        """Those that are stored, oldest first."""
        return self.assessments(Evaluation)

    @abstractmethod
    def assessments[Kind: Assessment](self, kind: type[Kind]) -> list[Kind]:
        """The stored results of one class, such as `vizir.Advice`, oldest first."""

    def _assessed[Kind: Assessment](
        self, kind: type[Kind], options: Struct, progress: Callable[[Kind], None] | None
    ) -> Kind:
        for assessment in self._assessing(kind, options):
            try:
                if progress:
                    progress(assessment)
            except AbandonedError:
                self._abandon(assessment.id)
                raise
        return assessment

    def _abandon(self, id: str) -> None:  # noqa: B027
        """Work in this process stops by itself when nobody asks for its next step."""

    @abstractmethod
    def _assessing[Kind: Assessment](self, kind: type[Kind], options: Struct) -> Iterator[Kind]:
        """The assessment as it goes on. The last one is done."""
