"""What an evaluation, analysis, advice and tuning share: each is a job whose record the store keeps.

A kind is a package with `records`, `running.run` and `report.report`. The last two are imported on use.
"""

import datetime as dt
import secrets
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, Literal, Self

import msgspec
from msgspec import Struct

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.evaluation.reports.outline import Report
from vizir.paths import AnyPath
from vizir.search.query import whole_number
from vizir.store.documents import body_of, readable_bodies
from vizir.store.interface import Store
from vizir.store.records import Change, Document
lazy from vizir.evaluation.reports.writing import write_report
lazy from vizir.evaluation.workbench import Workbench

_LARGEST_NUMBER = 2**32 - 1


class Assessment(Struct, frozen=True, kw_only=True):
    """A subclass adds `options` and its results. `done` is the share of the work that is behind it."""

    kind: ClassVar[str]

    id: str
    created: dt.datetime
    state: Literal["queued", "running", "done", "failed"] = "queued"
    done: float = 0
    error_class: str = ""
    error: str = ""

    @classmethod
    def new(cls, options: Struct) -> Self:
        fields: dict[str, Any] = {"options": options}
        return cls(id=secrets.token_hex(6), created=dt.datetime.now(dt.UTC), **fields)

    @property
    def has_ended(self) -> bool:
        return self.state in ("done", "failed")

    def run(self, bench: Workbench) -> Iterator[Self]:
        """The record after each step of the work. The last one is done."""
        steps: Iterator[Self] = self._sibling("running").run(bench, self)
        return steps

    def report(self) -> Report:
        """Conclusions, tables and plots."""
        if self.state != "done":
            raise InvalidArgumentError(f"The {self.kind} {self.id} has no report: it is {self.state}.")
        report: Report = self._sibling("report").report(self)
        return report

    def save(self, file: AnyPath) -> None:
        """Write the report. The name's ending chooses among HTML, CSV and JSON."""
        write_report(file, self)

    def _sibling(self, module: str) -> ModuleType:
        return import_module(f"..{module}", type(self).__module__)


class AbandonedError(Exception):
    """A `progress` function raises it to stop the work, also where a server does it."""


def check_number(name: str, number: int | None, least: int = 0, most: int = _LARGEST_NUMBER) -> None:
    """For the options of an assessment."""
    if number is not None and whole_number(name, number, least) > most:
        raise InvalidArgumentError(f"{name} is at most {most:,}.")


def save_assessment(store: Store, assessment: Assessment) -> None:
    document = Document(assessment.kind, assessment.id, msgspec.to_builtins(assessment))
    store.write(Change(documents=[document]))


def stored_assessments[Kind: Assessment](store: Store, kind: type[Kind]) -> list[Kind]:
    """Oldest first."""
    found = readable_bodies(store, kind.kind, kind).values()
    return sorted(found, key=lambda assessment: assessment.created)


def stored_assessment[Kind: Assessment](store: Store, kind: type[Kind], id: str) -> Kind:
    if document := store.document(kind.kind, id):
        return body_of(document, kind)
    raise NotFoundError(f"The library has no {kind.kind} {id!r:.80}.")
