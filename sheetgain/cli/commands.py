"""The six commands. What they need is imported inside them, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Any

import click

import sheetgain
from sheetgain.cli.plumbing import Command, library_options, option
from sheetgain.options import TREE, speaking
from sheetgain.text import clean
from sheetgain.wording import language, say

MOST_FINDINGS = 40

OUTPUT = option("-o", "--output", type=Path, metavar="OUT", help="The workbook to write.")
JSON = option("--json", is_flag=True, help="Print JSON, for scripts.")
FORCE = option("--force", is_flag=True, help="Replace an output file even if it has been changed.")
LANG = library_options(only="lang")


@click.group(
    epilog="Start with: sheetgain build table.xlsx",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(sheetgain.__version__, message="sheetgain %(version)s")
def app() -> None:
    """Entropy and information gain as live Excel formulas, each beside a Python check."""


def _default_output(file: Path) -> Path:
    return Path(f"{file.stem}.gain.xlsx")


def _notes(origin: Any, notes: list[str], output: Path | None) -> list[str]:
    where = " ".join(part for part in (origin.name, origin.sheet and f"[{origin.sheet}]", origin.range) if part)
    lines = [say("cli.read", where=where), *(say("cli.note", note=note) for note in notes)]
    return lines + [say("cli.wrote", file=clean(str(output)))] * bool(output)


@app.command(
    cls=Command,
    epilog="sheetgain build weather.xlsx\nsheetgain build weather.xlsx --target Play --tree --method c45\n"
    "sheetgain build weather.gain.xlsx -o again.xlsx    (rebuild after editing its Data sheet)",
)
@click.argument("file", type=Path)
@library_options()
@option("--test", type=Path, metavar="FILE", help="Score the tree on these held-out rows.", group=TREE)
@OUTPUT
@JSON
@FORCE
def build(file: Path, output: Path | None, json: bool, force: bool, test: Path | None, **options: Any) -> None:
    """Rank a table's features, and write the working.

    FILE is a table with a header: xlsx, xls, xlsb, ods, CSV or Parquet.
    """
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
    cls=Command,
    epilog='sheetgain check weather.xlsx --claim "gain(Outlook)=0.246"\nsheetgain check weather.xlsx claims.csv\n'
    "sheetgain check weather.gain.xlsx    (built with --answers, then filled in)",
)
@click.argument("file", type=Path)
@click.argument("claims", type=Path, required=False)
@option("--claim", multiple=True, metavar="TEXT", help="One claim. May be repeated.")
@library_options(without="answers")
@OUTPUT
@JSON
@FORCE
def check(
    file: Path,
    claims: Path | None,
    claim: tuple[str, ...],
    output: Path | None,
    json: bool,
    force: bool,
    **options: Any,
) -> None:
    """Find the first wrong step of a hand calculation.

    FILE is the data. CLAIMS is a table with the columns node, feature, branch, quantity and claimed.
    """
    from sheetgain.cli import terminal

    checked = sheetgain.check(file, claims, claim=claim, **options)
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
    sys.exit(0 if checked.passed else 1)


@app.command(cls=Command, epilog="sheetgain audit weather.gain.xlsx --source weather.xlsx")
@click.argument("workbook", type=Path)
@option("--source", type=Path, metavar="FILE", help="Confirm that the Data sheet matches this file.")
@JSON
@LANG
def audit(workbook: Path, source: Path | None, json: bool, lang: str | None) -> None:
    """List what has been changed in one of our workbooks."""
    from sheetgain.cli import terminal

    findings = sheetgain.audit(workbook, source=source, lang=lang)
    with speaking(lang):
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
    sys.exit(1 if findings else 0)


@app.command(
    cls=Command,
    epilog="sheetgain exercise weather.xlsx -o week3 --copies 30 --seed 1\n"
    "sheetgain exercise weather.xlsx -o week3 --roster names.txt --given counts",
)
@click.argument("file", type=Path)
@option("-o", "--output", type=Path, required=True, metavar="DIR", help="The folder to write to.")
@option("--copies", type=int, metavar="N", help="How many different copies. Default: 1.")
@option("--roster", metavar="FILE", help="A file of names, or names with commas: a copy for each.")
@option("--given", default="nothing", metavar="nothing|counts", help="What is filled in already. Default: nothing.")
@option("--decimals", default=3, metavar="N", help="The decimals that answers need. Default: 3.")
@option("--rows", type=int, metavar="N", help="Rows in each copy. Default: as in the table, up to 100.")
@option("--practice", is_flag=True, help="Add instant feedback and hints. The file then holds the answers.")
@library_options(without="answers")
@FORCE
def exercise(file: Path, output: Path, **options: Any) -> None:
    """Write an exercise for each student, and the keys."""
    from sheetgain.cli import terminal

    made = sheetgain.exercise(file, output, **options)
    with speaking(options["lang"]):
        terminal.out(*(clean(str(path)) for path in made["files"]))
        terminal.notes(say("cli.note", note=note) for note in made["notes"])
        terminal.notes([say("cli.exercises", count=len(made["files"]), keys=clean(str(output / "keys")))])


@app.command(cls=Command, epilog="sheetgain grade week3 handed-in/")
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("submissions", type=Path, nargs=-1, required=True, metavar="SUBMISSION...")
@OUTPUT
@JSON
@FORCE
@LANG
def grade(
    folder: Path, submissions: tuple[Path, ...], output: Path | None, json: bool, force: bool, lang: str | None
) -> None:
    """Mark submissions, and write a gradebook and feedback.

    DIR is the folder that `exercise` wrote. A SUBMISSION is a file, or a folder of them.
    """
    from sheetgain.cli import terminal

    output = output or Path("gradebook.xlsx")
    marked = sheetgain.grade(folder, submissions, output, lang=lang, force=force)
    with speaking(lang):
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


@app.command(cls=Command, epilog="sheetgain template calculator --lang zh")
@click.argument("name")
@OUTPUT
@FORCE
@LANG
def template(name: str, output: Path | None, force: bool, lang: str | None) -> None:
    """Write a workbook that needs no Python.

    NAME is calculator, counts or claims.
    """
    from sheetgain.cli import terminal

    output = output or Path(f"{name.lower()}.xlsx")
    sheetgain.template(name, output, lang=lang, force=force)
    with speaking(lang):
        terminal.notes([say("cli.wrote", file=clean(str(output)))])
