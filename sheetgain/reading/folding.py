"""What is kept of a long table's chunks until the last is read and its values can be typed."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sheetgain.measures import Array
from sheetgain.reading.dataset import MISSING, Column, compact, first_seen
from sheetgain.reading.scratch import OnDisk, Scratch
from sheetgain.reading.table import RawColumn, join


@dataclass(frozen=True)
class Pairs:
    """The pairs of a feature's value and a class, each with its number of rows and their weight."""

    feature: RawColumn
    target: RawColumn
    times: Array
    weights: Array

    @classmethod
    def of(
        cls, feature: RawColumn, target: RawColumn, weights: Array | None = None, times: Array | None = None
    ) -> "Pairs":
        """One entry per pair, at the row where it first occurs. `times` is how many rows each entry stands for."""
        size = len(feature.values) * len(target.values)
        pair = feature.codes.astype(compact(size)) * len(target.values) + target.codes
        counts = np.bincount(pair, times, size)
        present, first = first_seen(pair, size, np.count_nonzero(counts))
        weighed = counts if weights is None else np.bincount(pair, weights, size)
        return cls(feature.take(first), target.take(first), counts[present], weighed[present])

    def take(self, entries: Array) -> "Pairs":
        if entries.all():
            return self
        return Pairs(self.feature.take(entries), self.target.take(entries), self.times[entries], self.weights[entries])


class Pile:
    """One column's pairs, chunk upon chunk. Repeats are merged as they mount up, so the rows leave no trace."""

    FEWEST = 8  # parts worth merging

    def __init__(self) -> None:
        self.parts: list[Pairs] = []
        self._room = 0  # the entries that it may have before the next merge

    @property
    def fewest_values(self) -> int:
        """The column has at least so many different ones."""
        return len(self.parts[0].feature.values) if self.parts else 0

    def add(self, pairs: Pairs) -> None:
        self.parts.append(pairs)
        if len(self.parts) >= self.FEWEST and (entries := sum(len(part.times) for part in self.parts)) > self._room:
            whole = self.whole()
            merged = Pairs.of(whole.feature, whole.target, whole.weights, whole.times)
            # Where next to nothing repeats, merging again soon would be wasted.
            self.parts, self._room = [merged], len(merged.times) * (2 if len(merged.times) < 0.95 * entries else 8)

    def whole(self) -> Pairs:
        """A pair may have several entries."""
        if len(self.parts) == 1:
            return self.parts[0]
        feature, target = join([(part.feature, part.target) for part in self.parts])
        times, weights = (np.concatenate([getattr(p, name) for p in self.parts]) for name in ("times", "weights"))
        return Pairs(feature, target, times, weights)


Spooled = tuple[dict[int, RawColumn], Array | None]  # columns by place, and the rows' weights


class Spool:
    """The chunks themselves. All but the newest are on disk, so a table of one chunk never is."""

    def __init__(self) -> None:
        self._written: list[OnDisk] = []
        self._newest: Spooled | None = None

    @cached_property
    def _scratch(self) -> Scratch:
        return Scratch()

    def add(self, columns: dict[int, RawColumn], weights: Array | None = None) -> None:
        if self._newest:
            data = np.frombuffer(pickle.dumps(self._newest), np.uint8)
            self._written.append(self._scratch.empty(len(data), data.dtype))
            self._written[-1][:] = data
        self._newest = columns, weights

    def __iter__(self) -> Iterator[Spooled]:
        yield from (pickle.loads(chunk[:].data) for chunk in self._written)
        if self._newest:
            yield self._newest


class Coder:
    """Codes any chunk of a column, from entries that have all the column's values, both `raw` and `typed`."""

    def __init__(self, raw: RawColumn, typed: Column) -> None:
        self._values = raw.values
        self._codes = np.full(len(raw.values), MISSING, compact(typed.size + 1))
        self._codes[raw.codes] = typed.codes

    @cached_property
    def _by_value(self) -> dict[object, int]:
        return dict(zip(self._values, self._codes.tolist(), strict=True))

    def __call__(self, chunk: RawColumn) -> Array:
        if chunk.values is self._values:
            codes = self._codes
        elif isinstance(self._values, np.ndarray):  # joining has sorted them
            values, places = np.unique(chunk.values, return_inverse=True)  # a search in order stays in the cache
            codes = self._codes[np.searchsorted(self._values, values)][places]
        else:
            codes = np.fromiter(map(self._by_value.__getitem__, chunk.listed), self._codes.dtype)
        return codes.take(chunk.codes)
