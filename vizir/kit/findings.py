"""What a check reports."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """Only `failed` breaks the contract. A `warning` deserves a look, and `info` is neither good nor bad."""

    check: str
    outcome: Literal["passed", "failed", "warning", "info"]
    detail: str = ""


class CheckReport(Struct, frozen=True):
    descriptor: str
    passed: bool
    findings: list[Finding]


def verdict(check: str, holds: object, otherwise: str) -> Finding:
    return Finding(check, "passed") if holds else Finding(check, "failed", otherwise)
