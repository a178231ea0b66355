"""A whole analysis, from the dataset to the last note."""

import re
from dataclasses import dataclass, replace

import numpy as np

from sheetgain import measures
from sheetgain.analysis import screening, tree
from sheetgain.analysis.grouping import grouped, grouped_rows, source_of
from sheetgain.analysis.model import Node
from sheetgain.analysis.screening import Pair, Segments
from sheetgain.analysis.splitter import Splitter
from sheetgain.errors import InputError
from sheetgain.measures import TOLERANCE, Array
from sheetgain.options import Options
from sheetgain.reading import limits
from sheetgain.reading.dataset import MISSING, UNSEEN, Column, Dataset
from sheetgain.reading.matching import read_like
from sheetgain.reading.numbers import parse_number
from sheetgain.reading.sources import Source
from sheetgain.text import fold, pick
from sheetgain.wording import brief, say


@dataclass(frozen=True, eq=False)
class HeldOut:
    name: str
    confusion: Array  # true class × predicted class; the last row is for classes that training never saw


@dataclass(frozen=True, eq=False)
class Result:
    splitter: Splitter
    root: Node
    notes: tuple[str, ...]
    segments: Segments | None = None
    pairs: tuple[Pair, ...] = ()
    held_out: HeldOut | None = None

    @property
    def dataset(self) -> Dataset:
        return self.splitter.dataset

    @property
    def options(self) -> Options:
        return self.splitter.options

    @property
    def improvement(self) -> str:
        """The quantity that thresholds, importances and segments go by."""
        return "gini_decrease" if self.options.gini else "gain"

    @property
    def quantities(self) -> list[str]:
        """What the method works out for a feature, in order."""
        options = self.options
        if not options.gini:
            return ["conditional_entropy", "gain", *["split_info", "gain_ratio"] * options.ratio]
        wanted = self.splitter.criterion == "gini_decrease" or options.tree or options.selects or self.segments
        return ["gini_index", *["gini_decrease"] * bool(wanted)]

    @property
    def reported(self) -> list[str]:
        """The quantities of a ranking."""
        return [*self.quantities, *["chi_square", "p_value"] * self.options.chi_square]

    @property
    def kept(self) -> list[str]:
        """The features that pass `top` and `threshold`, best first."""
        leading = (self.root.splits[i] for i in self.root.order[: self.options.top])
        least = (self.options.threshold or 0) - TOLERANCE
        return [split.feature.name for split in leading if split.scores.improvement >= least]

    @property
    def _read_by_the_tree(self) -> list[Column]:
        return [source_of(feature) for feature in tree.used_features(self.root, self.splitter.features)]

    def predictions(self, source: Source) -> list[str]:
        sources = self._read_by_the_tree
        return [
            self.dataset.target.labels[node.majority]
            for columns, size in read_like(source, sources, self.options)
            for node in tree.descend(self.root, dict(zip(sources, columns, strict=True)), size)
        ]

    def tested(self, source: Source, name: str) -> "Result":
        """The same, with the tree scored on held-out rows."""
        sources, notes = self._read_by_the_tree, list(self.notes)
        target = self.dataset.target
        table = np.zeros((target.size + 2, target.size))
        for (*columns, truth), size in read_like(source, [*sources, target], self.options, notes):
            stops = tree.descend(self.root, dict(zip(sources, columns, strict=True)), size)
            np.add.at(table, (truth.codes, np.array([stop.majority for stop in stops], int)), 1)
        matrix = table[:MISSING]
        if not matrix.any():
            raise InputError(say("error.no_rows", file=name))
        counts = {"note.test_no_class": int(table[MISSING].sum()), "note.test_unseen": int(table[UNSEEN].sum())}
        notes += [say(key, count=count) for key, count in counts.items() if count]
        return replace(self, held_out=HeldOut(name, matrix), notes=tuple(notes))


def analyse(dataset: Dataset, options: Options) -> Result:
    notes = list(dataset.notes)
    splitter = splitter_for(dataset, options, notes)
    root = tree.grow(splitter) if options.tree else splitter.node((), splitter.everything, splitter.features)
    notes += screening.warnings(splitter, root)
    segments = screening.segments(splitter, root, notes)
    pairs = screening.pairs(splitter, root, notes) if options.redundancy else ()
    return Result(splitter, root, tuple(notes), segments, pairs)


def splitter_for(dataset: Dataset, options: Options, notes: list[str]) -> Splitter:
    features = grouped(dataset, options, notes)
    splitter = Splitter(dataset, options, features, grouped_rows(dataset, features), np.ones(dataset.target.size))
    counts = splitter.class_counts(splitter.everything)
    if not counts.any():
        raise InputError(say("error.no_weight"))
    return replace(splitter, class_weights=_class_weights(counts, dataset.target.labels, options.class_weight))


def _class_weights(counts: Array, labels: tuple[str, ...], rules: tuple[str, ...]) -> Array:
    if [fold(rule) for rule in rules] == ["balanced"]:
        return measures.divide(counts.sum() / np.count_nonzero(counts), counts, otherwise=1.0)
    weights = np.ones(len(labels))
    for rule in rules:
        # A class may itself hold a comma, so the rule is cut only after a weight.
        for item in re.findall(r".+?=\s*[-+\d.eE]+\s*(?:[,，]|$)|.+", rule):
            label, _, text = item.rstrip(",，").rpartition("=")
            weight = parse_number(text.strip())
            if not label or weight is None or not 0 < weight < limits.MAGNITUDE:
                raise InputError(say("error.class_weight", value=brief(item)))
            weights[pick(label.strip(), labels, "word.class_label")] = weight
    return weights
