"""The user study. The two routes that a participant needs tell no id, rank or descriptor."""

from msgspec import Struct
from starlette.responses import Response

from vizir.evaluation.reports.writing import Format
from vizir.evaluation.study.records import Receipt, Score, Study, Trial
from vizir.library.interface.studying import by_position
from vizir_gateway.http.downloads import report_download
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway

api = Endpoints()


class Participant(Struct, forbid_unknown_fields=True):
    participant: str


class TrialScores(Struct, forbid_unknown_fields=True):
    scores: list[Score]


class StudyResults(Struct):
    study: Study
    subject: str
    conclusions: list[str]


class StudyFile(Struct, forbid_unknown_fields=True):
    format: Format = "json"


@api("POST", "/study/trials")
def next_trial(gateway: Gateway, body: Participant) -> Trial:
    """The participant's open trial, or else a new one."""
    return gateway.library.next_trial(body.participant)


@api("POST", "/study/trials/{id}")
def hand_in(gateway: Gateway, id: str, body: TrialScores) -> Receipt:
    """Hand in the scores of 5 to 10 pictures, once."""
    return gateway.library.hand_in(id, by_position(body.scores))


@api("GET", "/study")
def study_results(gateway: Gateway) -> StudyResults:
    """RQ, SQ and RR beside R_k."""
    report = (study := gateway.library.study()).report()
    return StudyResults(study, report.subject, list(report.conclusions))


@api("GET", "/study/report", "*/*")
def study_report(gateway: Gateway, query: StudyFile) -> Response:
    """The results as a file."""
    return report_download("study", gateway.library.study(), query.format)


@api("GET", "/study/judgements", "*/*")
def study_judgements(gateway: Gateway, query: StudyFile) -> Response:
    """The raw judgements as a file."""
    return report_download("judgements", gateway.library.judgements(), query.format)
