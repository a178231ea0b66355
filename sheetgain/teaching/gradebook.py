"""The gradebook, and a sheet of feedback for each student."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sheetgain.checking.claims import QUANTITIES
from sheetgain.teaching.exercises import file_name
from sheetgain.teaching.marking import Submission
from sheetgain.text import clean
from sheetgain.wording import brief, say
from sheetgain.workbook.build import finish
from sheetgain.workbook.grid import Book, Sheet, Span
from sheetgain.workbook.looks import PERCENT
from sheetgain.workbook.saving import check_output, make_folder, save

_RECORD = {"kind": "marks", "data": None}


def write_gradebook(submissions: Sequence[Submission], absent: Sequence[str], path: Path, *, force: bool) -> None:
    """The feedback goes into a folder beside the gradebook."""
    folder = path.with_name(f"{path.stem}-feedback")
    files = {path: finish(_gradebook(submissions, absent), _RECORD)}
    for submission in submissions:
        if submission.marks:
            name, copy = file_name(submission.student or ""), 1
            while (target := folder / f"{name}{f'-{copy}' * (copy > 1)}.xlsx") in files:
                copy += 1
            files[target] = finish(_feedback(submission), _RECORD)
    inputs = [submission.file for submission in submissions]
    check_output(path, inputs, force=force)
    make_folder(folder)
    for target in list(files)[1:]:
        check_output(target, inputs if target.exists() else (), force=force)
    for target, data in files.items():
        save(data, target)


def _gradebook(submissions: Sequence[Submission], absent: Sequence[str]) -> Book:
    book = Book()
    sheet = book.sheet("marks")
    sheet.line(say("grade.title"), "title")
    sheet.line(say("grade.about"))
    steps = [step for step in (*QUANTITIES, "path") if any(step in submission.steps for submission in submissions)]
    titles = [
        say("grade.student"),
        say("source.file"),
        say("grade.score"),
        *(say(f"quantity.{step}") for step in steps),
    ]
    sheet.headers([*titles, say("grade.remarks")])
    sheet.frozen, sheet.widths[len(titles)] = (sheet.row, 1), 50
    top = sheet.row
    for submission in submissions:
        sheet.put(0, submission.student, "label")
        sheet.put(1, clean(submission.file.name), "label")
        for col, score in enumerate([submission.score, *map(submission.steps.get, steps)], 2):
            sheet.put(col, score, "cell" + " bold" * (col == 2), PERCENT)
        sheet.put(len(titles), " ".join(submission.remarks), "label")
        sheet.row += 1
    if steps:
        sheet.put(0, say("grade.average"), "label total")
        sheet.put(1, None, "label total")
        for col in range(2, len(titles)):
            sheet.formula(
                col, f"AVERAGE({Span(sheet.cell(col, top - sheet.row), sheet.cell(col, -1))})", "cell total", PERCENT
            )
        sheet.row += 1
    if absent:
        sheet.heading(say("grade.absent"))
    for student in absent:
        sheet.line(student, "label")
    _mistakes(book.sheet("mistakes"), submissions)
    return book


def _mistakes(sheet: Sheet, submissions: Sequence[Submission]) -> None:
    sheet.line(say("grade.mistakes"), "title")
    sheet.line(say("grade.mistakes_about"))
    sheet.headers([say("check.step"), say("grade.cause"), say("grade.students")])
    made = Counter(
        mistake
        for submission in submissions
        for mistake in dict.fromkeys(
            (m.step, (*m.causes, "unknown")[0]) for m in submission.marks if m.verdict == "wrong"
        )
    )
    for (step, cause), students in made.most_common():
        sheet.put(0, say(f"quantity.{step}"), "label")
        sheet.put(1, say(f"mistake.{cause}"), "label")
        sheet.put(2, students, "cell")
        sheet.row += 1


def _feedback(submission: Submission) -> Book:
    book = Book()
    sheet = book.sheet("feedback")
    marks = submission.marks
    sheet.line(say("grade.feedback", student=brief(submission.student, 60)), "title")
    sheet.line(
        say("grade.earned", earned=sum(mark.earned for mark in marks), asked=len(marks), score=submission.score),
        "heading",
    )
    sheet.widths[5] = 70
    if submission.data_changed:  # the other remarks name other students' files
        sheet.line(submission.remarks[0])
    sheet.row += 1
    if remarked := [mark for mark in marks if mark.verdict not in ("right", "rounding")]:
        sheet.headers(
            [
                say(key)
                for key in (
                    "grade.cell",
                    "check.step",
                    "grade.answer",
                    "check.exact",
                    "check.verdict",
                    "check.explanation",
                )
            ]
        )
        sheet.highlights.append((Span(sheet.cell(4), sheet.cell(4, len(remarked))), "verdict"))
    for mark in remarked:
        texts = (
            mark.cell.rpartition("!")[2],
            mark.title,
            brief(mark.typed, 200),
            mark.exact,
            say(f"verdict.{mark.verdict}"),
            mark.explanation,
        )
        sheet.headers(texts, look="label")
    return book
