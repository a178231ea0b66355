"""Second opinions on a ranking: gains by period or fold, redundancy, and warnings."""

import math
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import combinations

import numpy as np

from sheetgain import measures, progress
from sheetgain.analysis.model import Condition, Node, Path, Split
from sheetgain.analysis.splitter import Splitter
from sheetgain.errors import InputError
from sheetgain.measures import TOLERANCE, Array
from sheetgain.reading import limits
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.reading.dates import from_serial, serial
from sheetgain.reading.rows import PerRow, Rows
from sheetgain.wording import brief, listed, say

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
    column, rows = _folds(splitter, options.folds) if options.folds else (splitter.dataset.by, splitter.everything)
    if column is None:
        return None
    codes = rows[column.name]
    if column.has_missing:
        missing = rows.by_code(column.name, column.size + 1, weighted=False)[MISSING]
        notes.append(say("note.no_segment", column=brief(column.name), count=int(missing)))

    def inside(path: Path, piece: slice) -> Array:
        return np.asarray(np.all([condition.holds(codes[piece]) for condition in path], 0))

    nodes: dict[str, Node] = {}
    periods = _periods(column, options.window or 1)
    for title, path in periods.items():
        nodes[title] = splitter.node(path, rows.where(partial(inside, path)), splitter.features)
        progress.report("progress.segments", len(nodes) / len(periods))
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


def _folds(splitter: Splitter, folds: int) -> tuple[Column, Rows]:
    """Rows dealt out at random, class by class, so that every fold has the same mix of classes."""
    rows, target = splitter.everything, splitter.dataset.target
    if folds > rows.size:
        raise InputError(say("error.folds", folds=folds, rows=rows.size))
    random = np.random.default_rng(splitter.options.seed)
    totals = rows.by_code(target.name, target.size, weighted=False).astype(int)
    turn = totals.cumsum() - totals  # where the deal stands for each class

    def deal(piece: slice) -> Array:
        classes = rows[target.name][piece]
        shuffled, sizes = random.permutation(len(classes)), np.bincount(classes, minlength=target.size)
        turns = np.concatenate([np.arange(start, start + size) for start, size in zip(turn, sizes, strict=True)])
        turn[:] += sizes
        codes = np.empty(len(classes), np.int8)
        codes[shuffled[np.argsort(classes[shuffled], kind="stable")]] = turns % folds
        return codes

    name = say("word.fold")
    while name in rows.columns:
        name = f"({name})"
    rows = rows.having({name: deal})
    codes = np.arange(folds) if rows.on_disk else rows[name][:]
    return Column(name, codes, tuple(str(i + 1) for i in range(folds)), tuple(i + 1.0 for i in range(folds))), rows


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
        numbers = column.numbers[: limits.SEGMENTS + 1].tolist()
        titles = [column.show(number) for number in numbers]
        starts, ends = ([Condition(column, sign, n) for n in numbers] for sign in (">=", "<="))
    _check_count(column, len(titles), window)
    spans = ((i, i + window - 1) for i in range(len(titles) - window + 1))
    return {titles[i] if i == j else f"{titles[i]} – {titles[j]}": (starts[i], ends[j]) for i, j in spans}


def _check_count(column: Column, count: int, window: int) -> None:
    if count > limits.SEGMENTS:
        raise InputError(say("error.segments", column=brief(column.name), most=limits.SEGMENTS))
    if count < window:
        raise InputError(say("error.long_window", column=brief(column.name), count=count))


def pairs(splitter: Splitter, root: Node, notes: list[str]) -> tuple[Pair, ...]:
    """The leading features' count tables against each other. A numeric feature takes part by its best cut."""
    leading = [root.splits[i] for i in root.order if len(root.splits[i].branches) <= PAIRED_BRANCHES]
    if len(leading) < 2:
        raise InputError(say("error.redundancy", most=PAIRED_BRANCHES))
    if len(root.splits) > len(leading[:PAIRED_FEATURES]):
        notes.append(say("note.paired", count=len(leading[:PAIRED_FEATURES]), most=PAIRED_BRANCHES))
    leading = leading[:PAIRED_FEATURES]

    def branch_numbers(split: Split) -> PerRow:
        codes = np.append(np.arange(split.feature.size), MISSING)
        number = np.zeros(len(codes), np.int8)  # 0 for a value in no branch
        for b, branch in enumerate(split.branches, 1):
            number[branch.holds(codes)] = b
        return lambda piece: number.take(splitter.everything[split.feature.name][piece])

    rows = splitter.everything.having({split.feature.name: branch_numbers(split) for split in leading})

    def pair(first: Split, second: Split) -> Pair:
        height, width = len(first.branches) + 1, len(second.branches) + 1
        down, across = rows[first.feature.name], rows[second.feature.name]
        counts = rows.count(lambda piece: down[piece] * np.intp(width) + across[piece], height * width)
        return Pair(first, second, counts.reshape(height, width)[1:, 1:])

    return tuple(pair(*both) for both in combinations(leading, 2))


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
