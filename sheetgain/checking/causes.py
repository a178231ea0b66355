"""The mistakes that would give a wrong figure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sheetgain.analysis.model import Condition
from sheetgain.analysis.scores import Scores
from sheetgain.checking.byhand import EXACT, Rounding, Slip, work
from sheetgain.checking.claims import Typed
from sheetgain.checking.subjects import OF_ROWS, Subject
from sheetgain.measures import Array
from sheetgain.reading.numbers import show_number
from sheetgain.wording import brief, say

# Miscounts are tried in tables of up to this many cells, and other features' figures among this many features.
MOST_CELLS, MOST_FEATURES = 120, 50
_OF_A_SPLIT = ("conditional_entropy", "gain", "split_info", "gain_ratio", "gini_index", "gini_decrease")

Own = dict[str, Array]


@dataclass(frozen=True)
class Cause:
    name: str
    text: str


def key_of(subject: Subject) -> tuple[str, tuple[int, ...]]:
    """Where `work` has the subject's figure."""
    owner = subject.part if subject.split else "node"
    name = f"{owner}_{subject.quantity}" if owner else subject.quantity
    return name, tuple(i for i in (subject.branch, subject.label) if i is not None)


def scores_of(subject: Subject) -> Scores:
    """A node on its own is worked as a split with one branch."""
    counts = subject.spot.counts
    return (
        subject.split.scores if subject.split else Scores(counts[None], counts * 0, subject.spot.splitter.conventions)
    )


def worked(
    subject: Subject, rounding: Rounding, slip: Slip, own: Own, scores: Scores | None = None, node: Array | None = None
) -> Array:
    """The subject's figure in each way of rounding, or for each of a stack of tables."""
    name, place = key_of(subject)
    counts, scores = subject.spot.counts, scores or scores_of(subject)
    # With values missing, or counts that do not agree, a feature starts from its own rows.
    table = scores.table if scores.table.ndim == 2 else scores_of(subject).table
    apart = bool(subject.part) or not np.allclose(table.sum(0), counts)
    figures = work(name, counts if node is None else node, scores, rounding, slip, own, apart=apart)
    return np.asarray(np.moveaxis(figures, 0, -1)[place])


def causes(subject: Subject, typed: Typed, own: Own) -> list[Cause]:
    """Every cause that reproduces the figure, working from the right earlier steps or from the person's own."""
    if subject.quantity == "winner":
        return _of_a_winner(subject, int(typed.value))
    rounding = Rounding.ways(max(2, round(-math.log10(typed.unit))), thorough=False)
    exact = subject.exact

    def fits(value: float) -> bool:
        return bool(rounding.gives(np.asarray(value), typed.value, typed.unit).any())

    found: list[Cause] = []
    if subject.quantity == "threshold":
        found += [Cause("convention", text) for text in _other_cut(subject, typed.value)]
    elif subject.quantity != "chi_square":
        for (name, text, slip), steps in product(_slips(subject), [{}, own] if own else [{}]):
            values = worked(subject, rounding, slip, steps)
            fit = rounding.gives(values, typed.value, typed.unit).any()
            if fit and abs(values[0] - worked(subject, EXACT, Slip(), steps)[0]) > 1e-9:  # the slip must matter
                found.append(Cause(name, text))
        for text, scores in _conventions(subject):
            if rounding.gives(worked(subject, rounding, Slip(), {}, scores), typed.value, typed.unit).any():
                found.append(Cause("convention", text))
    found += [
        Cause("other_quantity", say("cause.other_quantity", other=other))
        for other in _others(subject)
        if fits(other.exact)
    ]
    if exact and fits(-exact):
        found.append(Cause("sign", say("cause.sign")))
    if exact and any(fits(exact * 10.0**k) or _is_shifted(exact, typed, k) for k in (-2, -1, 1, 2)) and typed.value:
        found.append(Cause("typo", say("cause.point")))
    if _is_swapped(exact, typed):
        found.append(Cause("typo", say("cause.swap")))
    if subject.quantity not in ("threshold", "chi_square"):
        found += [Cause("miscount", text) for text in _miscounts(subject, typed, own)][:1]
    return list(dict.fromkeys(found))


