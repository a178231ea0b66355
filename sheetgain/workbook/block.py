"""The one block layout: a count table with a line per branch, and the steps that follow from it.

It serves every node, measure, exercise and template, and knows nothing of where its counts come from.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sheetgain.analysis.model import Figure
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.grid import Cell, Formula, Sheet, Span, Value, phrase, span
from sheetgain.workbook.ledger import Ledger
from sheetgain.workbook.looks import DECIMALS

# Side steps, which `check` does not judge.
_NOT_ASKED = {"self_information", "known_share", "average_gain", "degrees_of_freedom", "p_value"}


@dataclass(frozen=True)
class Style:
    """Which columns a block has."""

    gini: bool = False
    ratio: bool = False
    smoothed: bool = False
    weighted: bool = False
    whole_numbers: bool = True
    answers: bool = False
    handout: bool = False  # an exercise is cut from it, so its shape must not tell the answers
    slots: bool = False  # a template, whose unused lines and classes stay blank

    @property
    def impurity(self) -> str:
        return "gini" if self.gini else "entropy"

    @property
    def remainder(self) -> str:
        return "gini_index" if self.gini else "conditional_entropy"

    @property
    def decrease(self) -> str:
        return "gini_decrease" if self.gini else "gain"

    @property
    def count_format(self) -> str:
        return "General" if self.whole_numbers else "0.000"

    def fractions(self, counts: Sequence[Cell], rows: Cell) -> list[tuple[str, str]]:
        """Each class's share, as a numerator and a denominator."""
        if self.smoothed:
            return [formulas.smoothed(count, f"{rows:col}", len(counts)) for count in counts]
        return [(f"{count}", f"{rows:col}") for count in counts]


class Label(NamedTuple):
    value: Value | None
    number: str = ""
    sample: str = ""
    look: str = "label"


class Line(NamedTuple):
    label: Cell
    counts: list[Cell]
    rows: Cell
    weight: Cell
    split_term: Cell
    shares: list[Cell]
    impurity: Cell


