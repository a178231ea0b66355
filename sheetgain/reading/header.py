"""Finding the header of a table among titles, notes and units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from sheetgain.errors import InputError
from sheetgain.reading import limits
from sheetgain.reading.columns import NO_NUMBER, spelling
from sheetgain.reading.dates import parse_date
from sheetgain.reading.numbers import parse_number
from sheetgain.reading.table import Grid, RawColumn, column_index, is_blank, letter
from sheetgain.text import fold, narrow
from sheetgain.wording import brief, listed, say

# How many rows are looked at, and in how many of them the header may lie.
HEAD, LEAD = 200, 50


@dataclass(frozen=True)
class Area:
    """Rows and columns counted from 0, the last ones included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "Area":
        found = re.fullmatch(r"([A-Z]{1,3})(\d*):([A-Z]{1,3})(\d*)", narrow(text).upper().replace("$", ""))
        if found:
            top, bottom = int(found[2] or 1) - 1, int(found[4] or 2**40) - 1
            left, right = column_index(found[1]), column_index(found[3])
            if 0 <= top <= bottom and left <= right:
                return cls(top, left, bottom, right)
        raise InputError(say("error.range", value=brief(narrow(text))))

    def __str__(self) -> str:
        return f"{letter(self.left)}{self.top + 1}:{letter(self.right)}{self.bottom + 1}"


@dataclass(frozen=True)
class Header:
    top: int  # its first row
    body: int  # the row after its last
    names: dict[int, str]  # by column; a name may be blank or repeated
    notes: tuple[str, ...] = ()
    sure: bool = True  # False if nothing below it looks like data, as on a sheet of notes

    @classmethod
    def of(cls, grid: Grid, area: Area) -> "Header":
        """The header of an area that the user or an Excel Table names: its first row."""
        row = grid[area.top] if area.top < len(grid) else []
        columns = range(area.left, min(area.right + 1, max(map(len, grid[area.top : area.top + HEAD]), default=0)))
        return cls(area.top, area.top + 1, {c: spelling(row[c]) if c < len(row) else "" for c in columns})

    def columns(self, rows: Sequence[Sequence[Any]], first: int) -> list[RawColumn]:
        """The table's columns in rows of equal length, of which the first has the index `first`."""
        numbers = np.arange(first + 1, first + 1 + len(rows))
        cells = list(zip(*rows, strict=True))
        return [RawColumn.of(name, letter(c), cells[c] if rows else (), numbers) for c, name in self.names.items()]


@lru_cache(4096, typed=True)
def is_word(cell: Any) -> bool:
    """Text that is no number, date or mark for a missing value."""
    if not isinstance(cell, str):
        return False
    text = narrow(cell)
    if not any(map(str.isdigit, text)):
        return bool(text) and text.casefold() not in NO_NUMBER
    return parse_number(text) is None and parse_number(text, "comma") is None and parse_date(text) is None


