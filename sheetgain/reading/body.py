"""Telling a table's rows from what people put among and below them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.reading.columns import spelling
from sheetgain.reading.header import is_word
from sheetgain.reading.table import RawColumn
from sheetgain.text import fold
from sheetgain.wording import listed, say

_TOTAL = re.compile(r"((grand|sub)?totals?|sum|summe|gesamt|合计|总计|小计|总和|合計|總計)[:：]?")
_SUMMARY = re.compile(r"(average|mean|median|count|min|max|平均值?|均值|计数)[:：]?")


@dataclass
class LeftOut:
    """The rows left out for each reason: how many, and the first few."""

    counts: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    rows: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, reason: str, rows: Array, count: int | None = None) -> None:
        if len(rows):
            self.counts[reason] += count or len(rows)
            self.rows[reason] = sorted(self.rows[reason] + rows[:20].tolist())[:20]

    def notes(self) -> list[str]:
        return [say(reason, rows=listed(rows, 20, self.counts[reason])) for reason, rows in self.rows.items()]


def data_rows(columns: Sequence[RawColumn], target: RawColumn, last: bool, left_out: LeftOut) -> Array:
    """Which rows of a chunk are data. `last` tells that the table ends here."""
    filled = np.zeros(len(target.codes), np.int16)
    for column in columns:
        filled += ~column.blank.take(column.codes) if column.blank.any() else 1
    keep = filled > 0

    def drop(reason: str, entries: Sequence[int] | Array) -> None:
        entries = np.array(entries, int)
        left_out.add(reason, target.rows[entries])
        keep[entries] = False

    def same(column: RawColumn, entry: int) -> bool:
        return fold(spelling(column[entry])) in ("", fold(column.name))

    named = [code for code, value in enumerate(target.values[:1000]) if fold(spelling(value)) == fold(target.name)]
    suspects = np.flatnonzero(np.isin(target.codes, named)).tolist()
    drop("note.repeated_header", [i for i in suspects if filled[i] > 1 and all(same(c, i) for c in columns)])

    # Any other row that is not data either has no class, or has one that no other row has.
    classless = target.blank.take(target.codes)
    odd = (target.counts == 1).take(target.codes) & ~classless & keep
    for i in np.flatnonzero(odd)[:200]:
        cells = [column for column in columns if not column.blank[column.codes[i]]]
        if all(is_word(column[i]) and column.counts[column.codes[i]] == 1 for column in cells):
            if len(cells) == 1 and len(columns) > 2:
                drop("note.remarks", [i])
            elif len(cells) > 1 and 2 < i < len(keep) - 2 and not filled[i - 1] and filled[i + 1] and filled[i + 2]:
                raise InputError(say("error.second_table", row=target.rows[i]))
    for i in np.flatnonzero(keep)[::-1][:200] if last else ():
        if reason := _footer(columns, i, odd[i] or classless[i]):
            drop(reason, [i])
        elif not classless[i]:
            break
    return keep


def _footer(columns: Sequence[RawColumn], i: int, odd: bool) -> str | None:
    """Why a row at the end is no data, if it is not."""
    cells = [column for column in columns if not column.blank[column.codes[i]]]
    words = [column for column in cells if is_word(column[i])]
    if any(column.counts[column.codes[i]] > 1 for column in words):
        return None
    first = fold(words[0][i]) if words else ""
    if _TOTAL.fullmatch(first) or (odd and _SUMMARY.fullmatch(first)):
        return "note.totals"
    if odd and len(words) == len(cells) and len(cells) * 2 <= len(columns):
        return "note.remarks"
    unlabelled = odd and not words and len(cells) > 1 and any(is_word(column[0]) for column in columns)
    return "note.totals" if unlabelled and all(_is_sum(column, i) for column in cells) else None


def _is_sum(column: RawColumn, i: int) -> bool:
    try:
        numbers = np.array([float(spelling(value) or 0) for value in column.values])
    except ValueError:
        return True  # a count under a column of labels
    return bool(np.isclose(numbers[column.codes[:i]].sum(), numbers[column.codes[i]]))
