"""The Checks sheet: what Python saw beside what the workbook holds now, and the status that follows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sheetgain.analysis.model import Figure
from sheetgain.measures import Array
from sheetgain.reading.table import letter
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.grid import Book, Cell, Sheet, Span, Value, quoted
from sheetgain.workbook.looks import DECIMALS, RIGHT

REBUILD, EDITED, FAILED, NOW, BUILT = range(1, 6)  # the columns
STATES = ("pass", "edited", "rebuild", "failed")

IN_UNITS = {"entropy", "conditional_entropy", "gain", "split_info", "self_information", "average_gain"}
_UNBOUNDED = {"threshold", "chi_square"}
_MAY_BE_TEXT = {"gain_ratio", "self_information", "rule_accuracy"}


@dataclass
class Placed:
    """Where a figure stands, with Python's value of it."""

    value: Value
    cell: Cell
    check: Cell | None = None
    answer: Cell | None = None


class Ledger:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.figures: dict[Figure, Placed] = {}
        self.partial = False  # whether some working is not shown, so that any edit may have changed the result
        self._verdicts: dict[tuple[Sheet, int], list[Cell]] = defaultdict(list)
        self._copies: list[str] = []
        self.sheet = sheet = book.sheet("checks")
        sheet.line(say("checks.title"), "title")
        sheet.line(say("checks.about"))
        sheet.put(0, say("checks.state"), "label bold")
        self.state, self.status = sheet.cell(1), sheet.cell(2)
        sheet.row += 1
        sheet.put(0, say("checks.rescale"), "label")
        book.names["Rescale"] = sheet.cell(1)
        sheet.row += 2
        sheet.headers([say(f"checks.{name}") for name in ("what", "rebuild", "edited", "failed", "now", "built")])
        sheet.put(0, say("word.total"), "label total bold")
        self._totals = sheet.cell(0)
        book.names["Edited"] = sheet.cell(EDITED)
        sheet.row += 1
        sheet.frozen = (sheet.row, 0)

    def note(self, name: Figure | None, value: Value, cell: Cell, check: Cell | None = None) -> None:
        """Record what a formula must give, and under which name it is known."""
        self.book.expected[cell] = value
        if name and name not in self.figures:
            self.figures[name] = Placed(value, cell, check)

    def check(
        self, sheet: Sheet, cell: Cell, value: float, quantity: str, name: Figure | None = None, number: str = DECIMALS
    ) -> Cell:
        """Put Python's value and a live verdict in the two cells to the right of a figure."""
        shown: Value = say("word.undefined") if math.isnan(value) else float(value)
        python = sheet.put(cell.moved(right=1), shown, "python", number)
        traits = {"in_units": IN_UNITS, "unbounded": _UNBOUNDED, "may_be_text": _MAY_BE_TEXT}
        verdict = formulas.verdict(cell, python, **{trait: quantity in names for trait, names in traits.items()})
        self.verdict(sheet, cell.moved(right=2), verdict)
        self.note(name, shown, cell, python)
        return python

    def verdict(self, sheet: Sheet, cell: Cell, formula: str) -> None:
        self._verdicts[sheet, cell.col].append(sheet.formula(cell, formula, "verdict aside"))
        self.book.expected[cell] = RIGHT

    def counts(self, title: str, cells: Span, python: Array, uncounted: Sequence[object] = ()) -> Cell:
        """Watch a table of counts. `uncounted` is the rows there are and the rows that it counted."""
        sheet = self.sheet
        sheet.put(0, brief(title, 120), "label")
        first = sheet.cell(BUILT)
        for r, line in enumerate(python.tolist()):
            for c, count in enumerate(line):
                last = sheet.put(first.moved(r, c), count, "python")
                self.book.expected[cells.first.moved(r, c)] = count
        built = Span(first, last)
        sheet.formula(EDITED, f"IF(SUMXMY2({cells},{built})>(Tolerance*SUM({built}))^2,1,0)")
        if uncounted:
            self._uncounted(*uncounted)
        sheet.row += len(python)
        return first

    def uncounted(self, title: str, present: object, counted: object) -> None:
        self.sheet.put(0, title, "label")
        self._uncounted(present, counted)
        self.sheet.row += 1

    def _uncounted(self, present: object, counted: object) -> None:
        now = self.sheet.formula(NOW, f"{present}-{counted}", number="0.00")
        self.sheet.formula(REBUILD, f"IF(ABS({now})>Tolerance*{counted},{now},0)")

    def watch(self, column: int, title: str, formula: object, built: float, slack: float = 0.0) -> None:
        """Raise the state of a column when a formula no longer gives what it did."""
        sheet = self.sheet
        sheet.put(0, title, "label")
        now, python = sheet.formula(NOW, f"{formula}"), sheet.put(BUILT, built, "python")
        differs = f"ABS({now}-{python})>{slack:.1E}" if slack else f"{now}<>{python}"
        sheet.formula(column, f"IF({differs},1,0)")
        sheet.row += 1

    def copy(self, cell: Cell, original: object) -> None:
        """Watch a cell that, while the inputs stand, only repeats another."""
        self._copies.append(f"{cell}={original}")

    def close(self, built_base: str) -> None:
        sheet = self.sheet
        sheet.formula(self.book.names["Rescale"], f"LOG(LogBase,{built_base})")
        for (owner, col), cells in self._verdicts.items():
            top, bottom = min(cells), max(cells)
            owner.highlights.append((Span(top, bottom), "verdict"))
            # A user's label may be a tick too.
            ticks = sum(e.value == RIGHT for r in range(top.row, bottom.row) if (e := owner.entries.get((r, col))))
            title = say("checks.ticks", sheet=owner.name, column=letter(col))
            self.watch(FAILED, title, f'COUNTIF({Span(top, bottom)},"{RIGHT}")', len(cells) + ticks)
        for first in range(0, len(self._copies), 100):
            self.watch(FAILED, say("checks.copies"), f"IF(AND({','.join(self._copies[first : first + 100])}),0,1)", 0)
        if self.partial:
            sheet.put(0, say("checks.partial"), "label")
            sheet.formula(REBUILD, "Edited")
            sheet.row += 1
        rebuild, edited, failed = (self._totals.moved(right=col) for col in (REBUILD, EDITED, FAILED))
        below = {total: Span(total.moved(1), sheet.cell(total.col, -1)) for total in (rebuild, edited, failed)}
        for total, cells_below in below.items():
            sheet.formula(total, f"SUM({cells_below})", "cell total bold")
        # Counting more rows than there are is no edit of the data: a count was typed over.
        over, under = (f'COUNTIF({below[rebuild]},"{sign}0")>0' for sign in "<>")
        state = f"IF({under},3,IF({over},4,IF({edited}>0,2,IF({failed}>0,4,1))))"
        sheet.formula(self.state, f"IF(ISERROR({rebuild}+{edited}+{failed}),4,{state})")
        sheet.formula(self.status, self.wording("status"), "text bold")
        self.book.expected[self.status] = say("status.pass")

    def wording(self, section: str) -> str:
        """The formula for the present state's entry in a section of the catalogue."""
        return f"CHOOSE({self.state:$},{','.join(quoted(say(f'{section}.{state}')) for state in STATES)})"

    def head(self, sheet: Sheet, title: str, frozen_columns: int = 0) -> None:
        """A sheet's title and the status, which stay in sight."""
        sheet.line(title, "title")
        self.show_status(sheet, 3)
        sheet.frozen = (sheet.row, frozen_columns)

    def show_status(self, sheet: Sheet, last: int) -> Cell:
        """The status, from the second column of the next row to `last`."""
        sheet.put(0, say("summary.status"), "name aside")
        sheet.merges[sheet.row, 1] = last
        cell = sheet.formula(1, f"{self.status:$}", "prose bold aside")
        sheet.highlights.append((Span(cell, cell), "status"))
        sheet.row += 1
        return cell
