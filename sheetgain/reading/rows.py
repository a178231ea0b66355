"""Rows as columns of codes. They are taken a piece at a time, so it makes no difference whether they are on disk."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sheetgain.measures import Array
from sheetgain.reading.scratch import OnDisk, Scratch

# Folds are drawn piece by piece, so another length would give a long table other folds.
PIECE = 2**18
# A part of a table on disk comes into memory once it is this small.
SMALL_CELLS = 4_000_000
# The name of the column of weights, which no other can have.
WEIGHTS = ""

# Gives a value for each row of a piece.
PerRow = Callable[[slice], Array]


@dataclass(frozen=True, eq=False)
class Rows:
    size: int
    columns: Mapping[str, Array | OnDisk]  # by name

    @classmethod
    def gathered(cls, size: int, parts: Iterable[tuple[str, Array]], *, on_disk: bool) -> "Rows":
        """Each part carries on the column that it names."""
        empty = Scratch().empty if on_disk else np.empty
        columns: dict[str, Array | OnDisk] = {}
        filled: Counter[str] = Counter()
        for name, part in parts:
            if name not in columns:
                columns[name] = empty(size, part.dtype)
            columns[name][filled[name] : filled[name] + len(part)] = part
            filled[name] += len(part)
        return cls(size, columns)

    def __getitem__(self, name: str) -> Array | OnDisk:
        return self.columns[name]

    @property
    def on_disk(self) -> bool:
        return isinstance(next(iter(self.columns.values())), OnDisk)

    @property
    def pieces(self) -> Iterator[slice]:
        return (slice(start, start + PIECE) for start in range(0, self.size or 1, PIECE))

    def weights(self, piece: slice) -> Array | float:
        """Before class weights."""
        return self[WEIGHTS][piece] if WEIGHTS in self.columns else 1.0

    def count(self, bins: PerRow, size: int, *, weighted: bool = True) -> Array:
        """How many rows fall in each of `size` bins. A negative bin is counted from the end."""
        counts = np.zeros(size)
        for piece in self.pieces:
            np.add.at(counts, bins(piece).astype(np.intp, copy=False), self.weights(piece) if weighted else 1.0)
        return counts

    def by_code(self, name: str, size: int, *, weighted: bool = True) -> Array:
        return self.count(self[name].__getitem__, size, weighted=weighted)

    def where(self, passes: PerRow) -> "Rows":
        def parts() -> Iterator[tuple[str, Array]]:
            for piece in self.pieces:
                kept = np.flatnonzero(passes(piece))
                yield from ((name, column[piece].take(kept)) for name, column in self.columns.items())

        size = sum(int(np.count_nonzero(passes(piece))) for piece in self.pieces)
        return Rows.gathered(size, parts(), on_disk=self.on_disk and size * len(self.columns) > SMALL_CELLS)

    def having(self, columns: Mapping[str, PerRow]) -> "Rows":
        """The same rows with these columns added, or put in the place of their namesakes."""
        parts = ((name, values(piece)) for name, values in columns.items() for piece in self.pieces)
        return Rows(self.size, {**self.columns, **Rows.gathered(self.size, parts, on_disk=self.on_disk).columns})

    def take(self, name: str, places: Array) -> Array:
        """A few entries of a column."""
        column = self[name]
        if isinstance(column, OnDisk):
            return np.concatenate([column[place : place + 1] for place in places.tolist()])
        return np.asarray(column[places])
