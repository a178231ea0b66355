"""Columns of a long table that never repeat. They must be set aside early, or they would fill the memory."""

from dataclasses import replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.reading.columns import Typist
from sheetgain.reading.folding import Pairs
from sheetgain.reading.roles import ID_NAME, identifies_rows, within_labels
from sheetgain.reading.table import RawColumn

# So many entries tell what a column holds.
SAMPLE = 5000


class NoCounter(Exception):
    """A column that was set aside as a counter stops being one, so the table must be read again with it."""

    def __init__(self, name: str) -> None:
        self.name = name


class Identifiers:
    def __init__(self, typist: Typist) -> None:
        self.typist = replace(typist, notes=[])
        self._counters: dict[int, tuple[float, float]] = {}  # by place, the lowest and highest number so far

    def includes(self, c: int, pairs: Pairs, *, labels: bool, wanted: bool) -> bool:
        """Whether to set aside a column of very many values. If not, and they are labels, it is refused."""
        first = pairs.take(np.arange(len(pairs.times)) < SAMPLE)
        try:
            sample = self.typist.column(first.feature.pruned(), first.times, labels=labels)
        except InputError:  # later rows may settle a doubt
            return False
        if wanted or not identifies_rows(sample, first.times):
            if sample.labels:
                within_labels(self.typist.column(pairs.feature, pairs.times, labels=labels))
            return False
        if sample.labels:
            return True
        whole = self.typist.numeric(pairs.feature)
        if not whole or whole.numbers is None or not identifies_rows(whole, pairs.times):
            return False
        if not ID_NAME.fullmatch(whole.name):
            self._counters[c] = whole.numbers[0], whole.numbers[-1]
        return True

    def follow(self, chunk: dict[int, RawColumn]) -> None:
        """See that each counter goes on counting, up or down."""
        for c, (low, high) in self._counters.items():
            column = self.typist.numeric(chunk[c])
            numbers = np.sort(column.floats[column.codes >= 0]) if column else np.array([np.nan])
            steps = np.arange(len(numbers))
            if not any(np.array_equal(numbers, start + steps) for start in (high + 1, low - len(numbers))):
                raise NoCounter(chunk[c].name)
            self._counters[c] = numbers.min(initial=low), numbers.max(initial=high)
