"""Whole trees: the books', a naive learner's, scikit-learn's and Weka's."""

import re
import subprocess
from pathlib import Path

import formualizer
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier
from support import (
    CASES,
    GOLF,
    PASS,
    TENNIS,
    Stored,
    assert_agrees,
    both_programs,
    build,
    edited,
    figure,
    in_memory,
    libreoffice,
    naive_gain,
    need,
    random_table,
    run,
    short,
    table,
)

import sheetgain
from sheetgain import InputError


def rules(source, **options):
    return {" & ".join(rule["if"]): rule["then"] for rule in sheetgain.analyze(source, tree=True, **options).rules}


def test_known_trees():
    assert rules(TENNIS) == {
        "Outlook = Sunny & Humidity = High": "No",
        "Outlook = Sunny & Humidity = Normal": "Yes",
        "Outlook = Overcast": "Yes",
        "Outlook = Rain & Wind = Weak": "Yes",
        "Outlook = Rain & Wind = Strong": "No",
    }
    assert all(re.fullmatch(r"天气 = [晴雨]天|天气 = 阴天 & 温度 = .温", rule) for rule in rules(CASES / "outing.csv"))
    assert rules(CASES / "loan.csv") == {
        "有自己的房子 = 否 & 有工作 = 否": "否",
        "有自己的房子 = 否 & 有工作 = 是": "是",
        "有自己的房子 = 是": "是",
    }
    built, stream = in_memory(CASES / "watermelon_2.csv", tree=True)
    assert {"if": ["纹理 = 清晰", "根蒂 = 稍蜷", "色泽 = 浅白"], "then": "是", "rows": 0} in built["rules"]
    assert "3 features tie" in Stored(stream).text("Working")
    assert "no rows" in Stored(stream).text("Tree")


def test_missing_rows_go_down_every_branch_or_the_largest():
    def sizes(rule):
        return [r["rows"] for r in sheetgain.analyze(short("a:YYY b:NN :N"), tree=True, missing=rule).rules]

    assert sizes("scale") == pytest.approx([3.6, 2.4])
    assert sizes("drop") == [4, 2]
    assert sizes("category") == [3, 2, 1]


def best_naive_gain(frame, name):
    column, classes = frame[name], list(frame["y"])
    if name.startswith("c"):
        return naive_gain(column, classes)
    return max((naive_gain(column <= cut, classes) for cut in column), default=0)


@pytest.mark.parametrize("seed", range(5))
def test_each_nodes_best_score_is_a_naive_learners(seed):
    frame = random_table(seed)
    built, _ = in_memory(frame, tree=True)
    best = {}
    for one in built["figures"]:
        if one["quantity"] == "gain" and not one["branch"]:
            best[tuple(one["node"])] = max(best.get(tuple(one["node"]), 0), one["value"])
    assert len(best) > 5
    for node, gain in best.items():
        rows = frame.query(" and ".join(re.sub(r"= (v\d)", r'== "\1"', step) for step in node)) if node else frame
        assert gain == pytest.approx(max(best_naive_gain(rows, name) for name in frame.columns[:-1]), abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("method", "criterion"), [("id3", "entropy"), ("cart", "gini")])
def test_numeric_trees_are_scikit_learns(seed, method, criterion):
    frame = random_table(seed, rows=600, labels=0, numbers=4)
    limits = {"max_depth": 3, "min_samples_leaf": 25, "min_samples_split": 80}
    ours = sheetgain.analyze(frame, tree=True, method=method, **limits)
    features = frame.drop(columns="y")
    theirs = DecisionTreeClassifier(criterion=criterion, random_state=0, **limits).fit(features, frame["y"])
    assert [rule["rows"] for rule in ours.rules] == theirs.tree_.n_node_samples[theirs.tree_.feature < 0].tolist()
    assert ours.accuracy["training"] == pytest.approx(theirs.score(features, frame["y"]))
    assert list(ours.importance.values()) == pytest.approx(theirs.feature_importances_.tolist())


