"""Checks a change that comes from outside: from an export, or from a remote caller."""

import os

import numpy as np

from vizir.descriptors.extraction import checked_rows
from vizir.descriptors.stored import installed_form
from vizir.errors import InvalidArgumentError
from vizir.evaluation.study.documents import check_study_document
from vizir.indexing.exclusion import check_rules_document
from vizir.labels import label_name
from vizir.search.choosing import SCHEME
from vizir.search.schemes import Scheme
from vizir.serial import from_builtins
from vizir.store.packing import Packer
from vizir.store.records import Change


def check_change(change: Change, packer: Packer) -> int:
    """Returns the bytes that its items hold."""
    size = sum(sum(map(len, item.payloads.values())) for item in change.items if item.payloads)
    for identity in set().union(*[item.rows for item in change.items]):
        rows = packer.column(identity, change.items)
        size += len(rows)
        if descriptor := installed_form(packer.descriptors[identity]):
            checked_rows(descriptor, np.frombuffer(rows, descriptor.dtype).reshape(-1, descriptor.length))
    for label in change.labels:
        label_name(label.name)
    for file in change.files:
        is_plain = os.path.normpath(file.path) == file.path.rstrip(os.sep) and "\0" not in file.path
        if not (is_plain and os.path.isabs(file.root)) or os.path.isabs(file.relative):
            raise InvalidArgumentError(f"A file has a bad path: {file.path!r:.200}.")
    documents = [document for document in change.documents if document.body is not None]
    for document in documents:
        if document.kind == SCHEME:
            from_builtins(document.body, Scheme)
        check_study_document(document)
        check_rules_document(document)
    return size
