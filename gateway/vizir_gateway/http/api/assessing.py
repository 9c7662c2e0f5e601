"""What works on a collection: evaluations, analyses, advice and tunings."""

import datetime as dt
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict
from starlette.responses import Response

from vizir.errors import NotFoundError
from vizir.evaluation.advice.records import Advice
from vizir.evaluation.analysis.records import Analysis
from vizir.evaluation.assessment import Assessment
from vizir.evaluation.quality.records import MOST_METHODS, Evaluation
from vizir.evaluation.reports.writing import Format
from vizir.evaluation.truth.reading import truth_in
from vizir.evaluation.truth.records import Truth
from vizir.evaluation.tuning.records import FOLDS, SAMPLE, Tuning
from vizir.search.where import Where
from vizir.store.records import ItemId
from vizir_gateway.http.api.searching import Count, Descriptors, Filters
from vizir_gateway.http.assessment_jobs import AssessmentJob, Work
from vizir_gateway.http.downloads import report_download
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.keys import filters
from vizir_gateway.http.report_views import ReportView, view_of

api = Endpoints()

KindName = Literal["evaluation", "analysis", "advice", "tuning"]
FileName = Annotated[str, Meta(max_length=255, description="What reports call the file. It is not opened.")]
_KINDS: dict[str, type[Assessment]] = {kind.kind: kind for kind in (Evaluation, Analysis, Advice, Tuning)}


class TruthFile(Struct, forbid_unknown_fields=True):
    name: FileName = "labels"


class UploadedLabels(TruthFile, kw_only=True):
    upload: ItemId


class TruthCounts(Struct):
    upload: str
    name: str
    labels: int
    judgements: int


TruthRequest = Literal["folders", "tags"] | UploadedLabels


class _Request(Struct, forbid_unknown_fields=True):
    descriptors: Descriptors = None
    where: Filters = {}
    seed: Count = 0


class EvaluationRequest(_Request):
    """The options are those of `Library.evaluate`."""

    measure: str | dict[str, str] | None = None
    truth: TruthRequest = "folders"
    k: Count = 20
    sample: Count | None = None
    rerank: bool | Count = False
    model: str | None = None
    compare: Annotated[list[str | dict[str, Any]], Meta(max_length=MOST_METHODS)] = []
    each_descriptor: bool = False
    each_measure: bool = False
    rounds: Count = 0
    marks: Count = 20


class AnalysisRequest(_Request):
    """The options are those of `Library.analyze`."""

    sample: Count | None = None


class AdviceRequest(_Request):
    """The options are those of `Library.advise`."""

    k: Count = 50


class TuningRequest(_Request):
    """The options are those of `Library.tune`."""

    truth: TruthRequest = "folders"
    folds: Count = FOLDS
    sample: Count = SAMPLE


class StoredAssessment(Struct):
    """`truth` is "folders", "tags" or the name of a file, and empty for a kind that needs no labels."""

    kind: str
    id: str
    created: dt.datetime
    state: str
    where: Where
    truth: str

    @classmethod
    def of(cls, found: Any) -> StoredAssessment:
        truth: Truth | None = getattr(found.options, "truth", None)
        source = (truth.name or truth.source) if truth else ""
        return cls(found.kind, found.id, found.created, found.state, found.options.where, source)


class ReportFormat(Struct, forbid_unknown_fields=True):
    format: Format = "html"


@api("POST", "/truth/uploads")
def upload_truth(gateway: Gateway, query: TruthFile, body: bytes) -> TruthCounts:
    """Keep a CSV or TREC qrels file in memory for a while, to be the `truth` of a request."""
    truth = truth_in(body, query.name)
    return TruthCounts(gateway.uploads.add(body), query.name, len(truth.labels), len(truth.judgements))


@api("POST", "/assessments/evaluation")
def start_evaluation(gateway: Gateway, body: EvaluationRequest) -> AssessmentJob:
    """Score and compare ways to search, in the background."""
    return gateway.assessment_jobs.start(Evaluation.kind, _work(gateway, gateway.library.evaluate, body))


