"""Help pages that list options under headings."""

from typing import Any

from typer.core import TyperCommand


class SectionedCommand(TyperCommand):
    """Typer heeds `rich_help_panel` only with Rich, which is slow to import."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                heading = getattr(parameter, "rich_help_panel", None)
                sections.setdefault(heading or f"{parameter.param_type_name.title()}s", []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)
