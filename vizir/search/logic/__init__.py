"""Logical Retrieval: and, or and not over intervals of distance."""

from vizir.search.logic.accepting import check_expression, condition_from
from vizir.search.logic.builder import Clause, by
from vizir.search.logic.compiling import compile_expression
from vizir.search.logic.cubes import cubes_around, cubes_from_examples
from vizir.search.logic.expression import And, Axis, Expression, Not, Or, Within, axes_in
from vizir.search.logic.formatting import axis_label, format_expression

__all__ = [
    "And",
    "Axis",
    "Clause",
    "Expression",
    "Not",
    "Or",
    "Within",
    "axes_in",
    "axis_label",
    "by",
    "check_expression",
    "compile_expression",
    "condition_from",
    "cubes_around",
    "cubes_from_examples",
    "format_expression",
]
