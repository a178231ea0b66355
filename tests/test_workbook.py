"""The workbook is live, honest about edits, and within what Excel accepts."""

import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from openxml_audit import OpenXmlValidator
from support import (
    AWKWARD,
    CASES,
    EDITED,
    FAILED,
    GOLF,
    PASS,
    REBUILD,
    ROOT,
    TENNIS,
    Stored,
    assert_agrees,
    both_programs,
    build,
    edited,
    figure,
    gains,
    in_memory,
    libreoffice,
    naive_gain,
    random_table,
    run,
    short,
    table,
)

import sheetgain
from sheetgain.workbook import formulas

EXCEL_2007 = (
    "ABS AND AVERAGE CHIDIST CHOOSE COUNT COUNTA COUNTIF COUNTIFS DAY EXACT EXP FIND HOUR IF INDEX INT ISERROR "
    "ISNUMBER LEFT MINUTE "
    "LEN LOG LOWER MATCH MAX MID MIN MONTH N OR RIGHT ROUND SUBSTITUTE SUM SUMIF SUMIFS SUMPRODUCT SUMXMY2 TRIM YEAR"
).split()


@both_programs
def test_an_edit_flows_to_every_figure(recalculated):
    built = build(TENNIS)
    changed = edited("out.xlsx", {"Data!B2": "Overcast", "Data!F5": "No"}, "changed.xlsx")
    appended = edited(
        "out.xlsx",
        dict(zip([f"Data!{c}16" for c in "BCDEF"], ["Rain", "Hot", "High", "Weak", "No"], strict=True)),
        "more.xlsx",
    )
    first, second = table(TENNIS), table(TENNIS)
    first.loc[0, "Outlook"], first.loc[3, "PlayTennis"] = "Overcast", "No"
    second.loc[14] = ["Rain", "Hot", "High", "Weak", "No"]
    for path, frame in zip(recalculated([changed, appended]), (first, second), strict=True):
        stored = Stored(path)
        expected = {name: naive_gain(frame[name], frame["PlayTennis"]) for name in frame.columns[:-1]}
        assert {name: stored[figure(built, "gain", name)["cell"]] for name in expected} == pytest.approx(expected)
        assert stored["Summary!B2"] == max(expected, key=expected.get)
        assert [row[1] for row in stored.sheets["Summary"][6:10]] == sorted(expected, key=expected.get, reverse=True)
        assert stored[built["status_cell"]] == EDITED


@both_programs
def test_the_status_tells_the_four_states_apart(recalculated):
    tennis, golf = build(TENNIS, "tennis.xlsx"), build(GOLF, "golf.xlsx", method="c45")
    tree = build(TENNIS, "tree.xlsx", tree=True)
    weighted = build(table(TENNIS).assign(w=2), "weighted.xlsx", weight="w", class_weight="balanced", smoothing=1)
    binned = build(GOLF, "binned.xlsx", bins="humidity=70,80", ignore="temperature")
    counts = build(CASES / "weather_counts.csv", "counts.xlsx", counts=True)
    long = build(random_table(0, rows=400), "long.xlsx")
    pooled = build(short("a:YYYN b:NNNY r:YY s:Y t:N u:NN"), "pooled.xlsx", min_support=3)
    fitted = build(short("1.5:Y 2:Y 6:N 8.5:N"), "fitted.xlsx", bins="width:2")
    shallow = build(TENNIS, "shallow.xlsx", tree=True, working_depth=1)
    row = {"Data!B16": "Rain", "Data!C16": "Hot", "Data!D16": "High", "Data!E16": "Weak"}
    cases = [
        (tennis, {}, PASS),
        (tennis, {tennis["settings"]["base"]: 10}, PASS),
        (golf, {golf["settings"]["base"]: 2.718281828459045}, PASS),
        (tennis, {"Data!F2": "Yes"}, EDITED),
        (tennis, {"Working!B5": 1}, EDITED),
        (tennis, {"Data!B2": "Foggy"}, REBUILD),
        (tennis, {"Data!B2": None}, REBUILD),
        (tennis, {"Data!F2": "Maybe"}, REBUILD),
        (tennis, row, REBUILD),
        (tennis, {"Data!B5000": "Rain", "Data!F5000": "No"}, REBUILD),
        (tennis, {figure(tennis, "gain", "Wind")["cell"]: 0.5}, FAILED),
        (tennis, {figure(tennis, "entropy", "Wind", "Weak")["cell"]: "=1/0"}, FAILED),
        (tennis, {figure(tennis, "count", "Wind", "Weak")["cell"]: 7}, FAILED),
        (golf, {"Data!C2": 85.5}, REBUILD),
        (golf, {"Data!C2": 80, "Data!C3": 85}, REBUILD),
        (golf, {"Data!C2": "hot"}, REBUILD),
        (golf, {"Data!F2": "Play"}, EDITED),
        (tree, {"Data!C2": "Mild"}, EDITED),
        (tree, {"Data!F4": "No", "Data!F8": "No"}, REBUILD),
        (weighted, {"Data!F2": 3}, EDITED),
        (weighted, {"Data!F2": -3}, REBUILD),
        (weighted, {"Data!G2": "Maybe"}, REBUILD),
        (weighted, {weighted["settings"]["smoothing"]: 2}, EDITED),
        (weighted, {"Working!B8": 1}, EDITED),
        (binned, {"Working!B6": 75}, EDITED),
        (counts, {"Data!D2": 5}, EDITED),
        (counts, {"Data!B5": "天气", "Data!C5": "晴", "Data!D5": 1}, EDITED),
        (counts, {"Data!B5": "天气", "Data!C5": "雪", "Data!D5": 1}, REBUILD),
        (counts, {"Data!B5": "风", "Data!C5": "晴", "Data!D5": 1}, REBUILD),
        (tennis, {"Working!C52": 0.9}, FAILED),
        (tennis, {"Summary!C7": 0.9}, FAILED),
        (pooled, {"Data!B12": "r"}, REBUILD),
        (fitted, {"Data!B5": 100}, REBUILD),
        (shallow, {"Data!C2": "Cool", "Data!C7": "Hot"}, REBUILD),
        (long, {"Data!F2": "k0", "Data!F3": "k1", "Data!F4": "k2"}, REBUILD),
    ]
    paths = [edited(built["workbook"], changes, f"case{i}.xlsx") for i, (built, changes, _) in enumerate(cases)]
    results = [Stored(path) for path in recalculated(paths)]
    for stored, (built, changes, status) in zip(results, cases, strict=True):
        assert stored[built["status_cell"]] == status, changes
    assert results[1][figure(tennis, "gain", "Outlook")["cell"]] == pytest.approx(0.0742791, abs=1e-6)
    assert "Another split now wins" in results[18].text("Working")


