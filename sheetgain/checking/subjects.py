"""What a claim is about, and its exact value."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sheetgain import measures
from sheetgain.analysis.model import Condition, Figure, Node, Path, Split
from sheetgain.analysis.result import Result
from sheetgain.analysis.splitter import majority
from sheetgain.checking.claims import Claim, Typed, quantity_named
from sheetgain.errors import InputError
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.reading.numbers import parse_number, show_number
from sheetgain.reading.rows import Rows
from sheetgain.text import find, fold, is_called, narrow, pick
from sheetgain.wording import brief, say

# These belong to a node or to a branch. The others, but for the winner, belong to a split.
OF_ROWS = ("count", "rows", "weight", "entropy", "gini")
_OPERATOR = re.compile(r"<=|>=|!=|<>|==|[=<>≤≥≠＝＜＞]")
_SPELLINGS = {"≤": "<=", "<": "<=", "≥": ">", ">=": ">", "≠": "!=", "<>": "!=", "==": "="}


class Spot:
    """A node at the end of any path, whether or not a tree would go there."""

    def __init__(self, result: Result, path: Path) -> None:
        self.result, self.splitter, self.path = result, result.splitter, path
        self._splits: dict[tuple[Column, Condition | None], Split] = {}
        if not path:
            self._splits = {(split.feature, None): split for split in result.root.splits}

    @cached_property
    def rows(self) -> Rows:
        return self.splitter.follow(self.path)

    @cached_property
    def counts(self) -> measures.Array:
        return self.splitter.class_counts(self.rows)

    @cached_property
    def bare(self) -> Node:
        return Node(self.path, self.counts, majority(self.counts))

    @cached_property
    def node(self) -> Node:
        return self.splitter.ranked(self.bare, [self.split(feature) for feature in self.splitter.still_open(self.path)])

    def split(self, feature: Column, at: Condition | None = None) -> Split:
        """The feature's best split, or the one in two at a condition, which may come to the same."""
        if (feature, at) not in self._splits:
            split = self.splitter.split(feature, self.rows, at)
            if at and len((best := self.split(feature)).branches) == len(split.branches):
                same = np.array_equal(best.counts, split.counts) if at.compares else best.branches == split.branches
                split = best if same else split
            self._splits[feature, at] = split
        return self._splits[feature, at]


@dataclass(frozen=True)
class Subject:
    spot: Spot
    quantity: str
    split: Split | None = None
    branch: int | None = None
    label: int | None = None
    part: str = ""  # "known" or "missing", for those rows of the split's feature in place of a branch

    @property
    def is_best(self) -> bool:
        return self.split is None or self.split is self.spot.split(self.split.feature)

    @cached_property
    def exact(self) -> float:
        """For the winner, its place among the features. NaN where there is no such figure."""
        split, splitter = self.split, self.spot.splitter
        if self.quantity == "winner":
            best = self.spot.node.best
            return splitter.features.index(best.feature) if best else np.nan
        if self.quantity not in OF_ROWS:
            assert split
            return split.scores.of(self.quantity) if self.quantity != "threshold" else _or_nan(split.threshold)
        counts = self.counts
        if self.quantity == "weight":
            assert split
            return float(
                measures.divide(counts.sum(), split.counts.sum() + bool(self.part) * split.scores.missing.sum())
            )
        if self.quantity in ("count", "rows"):
            return float(counts.sum() if self.label is None else counts[self.label])
        return float(getattr(splitter.conventions, self.quantity)(counts))

    @property
    def counts(self) -> measures.Array:
        if self.split and self.part:
            return np.asarray(self.split.counts.sum(0) if self.part == "known" else self.split.scores.missing)
        return self.split.counts[self.branch] if self.split and self.branch is not None else self.spot.counts

    @property
    def figure(self) -> Figure:
        split, labels = self.split, self.spot.result.dataset.target.labels
        branch = self.branch if self.branch is not None or self.is_best else 0
        name = None if split is None or branch is None else split.branches[branch].branch
        name = f"({say(f'block.{self.part}')})" if self.part else name
        label = None if self.label is None else labels[self.label]
        return Figure(self.spot.bare.name, split.feature.name if split else None, name, self.quantity, label)

    def shown(self, value: float) -> str:
        if np.isnan(value):
            return say("word.undefined")
        if self.quantity == "winner":
            return self.spot.splitter.features[int(value)].name
        if self.quantity == "threshold" and self.split:
            return self.split.feature.show(value)
        return show_number(round(value, 4)) if self.quantity in ("count", "rows") else f"{value:.4f}"

    def moved_to(self, spot: Spot) -> Self:
        """The same step of the working at another node."""
        return replace(self, spot=spot, split=self.split and spot.split(self.split.feature))

    def __str__(self) -> str:
        _, feature, branch, quantity, label = self.figure
        named = self.split.branches[self.branch or 0] if self.split and branch else feature
        parts = [f"{feature} {branch}" if self.part else named, label]
        inside = ", ".join(brief(part, 60) for part in parts if part)
        if self.spot.path:
            inside += " | " * bool(inside) + "; ".join(brief(step, 60) for step in self.spot.path)
        return say(f"quantity.{quantity}") + (f" ({inside})" if inside else "")