@pytest.mark.parametrize("seed", range(3))
def test_wekas_id3_is_min_gain_zero(seed):
    frame = random_table(seed, rows=150, labels=4, numbers=0)
    header = "".join(f"@attribute {name} {{{','.join(frame[name].unique())}}}\n" for name in frame)
    Path("t.arff").write_text(f"@relation t\n{header}@data\n{frame.to_csv(header=False, index=False)}")
    command = [
        need("java"),
        "-cp",
        need("/usr/share/java/weka.jar"),
        "weka.classifiers.trees.Id3",
        "-t",
        "t.arff",
        "-no-cv",
    ]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    theirs, path = {}, []
    for bars, condition, label in re.findall(r"^([| ]*)(c\d = v\d)(?:: (\w+))?$", printed, re.MULTILINE):
        path[bars.count("|") :] = [condition]
        if label and label != "null":  # Weka gives an empty branch no class
            theirs[" & ".join(path)] = label
    ours = sheetgain.analyze(frame, tree=True, min_gain=0).rules
    assert len(theirs) > 20
    assert {" & ".join(rule["if"]): rule["then"] for rule in ours if rule["rows"]} == theirs


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "cart"},
        {"method": "cart", "missing": "category"},
        {"missing": "category", "bins": "n0=width:3", "min_support": 9},
    ],
)
def test_the_predict_formulas_agree_with_python_on_every_row(options):
    frame = random_table(3, labels=3, missing=0.1).replace(
        {"c0": {"v0": "a*", "v1": "001"}, "c1": {"v0": "AA", "v1": "Aa", "v2": "aa"}}
    )
    analysis = sheetgain.analyze(frame, tree=True, **options)
    built = analysis.to_excel("out.xlsx")
    frame.loc[len(frame)] = ["ab", "aA", "never", 9.0, -9.0, "k0"]
    book = formualizer.load_workbook("out.xlsx")

    def at(address):
        return "Predict", *openpyxl.utils.cell.coordinate_to_tuple(address.partition("!")[2])

    predicted = []
    for _, row in frame.iterrows():
        for name, address in built["predict"]["inputs"].items():
            book.set_value(*at(address), None if pd.isna(row[name]) else row[name])
        book.evaluate_all()
        predicted.append(book.get_value(*at(built["predict"]["class"])))
    assert predicted == analysis.predict(frame)
    assert len(set(predicted)) == 3


@both_programs
def test_predict_says_when_it_stops_early(recalculated):
    built = build(TENNIS, tree=True)
    inputs = built["predict"]["inputs"]
    cases = [{"Outlook": "rain ", "Wind": "Strong"}, {"Outlook": "Sunny", "Humidity": None}, {"Outlook": "S*"}]
    paths = [edited("out.xlsx", {inputs[k]: v for k, v in case.items()}, f"{i}.xlsx") for i, case in enumerate(cases)]
    results = [Stored(path) for path in recalculated(paths)]
    analysis = sheetgain.analyze(TENNIS, tree=True)
    assert (
        [stored[built["predict"]["class"]] for stored in results]
        == ["No", "No", "Yes"]
        == [analysis.predict(case) for case in cases]
    )
    assert results[0][built["predict"]["rule"]] == "Outlook = Rain and Wind = Strong"
    assert "Humidity is blank or was never seen" in results[1].text("Predict")


def test_new_rows_from_a_file_all_keep_their_places():
    analysis = sheetgain.analyze(short("0:N 3+:YY 1:N 2:N"), tree=True)
    Path("new.csv").write_text("f,note\n3+,a\n0,b\n,c\n")
    assert analysis.predict("new.csv") == ["Y", "N", "N"]
    with pytest.raises(InputError, match="no feature “g”"):
        analysis.predict({"g": 1})