@both_programs
def test_every_label_counts_literally(recalculated):
    repeats = [label for i, label in enumerate(AWKWARD) for _ in range(1 + i % 3)]
    frame = pd.DataFrame({"f": repeats, "plain": (["<=30", ">40", "=x"] * 99)[: len(repeats)], "y": repeats[::-1]})
    options = {"categorical": "f,y", "missing_values": ""}
    maps = [build(frame, "all.xlsx", **options), build(frame[:20], "cart.xlsx", method="cart", tree=True, **options)]
    maps += [
        build(short(f"{label}:YYN b:NY".replace('say "x"', "s")), f"{i}.xlsx", missing_values="")
        for i, label in enumerate(AWKWARD)
    ]
    assert figure(maps[0], "gain", "f")["value"] == pytest.approx(naive_gain(frame["f"], frame["y"]))
    for built, path in zip(maps, recalculated([built["workbook"] for built in maps]), strict=True):
        assert_agrees(path, built)


def test_plain_columns_keep_the_plain_countifs():
    built = build(CASES / "buys_computer.csv")
    book = openpyxl.load_workbook("out.xlsx")

    def formula(feature, branch):
        return book["Working"][figure(built, "count", feature, branch)["cell"].partition("!")[2]].value

    assert re.fullmatch(
        r"=COUNTIFS\(Data!\$C\$2:\$C\$\d+,\$A\d+,Data!\$F\$2:\$F\$\d+,B\$\d+\)", formula("income", "high")
    )
    assert '"="&$A' in formula("age", "<=30")
    assert book.sheetnames == ["Summary", "Working", "Data", "Checks", "Record"]
    assert book["Data"].max_column == 6


def test_users_text_is_never_a_formula_or_a_link():
    hostile = [
        '=HYPERLINK("http://example.com")',
        "http://example.com",
        "[red]x[/red]",
        "<b>&amp;",
        "<r>x</r>",
        "@SUM(1)",
    ]
    frame = pd.DataFrame({"=SUM(1)": hostile * 2, "<i>[bold]y": ["=1+1", "mailto:a@example.com", "=1+1"] * 4})
    frame.to_csv("hostile.csv", index=False)
    printed = run("build", "hostile.csv", "--tree")
    assert "[red]x[/red]" in printed.stdout and "<i>[bold]y" in printed.stdout
    for cell in (cell for sheet in openpyxl.load_workbook("hostile.gain.xlsx") for row in sheet for cell in row):
        assert not (cell.hyperlink and cell.hyperlink.target)
        assert cell.data_type != "f" or not re.search(r"example|SUM\(1\)|^=1\+1$", cell.value)
    assert [row[1] for row in Stored("hostile.gain.xlsx").sheets["Data"][1:7]] == hostile
    assert "<i>" not in sheetgain.analyze(frame, tree=True)._repr_html_()


