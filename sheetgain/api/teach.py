"""`exercise`, `grade` and `template`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sheetgain.api.analysis import Output, deliver, paths_among
from sheetgain.errors import InputError
from sheetgain.options import Options, flag, speaking
from sheetgain.reading.sources import FilePath, Source
from sheetgain.teaching import exercises
from sheetgain.teaching.gradebook import write_gradebook
from sheetgain.teaching.handout import Task
from sheetgain.teaching.marking import mark_all, read_keys
from sheetgain.teaching.templates import TEMPLATES
from sheetgain.text import clean, pick, split_list
from sheetgain.wording import language, say
from sheetgain.workbook.build import finish
from sheetgain.workbook.loading import load
from sheetgain.workbook.saving import check_output


def exercise(
    source: Source,
    output: FilePath,
    *,
    copies: int | None = None,
    roster: FilePath | Iterable[str] | None = None,
    given: str = "nothing",
    decimals: int = 3,
    rows: int | None = None,
    practice: bool = False,
    force: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Write a workbook per student into the folder `output`, and their keys into its `keys`.

    Returns the students' `files`, and the `notes` on how the source was read.
    `roster` is a file of names, or the names. `options` are those of `analyze`, `seed` among them.
    """
    dataset, settings = load(source, {**options, "answers": False}, keep_rows=True)
    with language(settings.lang):
        students: list[str | None] = [None] * min(1 if copies is None else copies, exercises.MOST_COPIES + 1)
        if roster is not None:
            students = [*_names(roster)]
            if copies not in (None, len(students)):
                raise InputError(say("error.contradiction", option="--copies", other="--roster"))
        bounds = {"copies": (len(students), 1, exercises.MOST_COPIES), "decimals": (decimals, 2, 6)}
        for name, (value, least, most) in (
            bounds | {"rows": (4 if rows is None else rows, 4, exercises.MOST_ROWS)}
        ).items():
            if not least <= value <= most:
                raise InputError(say("error.between", option=flag(name), value=value, least=least, most=most))
        choices = ("nothing", "counts")
        task = Task("", choices[pick(given, choices, "word.value")], decimals, practice)
        inputs = paths_among(source, roster)
        files = exercises.write_exercises(dataset, settings, Path(output), students, task, rows, inputs, force=force)
    return {"files": files, "notes": list(dataset.notes)}


def _names(roster: FilePath | Iterable[str]) -> list[str]:
    if isinstance(roster, str) and len(split_list(roster)) > 1 and not os.path.lexists(roster):
        roster = split_list(roster)
    return exercises.read_roster(roster) if isinstance(roster, str | os.PathLike) else [clean(str(n)) for n in roster]


def grade(
    folder: FilePath,
    submissions: FilePath | Iterable[FilePath],
    output: FilePath | None = None,
    *,
    lang: str | None = None,
    force: bool = False,
) -> list[dict[str, Any]]:
    """Mark submissions, which are files or folders of them, against the keys that `exercise` wrote in `folder`.

    Each result has its `file`, `student`, `score` from 0 to 1 (None if it could not be marked), `steps` and
    `remarks`. With `output`, also write the gradebook there, and a folder of feedback beside it.
    """
    with speaking(lang):
        keys = read_keys(Path(folder))
    given = [Path(path) for path in ([submissions] if isinstance(submissions, str | os.PathLike) else submissions)]
    own = output and Path(output).resolve()
    files = [
        file
        for path in given
        for file in (
            sorted(f for f in path.glob("[!~.]*") if f.is_file() and f.resolve() != own) if path.is_dir() else [path]
        )
    ]
    with speaking(lang or next(iter(keys.values())).record["options"]["lang"]):
        marked = mark_all(keys, files)
        if output is not None:
            present = {submission.student for submission in marked}
            absent = [key.record["student"] for key in keys.values() if key.record["student"] not in present]
            write_gradebook(marked, absent, Path(output), force=force)
    return [
        {
            "file": str(s.file),
            "student": s.student,
            "score": s.score,
            "steps": s.steps,
            "data_changed": s.data_changed,
            "remarks": s.remarks,
        }
        for s in marked
    ]


def template(name: str, output: Output, *, lang: str | None = None, force: bool = False) -> None:
    """Write a workbook that needs no Python: `calculator`, `counts` or `claims`."""
    lang = Options.given({"lang": lang}).lang
    with language(lang):
        make = list(TEMPLATES.values())[pick(name, list(TEMPLATES), "word.template")]
        if isinstance(output, str | os.PathLike):
            check_output(Path(output), (), force=force)
        book, record = make()
        deliver(finish(book, record | {"options": {"lang": lang}}), output)