def test_held_out_rows_are_scored():
    held_out = table(TENNIS)[:4].assign(PlayTennis=["No", "Yes", "Yes", "Maybe"])
    held_out.to_csv("test.csv", index=False)
    printed = run("build", TENNIS, "--tree", "--test", "test.csv").stdout
    assert "Training accuracy: 100.0%\nTest accuracy: 50.0%" in printed
    assert "│  └─ Humidity = Normal → Yes  [Yes 2]" in printed
    assert Stored("play_tennis.gain.xlsx").row("Rules", "Test accuracy")[1] == 0.5


@pytest.mark.parametrize(
    ("limit", "why"),
    [
        ({"max_depth": 1}, "depth limit"),
        ({"min_samples_split": 6}, "too few rows"),
        ({"min_samples_leaf": 4}, "branches too small"),
        ({"min_gain": 0.25}, "gain too small"),
    ],
)
def test_a_leaf_says_why_it_stopped(limit, why):
    assert why in Stored(in_memory(TENNIS, tree=True, **limit)[1]).text("Tree")


def test_links_lead_to_the_nodes():
    build(GOLF, tree=True)
    book = openpyxl.load_workbook("out.xlsx")
    links = [
        (c.value, c.hyperlink.location)
        for sheet in ("Tree", "Working")
        for row in book[sheet]
        for c in row
        if c.hyperlink
    ]
    to_nodes = [(re.search(r"node (\d+)", text), target) for text, target in links if "node" in text]
    assert len(to_nodes) == 3 + 2 + 2
    assert all(Stored("out.xlsx")[target].startswith(f"Node {number[1]}:") for number, target in to_nodes)


def test_two_hundred_splits_get_their_full_working():
    built, stream = in_memory(random_table(0, rows=860, labels=2, numbers=3, classes=2), tree=True)
    worked = {tuple(one["node"]) for one in built["figures"] if one["quantity"] == "gain"}
    assert worked == {tuple(rule["if"][:n]) for rule in built["rules"] for n in range(len(rule["if"]))}
    assert len(worked) >= 200
    assert Stored(stream)[built["status_cell"]] == PASS


def test_past_the_budget_the_ways_out_are_named():
    frame = random_table(0, rows=2200, labels=2, numbers=3)
    with pytest.raises(InputError, match="--max-depth.*--working-depth"):
        build(frame, tree=True)
    assert not Path("out.xlsx").exists()
    built = build(frame, tree=True, working_depth=2)
    assert max(len(one["node"]) for one in built["figures"]) == 1
    assert built["accuracy"]["training"] == 1


@both_programs
def test_deep_paths_stay_within_the_limits(recalculated):
    chain = pd.DataFrame({"x": np.arange(140) * 2.5, "y": ["N", "Y"] * 70})
    labels = pd.DataFrame(
        {"f": [f"v{i}" for i in range(45)] * 2, "y": [f"k{i // 15}" if i % 2 else f"j{i % 4}" for i in range(45)] * 2}
    )
    gaps = random_table(1, rows=40, labels=4, numbers=1, missing=0.2)
    maps = [
        build(chain, "a.xlsx", tree=True),
        build(labels, "b.xlsx", tree=True, method="cart"),
        build(gaps, "c.xlsx", tree=True, max_depth=4),
    ]
    assert max(len(rule["if"]) for rule in maps[0]["rules"]) == 139
    for built, path in zip(maps, recalculated([built["workbook"] for built in maps]), strict=True):
        assert built["data"]
        assert_agrees(path, built)


def test_an_edit_flows_down_the_tree():
    built = build(TENNIS, tree=True)
    stored = Stored(libreoffice([edited("out.xlsx", {"Data!C2": "Cool"}, "edited.xlsx")])[0])
    sunny = table(TENNIS).query("Outlook == 'Sunny'")
    expected = naive_gain(["Cool", *sunny["Temperature"][1:]], sunny["PlayTennis"])
    assert stored[figure(built, "gain", "Temperature", node=["Outlook = Sunny"])["cell"]] == pytest.approx(expected)
