import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.processes import wait_until
from vizir.errors import UnavailableError
from vizir_gateway.http import limits
from vizir_gateway.http.assessment_jobs import AssessmentJobs


class Work:
    """It takes one step, and the next only when it is let."""

    def __init__(self):
        self.let, self.begun, self.finished = threading.Event(), 0, 0

    def __call__(self, progress):
        self.begun += 1
        progress(SimpleNamespace(state="running", done=0.5))
        self.let.wait()
        progress(SimpleNamespace(state="running", done=0.9))
        self.finished += 1
        return SimpleNamespace(id="stored")


@pytest.fixture
def work():
    yield (work := Work())
    work.let.set()


@pytest.fixture
def jobs():
    yield (jobs := AssessmentJobs())
    jobs.close()


def test_few_run_at_once_others_wait_and_more_are_refused(jobs, work):
    for _ in range(limits.MOST_OPEN_ASSESSMENTS):
        jobs.start("advice", work)
    wait_until(lambda: sum(job.done == 0.5 for job in jobs.all()) == limits.MOST_RUNNING_ASSESSMENTS)

    with pytest.raises(UnavailableError, match="Wait for one to end"):
        jobs.start("advice", work)
    assert work.begun == limits.MOST_RUNNING_ASSESSMENTS

    work.let.set()
    wait_until(lambda: all(job.result == "stored" for job in jobs.all()))


def test_cancelled_work_takes_no_further_step(jobs, work):
    started = [jobs.start("advice", work) for _ in range(limits.MOST_RUNNING_ASSESSMENTS + 1)]
    wait_until(lambda: work.begun == limits.MOST_RUNNING_ASSESSMENTS)

    for job in started:
        jobs.cancel(job.id)
    work.let.set()
    jobs.close()

    assert {job.state for job in jobs.all()} == {"cancelled"}
    assert (work.begun, work.finished) == (limits.MOST_RUNNING_ASSESSMENTS, 0)


def test_a_stopping_server_does_not_wait_for_a_long_step(jobs, work, monkeypatch):
    monkeypatch.setattr(limits, "GRACE", 0)
    (stopping := threading.Event()).set()

    with pytest.raises(UnavailableError, match="stopping"):
        jobs.carry_out("evaluation", work, stopping)
    jobs.close()

    assert [job.state for job in jobs.all()] == ["cancelled"]


def test_only_so_many_reports_are_drawn_at_once(jobs):
    for _ in range(2):  # The second time, the places are free again.
        with ExitStack() as stack:
            for _ in range(limits.MOST_REPORTS):
                stack.enter_context(jobs.reporting())
            with pytest.raises(UnavailableError, match="being drawn"):
                stack.enter_context(jobs.reporting())


def test_a_fault_fails_the_job_and_goes_to_the_log_alone(jobs, caplog):
    job = jobs.start("advice", lambda progress: {}["secret"])

    wait_until(lambda: jobs.get(job.id).state == "failed")

    assert "secret" in caplog.text
    assert "secret" not in jobs.get(job.id).error
