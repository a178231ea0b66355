"""Growing a tree, and using it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from sheetgain import measures, progress
from sheetgain.analysis.grouping import Grouped, source_of
from sheetgain.analysis.model import Node, Path
from sheetgain.analysis.splitter import Splitter, majority
from sheetgain.errors import InputError
from sheetgain.measures import TOLERANCE, Array
from sheetgain.options import Options
from sheetgain.reading.dataset import Column
from sheetgain.reading.rows import Rows
from sheetgain.wording import brief, say

MOST_NODES, MOST_LEVELS = 10_000, 250


def grow(splitter: Splitter) -> Node:
    options = splitter.options
    counts = splitter.class_counts(splitter.everything)
    nodes: dict[Path, Node] = {}
    # A node's rows are picked out only when it is scored, which most leaves never are.
    waiting: list[tuple[Node, Callable[[], Rows]]] = [(Node((), counts, majority(counts)), lambda: splitter.everything)]
    done = 0.0
    while waiting:
        node, pick_rows = waiting.pop()
        stop = _reason_before_scoring(node, options)
        if not stop or not node.path:  # the root is always ranked
            rows = pick_rows()
            node = splitter.node(node.path, rows, splitter.still_open(node.path))
        if stop := stop or _reason_after_scoring(node, options):
            nodes[node.path] = replace(node, stop=stop)
            done += node.rows
            progress.report("progress.growing", done / counts.sum())
            continue
        assert node.best
        if (count := len(node.best.branches)) >= MOST_NODES:
            raise InputError(
                say("error.tree_branches", column=brief(node.best.feature.name), count=count, nodes=MOST_NODES)
            )
        nodes[node.path] = node
        children = [
            (child, partial(splitter.within, rows, child.path[-1], portion))
            for child, portion in _children(splitter, node)
        ]
        # The largest goes last, so that its parent's rows are let go before it is split in turn.
        waiting += sorted(children, key=lambda child: -child[0].rows)
        if len(nodes) + len(waiting) > MOST_NODES or len(node.path) >= MOST_LEVELS:
            raise InputError(say("error.tree_size", nodes=MOST_NODES, levels=MOST_LEVELS))

    for path, node in reversed(nodes.items()):
        if node.best and not node.stop:
            nodes[path] = replace(node, children=tuple(nodes[*path, branch] for branch in node.best.branches))
    return nodes[()]


def _children(splitter: Splitter, node: Node) -> Iterator[tuple[Node, float]]:
    """Each branch's node, and the portion that it gets of a row whose value is missing."""
    assert node.best
    for branch, known, portion in zip(node.best.branches, node.best.counts, splitter.portions(node.best), strict=True):
        counts = known + portion * node.best.scores.missing
        yield Node((*node.path, branch), counts, majority(counts) if counts.any() else node.majority), portion


def _reason_before_scoring(node: Node, options: Options) -> str:
    if np.count_nonzero(node.counts) < 2:
        return "pure" if node.counts.any() else "empty"
    if len(node.path) == options.max_depth:
        return "max_depth"
    return "min_samples_split" if node.rows < (options.min_samples_split or 0) - TOLERANCE else ""


def _reason_after_scoring(node: Node, options: Options) -> str:
    if not node.best:
        return "min_samples_leaf" if options.min_samples_leaf and node.splits else "no_split"
    allowed = (split for split, eligible in zip(node.splits, node.eligible, strict=True) if eligible)
    if options.min_gain is None or any(s.scores.improvement > options.min_gain + TOLERANCE for s in allowed):
        return ""
    return "min_gain"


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
            column = columns[source_of(feature)]
            codes = (
                feature.regrouping(column)(column.codes[rows]) if isinstance(feature, Grouped) else column.codes[rows]
            )
            stack += [(child, rows[child.path[-1].holds(codes, column)]) for child in node.children]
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
