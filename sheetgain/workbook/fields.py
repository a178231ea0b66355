"""Counting labels literally.

COUNTIFS reads its criterion as a pattern. Plain labels are counted as a teacher would type it,
labels that begin like a comparison with "=" in front, and the rest by a key column.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from sheetgain.reading.table import letter
from sheetgain.wording import brief, say
from sheetgain.workbook.grid import ROW, Book, Cell, Value, span

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What some program, in some locale, reads as a number, date, time, boolean or error.
_CONVERTIBLE = re.compile(
    rf"(?=.*\d)(?!.*\.\.)(?:[\d\s.,:/()+\-−%‰$€£¥￥'年月日时分秒etz]|[ap]\.?m|(?:{_MONTHS})[a-z]*|上午|下午)+"
    r"|#.+|true|false|wahr|falsch|vrai|faux|verdadero|falso|vero|waar|onwaar|['\"].*|[+-]?(?:inf|infinity|nan)",
    re.IGNORECASE,
)
_WILDCARDS = "~*?"
# Excel miscounts a criterion of more than 255 characters. A key keeps this many of a longer label.
_LONGEST, _KEPT = 250, 100


class Test(NamedTuple):
    """One range and criterion of a COUNTIFS."""

    column: int
    criterion: str
    bound: str = ""  # the operator, if the test is a cut


class Field:
    """A column of the Data sheet."""

    def __init__(
        self,
        book: Book,
        name: str,
        column: int,
        labels: Sequence[Value],
        number: str,
        helper: Callable[[str, str], int] | None = None,
    ) -> None:
        """`helper` adds a column of formulas to the Data sheet. Without it, the labels can only be listed."""
        self.book, self.name, self.column, self.number = book, name, column, number
        self.labels = labels
        self._helper = helper
        self._texts = [label for label in labels if isinstance(label, str)]
        self._places = {(type(label), label): i for i, label in enumerate(labels)}

    @property
    def blank(self) -> Test:
        return Test(self.column, '""')

    @property
    def known(self) -> Test:
        return Test(self.column, '"<>"')

    def equal(self, label: Value, cell: str | None = None, operator: str = "=") -> Test:
        """The test for a label, or with `<>` for any other. `cell` holds the label, if one nearby does."""
        column = self.column
        if self._keyed:
            column, cell = self._key_column, f"{self._listing(label).moved(right=1):$}"
        cell = cell or f"{self._listing(label):$}"
        plain = operator == "=" and (self._keyed or not self._compares)
        return Test(column, cell if plain else f'"{operator}"&{cell}')

    @cached_property
    def listed(self) -> list[Cell]:
        """The labels, listed on a sheet of their own."""
        sheet = self.book.sheet("labels")
        if not sheet.row:
            sheet.line(say("labels.title"), "title")
            sheet.line(say("labels.about"))
        sheet.row += 1
        sheet.headers([self.name, *[say("labels.key")] * self._keyed])
        cells = [sheet.put(sheet.cell(0, i), label, "label", self.number) for i, label in enumerate(self.labels)]
        for cell in cells if self._keyed else ():
            sheet.formula(cell.moved(right=1), self._key(f"{cell}", cells), "label", sample="k" * 16)
        sheet.row += len(cells)
        return cells

    @property
    def choices(self) -> str:
        return f"={span(self.listed):$}"

    def _listing(self, label: Value) -> Cell:
        return self.listed[self._places[type(label), label]]

    @cached_property
    def _compares(self) -> bool:
        return any(text.startswith(("<", ">", "=")) for text in self._texts)

    @cached_property
    def _long(self) -> bool:
        return any(_units(text) > (_LONGEST // 2 if self._wildcards else _LONGEST) for text in self._texts)

    @cached_property
    def _wildcards(self) -> str:
        return "".join(mark for mark in _WILDCARDS if any(mark in text for text in self._texts))

    @cached_property
    def _twins(self) -> list[int]:
        """The labels that only EXACT tells apart: by case, or past the part that a key keeps."""
        keys = [
            re.sub("[~*?]", lambda mark: f"§{_WILDCARDS.index(mark[0])}", str(label)).casefold()
            for label in self.labels
        ]
        repeats = Counter(keys)
        return [
            i
            for i, (label, key) in enumerate(zip(self.labels, keys, strict=True))
            if repeats[key] > 1 or (self._long and _units(str(label)) >= _KEPT)
        ]

    @cached_property
    def _keyed(self) -> bool:
        awkward = self._wildcards or self._twins or any(map(_CONVERTIBLE.fullmatch, self._texts))
        return bool(self._helper and awkward)

    @cached_property
    def _key_column(self) -> int:
        assert self._helper
        cell = f"{letter(self.column)}{ROW}"
        return self._helper(
            say("data.key", column=brief(self.name)), f'IF({cell}="","",{self._key(cell, self.listed)})'
        )

    def _key(self, cell: str, listed: list[Cell]) -> str:
        key = f"LEFT({cell},{_KEPT})" if self._long else cell
        for mark in self._wildcards:
            key = f'SUBSTITUTE({key},"{mark}","§{_WILDCARDS.index(mark)}")'
        numbered = "+".join(f"{n}*EXACT({cell},{listed[i]:$})" for n, i in enumerate(self._twins, 1))
        return f'"k"&{key}' + (f'&"#"&({numbered})' if numbered else "")


def _units(text: str) -> int:
    """A text's length as Excel counts it."""
    return len(text.encode("utf-16-le")) // 2
