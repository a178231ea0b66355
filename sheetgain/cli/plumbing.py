"""Giving commands the library's options, grouped help, and the exit status of each failure."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sheetgain.errors import DisagreementError, SheetgainError
from sheetgain.options import MAIN, Options, flag

Command = Callable[..., None]


class GroupedHelp(TyperCommand):
    """Plain help in sections, with the examples after the first. Typer's own panels take a fifth of a second."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[Any]] = {"Arguments": [], MAIN: []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                group = getattr(parameter, "rich_help_panel", None) or MAIN
                groups.setdefault("Arguments" if parameter.param_type_name == "argument" else group, []).append(record)
        for group, records in groups.items():
            with formatter.section(group):
                formatter.write_dl(records, col_max=26)
            if group == MAIN and self.epilog:
                with formatter.section("Examples"):
                    formatter.write("".join(f"  {line}\n" for line in self.epilog.splitlines()))

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        return


def with_options(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Spell a command's `**options` out as the fields of `Options`. One that is not given arrives as None."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        shared = []
        for option in fields(Options):
            rule = option.metadata
            if option.name not in without:
                metavar = (
                    "|".join(rule.get("choices", ())) or rule.get("metavar") or (None if rule["kind"] is bool else "N")
                )
                details = typer.Option(
                    flag(option.name),
                    help=rule["help"],
                    metavar=metavar,
                    rich_help_panel=rule["group"],
                    show_default=False,
                )
                kind = list[str] if rule["kind"] is list else rule["kind"]
                shared.append(
                    inspect.Parameter(
                        option.name,
                        inspect.Parameter.KEYWORD_ONLY,
                        default=None,
                        annotation=Annotated[kind | None, details],
                    )
                )
        parameters = [*own, *shared]
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def reported(command: Command) -> Command:
    """One clear line instead of a traceback, and progress while a long job runs."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        from sheetgain.cli.terminal import progress_shown

        try:
            with progress_shown():
                command(**arguments)
        except SheetgainError as error:
            print(f"sheetgain: {error}", file=sys.stderr)
            raise typer.Exit(3 if isinstance(error, DisagreementError) else 2) from None

    return run
