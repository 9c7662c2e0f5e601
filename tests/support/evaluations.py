"""Compares evaluations."""

from msgspec.structs import replace


def repeatable(evaluation):
    """Without its id and times."""
    methods = tuple(replace(method, query_seconds=None) for method in evaluation.methods)
    return replace(evaluation, id="", created=None, methods=methods)
