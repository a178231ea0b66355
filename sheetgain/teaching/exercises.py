"""Making a class's exercises and their keys."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sheetgain import progress
from sheetgain.analysis.result import Result, analyse
from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.columns import spelling
from sheetgain.reading.dataset import Dataset
from sheetgain.reading.sources import FilePath, open_table
from sheetgain.reading.table import join
from sheetgain.teaching.copies import copies
from sheetgain.teaching.handout import Task, asked, handout
from sheetgain.text import clean, is_called
from sheetgain.wording import say
from sheetgain.workbook.build import describe, finish
from sheetgain.workbook.grid import TooBig
from sheetgain.workbook.layout import lay_out
from sheetgain.workbook.returned import Returned
from sheetgain.workbook.saving import check_output, make_folder, save

KEYS = "keys"
MOST_COPIES, MOST_ROWS, USUAL_ROWS = 2000, 2000, 100


def read_roster(path: FilePath) -> list[str]:
    """The column headed Name, or else every row, whole."""
    table = open_table(path, Options(), fixed=True)
    columns = join(list(table.chunks))
    rows = [list(map(spelling, column.cells)) for column in columns]
    named = [cells for name, cells in zip(table.names, rows, strict=True) if is_called(name, "column.student")]
    lines = named[0] if named else [" ".join(cells) for cells in [[c.name for c in columns], *zip(*rows, strict=True)]]
    return [clean(line) for line in lines if line.strip()]


def write_exercises(
    dataset: Dataset,
    options: Options,
    folder: Path,
    students: Sequence[str | None],
    task: Task,
    rows: int | None,
    inputs: Sequence[Path],
    *,
    force: bool,
) -> list[Path]:
    """A student with no name is known by number. Nothing is written unless everything can be."""
    rows = rows or min(dataset.rows.size, USUAL_ROWS)
    analyse(dataset, options)  # so that a fault in the options is named, and not taken for bad luck in the draws
    digits = max(2, len(str(len(students))))
    numbers = [f"{i + 1:0{digits}}" for i in range(len(students))]
    paths = [
        folder / f"{number}-{file_name(name)}.xlsx" if name else folder / f"exercise-{number}.xlsx"
        for number, name in zip(numbers, students, strict=True)
    ]
    files: dict[Path, bytes] = {}
    drawn = copies(dataset, options, len(students), rows)
    for path, number, name, result in zip(paths, numbers, students, list(drawn), strict=True):
        progress.report("progress.copies", len(files) / 2 / len(students))
        with progress.quiet():
            student = f"{name} ({number})" if name and students.count(name) > 1 else name or number
            identity, files[path], files[folder / KEYS / path.name] = _pair(result, replace(task, student=student))
        key = folder / KEYS / path.name
        # The old key may be all that can mark what was handed out.
        if not force and key.is_file() and Returned.open(key).record.get("id") != identity:
            raise InputError(say("error.other_keys", folder=clean(str(folder))))
    make_folder(folder / KEYS)
    for path in files:
        check_output(path, inputs, force=force)
    for path, data in files.items():
        save(data, path)
    return paths


def file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text).strip("_")[:50] or "student"


def _pair(result: Result, task: Task) -> tuple[str, bytes, bytes]:
    """An exercise's identity, the student's file and the key."""
    layout = lay_out(result, handout=True)
    if not layout.page.counter.data:
        raise InputError(say("error.exercise_size"))
    record = describe(layout.page, "key")
    seed = json.dumps([record["data"]["marks"], record["options"], task.student, task.given, task.decimals])
    identity = hashlib.sha256(seed.encode()).hexdigest()[:16]
    record |= {
        "id": identity,
        "student": task.student,
        "decimals": task.decimals,
        "asked": [placed.cell.address for placed in asked(layout, task).values()],
        "paths": [[node.name, cell.address] for node, cell in layout.paths.items()],
    }
    try:
        student = handout(layout, task)
    except TooBig:
        raise InputError(say("error.exercise_size")) from None
    headers = student.sheet("working").entries.items()
    record["landmarks"] = [[row, col, e.value] for (row, col), e in headers if "header" in e.look and not col]
    own = {"kind": "exercise", "id": identity, "options": {"lang": result.options.lang}, "data": None}
    return identity, finish(student, own), finish(layout.book, record)
