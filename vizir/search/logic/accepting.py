"""From any way of writing a condition to the checked expression that a query carries."""

import operator
from collections.abc import Callable
from numbers import Integral

from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.parameters import parse
from vizir.search.logic.bounds import between
from vizir.search.logic.builder import Clause, Distance
from vizir.search.logic.expression import Expression, Not, Within, axes_in, conditions_in
from vizir.search.logic.parsing import parse_clause


def condition_from(given: str | Clause | Expression, position_of: Callable[[object], int]) -> Expression:
    """`position_of` adds a named example to the query. It is called once for each."""
    if isinstance(given, Distance):
        raise InvalidArgumentError('Compare the distance with a number: by("color-layout") <= 0.2.')
    clause = parse_clause(given) if isinstance(given, str) else given
    draft = clause.draft if isinstance(clause, Clause) else clause
    # The limits are checked before any example is read, and before anything recurses.
    conditions = list(conditions_in(draft))
    if not isinstance(clause, Clause):
        return draft
    named = {
        _key(member): member
        for condition in conditions
        for member in condition.axis.to
        if not isinstance(member, Integral)
    }
    positions = {key: position_of(example) for key, example in named.items()}

    def position(member: object) -> int:
        return operator.index(member) if isinstance(member, Integral) else positions[_key(member)]

    def placed(node: Expression) -> Expression:
        if isinstance(node, Within):
            return replace(node, axis=replace(node.axis, to=tuple(map(position, node.axis.to))))
        return Not(placed(node.part)) if isinstance(node, Not) else type(node)(tuple(map(placed, node.parts)))

    return placed(draft)


def check_expression(expression: Expression, example_count: int) -> None:
    """Refuses what passes a limit, has impossible bounds or refers to an example that is not there."""
    for condition in conditions_in(expression):
        if not 0 <= condition.low <= condition.high <= 1:
            between(condition.axis, condition.low, condition.high)
    for axis in axes_in(expression):
        parse(axis.descriptor)
        if axis.measure is not None:
            parse(axis.measure)
        for position in axis.to:
            if not 0 <= position < example_count:
                raise InvalidArgumentError(
                    f"The condition refers to example #{position + 1} (index {position}), "
                    f"but the query has {example_count}."
                )


def _key(example: object) -> str | int:
    # Arrays can be neither hashed nor compared.
    return example if isinstance(example, str) else id(example)
