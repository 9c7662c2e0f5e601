"""Writes a result in the format that a file's name asks for."""

from pathlib import Path
from typing import Literal, Protocol

from vizir.errors import InvalidArgumentError
from vizir.evaluation.reports.outline import Report
from vizir.evaluation.reports.page import page_of
from vizir.evaluation.reports.spreadsheet import csv_of
from vizir.files import naming_failure, replacing
from vizir.paths import AnyPath, resolved, shown
from vizir.serial import to_json

Format = Literal["html", "csv", "json"]
_FORMATS: dict[str, Format] = {".html": "html", ".htm": "html", ".csv": "csv", ".json": "json"}


class Reported(Protocol):
    def report(self) -> Report: ...


def report_text(result: Reported, format: Format) -> str:
    if format == "json":
        return to_json(result)
    report = result.report()
    return page_of(report) if format == "html" else csv_of(report.sheet or report.grids[0])


def checked_format(file: AnyPath) -> Format:
    """Call it before long work, so that a slip costs nothing."""
    path = Path(resolved(file))
    if path.suffix.lower() not in _FORMATS:
        raise InvalidArgumentError(f"A report's name ends in .html, .csv or .json, unlike {shown(file)}.")
    if not path.parent.is_dir():
        raise InvalidArgumentError(f"Cannot write {shown(file)}: there is no such folder.")
    return _FORMATS[path.suffix.lower()]


def write_report(file: AnyPath, result: Reported) -> None:
    text = report_text(result, checked_format(file))
    with naming_failure(file), replacing(Path(resolved(file))) as stream:
        stream.write(text.encode())
