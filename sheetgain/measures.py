"""The textbook's measures. Counts go in, numbers come out.

A count table has a row per branch and a column per class. Tables may be stacked along leading
axes, which is how every cut of a numeric feature is scored in one call.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Impurity = Callable[[Array], Array]

# Scores this close tie, and the two routes to a figure must agree this well.
TOLERANCE = 1e-9


def divide(part: Any, whole: Any, otherwise: float = 0.0) -> Array:
    quotient = np.full(np.broadcast(part, whole).shape, otherwise)
    np.divide(part, whole, out=quotient, where=np.asarray(whole) > 0)
    return quotient


def crosstab(feature: Iterable[Hashable], classes: Iterable[Hashable]) -> Array:
    """The count table of two columns of labels, each label taken as it stands."""
    pairs = Counter(zip(feature, classes, strict=True))
    branches, labels = (
        {key: i for i, key in enumerate(dict.fromkeys(pair[side] for pair in pairs))} for side in (0, 1)
    )
    table = np.zeros((len(branches), len(labels)))
    for (branch, label), count in pairs.items():
        table[branches[branch], labels[label]] = count
    return table


def shares(counts: Array, smoothing: float = 0.0) -> Array:
    """p = count / total along the last axis, after adding Laplace's `smoothing` to each count."""
    counts = counts + smoothing
    return divide(counts, counts.sum(-1, keepdims=True))


def self_information(p: Array, base: float) -> Array:
    """−log p, taken as 0 at p = 0 so that 0·log 0 is 0."""
    return 0.0 - np.log(np.where(p > 0, p, 1.0)) / math.log(base)


def entropy(counts: Array, base: float = 2.0, smoothing: float = 0.0) -> Array:
    """H = −Σ p·log p"""
    p = shares(counts, smoothing)
    return np.asarray((p * self_information(p, base)).sum(-1))


def gini(counts: Array, smoothing: float = 0.0) -> Array:
    """Gini = 1 − Σ p², and 0 where there are no rows."""
    p = shares(counts, smoothing)
    return np.where(p.sum(-1) > 0, 1 - (p * p).sum(-1), 0.0)


def remainder(table: Array, impurity: Impurity) -> Array:
    """Σ |Dv|/|D| · impurity(Dv): the conditional entropy, or the Gini index."""
    return np.asarray((shares(table.sum(-1)) * impurity(table)).sum(-1))


def decrease(table: Array, impurity: Impurity) -> Array:
    """The information gain, or the decrease in Gini. Rounding can leave a true 0 just below 0."""
    return np.asarray(np.maximum(impurity(table.sum(-2)) - remainder(table, impurity), 0.0))


def split_info(table: Array, base: float = 2.0, unknown: float = 0.0) -> Array:
    """The entropy of the branch sizes, with `unknown` rows as one more branch."""
    sizes = table.sum(-1)
    return entropy(np.concatenate([sizes, np.full((*sizes.shape[:-1], 1), unknown)], -1), base)


def gain_ratio(gain: Array, split_info: Array) -> Array:
    """Gain / split information. Undefined (NaN) where the split information is 0."""
    return divide(gain, np.where(split_info > TOLERANCE, split_info, 0.0), math.nan)


def symmetric_uncertainty(table: Array) -> float:
    """2·I(A;B) / (H(A) + H(B)), from 0 for independent columns to 1 for copies."""
    return float(divide(2 * decrease(table, entropy), entropy(table.sum(0)) + entropy(table.sum(1))))


def expected(table: Array) -> Array:
    """The counts that branches and classes would give if they were independent."""
    return divide(np.outer(table.sum(1), table.sum(0)), table.sum())


def chi_square(table: Array) -> float:
    """Σ (observed − expected)² / expected, with no continuity correction."""
    return float(divide((table - expected(table)) ** 2, expected(table)).sum())


def degrees_of_freedom(table: Array) -> int:
    return max(int((table.sum(1) > 0).sum()) - 1, 0) * max(int((table.sum(0) > 0).sum()) - 1, 0)


def p_value(statistic: float, freedom: int) -> float:
    """The upper tail of the chi-square distribution, which is a finite sum for whole degrees of freedom."""
    x = statistic / 2
    if x <= 0 or freedom == 0:
        return 1.0
    powers = (i + freedom % 2 / 2 for i in range(freedom // 2))
    tail = math.fsum(math.exp(a * math.log(x) - x - math.lgamma(a + 1)) for a in powers)
    return min(1.0, tail + freedom % 2 * math.erfc(math.sqrt(x)))


def ranks(scores: Array) -> Array:
    """1 + the number of scores that are higher by more than the tolerance, so that ties share a rank."""
    return 1 + len(scores) - np.searchsorted(np.sort(scores), scores + TOLERANCE, side="right")


def first_best(scores: Array) -> int:
    return int(np.argmax(scores >= scores.max() - TOLERANCE))
