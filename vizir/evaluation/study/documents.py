"""The study in a store. A trial's id names its document, so it never has two judgements."""

import msgspec

from vizir.errors import InvalidArgumentError
from vizir.evaluation.study.records import Deal, Judgement, StudyPlan
from vizir.serial import from_builtins
from vizir.store.documents import body_of
from vizir.store.interface import Store
from vizir.store.records import Document

type Stored = StudyPlan | Deal | Judgement
_KINDS: dict[type[Stored], str] = {StudyPlan: "study", Deal: "study-trial", Judgement: "study-judgement"}


def stored[Kind: (StudyPlan, Deal, Judgement)](store: Store, kind: type[Kind]) -> list[Kind]:
    return [body_of(document, kind) for document in store.documents(_KINDS[kind])]


def stored_plan(store: Store) -> StudyPlan:
    return next(iter(stored(store, StudyPlan)), StudyPlan())


def saving(record: Stored) -> Document:
    return Document(_KINDS[type(record)], _name(record), msgspec.to_builtins(record))


def deleting(record: Stored) -> Document:
    return Document(_KINDS[type(record)], _name(record))


def check_study_document(document: Document) -> None:
    """For one that comes from outside. Documents on other subjects pass."""
    for kind, name in _KINDS.items():
        if document.kind == name and _name(from_builtins(document.body, kind)) != document.name:
            raise InvalidArgumentError(f"The {name} {document.name!r:.80} is stored under another's name.")


def _name(record: Stored) -> str:
    return "plan" if isinstance(record, StudyPlan) else record.id
