"""Judging claims in the order of the hand calculation, so that one slip is blamed once."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sheetgain.analysis.model import Condition
from sheetgain.analysis.scores import Scores
from sheetgain.checking.byhand import EXACT, Rounding, Slip
from sheetgain.checking.causes import Cause, Own, causes, impossibility, key_of, scores_of, worked
from sheetgain.checking.claims import QUANTITIES, Typed
from sheetgain.checking.corrections import correction
from sheetgain.checking.subjects import Subject
from sheetgain.measures import TOLERANCE
from sheetgain.text import find
from sheetgain.wording import brief, say

PASSING = ("right", "rounding")


@dataclass(frozen=True)
class Judged:
    subject: Subject
    text: str  # as it was typed
    typed: Typed | None  # None if it is no figure at all
    verdict: str = "wrong"  # right, rounding, carried or wrong
    causes: tuple[Cause, ...] = ()
    impossible: str = ""

    @property
    def passes(self) -> bool:
        return self.verdict in PASSING

    @property
    def step(self) -> tuple[int, int, int]:
        """Sorts as a person works: down the tree; a node, its features, its winner; counts before gains."""
        subject, features = self.subject, self.subject.spot.splitter.features
        block = features.index(subject.split.feature) if subject.split else -1
        block = len(features) if subject.quantity == "winner" else block
        return len(subject.spot.path), block, QUANTITIES.index(subject.quantity)

    @property
    def explanation(self) -> str:
        if self.verdict == "right":
            return ""
        parts = [self.impossible]
        if self.verdict != "wrong":
            parts.append(say(f"check.{self.verdict}"))
        elif not self.typed:
            parts.append(say("error.claimed", value=brief(self.text)))
        elif self.causes:
            parts.append(say("check.consistent", causes=say("check.or").join(cause.text for cause in self.causes)))
        else:
            parts.append(say("check.no_cause"))
        if not self.passes:
            parts.append(correction(self.subject, self.text))
        return " ".join(part for part in parts if part)


def as_typed(subject: Subject, text: str, decimals: int = 2) -> Typed | None:
    """A claim as a number. The winner is its feature's place, and an undefined ratio is NaN."""
    if subject.quantity == "winner":
        place = find(text, [feature.name for feature in subject.spot.splitter.features])
        return None if place is None else Typed(place, 0.0)
    if text.casefold() in (say("word.undefined").casefold(), "undefined", "nan", "n/a"):
        return Typed(np.nan, 0.01)
    return Typed.parse(text, decimals)


def judge(claims: Sequence[tuple[Subject, str]], decimals: int = 2) -> list[Judged]:
    """Verdicts in the order given. No claim passes at fewer than `decimals` decimals."""
    judged = [Judged(subject, text, as_typed(subject, text, decimals)) for subject, text in claims]
    earlier = _Earlier()
    for i in sorted(range(len(judged)), key=lambda i: judged[i].step):
        judged[i] = _judged(judged[i], earlier, decimals)
        earlier.add(judged[i])
    _check_weights(judged)
    # A cause that explains several figures comes first, and a miscount, which fits much, comes last.
    times = Counter(name for claim in judged for name in {cause.name for cause in claim.causes})
    return [
        replace(c, causes=tuple(sorted(c.causes, key=lambda x: (x.name == "miscount", -times[x.name])))) for c in judged
    ]


class _Earlier:
    """The person's figures so far, by node and split."""

    def __init__(self) -> None:
        self._claims: dict[tuple[object, object], list[Judged]] = {}

    def add(self, claim: Judged) -> None:
        subject = claim.subject
        if claim.typed and not np.isnan(claim.typed.value):
            self._claims.setdefault((subject.spot.path, subject.split), []).append(claim)
            if subject.split and subject.branch is not None and subject.quantity != "weight":  # also a node's own
                path = (*subject.spot.path, subject.split.branches[subject.branch])
                as_node = replace(claim, subject=replace(subject, split=None, branch=None))
                self._claims.setdefault((path, None), []).append(as_node)

    def about(self, subject: Subject) -> list[Judged]:
        keys = dict.fromkeys([(subject.spot.path, None), (subject.spot.path, subject.split)])
        return [claim for key in keys for claim in self._claims.get(key, ())]

    def own(self, subject: Subject, wanted: Callable[[Judged], bool]) -> Own:
        own: Own = {}
        branches, classes = scores_of(subject).table.shape
        for claim in filter(wanted, self.about(subject)):
            name, place = key_of(claim.subject)
            shape = [branches] * (claim.subject.branch is not None) + [classes] * (claim.subject.label is not None)
            own.setdefault(name, np.full(shape, np.nan))[place] = claim.typed.value if claim.typed else np.nan
        return own


