"""Marking submissions against their keys."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sheetgain import progress
from sheetgain.analysis.model import Figure
from sheetgain.analysis.model import Path as Conditions
from sheetgain.analysis.result import analyse
from sheetgain.checking.claims import Claim, conditions_in
from sheetgain.checking.subjects import Spot, Subject, Subjects
from sheetgain.checking.verdicts import Judged, judge
from sheetgain.errors import InputError
from sheetgain.reading.columns import spelling
from sheetgain.reading.sources import as_spreadsheet
from sheetgain.teaching.exercises import KEYS
from sheetgain.text import clean
from sheetgain.wording import language, listed, say
from sheetgain.workbook.grid import Cell
from sheetgain.workbook.loading import reload
from sheetgain.workbook.returned import Returned


@dataclass(frozen=True)
class Mark:
    """One cell, worth one mark. A carried mistake earns it: the slip it follows from has been paid for."""

    cell: str
    step: str  # a quantity, or "path"
    title: str
    verdict: str  # as `check` gives them, or "blank"
    typed: str = ""
    exact: str = ""
    explanation: str = ""
    causes: tuple[str, ...] = ()

    @property
    def earned(self) -> bool:
        return self.verdict not in ("wrong", "blank")


@dataclass
class Submission:
    file: Path
    student: str | None = None
    marks: list[Mark] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    data_changed: bool = False

    @property
    def score(self) -> float | None:
        """From 0 to 1, or None if the file could not be marked."""
        return sum(mark.earned for mark in self.marks) / len(self.marks) if self.marks else None

    @property
    def steps(self) -> dict[str, float]:
        asked, earned = Counter(m.step for m in self.marks), Counter(m.step for m in self.marks if m.earned)
        return {step: earned[step] / count for step, count in asked.items()}


class Key:
    def __init__(self, workbook: Returned) -> None:
        self.workbook, self.record = workbook, workbook.record

    @cached_property
    def subjects(self) -> Subjects:
        if self.workbook.data_changes():
            raise InputError(say("error.key_changed", file=self.workbook.name))
        with language(self.record["options"]["lang"]):  # pooled values are named in the key's language
            return Subjects(analyse(*reload(self.workbook, {})))

    def mark(self, handed_in: Returned) -> list[Mark]:
        asked, subjects = set(self.record["asked"]), self.subjects
        figures = {name: placed.cell for name, placed in self.workbook.figures.items() if placed.cell.address in asked}

        def typed(cell: Cell) -> str:
            return spelling(handed_in.value(cell))

        sheet = next(iter(figures.values())).sheet
        if handed_in.has_moved(sheet, self.record["landmarks"]):
            raise InputError(say("error.moved", file=handed_in.name))

        # Students take the nodes in their own order, so each section is marked at the path that it states.
        stated = {tuple(name): Cell.at(address) for name, address in self.record["paths"]}
        paths = {name: self._path(typed(cell)) for name, cell in stated.items()}
        spots: dict[tuple[str, ...], Spot | None] = {(): subjects.spot(())}
        for name, path in paths.items():
            own = subjects.spot(path or subjects.path(name))
            spots[name] = None if own in spots.values() else own  # the same node twice earns nothing more

        blank, claims, cells = [], [], []
        for name, cell in figures.items():
            spot = spots[name.node]
            subject = self._subject(name)
            subject = subject.moved_to(spot) if spot and spot is not subject.spot else subject
            split = subject.split
            if split and (
                split.feature not in subject.spot.splitter.still_open(subject.spot.path)
                or (subject.branch or 0) >= len(split.branches)
            ):
                continue
            if spot and (text := typed(cell)):
                claims.append((subject, text))
                cells.append(cell)
            elif not _may_stay_blank(subject):
                blank.append(
                    (
                        cell,
                        Mark(cell.address, subject.quantity, str(subject), "blank", exact=subject.shown(subject.exact)),
                    )
                )
        judged = judge(claims, self.record["decimals"])
        marks = blank + [(cell, _mark(cell, claim)) for cell, claim in zip(cells, judged, strict=True)]
        for name, cell in stated.items():
            verdict = self._path_verdict(paths[name] if spots[name] else None, judged) if typed(cell) else "blank"
            marks.append(
                (cell, Mark(cell.address, "path", say("quantity.path"), verdict, typed(cell), "; ".join(name)))
            )
        return [mark for _, mark in sorted(marks, key=lambda pair: pair[0])]

    def _subject(self, name: Figure) -> Subject:
        return self.subjects.of(
            Claim("", name.quantity, "", name.node, name.feature or "", name.branch or "", name.label or "")
        )

    def _path(self, text: str) -> Conditions | None:
        try:
            return self.subjects.path(conditions_in(text))
        except InputError:
            return None

    def _path_verdict(self, path: Conditions | None, judged: list[Judged]) -> str:
        if not path:
            return "wrong"

        def reached(steps: Conditions) -> list[list[int]]:
            """Only the path's own columns decide which rows it leads to, so their codes tell the rows."""
            return [self.subjects.spot(steps).rows[step.column.name][:].tolist() for step in steps]

        for name, _ in self.record["paths"]:
            right = self.subjects.path(tuple(name))
            if [step.column for step in right] == [step.column for step in path] and reached(right) == reached(path):
                return "right"
        features = self.subjects.features
        slips = [
            c
            for c in judged
            if not c.passes and c.typed and path[: len(c.subject.spot.path)] == c.subject.spot.path != path
        ]
        for slip in slips:
            step = path[len(slip.subject.spot.path)]
            chose = slip.subject.quantity == "winner" and slip.typed and features[int(slip.typed.value)] is step.column
            if chose or (slip.subject.quantity == "threshold" and slip.typed and slip.typed.value == step.value):
                return "carried"
        return "wrong"


