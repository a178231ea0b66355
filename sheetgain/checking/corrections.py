"""A step written out as it should have been: the formula's numbers, then the result."""

from collections.abc import Iterable

from sheetgain.checking.subjects import Subject
from sheetgain.measures import Array
from sheetgain.reading.numbers import show_number
from sheetgain.wording import brief, say

_LOGS = {"2": "log₂", "e": "ln", "10": "log₁₀"}
MOST_TERMS = 12


def correction(subject: Subject, claimed: str) -> str:
    exact = subject.shown(subject.exact)
    if subject.quantity == "winner":
        return say("check.winner", feature=brief(exact), rule=say(f"method.{subject.spot.result.options.method}"))
    if subject.quantity == "rows" and not subject.split and subject.spot.result.dataset.tallies:
        groups = subject.spot.split(subject.spot.splitter.features[0]).scores
        sizes = [*groups.table.sum(1), *[groups.missing.sum()] * bool(groups.missing.any())]
        return say("check.groups", exact=exact, claimed=brief(claimed), sum=_sum(map(_count, sizes)))
    working = _working(subject)
    return say("check.corrected", step=f"{working} = {exact}" if working else exact)


def _working(subject: Subject) -> str:
    quantity, split, counts = subject.quantity, subject.split, subject.counts
    conventions = subject.spot.splitter.conventions
    if quantity == "rows":
        return _sum(map(_count, counts))
    if quantity in ("entropy", "gini"):
        return _impurity(subject, counts + conventions.smoothing, quantity)
    if not split or quantity in ("count", "chi_square"):
        return ""
    scores, sizes = split.scores, split.counts.sum(1)
    impurity = conventions.gini if quantity.startswith("gini") else conventions.entropy
    if quantity == "threshold":
        listed = split.candidates
        pair = listed.neighbours[listed.best] if listed and listed.neighbours is not None else []
        return f"({_sum(map(split.feature.show, pair))}) / 2" if len(pair) else ""
    if quantity == "weight":
        return f"{_count(counts.sum())}/{_count(sizes.sum())}"
    if quantity in ("conditional_entropy", "gini_index"):
        terms = zip(sizes, impurity(split.counts), strict=True)
        return _sum(f"({_count(size)}/{_count(sizes.sum())})·{value:.4f}" for size, value in terms if size)
    if quantity == "split_info":
        return _impurity(subject, [*sizes, scores.unknown], "entropy")
    if quantity == "gain_ratio":
        return f"{scores.of('gain'):.4f} / {scores.of('split_info'):.4f}"
    remainder = scores.of("conditional_entropy" if quantity == "gain" else "gini_index")
    difference = f"{impurity(split.counts.sum(0)):.4f} − {remainder:.4f}"
    return f"{scores.of('known_share'):.4f} × ({difference})" if scores.unknown else difference


def _impurity(subject: Subject, counts: Array | list[float], kind: str) -> str:
    fractions = [f"({_count(count)}/{_count(sum(counts))})" for count in counts if count]
    if not fractions:
        return ""
    if kind == "gini":
        return "1 − " + _sum((f"{p}²" for p in fractions), " − ")
    return "−" + _sum((f"{p}·{_LOGS[subject.spot.result.options.base]}{p}" for p in fractions), " − ")


def _count(count: float) -> str:
    return show_number(round(float(count), 4))


def _sum(terms: Iterable[str], sign: str = " + ") -> str:
    terms = list(terms)
    return sign.join(terms if len(terms) <= MOST_TERMS else [*terms[:MOST_TERMS], "…"])
