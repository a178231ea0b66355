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
_RULE = re.compile(r":?[-=_]{3,}:?")
_PROSE = re.compile(r"[:!,：！，。]|\.$| .* |.{20}|[\u3400-\u9fff]{6}")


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


def data_rows(
    columns: Sequence[RawColumn], target: RawColumn, last: bool, left_out: LeftOut, *, guessing: bool = True
) -> Array:
    """Which rows of a chunk are data. `last` tells that the table ends here, and `guessing` that no one said where."""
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
    if all(filled[i] > 1 and same(column, i) for i in suspects for column in columns):  # else it is a real class
        drop("note.repeated_header", suspects)

    # Any other row that is not data either has no class, or has one that hardly any other row has.
    classless = target.blank.take(target.codes)
    odd = (target.counts == 1).take(target.codes) & ~classless & keep
    for i in np.flatnonzero(odd)[:200].tolist():
        cells = _filled(columns, i)
        if all(_RULE.fullmatch(spelling(column[i])) for column in cells):
            drop("note.remarks", [i])
        elif guessing and all(is_word(column[i]) and column.counts[column.codes[i]] == 1 for column in cells):
            if len(cells) == 1 and len(columns) > 2 and _PROSE.search(spelling(target[i])):
                drop("note.remarks", [i])
            elif len(cells) > 1 and 1 < i < len(keep) - 2 and not filled[i - 1] and filled[i + 1] and filled[i + 2]:
                raise InputError(say("error.second_table", row=target.rows[i]))
    if last and keep.any():
        rows = np.flatnonzero(keep)
        gaps = np.flatnonzero(filled[rows[0] : rows[-1]] == 0) + rows[0]
        for i in rows[::-1][:200].tolist():
            # Below a blank row, a class is new if no row above that has it.
            gap = gaps[gaps < i][-1] if (gaps < i).any() else 0
            apart = bool(gap) and target.codes[i] not in target.codes[:gap]
            if _is_totals(columns, i, odd[i] or classless[i]):
                drop("note.totals", [i])
            elif guessing and (odd[i] or classless[i] or apart) and _is_remark(columns, target, i, apart):
                drop("note.remarks", [i])
            elif not classless[i]:
                break
    return keep


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(fold(text)))


def _filled(columns: Sequence[RawColumn], i: int) -> list[RawColumn]:
    return [column for column in columns if not column.blank[column.codes[i]]]


def _is_totals(columns: Sequence[RawColumn], i: int, odd: bool) -> bool:
    cells = _filled(columns, i)
    words = [column for column in cells if is_word(column[i])]
    if any(column.counts[column.codes[i]] > 1 for column in words):
        return False
    sums = all(_is_sum(column, i) for column in cells if column not in words)
    if not words:
        return odd and sums and len(cells) > 1 and any(is_word(column[0]) for column in columns)
    first = fold(words[0][i])
    return (is_total(first) and (odd or sums)) or bool(odd and _SUMMARY.fullmatch(first))


def _is_remark(columns: Sequence[RawColumn], target: RawColumn, i: int, apart: bool) -> bool:
    """Whether a row at the end, with a new class or none, is a note or a sum that someone worked out."""
    cells = _filled(columns, i)
    labelled = is_word(cells[0][i]) and cells[0].counts[cells[0].codes[i]] == 1 and re.search("[:：]", cells[0][i])
    if labelled or (apart and target in cells and is_word(target[i]) != is_word(target[0])):
        return True
    new_words = all(is_word(column[i]) and column.counts[column.codes[i]] == 1 for column in cells)
    # A row with a class is one whose features are mostly missing, unless that class reads like prose.
    has_class = target in cells and not apart and not _PROSE.search(spelling(target[i]))
    return new_words and len(cells) * 2 <= len(columns) and not has_class


def _is_sum(column: RawColumn, i: int) -> bool:
    try:
        numbers = np.array([float(spelling(value) or 0) for value in column.values])
    except ValueError:
        return True  # a count under a column of labels
    return bool(np.isclose(numbers[column.codes[:i]].sum(), numbers[column.codes[i]]))
