"""Growing a tree, and using it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sheetgain import measures, progress
from sheetgain.analysis.grouping import Grouped, source_of
from sheetgain.analysis.model import Node, Path
from sheetgain.analysis.splitter import Rows, Splitter, majority
from sheetgain.errors import InputError
from sheetgain.measures import TOLERANCE, Array
from sheetgain.reading.dataset import Column
from sheetgain.wording import say

MOST_NODES, MOST_LEVELS = 10_000, 250


def grow(splitter: Splitter) -> Node:
    options = splitter.options
    total = splitter.class_counts(splitter.everything).sum()
    nodes, done = 1, 0.0

    def subtree(path: Path, rows: Rows, parent_majority: int) -> Node:
        nonlocal nodes, done
        counts = splitter.class_counts(rows)
        node = Node(path, counts, majority(counts) if counts.any() else parent_majority)
        stop = reason_before_scoring(node)
        if not stop or not path:  # the root is always ranked
            node = splitter.node(path, rows, splitter.still_open(path))
        if stop := stop or reason_after_scoring(node):
            done += node.rows
            progress.report("progress.growing", done / total)
            return replace(node, stop=stop)
        assert node.best
        nodes += len(node.best.branches)
        if nodes > MOST_NODES or len(path) >= MOST_LEVELS:
            raise InputError(say("error.tree_size", nodes=MOST_NODES, levels=MOST_LEVELS))
        children = []
        for branch, portion in zip(node.best.branches, splitter.portions(node.best), strict=True):
            children.append(subtree((*path, branch), splitter.within(rows, branch, portion), node.majority))
        return replace(node, children=tuple(children))

    def reason_before_scoring(node: Node) -> str:
        if np.count_nonzero(node.counts) < 2:
            return "pure" if node.counts.any() else "empty"
        if len(node.path) == options.max_depth:
            return "max_depth"
        return "min_samples_split" if node.rows < (options.min_samples_split or 0) - TOLERANCE else ""

    def reason_after_scoring(node: Node) -> str:
        if not node.best:
            return "min_samples_leaf" if options.min_samples_leaf and node.splits else "no_split"
        allowed = (split for split, eligible in zip(node.splits, node.eligible, strict=True) if eligible)
        if options.min_gain is None or any(s.scores.improvement > options.min_gain + TOLERANCE for s in allowed):
            return ""
        return "min_gain"

    return subtree((), splitter.everything, 0)


def used_features(root: Node, features: tuple[Column, ...]) -> list[Column]:
    used = {node.children[0].path[-1].column for node in root.levels() if node.children}
    return [feature for feature in features if feature in used]


def descend(root: Node, columns: Mapping[Column, Column], size: int) -> list[Node]:
    """The node where each new row stops. `columns` maps each column that the tree was read from to its new rows."""
    stops = np.empty(size, object)
    stack = [(root, np.arange(size))]
    while stack:
        node, rows = stack.pop()
        stops[rows] = node
        if node.children and len(rows):
            feature = node.children[0].path[-1].column
            values = columns[source_of(feature)]
            if isinstance(feature, Grouped):
                values = feature.regrouped(replace(values, codes=values.codes[rows]))
            places = slice(None) if isinstance(feature, Grouped) else rows
            stack += [(child, rows[child.path[-1].holds(places, values)]) for child in node.children]
    return list(stops)


def confusion(root: Node) -> Array:
    """True class × predicted class, by the weight that reaches each leaf."""
    matrix = np.zeros((len(root.counts),) * 2)
    for leaf in root.leaves():
        matrix[:, leaf.majority] += leaf.counts
    return matrix


def accuracy(matrix: Array) -> float:
    return float(measures.divide(np.trace(matrix), matrix.sum()))


def importance(root: Node, features: tuple[Column, ...]) -> Array:
    """Each feature's share of the row-weighted gain."""
    gains = dict.fromkeys(features, 0.0)
    for node in root.levels():
        if node.children and node.best:
            gains[node.best.feature] += node.rows / root.rows * float(node.best.scores.improvement)
    weighted = np.array(list(gains.values()))
    return measures.shares(weighted) if weighted.sum() > TOLERANCE else weighted * 0
