"""What the parts of a sheet of working share, and how a condition is shown."""

from dataclasses import dataclass

from sheetgain.analysis.grouping import Grouped
from sheetgain.analysis.model import Condition
from sheetgain.analysis.result import Result
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.wording import brief, say
from sheetgain.workbook.block import Block, Label, Style
from sheetgain.workbook.counting import Counter
from sheetgain.workbook.grid import Cell, Formula, Sheet, quoted
from sheetgain.workbook.ledger import Ledger
from sheetgain.workbook.scopes import Scope

SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", ">": ">", "<": "<", "=": "="}


@dataclass(frozen=True)
class Page:
    sheet: Sheet
    result: Result
    counter: Counter
    style: Style
    quantities: list[str]  # the steps to show for each feature
    candidates: int  # the most to list for a feature

    @property
    def ledger(self) -> Ledger:
        return self.counter.ledger

    def block(self) -> Block:
        return Block(self.sheet, self.style, class_labels(self.result), self.ledger)

    def label(self, condition: Condition) -> Label:
        """A branch as its line shows it. The cell holds just the label or number, for formulas to count by."""
        feature, code = condition.column, int(condition.value)
        sign = "" if condition.operator == "=" else SIGNS[condition.operator] + " "
        shown = sign + condition.operand
        if condition.compares:
            return Label(condition.value, signed(sign, feature), shown)
        if code == MISSING:
            return Label(shown)
        if isinstance(feature, Grouped) and feature.edges:
            edges = self.counter.settings.edges[feature.name]
            return Label(shown if feature.source.date_format else _bin(sign, edges, code), sample=shown)
        if isinstance(feature.cells[code], bool) and sign:
            return Label(shown)  # no number format applies to a boolean
        return Label(feature.cells[code], signed(sign, feature), shown)

    def passing(self, condition: Condition, cell: Cell, spec: str = "col") -> Scope:
        """The rows that pass a condition whose `label` is in the cell."""
        value = self.label(condition).value
        holds_it = condition.compares or (
            condition.value != MISSING and value is condition.column.cells[int(condition.value)]
        )
        return self.counter.passing(condition, f"{cell:{spec}}" if holds_it else None)


@dataclass(frozen=True)
class Place:
    """A node, as the blocks under it need it."""

    name: tuple[str, ...]
    scope: Scope
    rows: Cell
    impurity: Cell

    def title(self, *more: object) -> str:
        return title_of(*self.name, *more)


def title_of(*steps: object) -> str:
    """Names some rows by their conditions. Bare counts are shared between sheets by this name."""
    return "; ".join(map(str, steps)) or say("block.all_rows")


def class_labels(result: Result) -> list[Label]:
    target = result.dataset.target
    return [Label(cell, target.date_format, text) for cell, text in zip(target.cells, target.labels, strict=True)]


def signed(sign: str, column: Column) -> str:
    """The number format that shows a sign before a column's label or number."""
    if not sign:
        return column.date_format
    if column.date_format:
        return f'"{sign}"{column.date_format.split(";")[0]}'
    return f'"{sign}"General;"{sign}"-General;"{sign}"General;"{sign}"@'


def condition_text(condition: Condition, most: int = 40) -> str:
    return f"{brief(condition.column.name, most)} {SIGNS[condition.operator]} {brief(condition.operand, most)}"


def path_text(path: tuple[Condition, ...]) -> str:
    return say("word.and").join(map(condition_text, path)) or say("block.all_rows")


def _bin(sign: str, edges: list[Cell], code: int) -> Formula:
    low = f"{edges[code - 1]:$}" if code else '"−∞"'
    high = f'{edges[code]:$}&"]"' if code < len(edges) else '"∞)"'
    return Formula(f'{quoted(sign + "(")}&{low}&", "&{high}')
