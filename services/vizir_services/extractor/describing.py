"""Describes a query's example. This runs in a worker process."""

from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.descriptors.extraction import load_all
from vizir.errors import VizirError
from vizir.indexing.extracting import StepListener
from vizir.search.examples import describe_afresh
from vizir.search.query import Example

# The descriptor's identity, and a row with its payload or the reason why there is none.
Answer = tuple[str, tuple[bytes, bytes] | str]


def describe(example: Example, spellings: list[str], on_step: StepListener) -> list[Answer | VizirError]:
    try:
        descriptors = list(map(find_descriptor, spellings))
        load_all(descriptors)
        on_step(0, None)
        described = describe_afresh(example, descriptors, lambda: on_step(0, None))
    except VizirError as error:
        return [error]
    return [
        (
            identity(d),
            found if isinstance(found := described[d], str) else (found.values.tobytes(), found.payload),
        )
        for d in descriptors
    ]
