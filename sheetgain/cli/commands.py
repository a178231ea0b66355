"""The six commands. What they need is imported inside them, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer

import sheetgain
from sheetgain.cli.plumbing import GroupedHelp, reported, with_options
from sheetgain.options import TREE
from sheetgain.text import clean
from sheetgain.wording import language, say

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="The table: xlsx, xls, xlsb, ods, CSV or Parquet.", readable=False)
]
Out = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="The workbook to write.", readable=False)
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an output file even if it has been changed.")]
Lang = Annotated[str | None, typer.Option("--lang", metavar="en|zh", help="English or Simplified Chinese.")]

MOST_FINDINGS = 40


def _version(asked: bool) -> None:
    if asked:
        print(f"sheetgain {sheetgain.__version__}")
        raise typer.Exit


@app.callback(epilog="Start with: sheetgain build table.xlsx")
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    """Entropy and information gain as live Excel formulas, each beside a Python check."""


def _default_output(file: Path) -> Path:
    return Path(f"{file.stem}.gain.xlsx")


def _notes(origin: Any, notes: list[str], output: Path | None) -> list[str]:
    where = " ".join(part for part in (origin.name, origin.sheet and f"[{origin.sheet}]", origin.range) if part)
    lines = [say("cli.read", where=where), *(say("cli.note", note=note) for note in notes)]
    return lines + [say("cli.wrote", file=clean(str(output)))] * bool(output)


@app.command(
    cls=GroupedHelp,
    epilog="sheetgain build weather.xlsx\nsheetgain build weather.xlsx --target Play --tree --method c45\n"
    "sheetgain build weather.gain.xlsx -o again.xlsx    (rebuild after editing its Data sheet)",
)
@reported
@with_options()
def build(
    file: File,
    output: Out = None,
    json: Json = False,
    force: Force = False,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score the tree on these held-out rows.", rich_help_panel=TREE)
    ] = None,
    **options: Any,
) -> None:
    """Rank a table's features, and write the working."""
    from sheetgain.api import display
    from sheetgain.cli import terminal

    output = output or _default_output(file)
    analysis = sheetgain.analyze(file, test=test, **options)
    written = analysis.to_excel(output, force=force)
    result = analysis._result
    with language(result.options.lang):
        if json:
            terminal.as_json(written)
        else:
            terminal.out(display.heading(result), "")
            terminal.table(display.ranking_table(result), left=(0, 1))
            terminal.out("", *display.conclusions(result), *["", *display.tree_lines(result)] * result.options.tree)
        terminal.notes(_notes(result.dataset.origin, written["notes"], output))


@app.command(
    cls=GroupedHelp,
    epilog='sheetgain check weather.xlsx --claim "gain(Outlook)=0.246"\nsheetgain check weather.xlsx claims.csv\n'
    "sheetgain check weather.gain.xlsx    (built with --answers, then filled in)",
)
@reported
@with_options(without=("answers",))
def check(
    file: File,
    claims: Annotated[
        Path | None, typer.Argument(metavar="[CLAIMS]", help="A table of node, feature, branch, quantity, claimed.")
    ] = None,
    claim: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="One claim. May be repeated.")] = None,
    output: Out = None,
    json: Json = False,
    force: Force = False,
    **options: Any,
) -> None:
    """Find the first wrong step of a hand calculation."""
    from sheetgain.cli import terminal

    checked = sheetgain.check(file, claims, claim=claim or (), **options)
    if output or claims or not claim:  # a quick look leaves no file behind
        output = output or _default_output(file)
        checked.to_excel(output, force=force)
    result = checked._report.result
    with language(result.options.lang):
        if json:
            summary = {"workbook": output and str(output), "passed": checked.passed, "first_wrong": checked.first_wrong}
            terminal.as_json({**summary, "claims": checked.claims, "notes": checked.notes})
        else:
            first, *others = checked._explanations()
            terminal.out(first, "")
            terminal.table(checked._table(), left=(0, 3))
            for text in others:
                terminal.out("", text)
        terminal.notes(_notes(result.dataset.origin, checked.notes, output))
    raise typer.Exit(0 if checked.passed else 1)


