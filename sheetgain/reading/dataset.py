"""What reading gives: typed, coded columns, where they came from, and notes on what was assumed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sheetgain.measures import TOLERANCE, Array
from sheetgain.reading.dates import show_date
from sheetgain.reading.numbers import show_number
from sheetgain.reading.rows import WEIGHTS, Rows

MISSING = -1
UNSEEN = -2  # a label of a new row that the table did not have


@dataclass(frozen=True, eq=False)
class Column:
    """Each entry is a code: an index into `labels` or into `numbers`, or MISSING."""

    name: str
    codes: Array
    labels: tuple[str, ...] = ()  # in the order first seen
    cells: tuple[str | float | bool, ...] = ()  # each label as a worksheet holds it
    numbers: Array | None = None  # ascending, without repeats
    date_format: str = ""

    @property
    def size(self) -> int:
        return len(self.labels if self.numbers is None else self.numbers)

    @cached_property
    def has_missing(self) -> bool:
        return bool((self.codes == MISSING).any())

    @cached_property
    def minds_case(self) -> bool:
        """Whether some labels differ in nothing but case."""
        return len({label.casefold() for label in self.labels}) < len(self.labels)

    @cached_property
    def floats(self) -> Array:
        """A numeric column's entries, with NaN where one is missing."""
        assert self.numbers is not None
        return np.asarray(np.append(self.numbers, np.nan)[self.codes])

    def show(self, number: float) -> str:
        return show_date(number) if self.date_format else show_number(number)

    def only(self, codes: Array) -> Self:
        """These entries in the place of its own, coded as if they had been read on their own."""
        present = np.unique(codes[codes != MISSING]) if self.numbers is not None else first_seen(codes, self.size)[0]
        recode = np.full(self.size + 1, MISSING)
        recode[present] = np.arange(len(present))
        if self.numbers is not None:
            return replace(self, codes=recode[codes], numbers=self.numbers[present])
        labels, cells = (tuple(values[i] for i in present) for values in (self.labels, self.cells))
        return replace(self, codes=recode[codes], labels=labels, cells=cells)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Origin:
    name: str
    sheet: str = ""
    range: str = ""
    sha256: str = ""

    @property
    def is_file(self) -> bool:
        return bool(self.sha256)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A column has an entry for each row, but in two cases.

    With `tallies` there are no rows, and each entry of a feature is a line of its count table.
    With `stored` the rows are on disk, and a column has just enough entries to show each value, the first row's first.
    """

    features: tuple[Column, ...]
    target: Column
    size: float  # the number of rows, before any weighting
    row_numbers: Array
    origin: Origin
    notes: tuple[str, ...] = ()
    weight: Column | None = None
    by: Column | None = None
    tallies: dict[str, Array] | None = None  # by feature: lines × classes
    stored: Rows | None = None

    @cached_property
    def rows(self) -> Rows:
        if self.stored:
            return self.stored
        codes = {column.name: column.codes for column in (self.target, *self.features, self.by) if column}
        return Rows(len(self.target.codes), codes | ({WEIGHTS: self.weight.floats} if self.weight else {}))

    @cached_property
    def uneven(self) -> bool:
        """Whether some count tables are of other rows than the first."""
        totals = np.array([table.sum(0) for table in (self.tallies or {}).values()])
        return not np.allclose(totals, totals[:1], rtol=TOLERANCE, atol=0)

    def take(self, places: Array) -> Self:
        """A table of those rows, numbered afresh."""

        def taken(column: Column) -> Column:
            return column.only(self.rows.take(column.name, places))

        weight = None
        if self.weight:
            numbers, codes = np.unique(self.rows.take(WEIGHTS, places), return_inverse=True)
            weight = replace(self.weight, codes=codes, numbers=numbers)
        return replace(
            self,
            features=tuple(map(taken, self.features)),
            target=taken(self.target),
            weight=weight,
            by=self.by and taken(self.by),
            size=len(places),
            row_numbers=np.arange(1, len(places) + 1),
            stored=None,
        )


def first_seen(codes: Array, size: int, expected: int | np.integer | None = None) -> tuple[Array, Array]:
    """The codes that occur, in order of first appearance, and where each first appears."""
    first = np.full(size + 1, len(codes))
    # Nearly always every value shows up early, and the rest of a long column need not be looked at.
    for end in (min(len(codes), 2048), len(codes)):
        np.minimum.at(first, codes[:end], np.arange(end))
        present = np.flatnonzero(first[:size] < len(codes))
        if len(present) == (size if expected is None else expected):
            break
    present = present[np.argsort(first[present])]
    return present, first[present]


def compact(size: int) -> np.dtype[np.signedinteger]:
    """The narrowest type for codes below `size`: a byte a cell for most columns."""
    return np.min_scalar_type(-size - 1)