def _slips(subject: Subject) -> Iterator[tuple[str, str, Slip]]:
    spot, conventions = subject.spot, subject.spot.splitter.conventions
    if subject.quantity in ("count", "rows", "weight"):
        return
    classes = len(spot.counts)
    for base, shown in {float(max(classes, 2)): str(classes), 2.0: "2", math.e: "e", 10.0: "10"}.items():
        yield "log_base", say("cause.log_base", base=shown), Slip(base=base)
    yield "pure_branch", say("cause.pure_branch"), Slip(pure_is_one=True)
    if subject.quantity in OF_ROWS:
        return
    for how in ("mean", "sum"):
        yield "unweighted", say(f"cause.unweighted_{how}"), Slip(weights=how)
    yield "wrong_parent", say("cause.parent_one"), Slip(parent=1.0)
    impurity = conventions.gini if subject.quantity == "gini_decrease" else conventions.entropy
    yield "wrong_parent", say("cause.parent_root"), Slip(parent=float(impurity(spot.result.root.counts)))
    yield "ratio_denominator", say("cause.ratio_denominator"), Slip(ratio_over_parent=True)


def _conventions(subject: Subject) -> Iterator[tuple[str, Scores]]:
    """The feature's counts under another rule for missing values, or at a neighbouring cut."""
    split, spot = subject.split, subject.spot
    if not split:
        return
    rules = [rule for rule in ("scale", "category", "drop") if rule != spot.splitter.options.missing]
    for rule in rules if split.feature.has_missing and not subject.part else ():
        other = replace(spot.splitter, options=replace(spot.splitter.options, missing=rule))
        scores = other.split(split.feature, spot.rows, None if subject.is_best else split.branches[0]).scores
        if (subject.branch or 0) < len(scores.table):
            yield say("cause.missing_rule", rule=rule), scores
    for cut in _neighbouring_cuts(subject):
        scores = spot.split(split.feature, Condition(split.feature, "<=", cut)).scores
        yield say("cause.cut", cut=split.feature.show(cut)), scores


def _around_cut(subject: Subject) -> Array:
    """Up to two of the node's numbers on each side of the subject's cut."""
    split = subject.split
    if not split or split.threshold is None:
        return np.empty(0)
    assert split.feature.numbers is not None
    codes, table, _ = subject.spot.splitter.tally(split.feature, subject.spot.rows)
    numbers = split.feature.numbers[codes[table.any(1)]]
    place = int(np.searchsorted(numbers, split.threshold, "right"))
    return np.asarray(numbers[max(place - 2, 0) : place + 2])


def _neighbouring_cuts(subject: Subject) -> list[float]:
    numbers, own = _around_cut(subject), subject.split.threshold if subject.split else None
    pairs = zip(numbers[:-1].tolist(), numbers[1:].tolist(), strict=True)
    return [(low + high) / 2 for low, high in pairs if own is not None and not low <= own < high]


def _other_cut(subject: Subject, claimed: float) -> list[str]:
    numbers = _around_cut(subject)
    if not len(numbers) or not numbers[0] <= claimed <= numbers[-1]:
        return []
    same = np.array_equal(numbers <= claimed, numbers <= subject.exact)
    return [say("cause.same_split" if same else "cause.near_cut")]


def _others(subject: Subject) -> Iterator[Subject]:
    """Figures that could be mistaken for this one."""
    spot, split, quantity = subject.spot, subject.split, subject.quantity
    others: list[Subject] = []
    if quantity in ("entropy", "gini"):
        others += [replace(subject, quantity="gini" if quantity == "entropy" else "entropy")]
    if quantity == "count":
        others += [replace(subject, label=c) for c in range(len(spot.counts))]
    if not split:
        gaps = [f for f in spot.splitter.features[:MOST_FEATURES] if spot.splitter.sets_aside(f)]
        others += [replace(subject, split=spot.split(feature), part="known") for feature in gaps]
    if split and quantity in OF_ROWS and not subject.part:
        others += [replace(subject, branch=b) for b in range(min(len(split.branches), MOST_CELLS))]
    if split and quantity in _OF_A_SPLIT:
        others += [replace(subject, quantity=other) for other in _OF_A_SPLIT]
        others += [Subject(spot, "entropy")]
        others += [replace(subject, split=spot.split(f)) for f in spot.splitter.still_open(spot.path)[:MOST_FEATURES]]
    return (other for other in others if other != subject)