def _may_stay_blank(subject: Subject) -> bool:
    """A count of 0, or the line of a branch with no rows."""
    return (subject.quantity == "count" and not subject.exact) or (
        subject.split is not None and not subject.counts.any()
    )


def _mark(cell: Cell, claim: Judged) -> Mark:
    subject, causes = claim.subject, tuple(dict.fromkeys(cause.name for cause in claim.causes))
    exact = subject.shown(subject.exact)
    return Mark(
        cell.address, subject.quantity, str(subject), claim.verdict, claim.text, exact, claim.explanation, causes
    )


def read_keys(folder: Path) -> dict[str, Key]:
    keys = {}
    for path in sorted((folder / KEYS if (folder / KEYS).is_dir() else folder).glob("[!~.]*.xlsx")):
        if (workbook := Returned.find(path)) and workbook.record["kind"] == "key":
            keys[workbook.record["id"]] = Key(workbook)
    if not keys:
        raise InputError(say("error.no_keys", folder=clean(str(folder))))
    return keys


def mark_all(keys: dict[str, Key], files: Sequence[Path]) -> list[Submission]:
    submissions: list[Submission] = []
    owners: dict[Key, list[Submission]] = {}
    for path in files:
        progress.report("progress.marking", len(submissions) / len(files))
        submission = Submission(path)
        submissions.append(submission)
        try:
            key, handed_in = _match(keys, path)
            submission.student, submission.marks = key.record["student"], key.mark(handed_in)
            owners.setdefault(key, []).append(submission)
            if changes := _changes(handed_in):
                submission.data_changed = True
                submission.remarks.append(say("grade.data_changed", cells=listed(changes, 5)))
        except InputError as error:
            submission.remarks.append(str(error))
        except Exception as error:  # whatever one file holds, the rest of the class must be marked
            submission.remarks.append(say("error.unreadable", file=clean(path.name), detail=clean(repr(error))))
    for same in owners.values():
        for submission in same if len(same) > 1 else ():
            submission.remarks.append(
                say("grade.duplicate", files=listed(clean(s.file.name) for s in same if s is not submission))
            )
    return submissions


def _changes(handed_in: Returned) -> list[str]:
    try:
        return [address for _, address, _ in handed_in.data_changes()]
    except InputError:  # the sheet is gone, or empty
        return [handed_in.record["data"]["sheet"]]


def _match(keys: dict[str, Key], path: Path) -> tuple[Key, Returned]:
    """By the identity on the Record sheet or, if that has been deleted, by the data."""
    book = as_spreadsheet(path)
    own = Returned.find(path, book)
    if book and not own:
        for key in keys.values():
            if not _changes(handed_in := Returned(path, book, key.record)):
                return key, handed_in
    if not own or own.record["kind"] != "exercise":
        raise InputError(say("grade.not_an_exercise"))
    if own.record["id"] not in keys:
        raise InputError(say("grade.no_key"))
    key = keys[own.record["id"]]
    return key, Returned(path, own.book, key.record)
