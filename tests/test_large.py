"""More rows than a worksheet holds."""

import errno
import pickle
import sqlite3
import tempfile
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import (
    EDITED,
    TENNIS,
    Stored,
    assert_agrees,
    build,
    edited,
    figure,
    gains,
    libreoffice,
    naive_gain,
    random_table,
)

import sheetgain
from sheetgain import InputError, progress
from sheetgain.reading import delimited, limits, rows, table


@pytest.fixture
def shrink(monkeypatch):
    """Makes a few thousand rows count as many: chunks of 1,000, which go to disk."""

    def apply(pandas=True):
        monkeypatch.setattr(limits, "DATA_CELLS", 5000)
        monkeypatch.setattr(delimited, "LONG", 20_000)
        monkeypatch.setattr(delimited, "WIDE", 200 if pandas else -1000)
        monkeypatch.setattr(delimited, "START", 10_000)
        monkeypatch.setattr(table, "CHUNK_CELLS", 1)
        monkeypatch.setattr(rows, "SMALL_CELLS", 5000)

    monkeypatch.setattr(rows, "PIECE", 1500)
    return apply


def values(built):
    return {
        (*one["node"], one["feature"], one["branch"], one["quantity"], one.get("class")): one["value"]
        for one in built["figures"]
    }


def long_table(size=9500):
    """With all that only a later chunk shows: a spelling, a missing class, a total."""
    frame = random_table(0, rows=size, missing=0.05).assign(w=lambda f: f.index % 3 + 0.5, id=lambda f: f.index + 1)
    random = np.random.default_rng(0)
    frame["length"] = [f"{length:.4f}" if i % 9 else "NA" for i, length in enumerate(random.random(size) * 3)]
    frame["at"] = (pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(size) * 601, "s")).strftime("%d/%m/%Y %H:%M")
    frame.loc[[5, size - 500], "y"] = ["?", None]
    frame.loc[size - 100, ["c0", "length", "at"]] = ["V1 ", "?", ""]
    Path("long.csv").write_text("A title\n\n" + frame.to_csv(index=False) + "Total,,1,2,,,,,\n")
    return frame


@pytest.mark.parametrize(
    ("pandas", "options"),
    [
        (True, {}),
        (False, {"method": "c45", "weight": "w"}),
        (True, {"method": "cart", "missing": "category", "tree": True, "max_depth": 3}),
        (True, {"tree": True, "max_depth": 2, "weight": "w", "test": "long.csv"}),
        (False, {"tree": True, "max_depth": 2, "missing": "drop", "bins": "frequency:3", "min_support": 2500}),
        (False, {"folds": 2, "redundancy": True, "class_weight": "balanced"}),
        (True, {"by": "at", "window": 2, "ignore": None}),
    ],
)
def test_figures_are_the_same_above_and_below_the_size_switch(shrink, pandas, options):
    long_table()
    options = {"target": "y", "ignore": "at", **options}
    small = build("long.csv", "small.xlsx", **options)
    shrink(pandas)
    large = build("long.csv", "large.xlsx", **options)
    assert values(small).keys() <= values(large).keys()
    assert {name: values(large)[name] for name in values(small)} == pytest.approx(values(small), rel=1e-9)
    assert (large["rows"], set(small["notes"]) - set(large["notes"])) == (9498, set())
    assert large.get("accuracy", {}) == pytest.approx(small.get("accuracy", {}))
    assert "count tables are the inputs" in Stored("large.xlsx").text("Summary")
    assert sheetgain.audit("large.xlsx", source="long.csv") == []


def test_rows_on_disk_serve_claims_exercises_and_parquet(shrink):
    frame = random_table(0, rows=9500)
    frame.to_parquet("long.parquet")
    whole = sheetgain.analyze(frame, tree=True, max_depth=2)
    sheetgain.exercise(frame, "whole", features="c0,c1")
    shrink()
    part = frame[frame["c0"] == "v1"]
    [claim] = sheetgain.check("long.parquet", claim="gain(c1 | c0 = v1) = 0.5").claims
    assert claim["exact"] == pytest.approx(naive_gain(part["c1"], part["y"]))
    stored = sheetgain.analyze("long.parquet", tree=True, max_depth=2)
    assert (stored.rules, stored.predict("long.parquet")) == (whole.rules, whole.predict(frame))
    assert pickle.loads(pickle.dumps(stored)).to_excel("copy.xlsx")["rules"] == whole.rules
    sheetgain.exercise("long.parquet", "stored", features="c0,c1")
    first, second = (Stored(f"{folder}/exercise-01.xlsx").sheets["Data"] for folder in ("whole", "stored"))
    assert first == second