@app.command(cls=GroupedHelp, epilog="sheetgain audit weather.gain.xlsx --source weather.xlsx")
@reported
def audit(
    workbook: Annotated[Path, typer.Argument(metavar="WORKBOOK", help="A workbook that sheetgain wrote.")],
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Confirm that the Data sheet matches this file.")
    ] = None,
    json: Json = False,
    lang: Lang = None,
) -> None:
    """List what has been changed in one of our workbooks."""
    from sheetgain.cli import terminal

    findings = sheetgain.audit(workbook, source=source, lang=lang)
    with language((lang or "en").lower()):
        if json:
            terminal.as_json({"workbook": str(workbook), "passed": not findings, "findings": findings})
        else:
            terminal.out(say("cli.findings", count=len(findings)) if findings else say("cli.no_findings"))
            for kind in dict.fromkeys(finding["kind"] for finding in findings):
                lines = [f"{finding['cell']}: {finding['message']}" for finding in findings if finding["kind"] == kind]
                terminal.out(
                    *lines[:MOST_FINDINGS],
                    *[say("cli.more", count=len(lines) - MOST_FINDINGS)] * (len(lines) > MOST_FINDINGS),
                )
    raise typer.Exit(1 if findings else 0)


@app.command(
    cls=GroupedHelp,
    epilog="sheetgain exercise weather.xlsx -o week3 --copies 30 --seed 1\n"
    "sheetgain exercise weather.xlsx -o week3 --roster names.txt --given counts",
)
@reported
@with_options(without=("answers",))
def exercise(
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")],
    copies: Annotated[int | None, typer.Option(metavar="N", help="How many different copies. Default: 1.")] = None,
    roster: Annotated[
        str | None, typer.Option(metavar="FILE", help="A file of names, or names with commas: a copy each.")
    ] = None,
    given: Annotated[str, typer.Option(metavar="nothing|counts", help="What is filled in already.")] = "nothing",
    decimals: Annotated[int, typer.Option(metavar="N", help="The decimals that answers need.")] = 3,
    rows: Annotated[
        int | None, typer.Option(metavar="N", help="Rows in each copy. Default: the table's, up to 100.")
    ] = None,
    practice: Annotated[
        bool, typer.Option("--practice", help="Add instant feedback and hints. The file then holds the answers.")
    ] = False,
    force: Force = False,
    **options: Any,
) -> None:
    """Write an exercise for each student, and the keys."""
    from sheetgain.cli import terminal

    task: dict[str, Any] = {
        "copies": copies,
        "roster": roster,
        "given": given,
        "decimals": decimals,
        "rows": rows,
        "practice": practice,
    }
    made = sheetgain.exercise(file, output, force=force, **task, **options)
    with language((options["lang"] or "en").lower()):
        terminal.out(*(clean(str(path)) for path in made["files"]))
        terminal.notes(say("cli.note", note=note) for note in made["notes"])
        terminal.notes([say("cli.exercises", count=len(made["files"]), keys=clean(str(output / "keys")))])


@app.command(cls=GroupedHelp, epilog="sheetgain grade week3 handed-in/")
@reported
def grade(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `exercise` wrote.")],
    submissions: Annotated[
        list[Path], typer.Argument(metavar="SUBMISSION...", help="Files, or folders of them.", readable=False)
    ],
    output: Out = None,
    json: Json = False,
    force: Force = False,
    lang: Lang = None,
) -> None:
    """Mark submissions, and write a gradebook and feedback."""
    from sheetgain.cli import terminal

    output = output or Path("gradebook.xlsx")
    marked = sheetgain.grade(folder, submissions, output, lang=lang, force=force)
    with language((lang or "en").lower()):
        if json:
            terminal.as_json({"gradebook": str(output), "submissions": marked})
        else:
            header = [say(key) for key in ("source.file", "grade.student", "grade.score", "grade.remarks")]
            rows = [
                [
                    clean(Path(s["file"]).name),
                    s["student"] or "",
                    "" if s["score"] is None else f"{s['score']:.1%}",
                    " ".join(s["remarks"]),
                ]
                for s in marked
            ]
            terminal.table([header, *rows], left=(0, 1, 3))
        terminal.notes([say("cli.wrote", file=clean(f"{output}, {output.with_name(output.stem + '-feedback')}"))])


@app.command(cls=GroupedHelp, epilog="sheetgain template calculator --lang zh")
@reported
def template(
    name: Annotated[str, typer.Argument(metavar="NAME", help="calculator, counts or claims.")],
    output: Out = None,
    force: Force = False,
    lang: Lang = None,
) -> None:
    """Write a workbook that needs no Python."""
    from sheetgain.cli import terminal

    output = output or Path(f"{name.lower()}.xlsx")
    sheetgain.template(name, output, lang=lang, force=force)
    with language((lang or "en").lower()):
        terminal.notes([say("cli.wrote", file=clean(str(output)))])
