"""Selection and second opinions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score
from support import (
    PASS,
    TENNIS,
    Stored,
    assert_agrees,
    both_programs,
    build,
    edited,
    gains,
    in_memory,
    libreoffice,
    naive_gain,
    random_table,
    short,
)

import sheetgain


def test_selection_follows_its_cells():
    assert sheetgain.analyze(TENNIS, top=3).kept == ["Outlook", "Humidity", "Wind"]
    built = build(TENNIS, top=3, threshold=0.1)
    assert built["kept"] == ["Outlook", "Humidity"]
    stored = Stored(libreoffice([edited("out.xlsx", {built["settings"]["threshold"]: 0.01}, "edited.xlsx")])[0])
    assert (stored.text("Summary").count("✓ kept"), stored[built["status_cell"]]) == (3, PASS)


def test_nothing_appears_unless_asked_for():
    text = Stored(in_memory(TENNIS)[1]).text().lower()
    assert not any(word in text for word in ("chi-square", "kept", "smoothing", "gini", "ratio "))


def test_many_features_are_all_ranked_and_the_leading_ones_worked():
    frame = random_table(0, rows=100, labels=400, numbers=0)
    built, stream = in_memory(frame, method="c45")
    stored = Stored(stream)
    assert [row[1] for row in stored.sheets["Features"][3:]] == built["ranking"]
    assert {one["feature"] for one in built["figures"]} - {None} == set(built["ranking"][:25])
    assert "The others' figures are Python's alone" in stored.text("Summary")


def test_a_feature_of_too_many_values_is_left_to_python():
    frame = random_table(0, rows=6000, numbers=0).assign(many=[f"z{i % 3000}" for i in range(6000)])
    built, stream = in_memory(frame, target="y")
    assert Stored(stream)["Summary!B2"] == "many" == built["ranking"][0]
    assert any("too many values to show the working of many" in note for note in built["notes"])
    assert any("mostly chance for many" in note for note in built["notes"])


def test_rare_values_are_pooled_and_leakage_is_flagged():
    frame = short("a:YYYN b:NNN c:Y d:N e:Y")
    assert gains(frame, min_support=2)["f"] == pytest.approx(naive_gain("aaaabbbxxx", frame["class"]))
    assert any("leakage" in note for note in sheetgain.analyze(short("a:YY b:NN")).notes)
    assert sheetgain.analyze(TENNIS).notes == []


def months():
    random = np.random.default_rng(0)
    day = pd.Timestamp("2023-11-01") + pd.to_timedelta(random.integers(0, 180 * 24, 1500), "h")
    y = random.integers(2, size=1500)
    steady, drifting = (np.where(random.random(1500) < 0.8, y, 1 - y) for _ in range(2))
    drifting = np.where(day.month == 2, random.integers(2, size=1500), drifting)
    return pd.DataFrame(
        {"day": day, "steady": np.array(["a", "b"])[steady], "drifting": drifting + random.random(1500), "y": y}
    )


@both_programs
def test_a_planted_drop_is_flagged(recalculated):
    frame = months()
    built = build(frame, by="day")
    assert {segment["segment"]: segment["fell"] for segment in built["segments"] if segment["fell"]} == {
        "2024-02": ["drifting"]
    }
    march = frame[frame["day"].dt.month == 3]
    assert built["segments"][4]["gains"]["steady"] == pytest.approx(naive_gain(march["steady"], march["y"]))
    same, lenient = recalculated(["out.xlsx", edited("out.xlsx", {built["settings"]["max_fall"]: 1}, "lenient.xlsx")])
    assert_agrees(same, built)
    assert [Stored(path).text("Segments").count("✗ fell") for path in (same, lenient)] == [1, 0]


def test_a_tree_of_many_features_leaves_room_for_its_folds():
    built = build(random_table(0, rows=300, labels=300, numbers=0), tree=True, max_depth=1, folds=8)
    assert "The segments are worked for the 25 leading features." in built["notes"]
    assert len(built["segments"][0]["gains"]) == 300


def test_windows_segments_and_folds():
    frame = months()
    window = sheetgain.analyze(frame, by="day", window=3).segments
    assert list(window.index) == ["2023-11 – 2024-01", "2023-12 – 2024-02", "2024-01 – 2024-03", "2024-02 – 2024-04"]
    assert list(sheetgain.analyze(TENNIS, by="wind").segments.index) == ["Weak", "Strong"]
    first, again, other = (sheetgain.analyze(frame, folds=4, seed=seed).segments for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    built = build(frame, folds=4)
    assert_agrees(libreoffice(["out.xlsx"])[0], built)
    assert build("out.xlsx", "again.xlsx")["figures"] == built["figures"]


@both_programs
def test_redundancy_is_scikit_learns_normalised_mutual_information(recalculated):
    frame = random_table(0, rows=80, labels=3)
    frame["copy"] = frame["c0"].str.replace("v", "w*")
    gaps = random_table(1, labels=3, missing=0.1)
    maps = [
        build(frame, "a.xlsx", target="y", redundancy=True),
        build(gaps, "b.xlsx", redundancy=True, method="cart", missing="category"),
    ]
    pairs = [
        one
        for one in maps[0]["figures"]
        if one["quantity"] == "symmetric_uncertainty" and "n" not in one["feature"] + one["branch"]
    ]
    assert len(pairs) == 6
    for one in pairs:
        assert one["value"] == pytest.approx(normalized_mutual_info_score(frame[one["feature"]], frame[one["branch"]]))
    for built, path in zip(maps, recalculated([built["workbook"] for built in maps]), strict=True):
        assert_agrees(path, built)
