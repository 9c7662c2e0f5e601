"""Help pages with headings. Typer heeds `rich_help_panel` only with Rich, which is slow to import."""

from collections.abc import Iterable
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup


class SectionedCommand(TyperCommand):
    """Shows an argument by its `metavar` alone, to which Typer would add brackets and a Python type."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (one for one in self.get_params(ctx) if isinstance(one, TyperArgument))
        return ["[OPTIONS]", *(str(argument.metavar) for argument in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = []
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                term = str(parameter.metavar) if isinstance(parameter, TyperArgument) else record[0]
                heading = getattr(parameter, "rich_help_panel", None)
                rows.append((heading or f"{parameter.param_type_name.title()}s", term, record[1]))
        _write_sections(formatter, rows)


class SectionedGroup(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = []
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            rows.append((heading, name.ljust(max(map(len, self.commands))), command.get_short_help_str(200)))
        _write_sections(formatter, rows)


def _write_sections(formatter: Any, rows: Iterable[tuple[str, str, str]]) -> None:
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, term, text in rows:
        sections.setdefault(heading, []).append((term, text))
    for heading, records in sections.items():
        with formatter.section(heading):
            formatter.write_dl(records)
