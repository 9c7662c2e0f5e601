"""Expressions written as text.

either     = both {"or" both}
both       = operand {"and" operand}
operand    = "not" operand | "(" either ")" | "true" | "false" | comparison
comparison = axis operator number | number operator axis [operator number]
axis       = descriptor ["to" example {"," example}] ["by" measure]
example    = "#" number | quoted text | word
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from vizir.errors import InvalidArgumentError
from vizir.parameters import ARGUMENTS, parse, spell
from vizir.search.logic.bounds import between, bound, compared, just_above, just_below
from vizir.search.logic.builder import Clause, by
from vizir.search.logic.expression import (
    MOST_CONDITIONS,
    MOST_LEVELS,
    TOO_DEEP,
    TOO_MANY,
    And,
    Axis,
    Expression,
    Not,
    Or,
    joined,
)

LONGEST_TEXT = 1_000_000
_SHOWN_EACH_SIDE = 50


def _token(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_KEYWORDS = ("and", "or", "not", "to", "by", "true", "false")
_AND, _OR, _NOT, _TO, _BY, _TRUE, _FALSE = (_token(rf"{word}(?![\w-])") for word in _KEYWORDS)
_NO_KEYWORD = rf"(?!(?:{'|'.join(_KEYWORDS)})(?![\w./-]))"
_QUOTED = r""""[^"]*"|'[^']*'"""
_NAME = _token(rf"{_NO_KEYWORD}[a-z][\w-]*(?:{ARGUMENTS})?")
_EXAMPLE = _token(rf"""{_QUOTED}|{_NO_KEYWORD}[^\s,()<>=≤≥"'#][^\s,()<>=≤≥]*""")
_POSITION = _token(r"#0*[1-9][0-9]{0,8}\b")
_NUMBER = _token(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_OPERATOR = _token(r"[<>]=?|[≤≥]")
_OPEN, _CLOSE, _COMMA, _SPACE = map(_token, (r"\(", r"\)", ",", r"\s*"))
_MIRRORED = str.maketrans("<>", "><")


def parse_clause(text: str) -> Clause:
    if len(text) > LONGEST_TEXT:
        raise InvalidArgumentError(f"An expression has at most {LONGEST_TEXT:,} characters.")
    parser = _Parser(text)
    draft = parser.either(0)
    if parser.place < len(text):
        parser.fail("Expected 'and', 'or' or the end.")
    return Clause(draft)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.place = len(text) - len(text.lstrip())
        self.conditions = 0

    def either(self, level: int) -> Expression:
        parts = [self.both(level)]
        while self.take(_OR):
            parts.append(self.both(level))
        return joined(Or, parts)

    def both(self, level: int) -> Expression:
        parts = [self.operand(level)]
        while self.take(_AND):
            parts.append(self.operand(level))
        return joined(And, parts)

    def operand(self, level: int) -> Expression:
        if level > MOST_LEVELS:
            self.fail(TOO_DEEP)
        if self.take(_NOT):
            # "not (" is one level, as it is in the tree.
            return Not(self.bracketed(level) if self.take(_OPEN) else self.operand(level + 1))
        if self.take(_OPEN):
            return self.bracketed(level)
        self.conditions += 1
        if self.conditions > MOST_CONDITIONS:
            self.fail(TOO_MANY)
        return And(()) if self.take(_TRUE) else Or(()) if self.take(_FALSE) else self.comparison()

    def bracketed(self, level: int) -> Expression:
        inner = self.either(level + 1)
        self.expect(_CLOSE, "'and', 'or' or a closing bracket")
        return inner

    def comparison(self) -> Expression:
        start = self.place
        if not _NUMBER.match(self.text, start):
            return compared(self.axis(), self.operator(), self.number())
        left, first, axis = self.number(), self.operator(), self.axis()
        middle = self.place
        if not _OPERATOR.match(self.text, middle):
            return compared(axis, first.translate(_MIRRORED), left)
        second, right = self.operator(), self.number()
        if first[0] != second[0]:
            self.fail("Both comparisons must point the same way.", middle)
        if first[0] == ">":
            left, first, second, right = right, second, first, left
        low = left if first.endswith("=") else just_above(left)
        high = right if second.endswith("=") else just_below(right)
        if low > 1 or high < 0 or bound(low) > bound(high):
            self.fail("No distance lies between these bounds.", start)
        return between(axis, low, high)

    def axis(self) -> Axis:
        descriptor = self.name("a descriptor, as in color-layout <= 0.2")
        group = [self.example()] if self.take(_TO) else []
        while group and self.take(_COMMA):
            group.append(self.example())
        return by(descriptor, group or None, self.name("a measure") if self.take(_BY) else None).axis

    def example(self) -> int | str:
        if position := self.take(_POSITION):
            return int(position.lstrip("#0")) - 1
        name = self.expect(_EXAMPLE, 'an example, such as "b.jpg", or #1 for the first of the query')
        return name[1:-1] if name[0] in "\"'" else name

    def name(self, wanted: str) -> str:
        start, spelling = self.place, self.expect(_NAME, wanted)
        with self.blaming(start):
            return spell(*parse(spelling))

    def operator(self) -> str:
        return self.expect(_OPERATOR, "<, <=, > or >=").replace("≤", "<=").replace("≥", ">=")

    def number(self) -> float:
        start, digits = self.place, self.expect(_NUMBER, "a number from 0 to 1")
        with self.blaming(start):
            return bound(float(digits))

    def take(self, token: re.Pattern[str]) -> str:
        found = token.match(self.text, self.place)
        if found and (space := _SPACE.match(self.text, found.end())):
            self.place = space.end()
        return found[0] if found else ""

    def expect(self, token: re.Pattern[str], wanted: str) -> str:
        return self.take(token) or self.fail(f"Expected {wanted}.")

    @contextmanager
    def blaming(self, place: int) -> Iterator[None]:
        try:
            yield
        except InvalidArgumentError as error:
            self.fail(str(error), place)

    def fail(self, problem: str, place: int | None = None) -> NoReturn:
        place = self.place if place is None else place
        start, end = max(0, place - _SHOWN_EACH_SIDE), place + _SHOWN_EACH_SIDE
        before = "..." * (start > 0) + self.text[start:place]
        line = before + self.text[place:end] + "..." * (end < len(self.text))
        shown = "".join(letter if letter.isprintable() else " " for letter in line)
        caret = " " * len(before) + "^"
        raise InvalidArgumentError(
            f"Cannot read the condition at character {place + 1}. {problem}\n  {shown}\n  {caret}"
        ) from None
