"""Second opinions on a ranking: gains by period or fold, redundancy, and warnings."""

import math
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations

import numpy as np

from sheetgain import measures
from sheetgain.analysis.model import Condition, Node, Path, Split
from sheetgain.analysis.splitter import Splitter
from sheetgain.errors import InputError
from sheetgain.measures import TOLERANCE, Array
from sheetgain.reading.dataset import Column
from sheetgain.reading.dates import from_serial, serial
from sheetgain.wording import brief, listed, say

MOST_SEGMENTS = 240
# Redundancy is mapped between this many leading features, of those with at most so many branches.
PAIRED_FEATURES, PAIRED_BRANCHES = 10, 20


@dataclass(frozen=True, eq=False)
class Segments:
    column: Column
    ordered: bool  # a period is compared with the one before, anything else with the whole table
    nodes: dict[str, Node]  # by title
    gains: Array  # segments × features
    falls: Array  # where a gain fell by more than the allowed share


@dataclass(frozen=True, eq=False)
class Pair:
    first: Split
    second: Split
    counts: Array  # the first's branches × the second's

    @property
    def symmetric_uncertainty(self) -> float:
        return measures.symmetric_uncertainty(self.counts)


def segments(splitter: Splitter, root: Node, notes: list[str]) -> Segments | None:
    options = splitter.options
    column = _folds(splitter, options.folds) if options.folds else splitter.dataset.by
    if column is None:
        return None
    if column.has_missing:
        notes.append(say("note.no_segment", column=brief(column.name), count=int((column.codes < 0).sum())))
    nodes = {}
    for title, path in _periods(column, options.window or 1).items():
        rows = splitter.everything
        for condition in path:
            rows = splitter.within(rows, condition)
        nodes[title] = splitter.node(path, rows, splitter.features)
    gains = np.array([[split.scores.improvement for split in node.splits] for node in nodes.values()])
    ordered = column.numbers is not None
    whole = np.array([split.scores.improvement for split in root.splits])
    before = np.vstack([gains[:1], gains[:-1]]) if ordered else whole
    falls = gains < before * (1 - options.max_fall) - TOLERANCE
    for feature, fell in zip(splitter.features, falls.T, strict=True):
        if fell.any() and len(splitter.features) <= 100:
            titles = listed(title for title, flagged in zip(nodes, fell, strict=True) if flagged)
            notes.append(say("note.fell", column=brief(feature.name), share=options.max_fall, segments=titles))
    return Segments(column, ordered, nodes, gains, falls)


def _folds(splitter: Splitter, folds: int) -> Column:
    """Rows dealt out at random, class by class, so that every fold has the same mix of classes."""
    classes = splitter.dataset.target.codes
    if folds > len(classes):
        raise InputError(say("error.folds", folds=folds, rows=len(classes)))
    shuffled = np.random.default_rng(splitter.options.seed).permutation(len(classes))
    codes = np.empty(len(classes), np.int8)
    codes[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % folds
    name = say("word.fold")
    while name in (column.name for column in (*splitter.features, splitter.dataset.target)):
        name = f"({name})"
    return Column(name, codes, tuple(str(i + 1) for i in range(folds)), tuple(i + 1.0 for i in range(folds)))


def _periods(column: Column, window: int) -> dict[str, Path]:
    """Each segment's title and the conditions that select its rows."""
    if column.numbers is None:
        if window > 1:
            raise InputError(say("error.window", column=brief(column.name)))
        periods = [(label, (Condition(column, "=", code),)) for code, label in enumerate(column.labels)]
        _check_count(column, len(periods), window)
        return dict(periods)
    if column.date_format:
        days = (from_serial(day) for day in np.unique(np.floor(column.numbers)))
        months = sorted({day.year * 12 + day.month - 1 for day in days})
        titles = [f"{month // 12}-{month % 12 + 1:02}" for month in months]
        starts = [Condition(column, ">=", serial(date(m // 12, m % 12 + 1, 1))) for m in months]
        ends = [Condition(column, "<", serial(date((m + 1) // 12, (m + 1) % 12 + 1, 1))) for m in months]
    else:
        numbers = column.numbers[: MOST_SEGMENTS + 1].tolist()
        titles = [column.show(number) for number in numbers]
        starts, ends = ([Condition(column, sign, n) for n in numbers] for sign in (">=", "<="))
    _check_count(column, len(titles), window)
    spans = ((i, i + window - 1) for i in range(len(titles) - window + 1))
    return {titles[i] if i == j else f"{titles[i]} – {titles[j]}": (starts[i], ends[j]) for i, j in spans}


def _check_count(column: Column, count: int, window: int) -> None:
    if not window <= count <= MOST_SEGMENTS:
        raise InputError(say("error.segments", column=brief(column.name), least=window, most=MOST_SEGMENTS))


def pairs(splitter: Splitter, root: Node, notes: list[str]) -> tuple[Pair, ...]:
    """The leading features' count tables against each other. A numeric feature takes part by its best cut."""
    leading = [root.splits[i] for i in root.order if len(root.splits[i].branches) <= PAIRED_BRANCHES]
    if len(leading) < 2:
        raise InputError(say("error.redundancy", most=PAIRED_BRANCHES))
    if len(root.splits) > len(leading[:PAIRED_FEATURES]):
        notes.append(say("note.paired", count=len(leading[:PAIRED_FEATURES]), most=PAIRED_BRANCHES))
    branch_of = {}
    for split in leading[:PAIRED_FEATURES]:
        branch_of[split] = np.zeros(len(split.feature.codes), np.int16)  # 0 for a row in no branch
        for b, branch in enumerate(split.branches, 1):
            branch_of[split][branch.holds(slice(None))] = b

    def pair(first: Split, second: Split) -> Pair:
        height, width = len(first.branches) + 1, len(second.branches) + 1
        cells = branch_of[first] * width + branch_of[second]
        counts = np.bincount(cells, splitter.everything.weights, height * width).reshape(height, width)
        return Pair(first, second, counts[1:, 1:].astype(float))

    return tuple(pair(*both) for both in combinations(branch_of, 2))


def warnings(splitter: Splitter, root: Node) -> list[str]:
    """Notes on gains that should not be taken at face value."""
    found: dict[str, list[str]] = {"note.codes": [], "note.chance": [], "note.leakage": [], "note.missing": []}
    for split in root.splits:
        feature, table = split.feature, split.counts
        numbers = feature.numbers
        small = numbers is not None and 1 < len(numbers) <= 10 and np.abs(numbers).max() <= 20
        if small and numbers is not None and not (numbers % 1).any() and not feature.date_format:
            found["note.codes"].append(feature.name)
        if feature.has_missing:
            found["note.missing"].append(feature.name)
        values = int(table.any(1).sum())
        # Miller and Madow: the gain, in bits, that a feature unrelated to the class is expected to show.
        rows = max(splitter.dataset.size, table.sum() if splitter.dataset.weight else 0)
        chance = measures.degrees_of_freedom(table) / (2 * rows * math.log(2)) if values > 5 else 0.0
        plain = replace(split.scores.conventions, base=2.0, smoothing=0.0)
        if chance > 0.01 and chance * 2 > replace(split.scores, conventions=plain).gain:
            found["note.chance"].append(feature.name)
        elif (np.count_nonzero(table, 1) <= 1).all() and np.count_nonzero(table.sum(0)) > 1:
            found["note.leakage"].append(feature.name)
    notes = [say(key, columns=listed(names), rule=splitter.options.missing) for key, names in found.items() if names]
    return notes + [say("note.one_class")] * (int(np.count_nonzero(root.counts)) == 1)
