"""Gives stored documents their types. A newer VizIR may have written what this one cannot read."""

import logging

from vizir.errors import InvalidArgumentError, StoreError
from vizir.serial import from_builtins
from vizir.store.interface import Store
from vizir.store.records import Document


def body_of[Value](document: Document, kind: type[Value]) -> Value:
    try:
        return from_builtins(document.body, kind)
    except InvalidArgumentError as error:
        raise StoreError(
            f"The library's {document.kind} {document.name!r:.80} is damaged, "
            f"or needs a newer VizIR: {error!s:.200}."
        ) from None


def readable_bodies[Value](store: Store, subject: str, kind: type[Value]) -> dict[str, Value]:
    """By name. One that cannot be read is passed over with a warning, and stays in the store."""
    bodies = {}
    for document in store.documents(subject):
        try:
            bodies[document.name] = body_of(document, kind)
        except StoreError as error:
            logging.getLogger("vizir").warning("%s It is passed over.", error)
    return bodies
