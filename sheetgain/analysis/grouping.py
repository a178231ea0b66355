"""Features whose values are grouped before they are counted: numbers into bins, rare labels into one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import TOLERANCE, Array
from sheetgain.options import Options
from sheetgain.reading.dataset import MISSING, UNSEEN, Column, Dataset, compact
from sheetgain.reading.dates import parse_date, serial
from sheetgain.reading.numbers import as_written, parse_number
from sheetgain.reading.rows import PerRow, Rows
from sheetgain.text import narrow, pick, split_list
from sheetgain.wording import brief, say

MOST_BINS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouped(Column):
    source: Column
    edges: tuple[float, ...] = ()  # a bin includes its upper edge
    common: tuple[int, ...] = ()  # the source's codes that keep a branch; the last branch pools the rest
    fitted: bool = True  # whether the groups were drawn from the data, not given by the user

    def regrouping(self, source: Column) -> Callable[[Array], Array]:
        """Turns codes of the source column, or of new rows of it, into these groups."""
        if source.numbers is not None:
            group = np.searchsorted(self.edges, source.numbers)
        else:
            group = np.full(source.size, len(self.common))
            group[list(self.common)] = np.arange(len(self.common))
        return np.append(group, [UNSEEN, MISSING]).astype(compact(self.size + 1)).take


def source_of(feature: Column) -> Column:
    return feature.source if isinstance(feature, Grouped) else feature


def grouped(dataset: Dataset, options: Options, notes: list[str]) -> tuple[Column, ...]:
    rules = _rules(dataset.features, options)
    features: list[Column] = []
    for feature in dataset.features:
        if feature.name in rules:
            feature = _binned(feature, rules[feature.name], _sizes(dataset, feature))
        elif options.min_support and feature.numbers is None:
            feature = _pooled(feature, _sizes(dataset, feature), options.min_support, notes)
        features.append(feature)
    return tuple(features)


def grouped_rows(dataset: Dataset, features: tuple[Column, ...]) -> Rows:
    """The rows with each grouped feature's codes in the place of its source's."""
    if not (rows := dataset.stored):  # then each feature has its codes already
        return replace(dataset, features=features).rows

    def codes(feature: Grouped) -> PerRow:
        regroup = feature.regrouping(feature.source)
        return lambda piece: regroup(rows[feature.name][piece])

    return rows.having({feature.name: codes(feature) for feature in features if isinstance(feature, Grouped)})


def _sizes(dataset: Dataset, feature: Column) -> Array:
    """The weighted rows that have each value."""
    if dataset.tallies:
        return np.asarray(dataset.tallies[feature.name].sum(1)[: feature.size])
    return dataset.rows.by_code(feature.name, feature.size + 1)[:-1]


def _rules(features: tuple[Column, ...], options: Options) -> dict[str, str]:
    numeric = [feature.name for feature in features if feature.numbers is not None]
    rules: dict[str, str] = {}
    for item in options.bins:
        name, _, rule = item.rpartition("=")
        if name:
            name = features[pick(name, [feature.name for feature in features], "word.feature")].name
            if name not in numeric:
                raise InputError(say("error.bins_labels", column=brief(name)))
            rules[name] = rule
        elif numeric:
            rules = dict.fromkeys(numeric, rule) | rules
        else:
            raise InputError(say("error.bins_nothing"))
    return rules


def _binned(feature: Column, rule: str, sizes: Array) -> Grouped:
    assert feature.numbers is not None
    numbers = feature.numbers
    kind, _, count = narrow(rule).lower().partition(":")
    if kind in ("width", "frequency") and count.strip().isdecimal() and 2 <= int(count) <= MOST_BINS:
        steps = np.arange(1, int(count)) / int(count)
        if kind == "width" or len(numbers) == 1:
            edges = numbers[0] + steps * (numbers[-1] - numbers[0])
        else:  # at the gap between neighbours that comes closest to each equal share
            below = np.cumsum(sizes)[:-1]
            gaps = np.array([np.argmin(np.abs(below - step * sizes.sum())) for step in steps])
            edges = (numbers[gaps] + numbers[gaps + 1]) / 2
    else:
        edges = np.array([_edge(text, rule) for text in split_list(rule) or [""]])
        if (np.diff(edges) <= 0).any() or len(edges) >= MOST_BINS:
            raise InputError(say("error.bins_rule", value=brief(rule), most=MOST_BINS))
    edges = np.unique(as_written(edges))
    ends = ["−∞", *map(feature.show, edges), "∞"]
    labels = tuple(f"({low}, {high}{')' if high == '∞' else ']'}" for low, high in pairwise(ends))
    bins = Grouped(
        feature.name, feature.codes, labels, labels, source=feature, edges=tuple(edges.tolist()), fitted=bool(count)
    )
    return replace(bins, codes=bins.regrouping(feature)(feature.codes))


def _edge(text: str, rule: str) -> float:
    if (number := parse_number(narrow(text))) is not None:
        return number
    if found := parse_date(narrow(text)):
        return serial(found[0])
    raise InputError(say("error.bins_rule", value=brief(rule), most=MOST_BINS))


def _pooled(feature: Column, sizes: Array, support: float, notes: list[str]) -> Column:
    common = tuple(np.flatnonzero(sizes >= support - TOLERANCE).tolist())
    if feature.size - len(common) < 2:  # one rare value is a branch of its own already
        return feature
    notes.append(
        say("note.pooled", column=brief(feature.name), count=feature.size - len(common), support=f"{support:g}")
    )
    other = say("word.other_value")
    while other in feature.labels:
        other = f"({other})"
    labels = (*(feature.labels[code] for code in common), other)
    cells = (*(feature.cells[code] for code in common), other)
    pool = Grouped(feature.name, feature.codes, labels, cells, None, feature.date_format, source=feature, common=common)
    return replace(pool, codes=pool.regrouping(feature)(feature.codes))
