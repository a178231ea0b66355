"""A feature's candidate splits, one to a line: its cuts, or each value against the rest."""

from dataclasses import replace

from sheetgain.analysis.model import Candidates, Condition, Figure, Split
from sheetgain.analysis.splitter import crowded
from sheetgain.reading.numbers import show_number
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.block import Label, Line
from sheetgain.workbook.data import TooManyRows
from sheetgain.workbook.fitting import date_sample
from sheetgain.workbook.grid import Cell, Chart, Formula, Series, Span, Value, span
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.page import Page, Place, class_labels, signed
from sheetgain.workbook.scopes import both

BEST = "◄"
CHART_ROWS = 13
# LibreOffice holds numbers this close, relative to their size, to be equal.
_INDISTINCT = 4e-15


class CandidateTable:
    """Reserves its rows first, and is filled after the best candidate's block, to which it refers."""

    def __init__(self, page: Page, place: Place, split: Split, listed: Candidates) -> None:
        self.page, self.place, self.split, self.listed = page, place, split, listed
        sheet = page.sheet
        self.numeric = listed.neighbours is not None
        kind = "cuts" if self.numeric else "values"
        self.size = len(listed.values)
        complete = self.size == listed.total
        sheet.line(say(f"candidates.{kind}{'' if complete else '_some'}", shown=self.size, total=listed.total))
        self.classes = page.result.dataset.target.size
        self.top = sheet.cell(0, 2)
        self.count_col = 3 if self.numeric else 1
        sheet.row += self.size + 2
        self.best = sheet.cell(1)
        sheet.row += 2
        self.chart = (
            sheet.cell(0) if self.numeric and not (place.name or page.style.handout) and self.size > 1 else None
        )
        if self.chart:
            sheet.sections.append(sheet.row)
            sheet.row += CHART_ROWS + 1
        sheet.sections.append(sheet.row)

    def column(self, col: int) -> Span:
        return Span(self.top.moved(0, col), self.top.moved(self.size - 1, col))

    def chosen(self, col: int) -> Formula:
        return Formula(formulas.nth(self.column(col), f"{self.best:$}"))

    def label(self, side: int) -> Label:
        """The live label of one side of the best candidate."""
        condition = self.split.branches[side]
        sign = (("≤ ", "> ") if self.numeric else ("", "≠ "))[side]
        return Label(self.chosen(0), signed(sign, condition.column), sign + condition.operand)

    def counts(self, side: int) -> list[Value]:
        return [self.chosen(self.count_col + side * self.classes + c) for c in range(self.classes)]

    def fill(
        self, parent: Cell, known_share: Cell | None, extra: Line | None, unknown: Line | None, total: Cell
    ) -> None:
        """`extra` is a third branch that every candidate has, and `unknown` counts in the split information."""
        page, listed, style, sheet, k = self.page, self.listed, self.page.style, self.page.sheet, self.classes
        scored = [style.remainder, *(q for q in page.quantities if q not in (style.remainder, "gini_decrease"))]
        scored = scored[:2] if style.handout else scored  # all that choosing a cut takes
        checked = scored if style.gini else scored[1:]
        headers = self._headers(scored, checked)
        score_cells: list[Cell] = []
        lefts: list[Cell] = []
        for i in range(self.size):
            start = self.top.moved(i)
            sides = self._candidate(start, i)
            name = Figure(self.place.name, self.split.feature.name, sides[0].branch, "")
            branches: list[tuple[formulas.Part, formulas.Part]] = []
            for side, condition in enumerate(sides):
                scope = both(self.place.scope, page.passing(condition, start))
                texts = page.counter.counts(
                    scope, headers[side], self.place.title(condition), listed.scores.table[i, side]
                )
                first = self.count_col + side * k
                counts = [
                    sheet.formula(start.moved(0, first + c), text, "cell counted", style.count_format)
                    for c, text in enumerate(texts)
                ]
                rows = sheet.formula(
                    start.moved(0, self.count_col + 2 * k + side), f"SUM({span(counts)})", "cell", style.count_format
                )
                impurity = (formulas.gini_of if style.gini else formulas.entropy_of)(style.fractions(counts, rows))
                branches.append((rows, sheet.formula(rows.moved(right=2), impurity, "cell", DECIMALS)))
                lefts += [rows] * (not side)
            branches += [(f"{extra.rows:$}", f"{extra.impurity:$}")] if extra else []
            sizes = [rows for rows, _ in branches] + ([f"{unknown.rows:$}"] if unknown else [])
            whole = "(" + "+".join(f"{size}" for size in sizes) + ")"

            at = start.moved(0, self.count_col + 2 * k + 4)
            cells: dict[str, Cell] = {}
            for quantity in scored:
                if quantity == style.remainder:
                    formula = formulas.remainder_of(branches)
                elif quantity == "gain":
                    formula = formulas.decrease(
                        f"{parent:$}", cells[style.remainder], known_share and f"{known_share:$}"
                    )
                elif quantity == "split_info":
                    formula = formulas.entropy_of([(size, whole) for size in sizes])
                else:
                    assert quantity == "gain_ratio"
                    formula = formulas.gain_ratio(cells["gain"], cells["split_info"])
                cells[quantity] = sheet.formula(at, formula, "cell" + " bold" * (quantity == checked[0]), DECIMALS)
                value = float(getattr(listed.scores, quantity)[i])
                if quantity in checked:
                    page.ledger.check(sheet, at, value, quantity, name._replace(quantity=quantity))
                else:
                    page.ledger.note(name._replace(quantity=quantity), value, at)
                at = at.moved(right=3 if quantity in checked else 1)
            score_cells.append(cells[checked[0]])

        scores, marks = span(score_cells), self.column(at.col)
        for cell in score_cells:
            mark = f'IF({formulas.is_best(cell, scores, style.gini)},"{BEST}","")'
            sheet.formula(cell._replace(col=at.col), mark, "verdict bold aside")
        sheet.put(self.best.moved(right=-1), say("candidates.best"), "label aside")
        sheet.formula(self.best, formulas.place_of(f'"{BEST}"', marks), "cell aside")
        page.ledger.note(None, listed.best + 1, self.best)

        complete = self.size == listed.total and not page.result.options.min_samples_leaf
        # Below the root, an edit can move a row with a new number into the node.
        page.ledger.partial |= not complete or (self.numeric and bool(self.place.name))
        every_value = complete and not self.numeric and page.counter.data
        uncounted = (total, f"SUM({span(lefts)})") if every_value else ()
        count_cells = Span(self.top.moved(0, self.count_col), self.top.moved(self.size - 1, self.count_col + 2 * k - 1))
        python = listed.scores.table[:, :2].reshape(self.size, -1)
        page.ledger.counts(self.place.title(self.split.feature.name), count_cells, python, uncounted)
        if self.chart:
            series = Series(self.column(0), scores, listed.values.tolist(), getattr(listed.scores, checked[0]).tolist())
            title = say("candidates.chart", quantity=say(f"quantity.{checked[0]}"))
            number = self.split.feature.date_format
            sheet.charts.append(
                Chart("scatter", self.chart, title, [series], CHART_ROWS, say("candidates.cut"), number)
            )

    def _candidate(self, start: Cell, i: int) -> tuple[Condition, Condition]:
        """Write what names a candidate, and return the conditions of its two sides."""
        sheet, value = self.page.sheet, float(self.listed.values[i])
        left, right = (
            replace(branch, value=value if self.numeric else int(value)) for branch in self.split.branches[:2]
        )
        if self.listed.neighbours is None:
            label = self.page.label(left)
            sheet.put(start, label.value, "label", label.number, label.sample)
            return left, right
        pair = self.listed.neighbours[i : i + 1]
        if self.page.counter.data and crowded(pair, _INDISTINCT)[0]:
            raise TooManyRows
        number = left.column.date_format
        low, high = (sheet.put(start.moved(0, c), float(n), "cell", number) for c, n in enumerate(pair[0], 1))
        sample = date_sample(number) or show_number(value)[:12]
        sheet.formula(start, f"{low}" if crowded(pair)[0] else f"({low}+{high})/2", "label", number, sample)
        self.page.ledger.note(None, value, start)
        return left, right

    def _headers(self, scored: list[str], checked: list[str]) -> list[list[Cell]]:
        """Two rows: the sides over their classes. Returns each side's class labels."""
        page, sheet = self.page, self.page.sheet
        upper, lower = self.top.moved(-2), self.top.moved(-1)
        sides = [say(f"candidates.{key}") for key in (("below", "above") if self.numeric else ("value", "rest"))]
        names = [say(f"candidates.{key}") for key in ("cut", "lower", "upper")]
        for col, text in enumerate(names if self.numeric else [brief(self.split.feature.name)]):
            sheet.put(lower.moved(0, col), text, "header" + " left" * (not col))
        groups = [(side, class_labels(page.result)) for side in sides]
        rows = say("block.weighted_rows" if page.style.weighted else "block.rows")
        groups += [(title, [Label(side) for side in sides]) for title in (rows, say(f"quantity.{page.style.impurity}"))]
        col, cells = self.count_col, []
        for title, labels in groups:
            sheet.merges[upper.row, col] = col + len(labels) - 1
            sheet.put(upper.moved(0, col), title, "header")
            cells.append(
                [
                    sheet.put(lower.moved(0, col + c), v.value, "header", v.number, v.sample)
                    for c, v in enumerate(labels)
                ]
            )
            col += len(labels)
        for quantity in scored:
            sheet.put(lower.moved(0, col), say(f"quantity.{quantity}").replace(" ", "\n", 1), "header")
            for key in ("block.python", "block.check") * (quantity in checked):
                col += 1
                sheet.put(lower.moved(0, col), say(key), "header aside")
            col += 1
        sheet.put(lower.moved(0, col), say("candidates.best_mark"), "header aside")
        return cells[:2]
