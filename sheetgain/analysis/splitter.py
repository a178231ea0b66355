"""Counting a node's rows, and finding each feature's best split of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sheetgain import measures
from sheetgain.analysis.model import Candidates, Condition, Node, Path, Split, rivals
from sheetgain.analysis.scores import Conventions, Scores
from sheetgain.measures import TOLERANCE, Array
from sheetgain.options import Options
from sheetgain.reading.dataset import MISSING, Column, Dataset
from sheetgain.reading.numbers import as_written
from sheetgain.reading.rows import WEIGHTS, Rows

# A feature's candidates are all kept up to the first number. Past it, about the second number are.
ALL_CANDIDATES, RIVALS = 100, 30


@dataclass(frozen=True, eq=False)
class Splitter:
    dataset: Dataset
    options: Options
    features: tuple[Column, ...]
    everything: Rows
    class_weights: Array

    @property
    def conventions(self) -> Conventions:
        return Conventions.of(self.options)

    def sets_aside(self, feature: Column) -> bool:
        """Whether some rows go down none of the feature's branches, because their value is missing."""
        return feature.has_missing and self.options.missing != "category"

    @property
    def criterion(self) -> str:
        """The quantity that ranks the features."""
        if not self.options.gini:
            return "gain_ratio" if self.options.ratio else "gain"
        # Gini indexes compare only if they are all of the same rows.
        return "gini_decrease" if self.dataset.uneven or any(map(self.sets_aside, self.features)) else "gini_index"

    def class_counts(self, rows: Rows) -> Array:
        target = self.dataset.target
        if self.dataset.tallies:
            return np.asarray(self.dataset.tallies[self.features[0].name].sum(0) * self.class_weights)
        return np.asarray(rows.by_code(target.name, target.size) * self.class_weights)

    def tally(self, feature: Column, rows: Rows) -> tuple[Array, Array, Array]:
        """The feature's codes, the class counts of each, and those of the rows where it is missing."""
        classes = self.dataset.target.size
        present: Array = np.arange(feature.size)
        if self.dataset.tallies:
            table = np.zeros((feature.size + 1, classes))
            np.add.at(table, feature.codes, self.dataset.tallies[feature.name])
        else:
            codes, y = rows[feature.name], rows[self.dataset.target.name]
            if feature.numbers is not None and rows.size * 4 < feature.size:  # a small node: skip the absent numbers
                present, places = np.unique(np.append(codes[:], MISSING), return_inverse=True)
                present, codes = present[1:], places[:-1] + MISSING
            bins = (len(present) + 1) * classes
            table = rows.count(lambda piece: codes[piece] * np.intp(classes) + y[piece], bins).reshape(-1, classes)
        table = table * self.class_weights
        return present, table[:-1], table[-1]

    def split(self, feature: Column, rows: Rows, at: Condition | None = None) -> Split:
        """The feature's best split, or the split in two that has the condition `at` on one side."""
        codes, table, missing = self.tally(feature, rows)
        as_value = feature.has_missing and not self.sets_aside(feature)
        if feature.numbers is not None:
            return self._cut(feature, feature.numbers[codes], table, missing, as_value, at)
        if as_value:
            codes, table, missing = np.append(codes, MISSING), np.vstack([table, missing]), missing * 0
        if at or self.options.method == "cart":
            return self._one_against_the_rest(feature, codes, table, missing, as_value, at)
        branches = tuple(Condition(feature, "=", code) for code in codes.tolist())
        return Split(feature, branches, Scores(table, missing, self.conventions))

    def _cut(
        self, feature: Column, numbers: Array, table: Array, missing: Array, as_value: bool, at: Condition | None
    ) -> Split:
        assert feature.numbers is not None
        occupied = table.any(1)
        numbers, table = numbers[occupied], table[occupied]
        # Running counts from each end: a subtraction would leave crumbs of weight where there are no rows.
        none = np.zeros((1, len(missing)))
        sides = [np.vstack([none, table.cumsum(0)]), np.vstack([table[::-1].cumsum(0)[::-1], none])]
        extra = (Condition(feature, "=", MISSING),) if as_value else ()
        if as_value:
            sides, missing = [*sides, np.broadcast_to(missing, sides[0].shape)], missing * 0
        # Entry i has i values on its left. With entries adjacent in memory, NumPy sums several times faster.
        scores = Scores(np.ascontiguousarray(np.stack([side.T for side in sides], 1)).T, missing, self.conventions)

        def split(cut: float, scores: Scores, candidates: Candidates | None = None) -> Split:
            branches = (Condition(feature, "<=", cut), Condition(feature, ">", cut), *extra)
            return Split(feature, branches, scores, candidates, searched=candidates is not None)

        if at:
            return split(at.value, scores[int(np.searchsorted(numbers, at.value, "right"))])
        places, total = self._shortlist(scores[1:-1])
        if not len(places):  # nothing to cut between: one branch takes every number
            whole = replace(scores, table=np.delete(scores.table[-1], 1, 0))
            return Split(feature, (Condition(feature, "<=", float(feature.numbers[-1])), *extra), whole)
        neighbours = np.stack([numbers[places], numbers[places + 1]], 1)
        listed = scores[places + 1]
        best = measures.first_best(listed.merit)
        candidates = Candidates(midpoints(neighbours), neighbours, listed, best, total)
        return split(float(candidates.values[best]), listed[best], candidates)

    def _one_against_the_rest(
        self, feature: Column, codes: Array, table: Array, missing: Array, as_value: bool, at: Condition | None
    ) -> Split:
        none = np.zeros((1, len(missing)))
        rest = np.vstack([none, table.cumsum(0)[:-1]]) + np.vstack([table[::-1].cumsum(0)[-2::-1], none])
        scores = Scores(np.stack([table, rest], 1), missing, self.conventions)
        places, total = (codes[:0], 0) if at else self._shortlist(scores)
        candidates = None
        if len(places):
            best = measures.first_best(scores[places].merit)
            candidates, place = Candidates(codes[places], None, scores[places], best, total), int(places[best])
        else:
            place = int(np.argmax(codes == at.value if at else table.sum(1)))
        code = int(codes[place])
        branches = (Condition(feature, "=", code), Condition(feature, "!=", code, as_value))
        return Split(feature, branches, scores[place], candidates, searched=candidates is not None)

    def _shortlist(self, scores: Scores) -> tuple[Array, int]:
        """The places of the candidates worth listing, and how many are allowed in all."""
        sizes = scores.table.sum(-1)
        allowed = np.flatnonzero((sizes[:, :2] > 0).all(1) & self._large_enough(sizes))
        if len(allowed) <= ALL_CANDIDATES:
            return allowed, len(allowed)
        step = 100_000 // scores.table[0].size  # pieces small enough to stay in the cache
        merit = np.concatenate([scores[start : start + step].merit for start in range(0, len(sizes), step)])
        return allowed[rivals(merit[allowed], RIVALS)], len(allowed)

    def _large_enough(self, sizes: Array) -> Array:
        return np.asarray(((sizes == 0) | (sizes >= (self.options.min_samples_leaf or 0) - TOLERANCE)).all(-1))

    def node(self, path: Path, rows: Rows, features: Sequence[Column]) -> Node:
        """A node with the features' splits, ranked."""
        counts = self.class_counts(rows)
        splits = [self.split(feature, rows) for feature in features]
        return self.ranked(Node(path, counts, majority(counts)), splits)

    def ranked(self, node: Node, splits: Sequence[Split]) -> Node:
        criterion = self.criterion
        scores = np.array([split.scores.of(criterion) for split in splits]) * (-1 if criterion == "gini_index" else 1)
        defined = ~np.isnan(scores)
        eligible = defined.copy()
        if self.options.tree:
            sizes = [split.counts.sum(1) for split in splits]
            eligible &= np.array([np.count_nonzero(size) > 1 and self._large_enough(size) for size in sizes], bool)
        if self.options.method == "c45" and splits:
            gains = np.array([split.scores.of("gain") for split in splits])
            eligible &= gains >= gains.mean() - TOLERANCE
        ranks = np.full(len(splits), defined.sum() + 1)
        ranks[eligible] = measures.ranks(scores[eligible])
        ranks[defined & ~eligible] = eligible.sum() + measures.ranks(scores[defined & ~eligible])
        return replace(node, splits=tuple(splits), eligible=tuple(eligible.tolist()), ranks=tuple(ranks.tolist()))

    def portions(self, split: Split) -> Array:
        """How much of a row whose value is missing goes down each branch."""
        weights = measures.shares(split.counts.sum(1))
        if self.options.missing == "scale":
            return weights
        return np.asarray(np.arange(len(weights)) == measures.first_best(weights), float)

    def within(self, rows: Rows, condition: Condition, portion: float = 0.0) -> Rows:
        """The rows that pass, and that portion of each row whose value is missing."""
        name = condition.column.name
        if not (portion and self.sets_aside(condition.column)):
            return rows.where(lambda piece: condition.holds(rows[name][piece]))
        kept = rows.where(lambda piece: condition.holds(rows[name][piece]) | (rows[name][piece] == MISSING))
        return kept.having(
            {WEIGHTS: lambda piece: kept.weights(piece) * np.where(kept[name][piece] == MISSING, portion, 1.0)}
        )

    def split_with(self, rows: Rows, condition: Condition) -> Split:
        """The split that has the condition as a branch."""
        two_way = condition.operator != "=" or (self.options.method == "cart" and condition.column.numbers is None)
        return self.split(condition.column, rows, condition if two_way else None)

    def follow(self, path: Path) -> Rows:
        """The rows that a tree would have at the end of any path."""
        rows = self.everything
        for condition in path:
            split = self.split_with(rows, condition)
            rows = self.within(rows, condition, self.portions(split)[split.branches.index(condition)])
        return rows

    def still_open(self, path: Path) -> list[Column]:
        """Numbers may be cut again, and under `cart` so may labels."""
        used = {step.column for step in path if step.column.numbers is None and self.options.method != "cart"}
        return [feature for feature in self.features if feature not in used]


def majority(counts: Array) -> int:
    return measures.first_best(measures.shares(counts))


def midpoints(neighbours: Array) -> Array:
    """The cut between each pair: their midpoint, or the lower one where 15 digits leave no room between them."""
    return np.where(crowded(neighbours), neighbours[:, 0], as_written(neighbours.mean(1)))


def crowded(neighbours: Array, gap: float = 1e-13) -> Array:
    return np.asarray(neighbours[:, 1] - neighbours[:, 0] < gap * np.abs(neighbours).max(1, initial=math.ulp(0)))