@api("POST", "/assessments/analysis")
def start_analysis(gateway: Gateway, body: AnalysisRequest) -> AssessmentJob:
    """Take the statistics of the descriptions, in the background."""
    return gateway.assessment_jobs.start(Analysis.kind, _work(gateway, gateway.library.analyze, body))


@api("POST", "/assessments/advice")
def start_advice(gateway: Gateway, body: AdviceRequest) -> AssessmentJob:
    """Recommend a scheme without labels, in the background."""
    return gateway.assessment_jobs.start(Advice.kind, _work(gateway, gateway.library.advise, body))


@api("POST", "/assessments/tuning")
def start_tuning(gateway: Gateway, body: TuningRequest) -> AssessmentJob:
    """Learn a scheme from labels, in the background."""
    return gateway.assessment_jobs.start(Tuning.kind, _work(gateway, gateway.library.tune, body))


@api("GET", "/assessment-jobs")
def assessment_jobs(gateway: Gateway) -> list[AssessmentJob]:
    """Those started here, newest first."""
    return gateway.assessment_jobs.all()


@api("GET", "/assessment-jobs/{id}")
def assessment_job(gateway: Gateway, id: str) -> AssessmentJob:
    """One job, with its progress."""
    return gateway.assessment_jobs.get(id)


@api("POST", "/assessment-jobs/{id}/cancel")
def cancel_assessment(gateway: Gateway, id: str) -> AssessmentJob:
    """Stop a job after its present step."""
    return gateway.assessment_jobs.cancel(id)


@api("GET", "/assessments")
def assessments(gateway: Gateway) -> list[StoredAssessment]:
    """The stored ones of every kind, newest first."""
    found = [each for kind in _KINDS.values() for each in gateway.library.assessments(kind)]
    return sorted(map(StoredAssessment.of, found), key=lambda each: each.created, reverse=True)


@api("GET", "/assessments/{kind}/{id}/report", "*/*")
def assessment_report(gateway: Gateway, kind: KindName, id: str, query: ReportFormat) -> Response:
    """A download: one HTML file, the main table as CSV, or the whole result as JSON."""
    with gateway.assessment_jobs.reporting():
        return report_download(f"vizir-{kind}-{id}", _stored(gateway, _KINDS[kind], id), query.format)


@api("GET", "/assessments/{kind}/{id}/view")
def assessment_view(gateway: Gateway, kind: KindName, id: str) -> ReportView:
    """The parts of a report, and the scheme that it recommends."""
    with gateway.assessment_jobs.reporting():
        found = _stored(gateway, _KINDS[kind], id)
        return view_of(found.report(), getattr(found, "scheme", None))


@api("POST", "/evaluations")
def evaluate(gateway: Gateway, body: EvaluationRequest) -> Evaluation:
    """Score and compare ways to search. It answers when it is done."""
    work = _work(gateway, gateway.library.evaluate, body)
    return _stored(
        gateway, Evaluation, gateway.assessment_jobs.carry_out(Evaluation.kind, work, gateway.stopping)
    )


@api("GET", "/evaluations")
def evaluations(gateway: Gateway) -> list[Evaluation]:
    """Those that are stored, oldest first."""
    return gateway.library.evaluations()


def _work(gateway: Gateway, method: Callable[..., Assessment], body: _Request) -> Work:
    options = asdict(body) | {"where": filters(body.where)}
    if isinstance(labels := options.get("truth"), UploadedLabels):
        options["truth"] = truth_in(gateway.uploads.get(labels.upload, "file"), labels.name)
    return partial(method, **options)


def _stored[Kind: Assessment](gateway: Gateway, kind: type[Kind], id: str) -> Kind:
    for found in gateway.library.assessments(kind):
        if found.id == id:
            return found
    raise NotFoundError(f"The library has no {kind.kind} {id!r:.80}.")
