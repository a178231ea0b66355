"""Count tables: those that a user gives, and those that a long table is folded into."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.options import Options
from sheetgain.reading import limits
from sheetgain.reading.body import LeftOut, is_total
from sheetgain.reading.columns import Typist, spelling
from sheetgain.reading.dataset import MISSING, Column, Dataset, Origin, first_seen
from sheetgain.reading.numbers import show_number
from sheetgain.reading.roles import Roles, amounts, classes, usable
from sheetgain.reading.table import RawColumn, join, take
from sheetgain.text import fold
from sheetgain.wording import brief, listed, say


@dataclass(frozen=True)
class Pairs:
    """The pairs of a feature's value and a class, each with its number of rows and their weight."""

    feature: RawColumn
    target: RawColumn
    times: Array
    weights: Array

    @classmethod
    def of(cls, feature: RawColumn, target: RawColumn, weights: Array | None) -> "Pairs":
        """One entry per pair, at the row where it first occurs."""
        size = len(feature.values) * len(target.values)
        pair = feature.codes.astype(np.min_scalar_type(-size - 1)) * len(target.values) + target.codes
        times = np.bincount(pair, minlength=size)
        present, first = first_seen(pair, size, np.count_nonzero(times))
        weighed = times if weights is None else np.bincount(pair, weights, size)
        return cls(feature.take(first), target.take(first), times[present], weighed[present])

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        feature, target = join([(part.feature, part.target) for part in parts])
        return cls(
            feature, target, *(np.concatenate([getattr(p, name) for p in parts]) for name in ("times", "weights"))
        )


def from_pairs(pairs: dict[int, Pairs], roles: Roles, typist: Typist, left_out: LeftOut, origin: Origin) -> Dataset:
    """A long table's dataset. Every feature's pairs code the classes alike, so the first speaks for all."""
    first = next(iter(pairs.values()))
    target = classes(first.target, first.times, typist, asked=roles.target in roles.categorical)
    class_of = np.full(len(first.target.values), MISSING)
    class_of[first.target.codes] = target.codes
    classless = target.codes == MISSING
    left_out.add("note.no_class", first.target.rows[classless], int(first.times[classless].sum()))

    columns: list[tuple[Column, Array | None]] = []
    tallies = {}
    for c, part in pairs.items():
        y = class_of[part.target.codes]
        known = y != MISSING
        typed = typist.categorical if c in roles.categorical else typist.column
        column = typed(part.feature.take(known), part.times[known])
        columns.append((column, part.times[known]))
        tallies[column.name] = np.zeros((len(column.codes), target.size))
        tallies[column.name][np.arange(len(column.codes)), y[known]] = part.weights[known]
    features = usable(columns, roles.named, typist.notes)
    return _summed(features, tallies, target, int(first.times[~classless].sum()), origin)


def from_counts(columns: list[RawColumn], typist: Typist, left_out: LeftOut, origin: Origin) -> Dataset:
    """A table of feature, value and a column per class."""
    options: Options = typist.options
    # With a column of classes and one of counts, or with no column of features, the figures would be nonsense.
    if len(columns) < 4 or fold(columns[2].name) in ("class", "label", "target", "类别"):
        raise InputError(say("error.counts_shape"))
    counts = np.nan_to_num([amounts(raw, typist, blank_is_zero=True).floats for raw in columns[2:]]).T
    adds_up = np.allclose(counts[:, :-1].sum(1), counts[:, -1])
    if is_total(columns[-1].name) or (
        adds_up and fold(columns[-1].name) in ("n", "rows", "count", "all", "样本数") and len(columns) > 4
    ):
        typist.notes.append(say("note.total_column", column=columns.pop().name))
        counts = counts[:, :-1]
    sums = [i for i in range(len(counts)) if is_total(spelling(columns[1][i]))]
    left_out.add("note.totals", columns[0].rows[sums])
    lines = np.setdiff1d(np.arange(len(counts)), sums)
    (named, values), counts = take(columns[:2], lines), counts[lines]

    # People name a feature on its first line only.
    names = Typist(replace(options, missing_values=("",)), typist.notes).categorical(named)
    if not len(lines) or names.codes[0] == MISSING:
        raise InputError(say("error.counts_shape"))
    owner = names.codes[np.maximum.accumulate(np.where(names.codes != MISSING, np.arange(len(lines)), 0))]
    roles = Roles.among(list(names.labels), options)
    features, tallies = [], {}
    for f in roles.features:
        typed = typist.categorical if f in roles.categorical else typist.column
        own = np.flatnonzero(owner == f)
        features.append(typed(replace(values.take(own), name=names.labels[f]), counts[own].sum(1)))
        tallies[names.labels[f]] = counts[own]
    # No line of counts is a single row, so nothing here identifies rows.
    features = usable([(column, np.full(len(column.codes), 2)) for column in features], (), typist.notes)

    labels = tuple(raw.name for raw in columns[2:])
    target = Column(options.target or say("word.class"), np.empty(0, int), labels, labels)
    if target.size > limits.CLASSES:
        raise InputError(say("error.many_classes", column=target.name, count=target.size, limit=limits.CLASSES))
    totals = {column.name: tallies[column.name].sum(0) for column in features}
    reference, expected = next(iter(totals.items()))
    for name, total in totals.items():
        if not np.allclose(total, expected, rtol=1e-9, atol=0):
            own_totals, other = (listed(map(show_number, counts)) for counts in (total, expected))
            typist.notes.append(
                say("note.totals_differ", column=brief(name), own=own_totals, first=brief(reference), other=other)
            )
    return _summed(features, tallies, target, float(expected.sum()), origin)


def _summed(features: list[Column], tallies: dict[str, Array], target: Column, size: float, origin: Origin) -> Dataset:
    """A dataset with one line per value, the missing ones last."""
    columns, tables = [], {}
    for column in features:
        table = np.zeros((column.size + 1, target.size))
        np.add.at(table, column.codes, tallies[column.name])
        codes = np.append(np.arange(column.size), [MISSING] * column.has_missing).astype(int)
        columns.append(replace(column, codes=codes))
        tables[column.name] = table[: len(codes)]
    target = replace(target, codes=np.empty(0, int))
    return Dataset(tuple(columns), target, size, np.empty(0, int), origin, tallies=tables)
