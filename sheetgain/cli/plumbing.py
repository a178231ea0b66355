"""Giving commands the library's options, grouped help, and the exit status of each failure."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from sheetgain.errors import DisagreementError, SheetgainError
from sheetgain.options import MAIN, Options, flag

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class Option(click.Option):
    def __init__(self, *names: Any, group: str = MAIN, **details: Any) -> None:
        super().__init__(*names, **details)
        self.group = group


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> None:
        """One clear line instead of a traceback, and progress while a long job runs."""
        from sheetgain.cli.terminal import notes, progress_shown

        try:
            with progress_shown():
                super().invoke(ctx)
        except SheetgainError as error:
            notes([f"sheetgain: {error}"])
            ctx.exit(3 if isinstance(error, DisagreementError) else 2)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The few options that matter, then the examples, then the rest by group."""
        groups: dict[str, list[tuple[str, str]]] = {MAIN: []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups.setdefault(getattr(parameter, "group", MAIN), []).append(record)
        for group, records in sorted(groups.items(), key=lambda item: _GROUPS.index(item[0])):
            with formatter.section(group):
                formatter.write_dl(records, col_max=24)
            if group == MAIN and self.epilog:
                with formatter.section("Examples"):
                    formatter.write("".join(f"  {line}\n" for line in self.epilog.splitlines()))

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        return


_GROUPS = [option.metadata["group"] for option in fields(Options)]


def option(*names: str, **details: Any) -> Decorator:
    return click.option(*names, cls=Option, **details)


def library_options(*, only: str | None = None, without: str | None = None) -> Decorator:
    """The fields of `Options`, as a command's options. One that is not given arrives as None."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for field in reversed(fields(Options)):
            rule = field.metadata
            details: dict[str, Any] = {"type": rule["kind"]}
            if rule["kind"] is bool:
                details = {"is_flag": True, "default": None}
            elif rule["kind"] is list:
                details = {"multiple": True, "callback": lambda _context, _option, given: given or None}
            metavar = "|".join(rule.get("choices", ())) or rule.get("metavar", "N")
            if field.name != without and only in (None, field.name):
                command = option(flag(field.name), help=rule["help"], metavar=metavar, group=rule["group"], **details)(
                    command
                )
        return command

    return decorate
