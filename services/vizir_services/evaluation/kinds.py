"""The kinds of assessment, and their names on the wire."""

from typing import Any, NamedTuple

from vizir.evaluation.advice.records import Advice, AdviceOptions
from vizir.evaluation.analysis.records import Analysis, AnalysisOptions
from vizir.evaluation.assessment import Assessment
from vizir.evaluation.quality.records import Evaluation, EvaluationOptions
from vizir.evaluation.tuning.records import Tuning, TuningOptions
from vizir_services.v1 import advice_pb2, analysis_pb2, evaluation_pb2, tuning_pb2

NO_EVALUATION = "No evaluation service is running. This one starts when there is."


class Wire(NamedTuple):
    options: Any
    options_message: Any
    message: Any
    listing: str  # The call that lists them. The others are a verb and the class's name.


KINDS: dict[type[Assessment], Wire] = {
    Evaluation: Wire(
        EvaluationOptions, evaluation_pb2.EvaluationOptions, evaluation_pb2.Evaluation, "ListEvaluations"
    ),
    Analysis: Wire(AnalysisOptions, analysis_pb2.AnalysisOptions, analysis_pb2.Analysis, "ListAnalyses"),
    Advice: Wire(AdviceOptions, advice_pb2.AdviceOptions, advice_pb2.Advice, "ListAdvice"),
    Tuning: Wire(TuningOptions, tuning_pb2.TuningOptions, tuning_pb2.Tuning, "ListTunings"),
}
