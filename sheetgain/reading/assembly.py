"""From a table's chunks to a `Dataset`."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading import limits
from sheetgain.reading.body import LeftOut, data_rows
from sheetgain.reading.columns import Typist
from sheetgain.reading.dataset import Dataset, Origin
from sheetgain.reading.long import LongTable
from sheetgain.reading.roles import Roles, amounts, classes, usable
from sheetgain.reading.table import RawColumn, Table, join, take, with_ends
from sheetgain.reading.tallies import from_counts
from sheetgain.wording import brief, say

Chunk = dict[int, RawColumn]


def assemble(table: Table, options: Options, *, keep_rows: bool = False, wanted: Collection[str] = ()) -> Dataset:
    """Past what a worksheet holds, rows are folded into count tables, or put on disk if the job needs them.

    `keep_rows` says that it does, whatever the options. Columns that are `wanted` stay even if they only identify rows.
    """
    reader = _Reader(table, options)
    dataset = reader.counts() if options.counts else reader.rows(keep_rows or options.needs_rows, wanted)
    notes = dict.fromkeys([*table.notes, *reader.left_out.notes(), *reader.typist.notes])
    return replace(dataset, notes=tuple(notes))


class _Reader:
    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        self.typist = Typist(options, [], table.decimal)
        self.left_out = LeftOut()
        self.last_row = 0

    @property
    def origin(self) -> Origin:
        origin = self.table.origin
        return replace(origin, range=f"{origin.range}{self.last_row}") if origin.range else origin

    def counts(self) -> Dataset:
        chunks = list(self._tidied(0))
        if not chunks:
            raise InputError(say("error.no_rows", file=self.table.origin.name))
        return from_counts(join(chunks), self.typist, self.left_out, self.origin)

    def rows(self, keep_rows: bool, wanted: Collection[str]) -> Dataset:
        roles = Roles.among(self.table.names, self.options, wanted)
        assert roles.target is not None
        used = [c for c in (*roles.features, roles.target, roles.weight, roles.by) if c is not None]
        width = min(len(used), limits.LEADING + 1) if keep_rows else len(used)
        chunks = self._with_a_class(roles)
        held: list[Chunk] = []
        rows = 0
        for chunk in chunks:
            held.append({c: chunk[c] for c in used})
            rows += len(chunk[roles.target].codes)
            # A table that comes in one chunk is in memory already, so its rows may as well stay there.
            if (rows * width > limits.DATA_CELLS or rows > limits.DATA_ROWS) and (len(held) > 1 or not keep_rows):
                long = LongTable(roles, self.typist, keep_rows=keep_rows)
                while held:
                    long.add(held.pop(0))
                for chunk in chunks:
                    long.add(chunk)
                return long.dataset(self.left_out, self.origin)
        return self._typed(dict(zip(used, join([list(chunk.values()) for chunk in held]), strict=True)), roles)

    def _tidied(self, target: int) -> Iterator[list[RawColumn]]:
        """The chunks without totals and remarks."""
        for chunk, last in with_ends(self.table.chunks):
            chunk = [replace(raw, name=name) for raw, name in zip(chunk, self.table.names, strict=True)]
            if self.table.tidy and len(chunk[0].codes):
                keep = data_rows(chunk, chunk[target], last, self.left_out, guessing=not self.options.range)
                chunk = chunk if keep.all() else take(chunk, keep)
            if len(chunk[0].codes):
                if not self.last_row:
                    self.typist.study(chunk)
                self.last_row = int(chunk[0].rows[-1])
                yield chunk

    def _with_a_class(self, roles: Roles) -> Iterator[Chunk]:
        assert roles.target is not None
        total = kept = 0
        for chunk in self._tidied(roles.target):
            target = chunk[roles.target]
            total += len(target.codes)
            # A wrong target is refused before it fills the memory.
            if np.count_nonzero(target.counts) > 10 * limits.CLASSES:
                classes(target, None, replace(self.typist, notes=[]), asked=False)
            if target.blank.any():
                classless = target.blank[target.codes]
                self.left_out.add("note.no_class", target.rows[classless])
                chunk = take(chunk, ~classless)
            if len(chunk[0].codes):
                kept += len(chunk[0].codes)
                yield dict(enumerate(chunk))
        name = brief(self.table.names[roles.target])
        if not total:
            raise InputError(say("error.no_rows", file=self.table.origin.name))
        if not kept:
            raise InputError(say("error.no_classes", column=name))
        if self.options.target is None and kept * 2 < total:
            raise InputError(say("error.sparse_target", column=name))

    def _typed(self, chunk: Chunk, roles: Roles) -> Dataset:
        assert roles.target is not None
        typist = self.typist
        target = classes(chunk[roles.target], None, typist, asked=roles.target in roles.categorical)
        if target.has_missing:
            known = target.codes >= 0
            self.left_out.add("note.no_class", chunk[roles.target].rows[~known])
            chunk = dict(zip(chunk, take(list(chunk.values()), known), strict=True))
            target = replace(target, codes=target.codes[known])
        typed = {
            c: typist.column(chunk[c], labels=c in roles.categorical)
            for c in (*roles.features, roles.by)
            if c is not None
        }
        return Dataset(
            tuple(usable([(typed[c], None) for c in roles.features], roles.named, typist.notes)),
            target,
            len(target.codes),
            chunk[roles.target].rows,
            self.origin,
            weight=None if roles.weight is None else amounts(chunk[roles.weight], typist),
            by=None if roles.by is None else typed[roles.by],
        )
