"""Formulas, NumPy and outside oracles agree on random tables."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier
from support import (
    AWKWARD,
    CASES,
    GOLF,
    TENNIS,
    Stored,
    assert_agrees,
    both_programs,
    build,
    figure,
    gains,
    in_memory,
    libreoffice,
    naive_entropy,
    naive_gain,
    random_table,
    short,
    table,
    write_csv,
)

import sheetgain
from sheetgain import InputError, measures

labels = st.sampled_from([*AWKWARD, "a", "A", "b"])


@given(st.lists(labels, min_size=1, max_size=6), st.lists(labels, min_size=1, max_size=3), st.integers(0, 999))
def test_formulas_numpy_and_a_naive_count_agree_on_awkward_labels(values, classes, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"f": random.choice(values, 20), "y": random.choice(classes, 20)})
    literal = {"case_sensitive": True, "missing_values": "", "categorical": "f,y"}
    built, stream = in_memory(frame, **literal)
    stored = Stored(stream)
    gain, entropy = stored[figure(built, "gain", "f")["cell"]], stored[figure(built, "entropy")["cell"]]
    assert gain == pytest.approx(naive_gain(frame["f"], frame["y"]), abs=1e-9)
    assert entropy == pytest.approx(naive_entropy(list(frame["y"])), abs=1e-9)
    assert 0 <= gain <= entropy + 1e-12
    assert gains(frame.sample(frac=1, random_state=seed), **literal)["f"] == pytest.approx(gain, abs=1e-9)


def random_options(seed):
    random = np.random.default_rng(seed)

    def one(*choices):
        return choices[random.integers(len(choices))]

    return {
        "method": one("id3", "ratio", "c45", "gini", "cart"),
        "missing": one("scale", "category", "drop"),
        "base": one("2", "e", "10"),
        "weight": one(None, "w"),
        "class_weight": one(None, None, "balanced", "k0=2.5"),
        "bins": one(None, None, "n0=width:3", "frequency:3", "n1=-0.5,0.5"),
        "smoothing": one(None, None, 0.5),
        "min_support": one(None, None, 6),
        "chi_square": one(False, True),
        **one({}, {"tree": True, "max_depth": 3}, {"tree": True, "max_depth": 4, "min_samples_leaf": 2}),
    }


def combination(seed):
    options = random_options(seed)
    frame = random_table(seed, rows=30, labels=3, missing=(0, 0.15)[seed % 3 > 0])
    frame["c1"] = frame["c1"].replace({"v0": "a*", "v1": "<5"})
    frame["c2"] = frame["c2"].replace({"v0": ">=5"})
    if options["weight"]:
        frame.insert(0, "w", np.random.default_rng(seed).choice([0, 0.1, 1, 2.5], len(frame)))
    return frame, options


@settings(max_examples=80)
@given(st.integers(0, 10**6))
def test_options_combine_freely(seed):
    frame, options = combination(seed)
    built, stream = in_memory(frame, **options)
    assert_agrees(stream, built)


@both_programs
def test_combinations_hold_in_other_programs(recalculated):
    maps = [build(frame, f"{seed}.xlsx", **options) for seed in range(24) for frame, options in [combination(seed)]]
    for built, path in zip(maps, recalculated([built["workbook"] for built in maps]), strict=True):
        assert_agrees(path, built)


@pytest.mark.parametrize("seed", range(10))
def test_gains_and_cuts_agree_with_scikit_learn(seed):
    frame = random_table(seed, rows=60 * (seed + 1))
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(frame))
    ranking = sheetgain.analyze(frame, base="e").ranking
    for name in ("c0", "c1"):
        assert ranking.loc[name, "gain"] == pytest.approx(mutual_info_score(frame[name], frame["y"]), abs=1e-9)
    for method, criterion, quantity in (("id3", "entropy", "conditional_entropy"), ("cart", "gini", "gini_index")):
        ours = sheetgain.analyze(frame.assign(w=weights), weight="w", method=method, class_weight={"k1": 3}).ranking
        for name in ("n0", "n1"):
            stump = DecisionTreeClassifier(criterion=criterion, max_depth=1)
            tree = stump.fit(frame[[name]], frame["y"], weights * np.where(frame["y"] == "k1", 3, 1)).tree_
            remainder = np.average(tree.impurity[1:], weights=tree.weighted_n_node_samples[1:])
            assert ours.loc[name, quantity] == pytest.approx(remainder, abs=1e-9)
            assert ours.loc[name, "threshold"] == pytest.approx(tree.threshold[0], abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_chi_square_agrees_with_scipy(seed):
    frame = random_table(seed, rows=50 * 4**seed, labels=3, numbers=0)
    ranking = sheetgain.analyze(frame, chi_square=True).ranking
    for name in ranking.index:
        theirs = stats.chi2_contingency(pd.crosstab(frame[name], frame["y"]), correction=False)
        assert ranking.loc[name, "chi_square"] == pytest.approx(theirs.statistic, rel=1e-9)
        assert ranking.loc[name, "p_value"] == pytest.approx(theirs.pvalue, rel=1e-6, abs=1e-300)


@given(st.floats(0.01, 3000), st.integers(1, 2000))
def test_p_value_agrees_with_scipy(statistic, freedom):
    assert measures.p_value(statistic, freedom) == pytest.approx(stats.chi2.sf(statistic, freedom), abs=1e-10)


def close_values(digits, exponent):
    return pd.DataFrame({"x": [float(f"{digits + i}e{exponent}") for i in (0, 0, 1, 1, 2)], "y": list("NNYYY")})


@given(st.integers(10**14, 10**15 - 3), st.integers(-30, 5))
def test_values_that_differ_in_the_fifteenth_digit_are_told_apart(digits, exponent):
    frame = close_values(digits, exponent)
    built, stream = in_memory(frame)
    assert Stored(stream)[figure(built, "gain", "x")["cell"]] == pytest.approx(naive_entropy(list("NNYYY")))
    assert frame["x"][1] <= figure(built, "threshold", "x")["value"] < frame["x"][2]


@both_programs
def test_close_values_hold_in_other_programs(recalculated):
    starts = [(10**14, -14), (123456789012345, -15), (999999999999996, -14), (555555555555555, 0)]
    maps = [build(close_values(*start), f"{i}.xlsx") for i, start in enumerate(starts)]
    for built, path in zip(maps, recalculated([built["workbook"] for built in maps]), strict=True):
        assert_agrees(path, built)


def test_digits_past_the_fifteenth_make_no_cut():
    assert gains(pd.DataFrame({"x": [0.3, 0.1 + 0.2], "y": ["N", "Y"]})) == {"x": 0}


def test_past_a_hundred_cuts_the_best_and_its_rivals_are_shown():
    frame = pd.DataFrame({"x": np.arange(5000) * 0.5, "y": np.where(np.arange(5000) > 1234, "Y", "N")})
    built, stream = in_memory(frame)
    assert figure(built, "threshold", "x")["value"] == 617.25
    assert len([f for f in built["figures"] if f["quantity"] == "gain"]) <= 31
    assert "Python tried all 4999 candidate cuts" in Stored(stream).text("Working")
    built, _ = in_memory(frame[1200:1301])
    assert len([f for f in built["figures"] if f["quantity"] == "gain" and f["branch"]]) == 100


def test_dates_cut_as_numbers_and_show_as_dates():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=6, freq="2D"), "y": list("NNNYYY")})
    built, stream = in_memory(frame, tree=True)
    assert built["rules"][0]["if"] == ["day <= 2024-01-06"]
    assert str(Stored(stream)[figure(built, "threshold", "day")["cell"]]) == "2024-01-06"


def test_bins():
    golf = table(GOLF)
    humidity = golf["humidity"].astype(float)
    for rule, edges in (("70,80", [70, 80]), ("width:2", [80.5]), ("frequency:2", [79])):
        expected = naive_gain(np.searchsorted(edges, humidity), golf["class"])
        assert gains(GOLF, bins=f"Humidity={rule}")["humidity"] == pytest.approx(expected)


def test_a_weight_is_that_many_rows():
    frame = table(TENNIS)
    times = np.arange(len(frame)) % 3 + 1
    assert gains(frame.assign(n=times), weight="n") == pytest.approx(gains(frame.loc[frame.index.repeat(times)]))


def test_balanced_classes_have_an_entropy_of_one_bit():
    assert sheetgain.analyze(TENNIS, class_weight="balanced").entropy == pytest.approx(1)


def test_smoothing_adds_to_each_class_count():
    def smoothed(*counts):
        return naive_entropy(range(len(counts)), [count + 1 for count in counts])

    expected = smoothed(3, 4) - 2 / 7 * smoothed(2, 0) - 5 / 7 * smoothed(1, 4)
    assert gains(short("a:YY b:YNNNN"), smoothing=1)["f"] == pytest.approx(expected)


def test_counts_add_up_and_disagreeing_totals_are_pointed_out():
    lines = [["feature", "value", "Y", "N"], ["f", "a", 1, 0], ["", "b", 1, 4], ["f", "a", 1, ""], ["g", "p*", 3, 0]]
    built = build(write_csv("counts.csv", [*lines, ["g", "q", 1, 4]]), counts=True)
    assert figure(built, "gain", "f")["value"] == pytest.approx(0.4696, abs=5e-5)
    assert figure(built, "gain", "g")["value"] == pytest.approx(naive_gain("pppqqqqq", "YYYYNNNN"))
    assert any("class totals of g (4, 4) differ" in note for note in built["notes"])
    assert_agrees(libreoffice([built["workbook"]])[0], built)


@pytest.mark.parametrize("seed", range(12))
def test_counts_give_the_figures_of_their_rows(seed):
    frame = random_table(seed, missing=0.1)
    options = {name: random_options(seed)[name] for name in ("method", "missing", "class_weight", "bins", "smoothing")}
    crossed = {name: pd.crosstab(frame[name].astype(object).fillna(""), frame["y"]) for name in frame.columns[:-1]}
    counts = pd.concat(crossed, names=["feature", "value"]).reset_index()
    assert gains(counts, counts=True, **options) == pytest.approx(gains(frame, **options))
    built, stream = in_memory(counts, counts=True, **options)
    assert_agrees(stream, built)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": True, "tree": True}, "--counts and --tree cannot be used together"),
        ({"max_depth": 2}, "--max-depth needs --tree"),
        ({"tree": True, "max_depth": 0}, "1 or more"),
        ({"method": "c4.5"}, "Did you mean “c45”"),
        ({"bins": "outlook=width:2"}, "cannot be binned"),
        ({"bins": "80,70"}, "rising edges"),
        ({"class_weight": "Play=-1"}, "no class weight"),
        ({"features": "outlook", "ignore": "outlook"}, "both --features and --ignore"),
        ({"weight": "outlook"}, "A2 says “sunny”"),
        ({"smoothing": math.nan}, "0 or more"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        sheetgain.analyze(GOLF, **options)


def test_negative_weights_are_refused_and_an_empty_feature_is_set_aside():
    with pytest.raises(InputError, match="row 2 says “-1"):
        sheetgain.analyze(short("a:Y b:N").assign(w=[1, -1]), weight="w")
    analysis = sheetgain.analyze(short("a:YY b:N").assign(g=None), "class")
    assert "g has no known value, and was set aside." in analysis.notes


def test_plain_functions():
    tennis = table(CASES / "play_tennis.csv")
    assert sheetgain.entropy(tennis["PlayTennis"]) == pytest.approx(0.940285958671)
    assert sheetgain.conditional_entropy(tennis["Outlook"], tennis["PlayTennis"]) == pytest.approx(0.693536138896)
    assert sheetgain.information_gain(tennis["Outlook"], tennis["PlayTennis"], base=math.e) == pytest.approx(
        0.171034, abs=1e-6
    )
    assert sheetgain.entropy([math.nan, float("nan")]) == 0
    with pytest.raises(InputError):
        sheetgain.information_gain("ab", "abc")
