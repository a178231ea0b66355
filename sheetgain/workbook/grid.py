"""A workbook before it is a file. Placing a cell returns its address, and formulas are built from addresses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from sheetgain.measures import Array
from sheetgain.reading.table import column_index, letter
from sheetgain.wording import say

# The first two are the formula engine's limits, and the last is Excel's.
MOST_FORMULAS, MOST_COLUMNS, FORMULA_LENGTH = 100_000, 256, 8192

Value = str | float | bool


class TooBig(Exception):
    """The layout needs more formulas or columns, or a longer formula, than a workbook can hold."""


class Formula(str):
    """Text to calculate, without its `=`. Any other string is written as text, whatever it looks like."""


class Cell(NamedTuple):
    """Counted from 0. In an f-string, `:$` fixes the whole address, and `:row` or `:col` that part of it."""

    sheet: str
    row: int
    col: int

    def __format__(self, spec: str) -> str:
        return f"{_column(self.sheet, self.col, spec)}{self.row + 1}"

    def local(self, spec: str = "") -> str:
        return f"{_column('', self.col, spec)}{self.row + 1}"

    @property
    def address(self) -> str:
        return f"{self.sheet}!{self.local()}"

    @classmethod
    def at(cls, address: str) -> "Cell":
        sheet, _, local = address.rpartition("!")
        letters = local.rstrip("0123456789")
        return cls(sheet, int(local[len(letters) :]) - 1, column_index(letters))

    def moved(self, down: int = 0, right: int = 0) -> "Cell":
        return Cell(self.sheet, self.row + down, self.col + right)


class Span(NamedTuple):
    first: Cell
    last: Cell

    def __format__(self, spec: str) -> str:
        """A single cell is written as one, which is how some programs would save it."""
        return f"{self.first:{spec}}" + f":{self.last.local(spec)}" * (self.first != self.last)

    @property
    def address(self) -> str:
        return f"{self.first.address}:{self.last.local()}"


def span(cells: Sequence[Cell]) -> Span:
    return Span(cells[0], cells[-1])


@cache
def _column(sheet: str, col: int, spec: str) -> str:
    """An address up to its row number."""
    return (sheet and _prefix(sheet)) + "$" * (spec in ("$", "col")) + letter(col) + "$" * (spec in ("$", "row"))


@cache
def _prefix(sheet: str) -> str:
    return f"{sheet}!" if re.fullmatch("[A-Za-z]+", sheet) else f"'{sheet}'!"


def quoted(text: str) -> str:
    """Our own wording inside a formula. Users' text never is."""
    return '"' + text.replace('"', '""') + '"'


def phrase(key: str, **parts: object) -> str:
    """A catalogue entry as a formula, with its placeholders filled by other formulas."""
    pieces = say(key, **{name: f"\0{name}\0" for name in parts}).split("\0")
    return "&".join(f"{parts[piece]}" if i % 2 else quoted(piece) for i, piece in enumerate(pieces) if piece)


class Entry(NamedTuple):
    value: Value | None
    look: str  # names from `looks`, separated by spaces
    number: str  # a number format
    sample: str  # what a formula is likely to show, so that its column can fit it


@dataclass(frozen=True)
class Series:
    categories: Span
    values: Span
    # Previews draw a chart from these, without calculating.
    shown_categories: Sequence[Any]
    shown_values: Sequence[float]
    name: Cell | None = None
    shown_name: str = ""


@dataclass(frozen=True)
class Chart:
    kind: str  # bar, line, scatter or curve
    at: Cell
    title: str
    series: Sequence[Series]
    rows: int = 15  # its height
    axis: str = ""  # the title of the horizontal axis
    number: str = ""  # and its number format


@dataclass(frozen=True)
class Bulk:
    """A long column below a header in the first row: values with a code per row, or one formula for every row."""

    values: Sequence[Value] = ()
    codes: Array | None = None
    pattern: str = ""  # with ROW for the row's number
    look: str = "data"
    number: str = ""


ROW = "\0"


@dataclass(eq=False)
class Sheet:
    book: "Book"
    name: str
    row: int = 0  # the next free row
    entries: dict[tuple[int, int], Entry] = field(default_factory=dict)
    merges: dict[tuple[int, int], int] = field(default_factory=dict)  # a cell's last column
    links: dict[tuple[int, int], Cell] = field(default_factory=dict)
    widths: dict[int, float] = field(default_factory=dict)  # the least that each column gets
    heights: dict[int, float] = field(default_factory=dict)
    highlights: list[tuple[Span, str]] = field(default_factory=list)
    validations: list[tuple[Span, dict[str, Any]]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    sections: list[int] = field(default_factory=list)  # rows where a printed page may begin
    frozen: tuple[int, int] = (0, 0)
    narrowest: float = 9.0
    printed_rows: int | None = None
    bulk: list[Bulk] = field(default_factory=list)
    bulk_rows: int = 0

    def cell(self, col: int, down: int = 0) -> Cell:
        """An address relative to the next free row."""
        return Cell(self.name, self.row + down, col)

    def put(self, at: Cell | int, value: Value | None, look: str = "", number: str = "", sample: str = "") -> Cell:
        """Place a value at a cell, or in a column of the next free row."""
        cell = self.cell(at) if isinstance(at, int) else at
        if cell.col >= MOST_COLUMNS:
            raise TooBig
        if isinstance(value, Formula):
            value = self.book.admit(value, self.name)
        self.entries[cell.row, cell.col] = Entry(value, look, number, sample)
        return cell

    def formula(self, at: Cell | int, text: str, look: str = "cell", number: str = "", sample: str = "") -> Cell:
        return self.put(at, Formula(text), look, number, sample)

    def link(self, at: Cell | int, text: str, target: Cell, look: str = "link") -> Cell:
        cell = self.put(at, text, look)
        self.links[cell.row, cell.col] = target
        return cell

    def merged(self, col: int, last: int, value: Value | None, look: str = "prose", sample: str = "") -> Cell:
        self.merges[self.row, col] = last
        return self.put(col, value, look, sample=sample)

    def line(self, text: str, look: str = "note") -> Cell:
        """A row of text that may run on across the columns."""
        cell = self.put(0, text, look)
        self.row += 1
        return cell

    def heading(self, text: str, look: str = "heading") -> Cell:
        self.row += bool(self.row)
        self.sections.append(self.row)
        return self.line(text, look)

    def headers(self, texts: Sequence[Value | None], start: int = 0, look: str = "header") -> list[Cell]:
        cells = [self.put(start + i, text, look) for i, text in enumerate(texts)]
        self.row += 1
        return cells


@dataclass(eq=False)
class Book:
    sheets: dict[str, Sheet] = field(default_factory=dict)  # by the catalogue's key for the name
    names: dict[str, Cell] = field(default_factory=dict)
    expected: dict[Cell, Value] = field(default_factory=dict)  # what Python says these formulas must give
    stand_ins: dict[Cell, str] = field(default_factory=dict)  # what an exercise shows where a cell would tell
    formulas: int = 0

    def sheet(self, key: str) -> Sheet:
        if key not in self.sheets:
            self.sheets[key] = Sheet(self, say(f"sheet.{key}"))
        return self.sheets[key]

    def admit(self, text: str, sheet: str, copies: int = 1) -> Formula:
        """Count a formula against the budget, and drop its own sheet's name from it."""
        text = text.replace(_prefix(sheet), "")
        self.formulas += copies
        if self.formulas > MOST_FORMULAS or len(text) >= FORMULA_LENGTH:
            raise TooBig
        return Formula(text)
