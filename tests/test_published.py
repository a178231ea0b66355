"""The books' figures and the small traps, from formulas that other programs have recalculated."""

import math
from collections import defaultdict

import pytest
from support import CASES, Stored, assert_agrees, both_programs, build, figure, published, short

import sheetgain

METHODS = {"gini_index": "cart", "split_info": "ratio", "gain_ratio": "ratio"}


def locate(built, row):
    """A published figure in the map. A node's entropy is also a branch's, if the tree does not split that node."""
    node = [step for step in row["node"].split(";") if step]
    try:
        return figure(built, row["quantity"], row["feature"] or None, row["branch"] or None, node)
    except StopIteration:
        feature, _, branch = node[-1].partition(" = ")
        return figure(built, row["quantity"], feature, branch, node[:-1])


@both_programs
def test_published_figures(recalculated):
    groups = defaultdict(list)
    for row in published():
        groups[row["table"], METHODS.get(row["quantity"], "id3")].append(row)
    maps = []
    for (name, method), rows in groups.items():
        features = ["Day", "Outlook"] if "with_id" in name else None
        tree = any(row["node"] for row in rows)
        maps.append(build(CASES / name, f"{name}-{method}.xlsx", method=method, tree=tree, features=features))
    for built, path, rows in zip(
        maps, recalculated([built["workbook"] for built in maps]), groups.values(), strict=True
    ):
        assert_agrees(path, built)
        stored = Stored(path)
        for row in rows:
            assert stored[locate(built, row)["cell"]] == pytest.approx(float(row["exact"]), abs=1e-9), row


TRAPS = [
    ("a:YY b:YNNNN", {"method": "ratio"}, {"gain": 0.4696, "gain_ratio": 0.5440}),
    ("a:YNN b:YNN", {}, {"gain": 0}),
    ("a:AB b:CC", {}, {"gain": 1, "conditional_entropy": 0.5}),
    ("a:YNY", {"method": "ratio"}, {"gain": 0, "gain_ratio": "undefined"}),
    ("None:NN Low:YY High:YN", {}, {"gain": 0.6667}),
    (">9:NN ?:YYN", {}, {"gain": 0.4200}),
    ("001:YY 01:NN A1:YN", {}, {"gain": 0.6667}),
    ("Sunny:Y sunny:Y Rain:NNY", {}, {"gain": 0.4200}),
    ("AA:YY Aa:YN aa:NN", {}, {"gain": 0.6667}),
    ("a:YYY b:NN :N", {"method": "ratio"}, {"gain": 0.8091, "gain_ratio": 0.5545}),
    ("a:YYY b:NN :N", {"missing": "drop"}, {"gain": 0.9710}),
    ("a:YYY b:NN :N", {"missing": "category"}, {"gain": 1}),
    ("1:YY 2:NN 3:YY", {}, {"gain": 0.2516, "threshold": 1.5}),
    ("1:YY 2:NN 3:YY", {"categorical": "f"}, {"gain": 0.9183}),
]


@both_programs
def test_small_traps(recalculated):
    maps = []
    for i, (rows, options, _) in enumerate(TRAPS):
        short(rows).to_csv("trap.csv", index=False)
        maps.append(build("trap.csv", f"{i}.xlsx", **options))
    for built, path, (rows, _, answers) in zip(maps, recalculated([m["workbook"] for m in maps]), TRAPS, strict=True):
        assert_agrees(path, built)
        for quantity, answer in answers.items():
            value = Stored(path)[figure(built, quantity, "f")["cell"]]
            assert value == pytest.approx(answer, abs=5e-5), (rows, quantity)
            assert value == "undefined" or value >= 0


def test_ratio_and_c45_choose_differently_on_golf():
    assert sheetgain.analyze(CASES / "golf.csv", method="ratio").ranking.index[0] == "temperature"
    assert sheetgain.analyze(CASES / "golf.csv", method="c45").ranking.index[0] == "outlook"


def test_an_undefined_ratio_cannot_win():
    ranking = sheetgain.analyze(short("a:YNY").assign(g=["p", "p", "q"]), "class", method="ratio").ranking
    assert list(ranking.index) == ["g", "f"]
    assert math.isnan(ranking.loc["f", "gain_ratio"])


def test_ties_share_a_rank_and_keep_the_column_order():
    ranking = sheetgain.analyze(CASES / "restaurant.csv").ranking
    assert list(ranking.index[:4]) == ["Pat", "Est", "Hun", "Price"]
    assert list(ranking["rank"][:4]) == [1, 2, 3, 3]
