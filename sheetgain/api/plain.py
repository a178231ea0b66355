"""The measures on plain columns of labels. Every label counts as it stands, and None and NaN are one more label."""

from collections.abc import Hashable, Iterable
from functools import partial
from numbers import Real

from sheetgain import measures
from sheetgain.errors import InputError
from sheetgain.wording import say

Labels = Iterable[Hashable]


def entropy(classes: Labels, *, base: float = 2) -> float:
    """H(D) = −Σ p·log p, in bits by default.

    >>> entropy(["A", "B", "C", "C"])
    1.5
    """
    classes = list(classes)
    return float(measures.entropy(_table([0] * len(classes), classes, base).sum(0), base))


def conditional_entropy(feature: Labels, classes: Labels, *, base: float = 2) -> float:
    """H(D|A) = Σ |Dv|/|D| · H(Dv), in bits by default.

    >>> conditional_entropy(["a", "a", "b", "b"], ["A", "B", "C", "C"])
    0.5
    """
    return float(measures.remainder(_table(feature, classes, base), partial(measures.entropy, base=base)))


def information_gain(feature: Labels, classes: Labels, *, base: float = 2) -> float:
    """Gain(D, A) = H(D) − H(D|A), in bits by default.

    >>> information_gain(["a", "a", "b", "b"], ["A", "B", "C", "C"])
    1.0
    """
    return float(measures.decrease(_table(feature, classes, base), partial(measures.entropy, base=base)))


def _table(feature: Labels, classes: Labels, base: float) -> measures.Array:
    feature, classes = (_comparable(labels) for labels in (feature, classes))
    if len(feature) != len(classes) or not classes:
        raise InputError(say("error.lengths", first=len(feature), second=len(classes)))
    if not base > 1:
        raise InputError(say("error.base"))
    return measures.crosstab(feature, classes)


def _comparable(labels: Labels) -> list[Hashable]:
    """No NaN equals another, so each would be a label of its own."""
    items = labels.tolist() if hasattr(labels, "tolist") else labels
    return [None if isinstance(label, Real) and label != label else label for label in items]
