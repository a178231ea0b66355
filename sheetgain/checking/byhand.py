"""The calculation as a person does it: step by step, rounding on the way, perhaps with a slip.

Exact figures come from `measures`. This only asks whether some way of working would have given a claim.
Every array has a first axis for the ways of rounding, so that all are tried at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Self

import numpy as np

from sheetgain import measures
from sheetgain.analysis.scores import Scores
from sheetgain.measures import Array, divide

# Entropies and other results are always written down. A person may or may not round these on the way.
OPTIONAL = ("p", "log", "term", "weight", "product")
# What is added before cutting off: a half rounds up or down, or goes to even; nothing cuts off.
_UP, _DOWN, _EVEN, _CUT = 0.5 + 1e-7, 0.5 - 1e-7, 0.5, 1e-7


@dataclass(frozen=True)
class Rounding:
    scale: Array
    nudge: Array
    steps: Mapping[str, Array]

    @classmethod
    @cache
    def ways(cls, decimals: int, *, thorough: bool = True) -> Self:
        """All steps rounded, or all cut off, at that many decimals or more. The first way does not round."""
        some = list(product((False, True), repeat=len(OPTIONAL)))
        some = some if thorough else [some[0], (False, False, True, False, True), some[-1]]
        # Whoever writes out the logs, and the weights as decimals, does the same with p.
        some = [(p, log, term, weight, part) for p, log, term, weight, part in some if p or not (log and weight)]
        nudges = (_UP, _DOWN, _EVEN, _CUT) if thorough else (_UP, _CUT)
        ways = [(12, nudge, *[False] * len(OPTIONAL)) for nudge in (_UP, _CUT)]
        ways += [(d, nudge, *steps) for steps in some for d in range(decimals, 7) for nudge in nudges]
        digits, nudge, *steps = np.array(ways).T
        return cls(10.0**digits, nudge, {name: flags > 0 for name, flags in zip(OPTIONAL, steps, strict=True)})

    def __call__(self, value: Array, step: str = "") -> Array:
        shape = (-1,) + (1,) * (value.ndim - 1)
        scale, nudge = self.scale.reshape(shape), self.nudge.reshape(shape)
        scaled = np.abs(value) * scale
        rounded = np.sign(value) * np.where(nudge == _EVEN, np.rint(scaled), np.floor(scaled + nudge)) / scale
        return np.where(self.steps[step].reshape(shape), rounded, value) if step else np.asarray(rounded)

    def gives(self, values: Array, claimed: float, unit: float) -> Array:
        """Which values would be written as claimed, each in its own way of rounding."""
        excess = np.abs(values) - abs(claimed)
        cut = (excess > -1e-9) & (excess < unit - 1e-9) & (values * claimed >= 0)
        return np.asarray(np.where(self.nudge == _CUT, cut, np.abs(values - claimed) <= unit / 2 + 1e-9))


EXACT = Rounding(np.array([1e12]), np.array([_UP]), dict.fromkeys(OPTIONAL, np.array([False])))


@dataclass(frozen=True)
class Slip:
    base: float | None = None
    weights: str = ""  # "mean" or "sum", in place of the weighted mean
    pure_is_one: bool = False
    parent: float | None = None  # taken for the node's own impurity
    ratio_over_parent: bool = False
    own_total: bool = False  # weights are shares of the branches' sum, not of the node's rows


def work(
    wanted: str, node: Array, scores: Scores, rounding: Rounding, slip: Slip, own: Mapping[str, Array], *, apart: bool
) -> Array:
    """One quantity, from the steps before it. `own` has the person's figures, which later steps use; NaN for none.

    The node's own quantities are named `node_count` and so on. A split that stands `apart` has its own parent.
    """
    conventions = scores.conventions
    worked: dict[str, Array] = {}

    def step(name: str, value: Array, rounded: str | None = "") -> Array:
        worked[name] = value
        value = value if rounded is None else rounding(value, rounded)
        return np.where(np.isnan(own[name]), value, own[name]) if name in own else value

    def shares(counts: Array, rows: Array) -> Array:
        a = conventions.smoothing
        return rounding(divide(counts + a, rows[..., None] + a * counts.shape[-1]), "p")

    def entropy(p: Array) -> Array:
        logs = rounding(measures.self_information(p, slip.base or conventions.base), "log")
        return np.asarray(rounding(p * logs, "term").sum(-1))

    def gini(p: Array) -> Array:
        return np.where(p.any(-1), 1 - rounding(p * p, "term").sum(-1), 0.0)

    table = scores.table if scores.table.ndim == 3 else scores.table[None]
    node_counts = step("node_count", node if node.ndim == 2 else node[None], None)
    node_rows = step("node_rows", node_counts.sum(-1), None)
    counts = step("count", table, None)
    rows = step("rows", counts.sum(-1), None)
    known_counts, known = step("known_count", counts.sum(1), None), step("known_rows", rows.sum(-1), None)
    known = known if apart or slip.own_total else node_rows
    missing = step("missing_rows", step("missing_count", scores.missing[None], None).sum(-1), None)
    step("missing_weight", divide(missing, known + missing))
    unknown = missing * conventions.scales
    weights = step("weight", divide(rows, known[:, None]), "weight")
    known_share = step("known_weight", divide(known, known + missing), "weight")
    known_share = known_share if conventions.scales else np.ones(1)
    if wanted in worked:
        return worked[wanted]

    names = ("gini", "gini_index", "gini_decrease") if "gini" in wanted else ("entropy", "conditional_entropy", "gain")
    (name, remainder, decrease), impurity = names, gini if "gini" in wanted else entropy
    if wanted not in (name, remainder):
        parent = step(f"node_{name}", impurity(shares(node_counts, node_rows)))
        parent = step(f"known_{name}", impurity(shares(known_counts, known))) if apart else parent
    if wanted not in worked:
        pure = ((counts > 0).sum(-1) == 1) & slip.pure_is_one
        impurities = step(name, np.where(pure, 1.0, impurity(shares(counts, rows))))
    if wanted not in worked:
        if slip.weights:
            weights = divide(rows > 0, (rows > 0).sum(-1, keepdims=True) if slip.weights == "mean" else 1)
        remaining = step(remainder, rounding(weights * impurities, "product").sum(-1))
    if wanted not in worked:
        gain = step(decrease, known_share * ((parent if slip.parent is None else slip.parent) - remaining))
    if wanted not in worked:
        sizes = np.concatenate([rows, np.broadcast_to(unknown[:, None], (len(rows), 1))], -1)
        split_info = step("split_info", entropy(rounding(divide(sizes, (known + unknown)[:, None]), "p")))
        step("gain_ratio", divide(gain, parent if slip.ratio_over_parent else split_info, np.nan))
    return worked[wanted]
