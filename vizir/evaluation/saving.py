"""Saves a recommended scheme, through any door."""

from vizir.descriptors.catalogue import DESCRIPTORS
from vizir.errors import InvalidArgumentError
from vizir.evaluation.advice.records import Advice
from vizir.evaluation.tuning.records import Tuning
from vizir.search.schemes import BUILT_IN, check_scheme_name
lazy from vizir.library.interface import Library


def check_name(name: str) -> None:
    """Call it before the work, so that a slip costs nothing."""
    check_scheme_name(name)
    if name in DESCRIPTORS.entry_points:
        raise InvalidArgumentError(f"{name} is the name of a descriptor.")


def save_recommended(library: Library, result: Advice | Tuning, name: str, *, replace: bool = False) -> None:
    if (scheme := result.scheme) is None:
        raise InvalidArgumentError(f"The {result.kind} {result.id} has no scheme: it is {result.state}.")
    existing = library.schemes().get(name, scheme)
    # The built-in default is there to be replaced, and comes back when the saved one is deleted.
    is_free = existing == scheme or (name == "default" and existing == BUILT_IN[name])
    if not (is_free or replace):
        raise InvalidArgumentError(
            f"The library has a different scheme named {name}, which was kept. "
            "Choose another name, or add --replace (in Python, replace=True)."
        )
    library.save_scheme(name, scheme.weights, scheme.measures, scheme.scales)