class Block:
    def __init__(self, sheet: Sheet, style: Style, classes: Sequence[Label], ledger: Ledger | None) -> None:
        self.sheet, self.style, self.classes, self.ledger = sheet, style, classes, ledger
        k = len(classes)
        self.rows_col, self.weight_col, self.split_col = k + 1, k + 2, k + 3
        self.share_col = k + 3 + style.ratio
        self.figure_col = self.share_col + 2 * k
        self.answer_col = self.figure_col + (3 if ledger else 1)
        self.written_col = self.answer_col + 2 * style.answers
        self.headers: list[Cell] = []

    def header(self, corner: Label) -> None:
        sheet, style = self.sheet, self.style
        sheet.put(0, corner.value, "header left", corner.number, corner.sample)
        self.headers = [sheet.put(c, v.value, "header", v.number, v.sample) for c, v in enumerate(self.classes, 1)]
        titles: list[Value] = [say("block.weighted_rows" if style.weighted else "block.rows")]
        titles += [say("block.weight"), *[say("block.split_term")] * style.ratio]
        for key in ("block.share", "block.square" if style.gini else "block.term"):
            for cell, label in zip(self.headers, self.classes, strict=True):
                live = Formula(self._guarded(cell, phrase(key, label=f"LEFT({cell},20)")))
                titles.append(live if style.slots else say(key, label=brief(label.sample, 20)))
        titles.append(say(f"quantity.{style.impurity}"))
        for col, title in enumerate(titles, self.rows_col):
            sheet.put(col, title, "header", sample="−p·log p\n(Yes)" * isinstance(title, Formula))
        asides = [say("block.python"), say("block.check")] * bool(self.ledger)
        asides += [say("block.your_value"), say("block.your_verdict")] * style.answers
        sheet.headers(asides, self.figure_col + 1, "header aside")

    def line(
        self,
        label: Label,
        counts: Sequence[Value | None],
        whole: str | None,
        split_whole: str | None = None,
        *,
        look: str = "cell counted",
        impure: bool = True,
        splits: bool = True,
    ) -> Line:
        """One branch. Its weight is its share of `whole`, and its split term its share of `split_whole`."""
        sheet, style = self.sheet, self.style
        name = sheet.put(0, label.value, label.look, label.number, label.sample)
        cells = [sheet.put(c, count, look, style.count_format) for c, count in enumerate(counts, 1)]
        rows = self._sum(self.rows_col, span(cells), "cell", style.count_format)
        weight, split_term = sheet.cell(self.weight_col), sheet.cell(self.split_col)
        for col in range(self.weight_col, self.share_col):
            sheet.put(col, "–", "cell")
        if whole:
            self._step(weight, rows, formulas.share(rows, whole))
        if style.ratio and whole and splits:
            apart = split_whole and formulas.entropy_of([(rows, split_whole)])
            self._step(split_term, rows, apart or formulas.entropy_term(weight))
        shares = [sheet.cell(self.share_col + i) for i in range(len(cells))]
        impurity = sheet.cell(self.figure_col)
        if impure:
            fractions = style.fractions(cells, rows)
            terms = [share.moved(right=len(cells)) for share in shares]
            for count, fraction, share, term in zip(cells, fractions, shares, terms, strict=True):
                self._step(share, count, formulas.share(*fraction))
                self._step(term, share, formulas.gini_term(share) if style.gini else formulas.entropy_term(share))
            self._step(impurity, rows, formulas.gini(span(terms)) if style.gini else f"SUM({span(terms)})", "cell bold")
            fractions = [(self.number(a), b) for a, b in fractions]
            written = formulas.written_impurity(fractions, style.gini, style.whole_numbers and not style.smoothed)
            self._written(rows, written, "x" * min(len(cells), formulas.CLASSES_WRITTEN) * (12 if style.gini else 21))
        sheet.row += 1
        return Line(name, cells, rows, weight, split_term, shares, impurity)

    def total_rows(self, lines: int) -> str:
        """Where the total will be, once that many lines are written."""
        return f"{self.sheet.cell(self.rows_col, lines):$}"

    def total(self, lines: Sequence[Line], expected: Cell | None = None) -> Line:
        """The sums of the lines. They must make the `expected` rows, and a weight of 1."""
        sheet = self.sheet
        name = sheet.put(0, say("word.total"), "label total")

        def down(col: int, number: str) -> Cell:
            column = Span(lines[0].label._replace(col=col), lines[-1].label._replace(col=col))
            return self._sum(col, column, "cell total", number)

        *counts, rows = (down(col, self.style.count_format) for col in range(1, self.rows_col + 1))
        weight = down(self.weight_col, DECIMALS)
        if self.ledger and expected:
            sheet.merges[sheet.row, self.split_col] = self.figure_col + 1
            sheet.put(self.split_col, say("block.adds_up"), "name aside right")
            self.ledger.verdict(sheet, sheet.cell(self.figure_col + 2), formulas.adds_up(rows, expected, weight))
        sheet.row += 1
        return Line(name, counts, rows, weight, weight, [], weight)

    def step(
        self,
        title: Value,
        formula: Value,
        written: str = "",
        *,
        needs: Cell | None = None,
        last: bool = False,
        number: str = DECIMALS,
        sample: str = "",
    ) -> Cell:
        """A line with one figure, under the impurities. `needs` is a cell that is blank where a slot is unused."""
        sheet, emphasis = self.sheet, " result" * last
        for col in range(self.figure_col):
            sheet.put(col, None if col else title, "step" + emphasis)
        if isinstance(formula, str) and needs:
            formula = self._guarded(needs, formula)
        value = Formula(formula) if isinstance(formula, str) else formula
        cell = sheet.put(self.figure_col, value, "cell bold" + emphasis, number, sample)
        if written:
            self._written(needs, written, "x" * min(len(written) // 3, 70))
        sheet.row += 1
        return cell

    def check(self, cell: Cell, value: float, name: Figure, number: str = DECIMALS, *, asked: bool = True) -> None:
        """Python's value and the verdict beside a figure, and a place for the reader's own."""
        assert self.ledger
        self.ledger.check(self.sheet, cell, value, name.quantity, name, number)
        if asked:
            self.ask(cell, name, number if number != DECIMALS else "")

    def ask(self, cell: Cell, name: Figure, number: str = "") -> None:
        if (
            self.style.answers
            and self.ledger
            and name.quantity not in _NOT_ASKED
            and self.ledger.figures[name].cell == cell
        ):
            answer = self.sheet.put(cell._replace(col=self.answer_col), None, "input", number)
            self.sheet.formula(answer.moved(right=1), formulas.answer_verdict(answer, cell), "verdict", sample="x" * 11)
            self.ledger.figures[name].answer = answer

    def remainder(self, title: Value, lines: Sequence[Line], total: Line, *, last: bool = False) -> Cell:
        formula = formulas.remainder(span([line.weight for line in lines]), span([line.impurity for line in lines]))
        branches = [(self.number(f"{line.rows}"), line.impurity) for line in lines]
        written = formulas.written_remainder(branches, total.rows, self.style.whole_numbers)
        return self.step(title, formula, written, needs=total.rows, last=last)

    def decrease(self, title: Value, parent: Cell, remainder: Cell, known: Cell | None = None, *, last: bool) -> Cell:
        parts = (f"{parent:$}", remainder, known)
        return self.step(
            title, formulas.decrease(*parts), formulas.written_decrease(*parts), needs=remainder, last=last
        )

    def split_info(self, title: Value, lines: Sequence[Line], total: Line, missing: Line | None = None) -> Cell:
        formula = f"SUM({span([line.split_term for line in lines])})" + (f"+{missing.split_term}" if missing else "")
        whole = f"({total.rows}+{missing.rows})" if missing else f"{total.rows}"
        fractions = [(self.number(f"{line.rows}"), whole) for line in [*lines, *([missing] if missing else [])]]
        return self.step(
            title, formula, formulas.written_impurity(fractions, False, self.style.whole_numbers), needs=total.rows
        )

    def gain_ratio(self, title: Value, gain: Cell, split_info: Cell) -> Cell:
        written = formulas.written_quotient(gain, split_info)
        return self.step(
            title, formulas.gain_ratio(gain, split_info), written, needs=gain, last=True, sample="undefined"
        )

    def number(self, cell: str) -> str:
        """An unused slot is text, which Excel holds to be greater than any number."""
        return f"N({cell})" if self.style.slots else cell

    def _guarded(self, needs: Cell | None, formula: str) -> str:
        return f'IF({needs}="","",{formula})' if self.style.slots and needs else formula

    def _step(self, cell: Cell, needs: Cell, formula: str, look: str = "cell") -> None:
        self.sheet.formula(cell, self._guarded(needs, formula), look, DECIMALS)

    def _sum(self, col: int, cells: Span, look: str, number: str) -> Cell:
        formula = f'IF(COUNT({cells})=0,"",SUM({cells}))' if self.style.slots else f"SUM({cells})"
        return self.sheet.formula(col, formula, look, number)

    def _written(self, needs: Cell | None, formula: str, sample: str) -> None:
        self.sheet.formula(self.written_col, self._guarded(needs, formula), "written aside", sample=sample)
