"""Every kind of tampering is found, and nothing else."""

import json
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from support import (
    CASES,
    GOLF,
    TENNIS,
    both_programs,
    build,
    edited,
    figure,
    libreoffice,
    random_table,
    run,
    table,
    write_xlsx,
)

import sheetgain


def found(path, **options):
    return [(finding["kind"], finding["cell"]) for finding in sheetgain.audit(path, **options)]


def rewritten(path, part, change, name):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(name, "w") as target:
        for item in source.namelist():
            target.writestr(item, change(source.read(item).decode()) if item == part else source.read(item))
    return name


@both_programs
def test_an_untouched_workbook_passes_whoever_saved_it(recalculated):
    mixed = random_table(0, missing=0.1).assign(
        day=pd.date_range("2024-01-01", periods=40, freq="37h"), ok=lambda f: f.index % 3 == 0
    )
    build(TENNIS, "a.xlsx")
    build(GOLF, "b.xlsx", tree=True, method="c45", lang="zh", base="e")
    build(
        mixed, "c.xlsx", target="y", tree=True, method="cart", max_depth=4, class_weight="balanced", bins="n0=width:3"
    )
    build(mixed, "d.xlsx", target="y", folds=2, redundancy=True, chi_square=True, top=2, min_support=8)
    build(CASES / "weather_counts.csv", "e.xlsx", counts=True)
    sheetgain.check(TENNIS, claim=["gini(Wind)=0.4", "gain(Wind | Outlook=Rain)=1"]).to_excel("f.xlsx")
    paths = [f"{name}.xlsx" for name in "abcdef"]
    for path in [*paths, *recalculated(paths), edited("b.xlsx", {}, "no-results.xlsx")]:
        assert sheetgain.audit(path) == [], path


def test_tampering_is_listed_by_address():
    built = build(GOLF)
    gain, entropy = figure(built, "gain", "outlook"), figure(built, "entropy", "outlook", "rain")
    count = figure(built, "count", "outlook", "sunny")["cell"]
    shortened = re.sub(r"\$10\d\d", "$15", openpyxl.load_workbook("out.xlsx")["Working"][count.partition("!")[2]].value)
    cases = [
        (gain["cell"], gain["value"], "constant"),
        (entropy["cell"], None, "constant"),
        (built["status_cell"], "All checks pass", "constant"),
        ("Data!G5", "ktrue", "constant"),
        (entropy["cell"], f"={entropy['check']}", "formula"),
        (count, shortened, "formula"),
        (gain["check"], 0.25, "check_value"),
        (gain["check"], f"={gain['cell']}", "check_value"),
        (count.replace("!B", "!A"), "rain", "label"),
        ("Working!B5", 1, "setting"),
        ("Data!B7", "sunny", "data"),
        ("Data!D15", 80.001, "data"),
        ("Data!F3", None, "data"),
    ]
    paths = [edited("out.xlsx", {cell: value}, f"{i}.xlsx") for i, (cell, value, _) in enumerate(cases)]
    for path, saved, (cell, _, kind) in zip(paths, libreoffice(paths), cases, strict=True):
        assert found(path)[0] == found(saved)[0] == (kind, cell)
    assert ("figure", gain["cell"]) in found(edited("out.xlsx", {entropy["cell"]: 0.5}, "effect.xlsx"))


def test_using_predict_is_no_finding():
    inputs = build(TENNIS, tree=True)["predict"]["inputs"]
    assert found(edited("out.xlsx", {inputs["Outlook"]: "Rain"}, "used.xlsx")) == []


def test_a_stale_result_and_a_moved_name():
    gain = figure(build(TENNIS), "gain", "Outlook")["cell"]
    stale = rewritten(
        "out.xlsx",
        "xl/worksheets/sheet2.xml",
        lambda xml: re.sub(r"(MAX\(0[^v]*<v>)0\.2467\d+", r"\g<1>0.3", xml),
        "stale.xlsx",
    )
    assert found(stale) == [("stale", gain)]
    moved = rewritten(
        "out.xlsx", "xl/workbook.xml", lambda xml: xml.replace("Working!$B$5", "Working!$B$4"), "moved.xlsx"
    )
    assert found(moved)[0] == ("formula", "Working!B5")


def test_shared_formulas_as_excel_saves_them():
    def shared(xml):
        xml = xml.replace("<f>SUM(B15:C15)</f>", '<f t="shared" ref="D15:D17" si="0">SUM(B15:C15)</f>')
        xml, count = re.subn(r"<f>SUM\(B1[67]:C1[67]\)</f>", '<f t="shared" si="0"/>', xml)
        assert count == 2
        return xml

    build(TENNIS)
    assert found(rewritten("out.xlsx", "xl/worksheets/sheet2.xml", shared, "excel.xlsx")) == []


def test_rows_added_removed_and_sorted():
    build(TENNIS)
    rows = [[cell.value for cell in row] for row in openpyxl.load_workbook("out.xlsx")["Data"]][1:]

    def with_rows(new):
        cells = {f"Data!{c}{r}": value for r, row in enumerate(new, 2) for c, value in zip("ABCDEF", row, strict=True)}
        return edited("out.xlsx", cells, "rows.xlsx")

    assert found(with_rows(rows[::-1])) == []
    assert found(with_rows([*rows, [None, *rows[0][1:]]])) == [("data", "Data!B16:F16")]
    assert [f["message"] for f in sheetgain.audit(with_rows([*rows[1:], [None] * 6]))] == [
        "Row 2 of the source was removed."
    ]


def test_the_source_is_compared():
    build(TENNIS, ignore="Wind")
    other = table(TENNIS)
    other.loc[3, "Humidity"] = "Normal"
    other.to_csv("other.csv", index=False)
    assert found("out.xlsx", source=TENNIS) == []
    assert found("out.xlsx", source="other.csv") == [("source", "Data!D5")]


def test_exit_status_and_files_that_are_not_ours():
    build(TENNIS)
    assert run("audit", "out.xlsx").exit_code == 0
    result = run("audit", edited("out.xlsx", {"Data!B2": "Rain"}, "edited.xlsx"), "--json")
    assert (result.exit_code, json.loads(result.stdout)["findings"][0]["cell"]) == (1, "Data!B2")
    refusals = {
        TENNIS: "not a workbook that sheetgain wrote",
        write_xlsx("other.xlsx", Record=[["a", "b"]]): "not a workbook that sheetgain wrote",
        edited("out.xlsx", {"Record!B3": 2}, "newer.xlsx"): "newer workbook format 2",
        edited("out.xlsx", {"Record!A4": ":abcd"}, "altered.xlsx"): "was altered",
    }
    for path, message in refusals.items():
        result = run("audit", path)
        assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("sheet", ["Data", "Checks"])
def test_a_deleted_sheet_is_a_finding(sheet):
    build(TENNIS)
    book = openpyxl.load_workbook("out.xlsx")
    del book[sheet]
    book.save("out.xlsx")
    assert found("out.xlsx") == [("formula", f"{sheet}!A1")]