@pytest.mark.parametrize("wrong", ["{0}*2", "{0}/0"])
def test_a_wrong_formula_is_refused(monkeypatch, tmp_path, wrong):
    monkeypatch.setattr(formulas, "entropy_term", wrong.format)
    assert run("build", TENNIS).exit_code == 3
    assert list(tmp_path.iterdir()) == []


def test_stored_results_come_from_the_formulas(monkeypatch):
    right = formulas.decrease
    monkeypatch.setattr(formulas, "decrease", lambda *parts: f"{right(*parts)}+1E-10")
    built, stream = in_memory(TENNIS)
    gain, stored = figure(built, "gain", "Wind"), Stored(stream)
    assert stored[gain["cell"]] - stored[gain["check"]] == pytest.approx(1e-10, rel=1e-3)


def test_sums_are_written_out_and_the_chart_has_real_values():
    built, stream = in_memory(TENNIS)
    assert "−(3/5)·log₂(3/5) − (2/5)·log₂(2/5)" in Stored(stream).text("Working")
    chart = zipfile.ZipFile(stream).read("xl/charts/chart1.xml").decode()
    assert "<c:v>Outlook</c:v>" in chart and "<c:v>0.2467" in chart
    assert figure(built, "self_information")["value"] == pytest.approx(1.4854, abs=1e-4)


def test_identifiers_are_set_aside_unless_named():
    assert "编号" not in gains(CASES / "hiring.csv")
    assert "Day only identifies rows" in sheetgain.analyze(CASES / "play_tennis_with_id.csv").notes[0]
    _, stream = in_memory(CASES / "play_tennis_with_id.csv", features="day,outlook")
    assert "Warning: Day only identifies rows" in Stored(stream).text("Summary")


def test_a_rebuild_takes_the_edited_data_and_settings():
    built = build(GOLF, method="c45", tree=True, max_depth=1, bins="humidity=70,80", class_weight="Play=2")
    changes = {"Data!B2": "foggy", built["settings"]["base"]: 10, "Working!C7": 3, "Working!B8": 75}
    again = build(libreoffice([edited("out.xlsx", changes, "edited.xlsx")])[0], "again.xlsx")
    frame = table(GOLF)
    frame.loc[0, "outlook"] = "foggy"
    fresh = build(
        frame, "fresh.xlsx", method="c45", tree=True, max_depth=1, bins="humidity=75,80", class_weight="Play=3", base=10
    )
    assert again["figures"] == fresh["figures"]


def every_kind_of_workbook():
    frame = random_table(1, rows=60, labels=3, missing=0.1).assign(
        day=pd.date_range("2024-01-01", periods=60, freq="2D")
    )
    frame["c0"] = frame["c0"].replace({"v0": "a*", "v1": "x" * 300})
    build(TENNIS, "plain.xlsx")
    build(frame, "tree.xlsx", target="y", tree=True, method="c45", answers=True, test=frame, max_depth=4, lang="zh")
    build(
        frame, "screen.xlsx", target="y", by="day", redundancy=True, chi_square=True, top=2, method="cart", smoothing=1
    )
    build(random_table(2, rows=600, classes=80, numbers=1), "classes.xlsx")
    sheetgain.check(GOLF, claim=["gini(outlook)=0.3", "gain(windy | outlook=rain)=1"]).to_excel("check.xlsx")
    sheetgain.exercise(GOLF, ".", practice=True, tree=True)
    sheetgain.grade(".", "exercise-01.xlsx", "marks.xlsx")


def test_workbooks_are_valid_and_within_excels_limits(tmp_path):
    every_kind_of_workbook()
    for path in [*tmp_path.rglob("*.xlsx"), *(ROOT / "templates").glob("*.zh.xlsx")]:
        if path.stat().st_size < 300_000:
            assert OpenXmlValidator().validate(path).errors == [], path
        for sheet in openpyxl.load_workbook(path):
            assert sheet.sheet_state == "visible" and len(sheet.title) <= 31
            assert sheet.page_setup.fitToHeight == 0
            covered = [cell for area in sheet.merged_cells.ranges for cell in area.cells]
            assert len(covered) == len(set(covered))
            for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
                assert len(cell.value) <= 8192
                assert max(map(len, re.findall(r'"((?:[^"]|"")*)"', cell.value)), default=0) <= 255
                code = re.sub(r'"[^"]*"', "", cell.value)
                assert set(re.findall(r"([A-Z][A-Z0-9.]*)\(", code)) <= set(EXCEL_2007), cell.value
                depth = 0
                for bracket in re.findall("[()]", code):
                    depth += 1 if bracket == "(" else -1
                    assert depth <= 64
