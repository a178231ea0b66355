"""A table too long for a worksheet. It becomes count tables or, for a job that needs the rows, codes on disk."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sheetgain import progress
from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.reading import limits
from sheetgain.reading.body import LeftOut
from sheetgain.reading.columns import Typist
from sheetgain.reading.dataset import MISSING, Column, Dataset, Origin
from sheetgain.reading.dates import day_of
from sheetgain.reading.folding import Coder, Pairs, Pile, Spool
from sheetgain.reading.identifiers import Identifiers
from sheetgain.reading.roles import Roles, classes, usable
from sheetgain.reading.rows import WEIGHTS, Rows
from sheetgain.reading.table import RawColumn
from sheetgain.reading.tallies import summed
from sheetgain.reading.weights import Weigher
from sheetgain.wording import brief, say


class LongTable:
    """Memory holds each column's different values, and never its rows."""

    def __init__(self, roles: Roles, typist: Typist, *, keep_rows: bool) -> None:
        assert roles.target is not None
        self.roles, self.target, self.typist = roles, roles.target, typist
        self.piles = {c: Pile() for c in (*roles.features, roles.by) if c is not None}
        self.spool = Spool() if keep_rows else None
        self.weigher, self.identifiers = Weigher(typist), Identifiers(typist)
        self.weight: Column | None = None  # its name alone
        self.examined: set[int] = set()

    def add(self, chunk: dict[int, RawColumn]) -> None:
        roles, weights = self.roles, None
        # As a list, the classes keep their order however often each pile is merged.
        target = replace(chunk[self.target], values=chunk[self.target].listed)
        if roles.weight is not None:
            self.weight = Column(chunk[roles.weight].name, np.empty(0, int))
            weights = self.weigher.weights(chunk[roles.weight], target)
        self.identifiers.follow(chunk)
        columns = {self.target: target}
        for c, pile in list(self.piles.items()):
            # Too many values for segments can only be dates, which go by month. Their times would never repeat.
            timed = c == roles.by and max(pile.fewest_values, len(chunk[c].values)) > limits.SEGMENTS
            columns[c] = _by_day(chunk[c]) if timed and c not in roles.categorical else chunk[c]
            pile.add(Pairs.of(columns[c], target, weights))
            if pile.fewest_values > limits.LABELS and c not in self.examined:
                self._examine(c, pile.parts[0])
        if self.spool:
            self.spool.add(columns, weights)

    def _examine(self, c: int, pairs: Pairs) -> None:
        """Set aside or refuse a column of very many values, before they fill the memory. Numbers may stay."""
        self.examined.add(c)
        name = pairs.feature.name
        if c == self.roles.by:
            raise InputError(say("error.segments", column=brief(name), most=limits.SEGMENTS))
        wanted = name in self.roles.named or not self.piles.keys() - {c, self.roles.by}
        if self.identifiers.includes(c, pairs, labels=c in self.roles.categorical, wanted=wanted):
            self.typist.notes.append(say("note.identifier", column=brief(name)))
            del self.piles[c]

    def dataset(self, left_out: LeftOut, origin: Origin) -> Dataset:
        roles, typist = self.roles, self.typist
        pairs = {c: self.piles.pop(c).whole() for c in list(self.piles)}
        # Every column's pairs code the classes alike, so the first speaks for all.
        first = next(iter(pairs.values()))
        target = classes(first.target, first.times, typist, asked=self.target in roles.categorical)
        class_of = Coder(first.target, target)
        self.weigher.check(class_of)
        classless = target.codes == MISSING
        left_out.add("note.no_class", first.target.rows[classless], int(first.times[classless].sum()))
        size = int(first.times[~classless].sum())

        pairs = {c: part.take(class_of(part.target) != MISSING) for c, part in pairs.items()}
        typed = {c: typist.column(part.feature, part.times, labels=c in roles.categorical) for c, part in pairs.items()}
        features = usable([(typed[c], pairs[c].times) for c in typed if c != roles.by], roles.named, typist.notes)
        kept = set(features)
        typed = {c: column for c, column in typed.items() if column in kept or c == roles.by}
        if not self.spool:
            counts = ((typed[c].codes, class_of(pairs[c].target), pairs[c].weights) for c in typed)
            return summed(features, counts, target, size, origin)

        coders = {c: Coder(pairs[c].feature, column) for c, column in typed.items()}
        rows = Rows.gathered(size, self._coded(self.spool, coders, class_of, size), on_disk=True)
        target = replace(target, codes=target.codes[~classless])
        by = None if roles.by is None else typed[roles.by]
        return Dataset(tuple(features), target, size, np.empty(0, int), origin, weight=self.weight, by=by, stored=rows)

    def _coded(self, spool: Spool, coders: dict[int, Coder], class_of: Coder, size: int) -> Iterator[tuple[str, Array]]:
        done = 0
        for chunk, weights in spool:
            y = class_of(chunk[self.target])
            known = y != MISSING if (y == MISSING).any() else slice(None)
            yield chunk[self.target].name, y[known]
            yield from ((chunk[c].name, code(chunk[c])[known]) for c, code in coders.items())
            if weights is not None:
                yield WEIGHTS, weights[known]
            done += len(y[known])
            progress.report("progress.coding", done / size)


def _by_day(raw: RawColumn) -> RawColumn:
    if isinstance(raw.values, np.ndarray):
        return raw
    days = RawColumn.of(raw.name, raw.letter, list(map(day_of, raw.values)), raw.rows)
    return replace(days, codes=days.codes[raw.codes])
