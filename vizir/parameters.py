"""Named things with parameters, written like calls: `color-structure(bins=32)`."""

import ast
import dataclasses
import numbers
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from typing import (
    Any,
    ClassVar,
    Literal,
    Self,
    TypeAliasType,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from vizir.errors import InvalidArgumentError

NAME = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*")
_CALL = re.compile(r"\s*([\w-]+)\s*(\(.*\))?\s*", re.DOTALL)
LONGEST_SPELLING = 500
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""


def _brackets(depth: int) -> str:
    nested = f"|{_brackets(depth - 1)}" if depth else ""
    return rf"""\((?:[^()"']|{_QUOTED}{nested})*+\)"""


# A pattern for the bracketed part of a spelling, to find its end inside a longer text.
ARGUMENTS = _brackets(5)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Parameterised:
    """Annotated attributes of a subclass are its parameters: checked, immutable and part of its identity."""

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)
        # A dataclass hashes its fields alone, so all without parameters would collide.
        cls.__hash__ = lambda self: id(type(self))  # type: ignore[method-assign]

    @classmethod
    def configured(cls, parameters: Mapping[str, object]) -> Self:
        """An instance with these parameters, or an error that says what is allowed."""
        kinds = _parameter_kinds(cls)
        for parameter in parameters.keys() - kinds.keys():
            known = f"Its parameters are: {', '.join(kinds)}" if kinds else "It takes none"
            raise InvalidArgumentError(f"{cls.name} has no parameter {parameter!r}. {known}.")
        return cls(
            **{
                name: _checked(f"{cls.name}: {name}", kinds[name], given)
                for name, given in parameters.items()
            }
        )

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _parameter_kinds(type(self))}

    @cached_property
    def label(self) -> str:
        """The shortest spelling: the name, with the parameters that differ from their defaults."""
        changed = {
            name: value for name, value in self.parameters.items() if value != getattr(type(self), name)
        }
        return spell(self.name, changed)


def spell(name: str, parameters: Mapping[str, object]) -> str:
    listed = ", ".join(f"{parameter}={value!r}" for parameter, value in parameters.items())
    return f"{name}({listed})" if listed else name


def parse(spelling: str) -> tuple[str, dict[str, object]]:
    """The reverse of `spell`. Letter case and `_` for `-` in the name do not matter."""
    call = (
        _CALL.fullmatch(spelling) if isinstance(spelling, str) and len(spelling) <= LONGEST_SPELLING else None
    )
    try:
        if call:
            return call[1].lower().replace("_", "-"), _keywords(call[2]) if call[2] else {}
    except SyntaxError, ValueError, TypeError:
        pass
    raise InvalidArgumentError(f"Cannot read {spelling!r:.80}. Write a name, or name(parameter=value, ...).")


def _keywords(arguments: str) -> dict[str, object]:
    text = f"_{arguments}"
    call = ast.parse(text, mode="eval").body
    if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
        raise ValueError(arguments)
    return {str(keyword.arg): _literal(keyword.value, text) for keyword in call.keywords}


def _literal(node: ast.expr, text: str) -> object:
    if isinstance(node, ast.Name):
        return {"true": True, "false": False}.get(node.id, node.id)
    # The spelling of another thing needs no quotes. Python reads its hyphens as subtractions.
    written = ast.get_source_segment(text, node) or ""
    if isinstance(node, ast.BinOp | ast.Call) and re.fullmatch(
        rf"(?i:{NAME.pattern})({ARGUMENTS})?", written
    ):
        return written
    return ast.literal_eval(node)


def _parameter_kinds(owner: Any) -> dict[str, Any]:
    if "_kinds" not in vars(owner):
        hints = get_type_hints(owner)
        owner._kinds = {field.name: _unaliased(hints[field.name]) for field in dataclasses.fields(owner)}
    return dict(owner._kinds)


def _unaliased(kind: Any) -> Any:
    return _unaliased(kind.__value__) if isinstance(kind, TypeAliasType) else kind


def is_between(given: Any, low: float, high: float) -> bool:
    """Whether it is a number in that range. No float holds a huge `int`, and no `float32` a large bound."""
    return (
        isinstance(given, numbers.Real) and low <= (given if isinstance(given, int) else float(given)) <= high
    )


def _checked(subject: str, kind: Any, value: Any) -> object:
    if get_origin(kind) is Literal:
        for choice in get_args(kind):
            if isinstance(value, str | numbers.Real) and value == choice:
                return choice
        raise InvalidArgumentError(f"{subject} must be one of {get_args(kind)}, not {value!r:.80}.")
    accepted: Any = {int: numbers.Integral, float: numbers.Real}.get(kind, kind)
    if not isinstance(value, accepted) or (kind is float and not abs(value) <= sys.float_info.max):
        expected = {int: "a whole number", float: "a finite number", bool: "true or false"}.get(kind, "text")
        raise InvalidArgumentError(f"{subject} must be {expected}, not {value!r:.80}.")
    return kind(value)
