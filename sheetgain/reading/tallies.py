"""Count tables: reading those that a user gives, and making a dataset of any."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.options import Options
from sheetgain.reading import limits
from sheetgain.reading.body import LeftOut, is_total
from sheetgain.reading.columns import Typist, spelling
from sheetgain.reading.dataset import MISSING, Column, Dataset, Origin
from sheetgain.reading.numbers import show_number
from sheetgain.reading.roles import Roles, amounts, usable
from sheetgain.reading.table import RawColumn, take
from sheetgain.text import fold
from sheetgain.wording import brief, listed, say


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
        own = np.flatnonzero(owner == f)
        raw = replace(values.take(own), name=names.labels[f])
        features.append(typist.column(raw, counts[own].sum(1), labels=f in roles.categorical))
        tallies[names.labels[f]] = counts[own]
    # No line of counts is a single row, so nothing here identifies rows.
    features = usable([(column, np.full(len(column.codes), 2)) for column in features], (), typist.notes)

    labels = tuple(raw.name for raw in columns[2:])
    target = Column(options.target or say("word.class"), np.empty(0, int), labels, labels)
    if target.size > limits.CLASSES:
        raise InputError(say("error.many_classes", column=target.name, limit=limits.CLASSES))
    totals = {column.name: tallies[column.name].sum(0) for column in features}
    reference, expected = next(iter(totals.items()))
    for name, total in totals.items():
        if not np.allclose(total, expected, rtol=1e-9, atol=0):
            own_totals, other = (listed(map(show_number, counts)) for counts in (total, expected))
            typist.notes.append(
                say("note.totals_differ", column=brief(name), own=own_totals, first=brief(reference), other=other)
            )
    entries = ((column.codes[:, None], np.arange(target.size), tallies[column.name]) for column in features)
    return summed(features, entries, target, float(expected.sum()), origin)


def summed(
    features: list[Column], entries: Iterable[tuple[Array, Array, Array]], target: Column, size: float, origin: Origin
) -> Dataset:
    """One line per value, the missing ones last. Each feature's entries are its codes, classes and counts."""
    columns, tallies = [], {}
    for column, (values, classes, counts) in zip(features, entries, strict=True):
        table = np.zeros((column.size + 1) * target.size)
        np.add.at(table, values * np.intp(target.size) + classes, counts)
        codes = np.append(np.arange(column.size), [MISSING] * column.has_missing).astype(int)
        columns.append(replace(column, codes=codes))
        tallies[column.name] = table.reshape(-1, target.size)[: len(codes)]
    target = replace(target, codes=np.empty(0, int))
    return Dataset(tuple(columns), target, size, np.empty(0, int), origin, tallies=tallies)