class Subjects:
    """Finds what claims are about, in one analysis."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.features = result.splitter.features
        self.names = [feature.name for feature in self.features]
        self._spots: dict[Path, Spot] = {}

    def spot(self, path: Path) -> Spot:
        if path and self.result.dataset.tallies:
            raise InputError(say("error.counts_node"))
        if path not in self._spots:
            self._spots[path] = Spot(self.result, path)
        return self._spots[path]

    def of(self, claim: Claim) -> Subject:
        quantity = quantity_named(claim.quantity)
        path = self.path(claim.node)
        whole = claim.feature in ("D", "S", "T") or fold(claim.feature) == fold(self.result.dataset.target.name)
        named = claim.feature and not (whole and find(claim.feature, self.names) is None)
        feature = self.features[pick(claim.feature, self.names, "word.feature")] if named else None
        part = self._part(feature, claim.branch) if feature and quantity in OF_ROWS else ""
        condition = self._branch(feature, claim.branch) if feature and claim.branch and not part else None
        if claim.branch and not feature:
            raise InputError(say("error.claim_feature"))
        label = None
        if claim.label and quantity in ("count", "rows"):
            quantity, label = "count", _label(claim.label, self.result.dataset.target, "word.class_label")
        elif quantity == "count":
            quantity = "rows"
        if quantity == "winner":
            return Subject(self.spot(path), quantity)
        if feature and part:
            if part == "missing" and quantity in ("entropy", "gini"):
                raise InputError(say("error.claim_missing"))
            return Subject(self.spot(path), quantity, self.spot(path).split(feature), label=label, part=part)
        if not feature and path and (quantity == "weight" or (quantity in OF_ROWS and self.result.dataset.tallies)):
            path, condition, feature = path[:-1], path[-1], path[-1].column
        if feature and not condition:  # people write H(Outlook) for what remains after splitting on it
            quantity = {"entropy": "conditional_entropy", "gini": "gini_index"}.get(quantity, quantity)
        spot = self.spot(path)
        if quantity == "weight" and not condition:
            raise InputError(say("error.claim_branch"))
        if quantity in OF_ROWS and not condition:
            return Subject(spot, quantity, label=label)
        if not feature:
            raise InputError(say("error.claim_feature"))
        if quantity == "threshold" and feature.numbers is None:
            raise InputError(say("error.not_numeric", column=brief(feature.name)))
        if not condition or quantity == "threshold":
            return Subject(spot, quantity, spot.split(feature))

        split = spot.split(feature)
        is_branch = quantity in OF_ROWS and condition in split.branches
        if not is_branch and (condition.compares or feature.numbers is None):
            split = spot.split(feature, condition)
        if quantity not in OF_ROWS:
            return Subject(spot, quantity, split)
        side = int(condition.operator == ">") if condition.compares else split.branches.index(condition)
        return Subject(spot, quantity, split, side, label)

    def path(self, conditions: tuple[str, ...]) -> Path:
        return tuple(self._condition(text) for text in conditions if not is_called(text, "alias.root"))

    def _part(self, feature: Column, branch: str) -> str:
        if not self.result.splitter.sets_aside(feature) or find(branch, feature.labels) is not None:
            return ""
        return next((part for part in ("known", "missing") if is_called(branch, f"alias.{part}")), "")

    def _condition(self, text: str) -> Condition:
        # A name or a label may itself hold an operator, as in `age = <=30`.
        cuts = [found.start() for found in _OPERATOR.finditer(text)]
        if not cuts:
            raise InputError(say("error.condition", value=brief(text)))
        cut = next((cut for cut in cuts if find(text[:cut].strip(), self.names) is not None), cuts[0])
        feature = self.features[pick(text[:cut].strip(), self.names, "word.feature")]
        return self._branch(feature, re.sub("^(==|[=＝]) ?", "", text[cut:], count=1))

    def _branch(self, feature: Column, text: str) -> Condition:
        """A label, or an operator and then a label or number."""
        operator, operand = "=", text.strip()
        if find(operand, feature.labels) is None and (found := _OPERATOR.match(operand)):
            operator, operand = _SPELLINGS.get(narrow(found[0]), narrow(found[0])), operand[found.end() :].strip()
        as_value = feature.has_missing and not self.result.splitter.sets_aside(feature)
        if as_value and is_called(operand, "alias.missing") and find(operand, feature.labels) is None:
            code = MISSING
        elif feature.numbers is not None:
            typed = Typed.parse(operand)
            if operator not in ("<=", ">") or not typed:
                raise InputError(say("error.cut", column=brief(feature.name), value=brief(text)))
            # People write < and ≥ for a cut between two values. At a value, they mean it to go to the right.
            strict = text.strip()[:2] == ">=" or text.strip()[0] == "≥" or re.match("[<＜](?!=)", text.strip())
            below = feature.numbers[feature.numbers < typed.value]
            if strict and typed.value in feature.numbers and len(below):
                return Condition(feature, operator, (float(below[-1]) + typed.value) / 2)  # type: ignore[arg-type]
            return Condition(feature, operator, typed.value)  # type: ignore[arg-type]
        else:
            code = _label(operand if operator in ("=", "!=") else text, feature, "word.value")
        return Condition(feature, "!=", code, as_value) if operator == "!=" else Condition(feature, "=", code)


def _label(text: str, column: Column, what: str) -> int:
    number = parse_number(text)
    if find(text, column.labels) is None and number is not None and show_number(number) in column.labels:
        text = show_number(number)
    return pick(text, column.labels, what)


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value
