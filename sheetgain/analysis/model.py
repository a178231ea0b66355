"""What an analysis is made of: conditions, splits and nodes. A ranking is a tree of one node."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from sheetgain import measures
from sheetgain.analysis.scores import Scores
from sheetgain.measures import Array
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.wording import say

Operator = Literal["=", "!=", "<=", ">", ">=", "<"]


class Figure(NamedTuple):
    """The name of a number, in the JSON, the claims and the grading alike."""

    node: tuple[str, ...]
    feature: str | None
    branch: str | None
    quantity: str
    label: str | None = None  # the class, for a count


@dataclass(frozen=True)
class Condition:
    """`=` and `!=` compare codes, of which MISSING is one. The other operators compare numbers."""

    column: Column
    operator: Operator
    value: float
    or_missing: bool = False  # whether a missing value passes `!=`

    def holds(self, codes: Array, column: Column | None = None) -> Array:
        """Which of the codes pass. They may be those of another `column`, of new rows."""
        numbers = (column or self.column).numbers
        if self.compares:
            assert numbers is not None
            below = int(np.searchsorted(numbers, self.value, "right" if self.operator in ("<=", ">") else "left"))
            return np.asarray(codes >= below if ">" in self.operator else (codes < below) & (codes >= 0))
        if self.operator == "=":
            return np.asarray(codes == self.value)
        return np.asarray((codes != self.value) & (codes >= (MISSING if self.or_missing else 0)))

    @property
    def compares(self) -> bool:
        return self.operator not in ("=", "!=")

    @property
    def operand(self) -> str:
        if self.compares:
            return self.column.show(self.value)
        return say("word.missing_value") if self.value == MISSING else self.column.labels[int(self.value)]

    @property
    def branch(self) -> str:
        return self.operand if self.operator == "=" else f"{self.operator} {self.operand}"

    def __str__(self) -> str:
        return f"{self.column.name} {self.operator} {self.operand}"


Path = tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Candidates:
    """The ways to split a feature in two: its cuts, or each value against the rest. Not all need be listed."""

    values: Array  # cuts, or codes
    neighbours: Array | None  # for each cut, the values on either side
    scores: Scores  # of a stack of count tables
    best: int
    total: int  # how many there are in all

    def thinned(self, most: int) -> Self:
        keep = rivals(self.scores.merit, most)
        neighbours = None if self.neighbours is None else self.neighbours[keep]
        best = int(np.searchsorted(keep, self.best))
        return replace(self, values=self.values[keep], neighbours=neighbours, scores=self.scores[keep], best=best)


def rivals(merit: Array, most: int) -> Array:
    """The places of the best, of those nearest in merit, and of some spread evenly so that a chart keeps its shape."""
    if len(merit) <= most:
        return np.arange(len(merit))
    spread = np.linspace(0, len(merit) - 1, most // 2 if most >= 10 else 0).astype(int)
    others = most - len(spread) - 1
    nearest = np.argpartition(-merit, others)[:others]
    return np.unique(np.concatenate([[measures.first_best(merit)], nearest, spread]))


@dataclass(frozen=True, eq=False)
class Split:
    """One feature's best way to divide a node."""

    feature: Column
    branches: tuple[Condition, ...]
    scores: Scores
    candidates: Candidates | None = None
    searched: bool = False  # whether the branches are the best of several candidates

    @property
    def counts(self) -> Array:
        return self.scores.table

    @property
    def threshold(self) -> float | None:
        return self.branches[0].value if self.branches[0].compares and len(self.branches) > 1 else None


@dataclass(frozen=True, eq=False)
class Node:
    path: Path
    counts: Array  # by class
    majority: int
    splits: tuple[Split, ...] = ()  # one for each feature still open
    eligible: tuple[bool, ...] = ()  # whether each split may win
    ranks: tuple[int, ...] = ()
    children: tuple["Node", ...] = ()  # one for each branch of the best split
    stop: str = ""  # why a leaf is one

    @cached_property
    def name(self) -> tuple[str, ...]:
        return tuple(map(str, self.path))

    @property
    def rows(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def order(self) -> list[int]:
        """The places of the splits, best first, and from the left among equals."""
        return sorted(range(len(self.splits)), key=self.ranks.__getitem__)

    @property
    def best(self) -> Split | None:
        return self.splits[self.order[0]] if any(self.eligible) else None

    def levels(self) -> Iterator["Node"]:
        """This node and all below it, level by level. Nodes are numbered in this order."""
        queue = deque([self])
        while queue:
            yield queue[0]
            queue.extend(queue.popleft().children)

    def descendants(self) -> Iterator["Node"]:
        """This node and all below it, branch by branch, as one reads a tree."""
        stack = [self]
        while stack:
            yield stack[-1]
            stack.extend(reversed(stack.pop().children))

    def leaves(self) -> list["Node"]:
        return [node for node in self.descendants() if not node.children]