def find_header(grid: Grid) -> Header | None:
    """Of the rows down to the first full one, that with the most names: words that their column does not repeat."""
    start = next((r for r, row in enumerate(grid) if not all(map(is_blank, row))), len(grid))
    width = max(map(len, grid[start : start + HEAD]), default=0)
    rows = [_Row(row) for row in grid[start : start + max(20, min(HEAD, 20_000 // max(width, 1)))]]
    heights = Counter(c for row in rows for c in row.cells)
    tallest = max(heights.values(), default=0)
    used = [c for c in range(width) if heights[c] * 4 > tallest]
    if len(used) < 2:
        used = [c for c in range(width) if heights[c] > 1]
    if len(used) < 2 and (not rows or len(rows[0].cells) < 2):
        return None

    lead: list[int] = []
    for r, row in enumerate(rows[:LEAD]):
        row.judge(rows[: max(r - 1, 0)] + rows[r + 1 :])  # the row above may be part of the same header
        if not row.cells or row.is_remark(rows[r + 1 :]):
            continue
        if row.is_data and len(row.cells.keys() & used) * 2 > len(used):
            if not any(len(rows[above].names) > (len(used) > 2) for above in lead):
                raise InputError(say("error.no_header", row=start + r + 1))
            break
        lead.append(r)
        # pandas and R leave the corner of a header blank.
        if row.cells.keys() >= set(used[1:]) and len(set(row.keys.values())) == len(row.keys):
            break
    if not lead:
        return None
    at = max(lead, key=lambda r: (len(rows[r].cells) * 2 >= len(used), rows[r].likeness, len(rows[r].cells)))

    top, last = at, at
    names = {c: spelling(cell) for c, cell in rows[at].cells.items()}
    if at + 1 in lead and rows[at + 1].completes(rows[at], used):
        last = at + 1
        names = _combined(rows[at], rows[last])
    elif at - 1 in lead and rows[at - 1].groups(rows[at]):
        top = at - 1
        names = _combined(rows[top], rows[at])
    notes = []
    if last > top:
        notes.append(say("note.two_row_header", first=start + top + 1, last=start + last + 1))
    if above := [start + r + 1 for r in range(top) if rows[r].cells]:
        notes.append(say("note.above", rows=listed(above)))
    if last + 1 < len(rows) and rows[last + 1].is_units(rows[last + 2 :]):
        last += 1
        notes.append(say("note.units", row=start + last + 1))

    body = [row for row in rows[last + 1 :] if row.cells]
    filled = Counter(c for row in body for c in row.cells)
    columns = [c for c in range(width) if c in names or filled[c] * 2 > len(body)]
    if beside := [letter(c) for c in sorted(filled) if c not in columns]:
        notes.append(say("note.beside", columns=listed(beside)))
    _refuse_neighbours(columns, names, body)
    return Header(
        start + top, start + last + 1, {c: names.get(c, "") for c in columns}, tuple(notes), _shows_data(body)
    )


def unique_names(names: Sequence[str], places: Sequence[str], notes: list[str]) -> list[str]:
    """A name for every column, different from all the others. `places` are the columns' letters or numbers."""
    if len(names) > limits.COLUMNS:
        raise InputError(say("error.too_wide", count=len(names), limit=limits.COLUMNS))
    given = set(names)
    taken: dict[str, None] = {}
    renamed = []
    for name, place in zip(names, places, strict=True):
        new = brief(name, 1000) or say("word.unnamed", place=place)
        while new in taken or (new != name and new in given):
            new = f"{new} ({place})"
        taken[new] = None
        if new != name:
            renamed.append(f"“{brief(new)}”")
    if renamed:
        notes.append(say("note.renamed", names=listed(renamed)))
    return list(taken)


class _Row:
    def __init__(self, row: Sequence[Any]) -> None:
        self.cells = {c: cell for c, cell in enumerate(row) if not is_blank(cell)}
        self.names: dict[int, str] = {}
        self.is_data = False

    @cached_property
    def keys(self) -> dict[int, Any]:
        return {c: _key(cell) for c, cell in self.cells.items()}

    def is_like(self, other: "_Row") -> bool:
        same = (_key(other.cells.get(c)) == key for c, key in self.keys.items())
        return len(self.cells) == len(other.cells) and all(same)

    def judge(self, others: list["_Row"]) -> None:
        """Find the row's names, and whether it is data: mostly numbers and repeated labels, its last cell included."""
        self.names = {}
        unlike = [row for row in others if not self.is_like(row)]
        if all(map(is_word, self.cells.values())) and len(others) - len(unlike) <= 1 + len(others) // 10:
            others = unlike  # a header may be repeated now and then
        column: list[Any] = []
        for c, cell in self.cells.items():
            column = [row.cells[c] for row in others if c in row.cells]
            if is_word(cell) and cell not in column:
                self.names[c] = self.keys[c]
        # A header may have years for names, but then it ends in something that the classes below do not repeat.
        ends_in_a_name = bool(self.keys) and (c in self.names or (cell not in column and _repeats(column)))
        self.is_data = len(self.names) * 2 < len(self.cells) and not ends_in_a_name
        self.is_data = self.is_data and not any(_mostly_numbers(c, others) for c in self.names)

    @property
    def likeness(self) -> int:
        """How much like a header it is."""
        return len(set(self.names.values())) - sum(not is_word(cell) for cell in self.cells.values())

    def is_remark(self, below: list["_Row"]) -> bool:
        """A title or a line like `Source: …`, which can fill as many cells as the header below it."""
        texts = [narrow(spelling(cell)) for cell in self.cells.values()]
        filled = [r for r, row in enumerate(below) if row.cells]
        labelled = ":" in texts[0] or texts[0].startswith("# ")
        if len(filled) < 3:
            return False
        # Commas in an unquoted title cut it into more cells than the table has.
        overhangs = filled[0] > 0 and len(texts) > max(len(row.cells) for row in below)
        if len(texts) > 2 and not labelled and not overhangs:
            return False
        if labelled and len(texts) < len(below[filled[-1]].cells):
            return True
        after = below[filled[0]]
        after.judge(below[filled[0] + 1 :])
        heads = len(after.names) == len(after.cells) > 1 and _shows_data(below[filled[0] + 1 :])
        sentence = all(" " in text for text in texts) and not re.search(r"\d", "".join(after.names.values()))
        return heads and (labelled or filled[0] > 0 or sentence or not all(map(is_word, texts)))

    def completes(self, upper: "_Row", used: list[int]) -> bool:
        """Whether this is the lower row of a header, naming the columns under a group."""
        gaps = set(used) - upper.cells.keys()
        return (
            len(self.names) == len(self.cells) > 1 and bool(gaps) and all({c - 1, c} <= self.cells.keys() for c in gaps)
        )

    def groups(self, lower: "_Row") -> bool:
        """Whether this is the upper row of a header: it shares or supplies a name, or tells repeated ones apart."""
        shared = any(lower.keys.get(c, key) == key for c, key in self.keys.items())
        return len(self.cells) > 1 and (shared or len(set(lower.keys.values())) < len(lower.keys))

    def is_units(self, below: list["_Row"]) -> bool:
        """No number and no label of the data, but words over numbers, or everything in brackets."""
        self.judge(below)
        others = [cell for c, cell in self.cells.items() if c not in self.names]
        if not self.cells or not below or any(fold(spelling(cell)) not in NO_NUMBER for cell in others):
            return False
        bare = {c: key for c, key in self.names.items() if key[:1] + key[-1:] not in ("()", "[]")}
        over_numbers = [c for c, key in bare.items() if _mostly_numbers(c, below) and not re.match("[<>]?[0-9]", key)]
        # Not one word over numbers beside a class that happens to be rare: that is a row of data.
        if len(over_numbers) == len(bare) or len(over_numbers) > 1:
            return True
        # A second line of names goes too: three new words at once, where labels otherwise repeat.
        return len(below) >= 8 and sum(_repeats([row.cells.get(c) for row in below]) for c in list(bare)[:50]) >= 3


def _key(cell: Any) -> Any:
    return fold(cell) if isinstance(cell, str) else cell


def _mostly_numbers(c: int, rows: list[_Row]) -> bool:
    column = [row.cells[c] for row in rows[:20] if c in row.cells]
    return sum(not is_word(cell) for cell in column) * 2 > len(column)


def _repeats(column: list[Any]) -> bool:
    return len(set(column)) * 4 <= len(column) * 3


def _shows_data(rows: list[_Row]) -> bool:
    """Whether some column holds numbers or repeats its labels, as notes do not."""
    first = sorted({c for row in rows for c in row.cells})[:50]
    columns = {c: [_key(row.cells[c]) for row in rows if c in row.cells] for c in first}
    return any(_repeats(column) or _mostly_numbers(c, rows) for c, column in columns.items())


def _combined(upper: _Row, lower: _Row) -> dict[int, str]:
    """The lower names, with the group's name where there is none or they repeat."""
    repeats = Counter(lower.keys.values())
    names, group = {}, ""
    for c in sorted(upper.cells.keys() | lower.cells.keys()):
        group = spelling(upper.cells.get(c, group))
        name = spelling(lower.cells.get(c, group))
        names[c] = f"{group} {name}".strip() if c in lower.keys and repeats[lower.keys[c]] > 1 else name
    return names


def _refuse_neighbours(columns: list[int], names: dict[int, str], body: list[_Row]) -> None:
    """An empty column may lie within a table, but not between parts of different lengths or with the same names."""
    for i in range(2, len(columns) - 1):
        if columns[i] > columns[i - 1] + 1:
            parts = (columns[:i], columns[i:])
            heights = [sum(len(row.cells.keys() & part) > 1 for row in body) for part in parts]
            left, right = ({names[c] for c in part if c in names} for part in parts)
            if left & right or min(heights) * 4 < max(heights) * 3:
                spans = [f"{letter(part[0])}:{letter(part[-1])}" for part in parts]
                raise InputError(say("error.side_by_side", first=spans[0], second=spans[1]))
