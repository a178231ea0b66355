"""Which column is the class, which are features, and which only name the rows."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.options import Options
from sheetgain.reading import limits
from sheetgain.reading.columns import Typist
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.reading.table import RawColumn
from sheetgain.text import find, pick, pick_all
from sheetgain.wording import brief, say

ID_NAME = re.compile(r"(?i:(.*[ _])?(id|no\.?|#)|index|编号|序号|学号|工号)|.*[a-z](Id|ID)")


@dataclass(frozen=True)
class Roles:
    """Places among a table's names."""

    features: list[int]
    named: set[str]  # the features that the user asked for, which are never set aside
    categorical: set[int]
    target: int | None = None
    weight: int | None = None
    by: int | None = None

    @classmethod
    def among(cls, names: list[str], options: Options, wanted: Collection[str] = ()) -> "Roles":
        def place(name: str | None) -> int | None:
            return None if name is None or options.counts else pick(name, names, "word.column")

        target, weight, by = place(options.target), place(options.weight), place(options.by)
        chosen, ignored, categorical = (
            pick_all(given, names, "word.column") for given in (options.features, options.ignore, options.categorical)
        )
        free = [c for c in range(len(names)) if c not in (weight, by) and c not in ignored]
        if target is None and free and not options.counts:
            target = free[-1]
        uses: dict[int | None, str] = {}
        given: dict[str, Sequence[int | None]] = {
            "--target": [target],
            "--weight": [weight],
            "--by": [by],
            "--features": chosen,
            "--ignore": ignored,
        }
        for option, places in given.items():
            for c in places:
                if c is not None and uses.setdefault(c, option) != option:
                    raise InputError(say("error.two_roles", column=brief(names[c]), option=uses[c], other=option))
        features = sorted(chosen) or [c for c in free if c != target]
        if not features:
            raise InputError(say("error.no_features"))
        named = {names[c] for c in [*chosen, *(find(name, names) for name in wanted)] if c is not None}
        return cls(features, named, set(categorical), target, weight, by)


def identifies_rows(column: Column, times: Array | None = None) -> bool:
    """Whether it is a counter, or text that never repeats in a table long enough to tell."""
    rows = len(column.codes) if times is None else times.sum()
    if column.size * 10 < rows * 9 or column.date_format:
        return False
    known = column.codes != MISSING
    if column.size != (known.sum() if times is None else times[known].sum()):
        return False
    if column.numbers is None:
        return column.size >= 8
    if column.size < 5 or (column.numbers % 1).any():
        return False
    return bool(column.numbers[-1] - column.numbers[0] == column.size - 1 or ID_NAME.fullmatch(column.name))


def usable(columns: list[tuple[Column, Array | None]], named: Collection[str], notes: list[str]) -> list[Column]:
    """The features worth ranking, each given with the rows that its entries stand for."""
    known = [(column, times) for column, times in columns if column.size]
    notes += [say("note.empty_column", column=brief(column.name)) for column, _ in columns if not column.size]
    if not known:
        raise InputError(say("error.no_features"))
    identifiers = [column for column, times in known if identifies_rows(column, times)]
    aside = [column for column in identifiers if column.name not in named and len(identifiers) < len(known)]
    notes += [
        say("note.identifier" if c in aside else "note.identifier_kept", column=brief(c.name)) for c in identifiers
    ]
    return [within_labels(column) for column, _ in known if column not in aside]


def within_labels(column: Column) -> Column:
    if len(column.labels) > limits.LABELS:
        raise InputError(say("error.many_labels", column=brief(column.name), limit=limits.LABELS))
    return column


def classes(raw: RawColumn, times: Array | None, typist: Typist, *, asked: bool) -> Column:
    """The target as labels. Unless the user `asked` for that, measurements are refused."""
    target = typist.categorical(raw, times)
    name = brief(target.name)
    if not target.size:
        raise InputError(say("error.no_classes", column=name))
    quiet, numbers = replace(typist, notes=[]), None
    with suppress(InputError):  # a stray word among numbers is one more class
        numbers = None if asked else quiet.numeric(raw)
    if numbers and numbers.numbers is not None and not numbers.date_format and numbers.size < target.size:
        typist.notes.append(say("note.same_number", column=name))  # such as 1 and 1.0
        values = np.append(numbers.numbers, np.nan)
        target = quiet.categorical(replace(raw, values=values, codes=numbers.codes.astype(int) % len(values)), times)
    rows = len(raw.codes) if times is None else times.sum()
    many = target.size > 30 or (target.size > 5 and target.size * 2 > rows)
    if many and not asked and quiet.numeric(raw):
        raise InputError(say("error.numeric_target", column=name))
    if target.size > limits.CLASSES:
        raise InputError(say("error.many_classes", column=name, limit=limits.CLASSES))
    return target


def amounts(raw: RawColumn, typist: Typist, *, blank_is_zero: bool = False) -> Column:
    """A column of weights or counts: every cell a number, none below zero."""
    column = typist.numeric(raw, must=True)
    assert column is not None
    wrong = (column.floats < 0) | (np.isnan(column.floats) & (not blank_is_zero)) | bool(column.date_format)
    if wrong.any():
        code = int(raw.codes[np.argmax(wrong)])
        value = brief(raw.listed[code])
        raise InputError(say("error.not_a_weight", cell=raw.where(code), value=value, column=brief(raw.name)))
    return column