def _judged(claim: Judged, earlier: _Earlier, decimals: int) -> Judged:
    subject, typed = claim.subject, claim.typed
    if typed is None:
        return claim
    if subject.quantity == "winner":
        verdict = _winner(subject, int(typed.value), earlier)
    elif np.isnan(typed.value) or np.isnan(subject.exact):
        return replace(claim, verdict="right" if np.isnan(typed.value) and np.isnan(subject.exact) else "wrong")
    elif abs(typed.value - subject.exact) <= typed.unit / 2 + TOLERANCE * max(1, abs(subject.exact)):
        verdict = "right"
    else:
        verdict = _not_right(subject, typed, earlier, Rounding.ways(decimals))
    if verdict in PASSING:
        return replace(claim, verdict=verdict)
    found = causes(subject, typed, earlier.own(subject, lambda _: True)) if verdict == "wrong" else []
    if verdict == "wrong" and decimals > 2 and judge([(subject, claim.text)])[0].passes:
        found = [Cause("decimals", say("cause.decimals", decimals=decimals))]
    return replace(claim, verdict=verdict, causes=tuple(found), impossible=impossibility(subject, typed.value))


def _not_right(subject: Subject, typed: Typed, earlier: _Earlier, rounding: Rounding) -> str:
    if subject.quantity in ("threshold", "chi_square"):
        return "rounding" if rounding.gives(np.asarray(subject.exact), typed.value, typed.unit).any() else "wrong"
    passing = earlier.own(subject, lambda claim: claim.passes)
    # Asked first: coarse rounding can land on a figure that plainly came from the person's own slip.
    if _is_carried(subject, typed, earlier, rounding, passing):
        return "carried"
    ways = (worked(subject, rounding, Slip(), own) for own in ([{}, passing] if passing else [{}]))
    return "rounding" if any(rounding.gives(way, typed.value, typed.unit).any() for way in ways) else "wrong"


def _is_carried(subject: Subject, typed: Typed, earlier: _Earlier, rounding: Rounding, passing: Own) -> bool:
    slips = [claim for claim in earlier.about(subject) if not claim.passes and claim.typed]
    if any(key_of(slip.subject) == key_of(subject) and slip.typed == typed for slip in slips if not subject.split):
        return True  # a branch's figure, copied down to its node
    if typed.value == 0 and all(claim.typed and claim.typed.value == 0 for claim in earlier.about(subject)):
        return False  # a sheet of zeros is consistent, but it is no calculation
    scores = None
    for slip in slips:
        if slip.subject.quantity == "threshold" and slip.typed and subject.split:
            feature = subject.split.feature
            scores = subject.spot.split(feature, Condition(feature, "<=", slip.typed.value)).scores
    everything, only_slips = earlier.own(subject, lambda _: True), earlier.own(subject, lambda claim: not claim.passes)
    for own, rest in ((everything, passing), (only_slips, {})) if slips else ():
        without = worked(subject, EXACT, Slip(), rest)[0]
        for own_total in (False, True):
            values = worked(subject, rounding, Slip(own_total=own_total), own, scores)
            if subject.quantity in ("gain", "gini_decrease") and typed.value == 0:
                values = np.maximum(values, 0)
            # A person may have written an earlier figure shorter than they carried it.
            follows = (
                rounding.gives(values, typed.value, typed.unit).any()
                or abs(values[0] - typed.value) <= typed.unit * 1.5
            )
            if follows and not abs(values[0] - without) <= TOLERANCE:
                return True
    return False


@dataclass(frozen=True, eq=False)
class _Claimed(Scores):
    """A split's scores, with the person's own in place of the right ones."""

    own: Own

    def of(self, quantity: str) -> float:
        return float(self.own[quantity]) if quantity in self.own else super().of(quantity)


def _winner(subject: Subject, claimed: int, earlier: _Earlier) -> str:
    """Any of the tied best is right. The best by the person's own scores is carried."""
    node, splitter = subject.spot.node, subject.spot.splitter
    place = next((i for i, split in enumerate(node.splits) if split.feature is splitter.features[claimed]), None)
    if place is None:
        return "wrong"
    if node.ranks[place] == 1 and node.eligible[place]:
        return "right"
    own_splits = []
    for split in node.splits:
        own = earlier.own(Subject(subject.spot, splitter.criterion, split), lambda claim: not claim.passes)
        own_splits.append(
            replace(split, scores=_Claimed(split.scores.table, split.scores.missing, split.scores.conventions, own))
        )
    return "carried" if splitter.ranked(node, own_splits).ranks[place] == 1 else "wrong"


def _check_weights(judged: list[Judged]) -> None:
    """Where every branch's weight is claimed, they must add up to 1."""
    weights: dict[object, dict[int | None, int]] = {}
    for i, claim in enumerate(judged):
        if claim.subject.quantity == "weight" and claim.typed and not claim.subject.part:
            weights.setdefault(claim.subject.split, {})[claim.subject.branch] = i
    for places in weights.values():
        claims = [judged[i] for i in places.values()]
        total = sum(claim.typed.value for claim in claims if claim.typed)
        if len(claims) == len(scores_of(claims[0].subject).table) and abs(total - 1) > 0.01 * len(claims):
            for i in places.values():
                if not judged[i].passes and not judged[i].impossible:
                    judged[i] = replace(judged[i], impossible=say("impossible.weights", total=f"{total:.4g}"))