def test_folds_keep_the_mix_of_classes_across_pieces(shrink):
    frame = random_table(0, rows=4001, numbers=0).sort_values("y")
    counts = {}
    for one in build(frame, folds=7)["figures"]:
        if one["node"] and not one["feature"] and one["quantity"] == "count":
            counts.setdefault(one["class"], []).append(one["value"])
    assert {label: sum(sizes) for label, sizes in counts.items()} == frame["y"].value_counts().to_dict()
    assert all(np.ptp(sizes) <= 1 for sizes in [*counts.values(), np.sum(list(counts.values()), 0)])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tree": True, "max_depth": 3, "method": "cart", "test": "long.csv", "weight": "w", "ignore": "at"},
        {"by": "at", "ignore": "w"},
        {"folds": 3, "redundancy": True, "min_support": 5},
    ],
)
def test_memory_does_not_grow_with_the_rows(shrink, monkeypatch, options):
    shrink()
    monkeypatch.setattr(limits, "LABELS", 2000)
    used = []
    for size in (2000, 20_000, 80_000):  # the first warms up
        random = np.random.default_rng(0)
        frame = pd.DataFrame(random.choice(list("abcd"), (size, 20))).add_prefix("f")
        frame["shop"], frame["id"] = np.char.add("s", random.integers(200, size=size).astype(str)), np.arange(size)
        frame["at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(60 * 86400, size=size), "s")
        frame.assign(w=random.random(size)).to_csv("long.csv", index=False)
        tracemalloc.start()
        analysis = sheetgain.analyze("long.csv", "f0", **{"ignore": "at,w", **options})
        used.append(tracemalloc.get_traced_memory())  # what the analysis holds, and the peak
        tracemalloc.stop()
        assert "f1" in analysis.ranking.index
    assert np.subtract(used[2], used[1]).max() < 60_000 * 5  # a byte a cell would be 20 a row


def test_too_many_labels_are_refused_before_the_end_is_read(shrink, monkeypatch):
    shrink()
    monkeypatch.setattr(limits, "LABELS", 2000)
    lines = "".join(f"user {i // 2},{'ab'[i % 2]},{'YN'[i % 3 > 0]}\n" for i in range(20_000))
    Path("long.csv").write_text("user,f,y\n" + lines + "one,field,too,many\n")
    with pytest.raises(InputError, match="user has more than 2,000 different labels"):
        sheetgain.analyze("long.csv")
    with pytest.raises(InputError, match="user gives more than 240 segments"):
        sheetgain.analyze("long.csv", by="user")


def test_a_column_that_repeats_only_late_is_no_identifier(shrink):
    shrink()
    frame = pd.DataFrame({"item": [f"item {i % 2500}" for i in range(5000)], "f": "a", "y": list("YN") * 2500})
    frame.to_csv("long.csv", index=False)
    assert sheetgain.analyze("long.csv").ranking.loc["item", "gain"] == pytest.approx(1)


@pytest.mark.parametrize(
    "steps", [np.arange(24_000), np.arange(24_000)[::-1], np.arange(24_000) % 12_000, np.arange(24_000) * 1001 // 1000]
)
def test_a_counter_is_set_aside_only_if_it_counts_to_the_end(shrink, monkeypatch, steps):
    pd.DataFrame({"step": steps, "f": "a", "y": steps > 3000}).to_csv("long.csv", index=False)
    small = sheetgain.analyze("long.csv")
    shrink()
    monkeypatch.setattr(limits, "LABELS", 2000)
    large = sheetgain.analyze("long.csv")
    assert large.ranking.equals(small.ranking) and large.notes == small.notes


def test_what_only_the_end_of_a_long_file_shows(shrink):
    start = "drink,cups,y\n" + "".join(f"{('tea', 'milk')[i % 2]},{i % 30},{'YN'[i % 3 > 0]}\n" for i in range(6000))
    shrink()
    Path("long.csv").write_text(start + "café au lait,007,Y\n" * 3, "cp1252")
    analysis = sheetgain.analyze("long.csv", tree=True, features="drink")
    assert ["drink = café au lait"] in [rule["if"] for rule in analysis.rules]
    assert any("B6002 holds the code “007”" in note for note in sheetgain.analyze("long.csv").notes)
    Path("long.csv").write_text(start + '"tea,1,Y\ntea,1,Y\n')
    with pytest.raises(InputError, match="Line 6002 has a quotation mark"):
        sheetgain.analyze("long.csv")


def test_count_tables_are_audited_against_their_source_by_figures(shrink):
    frame = random_table(0, rows=3000, numbers=0)
    shrink()
    build(frame)
    assert sheetgain.audit("out.xlsx", source=frame.sort_values("y", ascending=frame["y"][0] != frame["y"].min())) == []
    frame.loc[2999, "c0"] = "v0" if frame.loc[2999, "c0"] != "v0" else "v1"
    assert {finding["message"] for finding in sheetgain.audit("out.xlsx", source=frame)} == {
        "The source gives another figure."
    }


def test_the_temporary_folder_is_left_empty_and_a_full_one_is_named(shrink, monkeypatch):
    random_table(0, rows=5000).to_csv("long.csv", index=False)
    shrink()
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", "scratch")
    sheetgain.analyze("long.csv", folds=2)
    assert not list(Path("scratch").iterdir())

    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(InputError, match="temporary folder, which failed: No space left"):
        sheetgain.analyze("long.csv", folds=2)
    sheetgain.analyze("long.csv")  # a ranking needs none


def test_count_tables_of_many_features_show_only_the_leading_ones(shrink):
    frame = random_table(0, rows=100, labels=120, numbers=0).assign(c0="same")
    shrink()
    built = build(frame)
    assert {one["feature"] for one in built["figures"]} - {None} == set(built["ranking"][:25])
    assert_agrees(libreoffice(["out.xlsx"])[0], built)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("late", ["晴, b,Y", 'a, "b, c",N', "a,b", ""])
@pytest.mark.parametrize("pandas", [True, False])
def test_both_parsers_read_late_surprises_alike(shrink, encoding, late, pandas):
    start = "天气" if encoding == "gbk" else "f"  # plain ASCII at the start is taken for UTF-8
    lines = [f"{start},g,y", *(f"{'ab'[i % 2]},{'bc'[i % 3 > 0]},{'YN'[i % 5 > 1]}" for i in range(5000))]
    Path("long.csv").write_text("\n".join([*lines, late, late, "a,b,Y"]), encoding)
    small = sheetgain.analyze("long.csv", encoding="gbk" if encoding == "gbk" else None).ranking
    shrink(pandas)
    assert sheetgain.analyze("long.csv", encoding="gbk" if encoding == "gbk" else None).ranking.equals(small)


@pytest.mark.parametrize(
    "values", ["001 01 1", "1.200 950 3,5", "true false TRUE", "12345678901234567 12345678901234568 1"]
)
def test_pandas_leaves_the_typing_to_us(shrink, values):
    lines = [f"{values.split()[min(i // 2000, 2) if i % 7 else 0]};{'YN'[i % 5 > i // 2000]}" for i in range(9000)]
    Path("long.csv").write_text("\n".join(["f;y", *lines]))
    small = sheetgain.analyze("long.csv", tree=True)
    shrink()
    large = sheetgain.analyze("long.csv", tree=True)
    assert (large.rules, large.notes) == (small.rules, small.notes)


def test_fractions_that_turn_out_to_be_codes(shrink):
    def write(decimals):
        codes = [f"{i % 300 + 1}.{('1', '10')[i % 7 > 2].rjust(decimals, '0')}" for i in range(9000)] + [
            f"V{i}" for i in range(500)
        ]
        pd.DataFrame({"code": codes, "y": np.arange(9500) % 7 > 2}).to_csv("long.csv", index=False)

    write(1)
    small = sheetgain.analyze("long.csv").ranking
    shrink()
    assert sheetgain.analyze("long.csv").ranking.equals(small)
    write(4)  # these are parsed as measurements
    with pytest.raises(InputError, match="code holds numbers, but A9002 says “V0”.*--categorical"):
        sheetgain.analyze("long.csv")
    assert sheetgain.analyze("long.csv", categorical="code").ranking["gain"].item() > 0.98


@pytest.mark.parametrize("tree", [False, True])
def test_weights_mean_the_same_in_every_chunk(shrink, tree):
    def weighed(first, last):
        lines = ["f,w,y", first, *["a,1.250,Y", "b,950,N", "a,950,N"] * 2000, last]
        Path("long.csv").write_text("\n".join(lines))
        return sheetgain.analyze("long.csv", weight="w", tree=tree).entropy

    cases = [('a,"1.000,5",Y', "a,1,Y"), ("a,1,Y", "a,,?")]
    small = [weighed(*case) for case in cases]
    shrink()
    assert [weighed(*case) for case in cases] == pytest.approx(small)
    with pytest.raises(InputError, match="B3.*--decimal"):
        weighed("a,1,Y", 'a,"1.000,5",Y')
    with pytest.raises(InputError, match="B6003"):
        weighed("a,1,Y", "a,-1,Y")


def test_a_busy_log_goes_by_month(shrink, monkeypatch):
    shrink()
    monkeypatch.setattr(limits, "LABELS", 2000)
    at = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(30_000) // 5 * 15, "min")  # 200 times in a chunk
    pd.DataFrame({"at": at.tz_localize("Asia/Shanghai"), "f": list("ab") * 15_000, "y": list("YNN") * 10_000}).to_csv(
        "long.csv", index=False
    )
    assert list(sheetgain.analyze("long.csv", by="at").segments.index) == ["2024-01", "2024-02", "2024-03"]


@pytest.mark.parametrize("title", ["", "A title, with, commas, in, it\n\n"])
@pytest.mark.parametrize("pandas", [True, False])
def test_a_field_too_many_is_named_by_its_line(shrink, title, pandas):
    lines = ["f,g,y", *["a,b,Y", "b,b,N"] * 2500, "a,b,c,Y", "a,b,Y"]
    Path("long.csv").write_text(title + "\n".join(lines))
    shrink(pandas)
    with pytest.raises(InputError, match=f"{5002 + 2 * bool(title)} has more"):
        sheetgain.analyze("long.csv")


def test_the_docs_group_by_gives_the_gains_of_the_rows():
    page = (Path(__file__).parent.parent / "docs" / "large-data.md").read_text(encoding="utf-8")
    weather = pd.read_csv(TENNIS)
    weather.loc[0, "Wind"] = None
    with closing(sqlite3.connect(":memory:")) as database:
        weather.to_sql("weather", database)
        pd.read_sql(page.split("```sql")[1].split("```")[0], database).to_csv("counts.csv", index=False)
    expected = gains(weather, target="PlayTennis", features="Outlook,Wind")
    assert gains("counts.csv", counts=True) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["long.csv", "long.parquet"])
def test_reading_reports_its_progress(shrink, name):
    frame = random_table(0, rows=40_000, numbers=0)
    frame.to_csv("long.csv", index=False)
    frame.to_parquet("long.parquet")
    shrink()
    shares = []
    token = progress.listener.set(lambda stage, share: shares.append(share))
    try:
        sheetgain.analyze(name)
    finally:
        progress.listener.reset(token)
    assert shares == sorted(shares) and shares[0] < 1 and shares[-1] == 1


def test_what_follows_bare_counts_is_live(monkeypatch):
    monkeypatch.setattr(limits, "DATA_CELLS", 10)
    built = build(TENNIS, tree=True)
    rows = Stored("out.xlsx").sheets["Counts"]
    assert [row[0] for row in rows].count("Outlook = Sunny") == 1
    [line] = [r for r, row in enumerate(rows, 1) if row[0] == "Wind = Weak"]
    changed = edited("out.xlsx", {f"Counts!B{line}": 6}, "edited.xlsx")
    stored = Stored(libreoffice([changed])[0])
    assert stored[figure(built, "entropy", "Wind", "Weak")["cell"]] == 1
    assert stored[built["status_cell"]] == EDITED
    assert ("data", f"Counts!B{line}") in [(finding["kind"], finding["cell"]) for finding in sheetgain.audit(changed)]
