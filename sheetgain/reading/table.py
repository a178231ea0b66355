"""Cells before they have a type. Each column keeps its distinct values once, so rules run per value."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from sheetgain.measures import Array
from sheetgain.reading.dataset import Origin, compact
from sheetgain.text import clean
from sheetgain.wording import say

Grid = list[list[Any]]

# Much of the work is per column and chunk, so a wide file gets large chunks.
CHUNK_CELLS, CHUNK_ROWS = 16_000_000, 30_000


@dataclass(frozen=True)
class Fault:
    """A cell that holds no value: an error, or (with no text) a formula that was never calculated."""

    text: str = ""


@dataclass(frozen=True, eq=False)
class RawColumn:
    name: str
    letter: str  # empty outside a worksheet
    values: Sequence[Any] | Array  # an array holds floats, with NaN for a blank
    codes: Array
    rows: Array  # each entry's row number in the source
    date_format: str = ""
    marks: tuple[str, ...] | None = None  # if the parser has made numbers of it: the texts, such as NA, now NaN

    @classmethod
    def of(cls, name: str, letter: str, cells: Sequence[Any], rows: Array) -> Self:
        index = dict.fromkeys(cells, 0)
        typed = (0 in index or 1 in index) and bool in set(map(type, cells))
        if typed:  # True == 1 as a key
            cells = list(zip(map(type, cells), cells, strict=True))
            index = dict.fromkeys(cells, 0)
        index = dict(zip(index, range(len(index)), strict=True))
        codes = np.fromiter(map(index.__getitem__, cells), compact(len(index)), len(cells))
        return cls(name, letter, [value for _, value in index] if typed else list(index), codes, rows)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The parts one after another."""
        if len(parts) == 1:
            return parts[0]
        if all(isinstance(part.values, np.ndarray) for part in parts):
            values, index = np.unique(np.concatenate([part.values for part in parts]), return_inverse=True)
            union = cls("", "", values, index.astype(compact(len(values))), index)
        else:
            union = cls.of("", "", [value for part in parts for value in part.listed], np.empty(0))
        starts = np.cumsum([0] + [len(part.values) for part in parts])
        codes = [union.codes[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
        return replace(parts[0], values=union.values, codes=np.concatenate(codes))

    @property
    def listed(self) -> Sequence[Any]:
        if isinstance(self.values, np.ndarray):
            return ["" if value != value else value for value in self.values.tolist()]
        return self.values

    @property
    def cells(self) -> list[Any]:
        """Each entry's value."""
        return list(map(self.listed.__getitem__, self.codes.tolist()))

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def blank(self) -> Array:
        """For each value, whether it is a blank."""
        if isinstance(self.values, np.ndarray):
            return np.asarray(np.isnan(self.values))
        return np.array([is_blank(value) for value in self.values], bool)

    def __getitem__(self, entry: int) -> Any:
        return self.values[self.codes[entry]]

    def take(self, entries: Array | slice, rows: Array | None = None) -> Self:
        """`rows` spares each column of a table its own copy of the row numbers."""
        return replace(self, codes=self.codes[entries], rows=self.rows[entries] if rows is None else rows)

    def pruned(self) -> Self:
        """Without the values that no entry has."""
        present, codes = np.unique(self.codes, return_inverse=True)
        values = self.values[present] if isinstance(self.values, np.ndarray) else [self.values[i] for i in present]
        return replace(self, values=values, codes=codes)

    def where(self, code: int) -> str:
        """The address of the first cell that holds a value."""
        row = self.rows[np.argmax(self.codes == code)]
        return f"{self.letter}{row}" if self.letter else say("word.row_number", row=row)


@dataclass
class Table:
    """A header and its rows, in one or more chunks. Notes and the origin are complete once those are read."""

    names: list[str]
    chunks: Iterable[list[RawColumn]]
    origin: Origin
    notes: list[str] = field(default_factory=list)
    tidy: bool = True  # whether totals and remarks may lie among the rows
    decimal: str | None = "point"  # what 1.234 means where nothing else tells; None if that is in doubt


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not (cell[:1].isalnum() or clean(cell)))


def letter(column: int) -> str:
    """A for 0, AA for 26."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def column_index(letters: str) -> int:
    return (column_index(letters[:-1]) + 1) * 26 + ord(letters[-1]) - 65 if letters else -1


def take(columns: Sequence[RawColumn], entries: Array) -> list[RawColumn]:
    rows = columns[0].rows[entries]
    return [column.take(entries, rows) for column in columns]


def chunk_rows(width: int) -> int:
    return max(min(CHUNK_CELLS // width, CHUNK_ROWS), 1000)


def with_ends(chunks: Iterable[list[RawColumn]]) -> Iterator[tuple[list[RawColumn], bool]]:
    """Each chunk, and whether it ends the table. The last two are taken together, as the last may be tiny."""
    waiting: list[list[RawColumn]] = []
    for chunk in chunks:
        waiting.append(chunk)
        if len(waiting) == 3:
            yield waiting.pop(0), False
    if waiting:
        yield join(waiting), True


def join(chunks: Sequence[Sequence[RawColumn]]) -> list[RawColumn]:
    rows = np.concatenate([chunk[0].rows for chunk in chunks])
    return [replace(RawColumn.joined(parts), rows=rows) for parts in zip(*chunks, strict=True)]
