"""The outcome of checking claims, and its workbook."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sheetgain.analysis.model import Path
from sheetgain.analysis.result import Result
from sheetgain.checking.claims import Claim
from sheetgain.checking.subjects import Subject, Subjects
from sheetgain.checking.verdicts import Judged, as_typed, judge
from sheetgain.errors import InputError
from sheetgain.text import pick
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.features import write_chi_square, write_feature
from sheetgain.workbook.grid import Span, Value, quoted
from sheetgain.workbook.layout import Layout, lay_out
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.node import write_classes, write_node, write_path
from sheetgain.workbook.page import Page, Place, path_text

MOST_CLAIMS = 10_000


@dataclass(frozen=True)
class Report:
    result: Result
    claims: list[Judged]

    @classmethod
    def on(cls, result: Result, claims: Sequence[Claim]) -> "Report":
        if not 0 < len(claims) <= MOST_CLAIMS:
            raise InputError(say("error.many_claims", limit=MOST_CLAIMS) if claims else say("error.no_claims"))
        subjects = Subjects(result)
        resolved = []
        for claim in claims:
            try:
                subject = subjects.of(claim)
                if subject.quantity == "winner":
                    pick(claim.claimed, subjects.names, "word.feature")
                if as_typed(subject, claim.claimed) is None:
                    raise InputError(say("error.claimed", value=brief(claim.claimed)))
            except InputError as error:
                raise InputError(f"{claim.place}: {error}") from None
            resolved.append((subject, claim.claimed))
        return cls(result, judge(resolved))

    @property
    def first_wrong(self) -> Judged | None:
        return min(
            (claim for claim in self.claims if claim.verdict == "wrong"), key=lambda claim: claim.step, default=None
        )

    @property
    def headline(self) -> str:
        if not (first := self.first_wrong):
            return say("check.all_pass", count=len(self.claims))
        exact = first.subject.shown(first.subject.exact)
        return say("check.first_wrong", step=first.subject, claimed=brief(first.text), exact=brief(exact))

    def layout(self) -> Layout:
        """The usual working, with more of it where a claim needs that, and the claims beside it."""
        subjects = [claim.subject for claim in self.claims]
        needed = {subject.split.feature for subject in subjects if subject.split}
        needed |= {step.column for subject in subjects for step in subject.spot.path}
        needed |= {
            s.feature
            for subject in subjects
            if subject.quantity == "winner" and subject.spot.path
            for s in subject.spot.node.splits
        }
        result = replace(
            self.result, splitter=replace(self.result.splitter, options=replace(self.result.options, answers=True))
        )
        return lay_out(result, self._add_to, tuple(needed))

    def _add_to(self, page: Page) -> None:
        places: dict[tuple[Path, bool], Place] = {}
        for claim in sorted(self.claims, key=lambda claim: (claim.subject.spot.bare.name, claim.step[1:])):
            subject = claim.subject
            has_cell = subject.quantity == "gain_ratio" or not math.isnan(subject.exact)
            if has_cell and subject.figure not in page.ledger.figures:
                _write_working(page, subject, places)
        self._write_claims(page)

    def _write_claims(self, page: Page) -> None:
        sheet = page.sheet.book.sheet("claims")
        sheet.line(say("check.title"), "title")
        sheet.widths |= {0: 30, 4: 70}
        first = self.first_wrong
        for text, look in [(self.headline, "prose bold"), *([(first.explanation, "prose")] if first else [])]:
            sheet.merged(0, 4, text, look)
            sheet.row += 1
        sheet.row += 1
        sheet.headers([say(f"check.{key}") for key in ("step", "claimed", "exact", "verdict", "explanation")])
        top = sheet.cell(3)
        for claim in self.claims:
            subject, placed = claim.subject, page.ledger.figures.get(claim.subject.figure)
            value, number = _as_cell(claim)
            sheet.put(0, str(subject), "label")
            typed = sheet.put(1, value, "input", number)
            verdict = say(f"verdict.{claim.verdict}")
            if placed:
                shown = "" if subject.quantity in ("count", "rows", "threshold") else DECIMALS
                exact = sheet.formula(2, f"{placed.cell}", "cell", number or shown, subject.shown(subject.exact))
                # Python's verdict holds while the claim and the figure are those it judged.
                judged = [sheet.put(col, v, "python", number) for col, v in ((6, value), (7, placed.value))]
                same = ",".join(formulas.same(*pair) for pair in zip((typed, exact), judged, strict=True))
                live = f"IF(AND({same}),{quoted(verdict)},{formulas.answer_verdict(typed, exact)})"
                page.ledger.note(None, verdict, sheet.formula(3, live, "verdict", sample=verdict))
                sheet.link(5, say("sheet.working"), placed.cell, "verdict underlined")
                if placed.answer:
                    page.sheet.put(placed.answer, value, "input", number)
                    other = formulas.answer_verdict(placed.answer, placed.cell)
                    beside = f'IF(AND({formulas.same(placed.answer, typed)},{typed}<>""),{sheet.cell(3)},{other})'
                    page.sheet.formula(placed.answer.moved(right=1), beside, "verdict", sample=verdict)
            else:
                sheet.put(2, subject.shown(subject.exact), "python")
                sheet.put(3, verdict, "verdict")
            sheet.put(4, claim.explanation, "label")
            sheet.row += 1
        for col, key in ((6, "check.judged_claim"), (7, "check.judged_exact")):
            sheet.put(top._replace(col=col).moved(-1), say(key), "header")
        sheet.highlights.append((Span(top, sheet.cell(3, -1)), "verdict"))


def _as_cell(claim: Judged) -> tuple[Value, str]:
    subject, value = claim.subject, claim.typed.value if claim.typed else math.nan
    if subject.quantity == "winner" or math.isnan(value):
        return subject.shown(value), ""
    return value, subject.split.feature.date_format if subject.quantity == "threshold" and subject.split else ""


def _write_working(page: Page, subject: Subject, places: dict[tuple[Path, bool], Place]) -> None:
    """Blocks for a node, a cut or a measure that the method itself had no use for."""
    spot, quantity, options = subject.spot, subject.quantity, page.result.options
    gini = (
        quantity.startswith("gini")
        if quantity not in ("count", "rows", "weight", "threshold", "winner")
        else options.gini
    )
    key = (spot.path, gini)
    if quantity == "winner" or key not in places:
        page.sheet.heading(say("check.more_working", path=brief(path_text(spot.path), 70)), "chapter")
    if quantity == "winner":
        places[key] = write_node(page, spot.node, write_path(page, spot.path), spot.splitter.features).place
        return
    ratio = not gini and (options.ratio or quantity in ("split_info", "gain_ratio"))
    quantities = (
        ["gini_index", "gini_decrease"]
        if gini
        else ["conditional_entropy", "gain", *["split_info", "gain_ratio"] * ratio]
    )
    style = replace(
        page.style, gini=gini, ratio=ratio, whole_numbers=page.style.whole_numbers and not (spot.counts % 1).any()
    )
    page = replace(page, style=style, quantities=quantities, candidates=page.candidates * (quantity == "threshold"))
    if key not in places:
        places[key] = write_classes(page, spot.bare, write_path(page, spot.path))
    if subject.split:
        worked = write_feature(page, places[key], subject.split, best=subject.is_best)
        if quantity == "chi_square":
            write_chi_square(page, subject.figure, worked)
