"""Different versions of one table, each with a clear answer."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sheetgain import measures
from sheetgain.analysis.model import Node
from sheetgain.analysis.result import Result, analyse
from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.dataset import Dataset
from sheetgain.wording import say

# The winner leads by at least this, so that rounding on the way cannot change it.
MARGIN = 0.02
# The search gives up after this many draws in a row that were no good.
PATIENCE = 1500


def copies(dataset: Dataset, options: Options, count: int, rows: int) -> Iterator[Result]:
    """No two have the same counts, so none has another's answers."""
    random = np.random.default_rng(options.seed)
    seen: set[frozenset[object]] = set()
    failures = 0
    while len(seen) < count:
        failures += 1
        if failures > PATIENCE:
            raise InputError(say("error.too_few_copies", found=len(seen), wanted=count))
        drawn = _drawn(dataset, rows, random)
        if any(
            column.size < min(2, whole.size)
            for column, whole in zip((*drawn.features, drawn.target), (*dataset.features, dataset.target), strict=True)
        ):
            continue
        try:
            result = analyse(replace(drawn, notes=()), options)
        except InputError:  # such as a class weight for a class that this draw lacks
            continue
        counts = _counts(result)
        if counts not in seen and _is_clear(result):
            seen.add(counts)
            failures = 0
            yield result


def _drawn(dataset: Dataset, rows: int, random: np.random.Generator) -> Dataset:
    """Rows drawn with replacement. From count tables, each class's rows are dealt out over the values again."""
    if not dataset.tallies:
        return dataset.take(random.integers(dataset.rows.size, size=rows))
    tallies = {
        name: np.array(
            [random.multinomial(round(column.sum()), measures.shares(column + 0.25)) for column in table.T], float
        ).T
        for name, table in dataset.tallies.items()
    }
    return replace(dataset, tallies=tallies)


def _counts(result: Result) -> frozenset[object]:
    labels = result.dataset.target.labels
    return frozenset(
        (str(branch), label, count)
        for split in result.root.splits
        for branch, counts in zip(split.branches, split.counts.tolist(), strict=True)
        for label, count in zip(labels, counts, strict=True)
    )


def _is_clear(result: Result) -> bool:
    root = result.root
    if not root.best or root.best.scores.improvement < MARGIN or (result.options.tree and not root.children):
        return False
    # With many features, some that lose are bound to tie.
    leading = [root.ranks[i] for i in root.order[:8]]
    nodes = [node for node in root.levels() if node is root or node.children]
    return len(set(leading)) == len(leading) and all(
        _has_a_clear_winner(node, result.splitter.criterion) for node in nodes
    )


def _has_a_clear_winner(node: Node, criterion: str) -> bool:
    scores = [node.splits[i].scores.of(criterion) for i in node.order[:2] if node.eligible[i]]
    if len(scores) == 2 and abs(scores[0] - scores[1]) < MARGIN:
        return False
    # Two values make the same split either way round; any other tie of candidates leaves the counts in doubt.
    listed = [split.candidates for split in node.splits if split.candidates and (split is node.best or not node.path)]
    return all(
        (measures.ranks(c.scores.merit) == 1).sum() == 1 or (c.neighbours is None and c.total == 2) for c in listed
    )