def _is_shifted(exact: float, typed: Typed, places: int) -> bool:
    """Whether the claim has the right digits, as far as they go, with the point in the wrong place."""
    return abs(typed.value / 10.0**places - exact) < 0.002 * abs(exact)


def _is_swapped(exact: float, typed: Typed) -> bool:
    decimals = min(round(-math.log10(typed.unit)), 8)
    claimed = f"{abs(typed.value):.{decimals}f}".replace(".", "")
    for right in {round(exact / typed.unit), math.floor(exact / typed.unit + 1e-7)} if math.isfinite(exact) else ():
        digits = str(right).zfill(len(claimed))
        if any(
            digits[:i] + digits[i + 1] + digits[i] + digits[i + 2 :] == claimed != digits
            for i in range(len(digits) - 1)
        ):
            return True
    return False


def _miscounts(subject: Subject, typed: Typed, own: Own) -> Iterator[str]:
    """One row under another branch or class, or missed, or counted twice."""
    scores = scores_of(subject)
    table = scores.table
    if table.size > MOST_CELLS:
        return
    cells = list(np.ndindex(table.shape))
    ends = [*cells, None]  # a row that comes from nowhere is one too many, and one that goes there is missed
    moves = [(a, b) for a in ends for b in ends if a != b and (not a or not b or a[0] == b[0] or a[1] == b[1])]
    moves = sorted(((a, b) for a, b in moves if not a or table[a] >= 1), key=lambda move: None in move)
    stack = np.repeat(table[None].astype(float), len(moves), 0)
    for i, move in enumerate(moves):
        for cell, change in zip(move, (-1, 1), strict=True):
            if cell:
                stack[i][cell] += change
    node = subject.spot.counts
    earlier = {name: value for name, value in own.items() if name == "node_rows"}
    # The person's class totals either went wrong with the table, or were counted rightly on their own.
    fits = np.zeros(len(moves), bool)
    moved = replace(scores, table=stack)
    for totals in (node + stack.sum(1) - table.sum(0), node):
        values = worked(subject, EXACT, Slip(), earlier, moved, totals)
        fits |= EXACT.gives(values, typed.value, typed.unit)
    labels = subject.spot.result.dataset.target.labels

    def named(cell: tuple[int, ...]) -> str:
        branch = f"{brief(subject.split.branches[cell[0]].branch)} / " if subject.split else ""
        return branch + brief(labels[cell[1]])

    for (source, target), fit in zip(moves, fits, strict=True):
        if fit and source and target:
            yield say("cause.miscount", source=named(source), target=named(target))
        elif fit and (cell := source or target):
            yield say("cause.missed" if source else "cause.twice", cell=named(cell))


def _of_a_winner(subject: Subject, claimed: int) -> list[Cause]:
    node, feature = subject.spot.node, subject.spot.splitter.features[claimed]
    found = []
    for quantity in ("gain", "gain_ratio", "conditional_entropy", "gini_index"):
        scores = {split.feature: np.nan_to_num(split.scores.of(quantity)) for split in node.splits}
        if feature in scores and scores[feature] >= max(scores.values()) - 1e-9:
            found.append(Cause("other_quantity", say("cause.highest", quantity=say(f"quantity.{quantity}"))))
    return found


def impossibility(subject: Subject, claimed: float) -> str:
    """Why no table at all could give the figure, if that is so."""
    quantity, conventions = subject.quantity, subject.spot.splitter.conventions
    if quantity in ("winner", "threshold"):
        return ""
    if claimed < 0:
        return say("impossible.negative")
    most = {"weight": 1.0, "gini": 1.0, "gini_index": 1.0, "gini_decrease": 1.0, "gain_ratio": 1.0}
    most |= dict.fromkeys(
        ("entropy", "conditional_entropy", "gain"), math.log(len(subject.spot.counts), conventions.base)
    )
    if claimed > most.get(quantity, math.inf) + 0.01:
        return say("impossible.above", most=show_number(round(most[quantity], 4)))
    return ""
