"""The workbooks that need no Python."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import (
    AWKWARD,
    CASES,
    ROOT,
    TENNIS,
    Stored,
    both_programs,
    edited,
    gains,
    libreoffice,
    naive_gain,
    rows_of,
    short,
    table,
)

import sheetgain

TEMPLATES = ROOT / "templates"


def contents(path):
    return {
        sheet.title: list(sheet.values)
        for sheet in openpyxl.load_workbook(path, read_only=True)
        if sheet.title not in ("Record", "记录")
    }


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("name", ["calculator", "counts", "claims"])
def test_the_committed_templates_are_current(name, lang):
    sheetgain.template(name, "fresh.xlsx", lang=lang)
    assert contents("fresh.xlsx") == contents(TEMPLATES / f"{name}{'.zh' * (lang == 'zh')}.xlsx")


def pasted(frame, name, target=None):
    book = openpyxl.load_workbook(TEMPLATES / "calculator.xlsx")
    book["Data"].delete_rows(1, 20)
    for r, row in enumerate(rows_of(frame), 1):
        for c, value in enumerate(row, 1):
            cell = book["Data"].cell(r, c, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    if target:
        book["Summary"]["B4"] = target
    book.save(name)
    return name


def ranking(stored):
    return {row[1]: row[2] for row in stored.sheets["Summary"][9:17] if row[1] != ""}


def largest():
    random = np.random.default_rng(0)
    labels = [label for label in AWKWARD if label != "TRUE"]
    columns = {f"f{i}*": random.choice(labels[4 * i : 4 * i + 10], 500) for i in range(7)}
    return pd.DataFrame(
        {"y": random.choice(AWKWARD[:5], 500), **columns, "case": random.choice(["AA", "Aa", "aa"], 500)}
    )


@both_programs
def test_the_calculator_works_any_table(recalculated):
    tables = [
        (table(CASES / "watermelon_2.csv"), "好瓜"),
        (largest(), "y"),
        (short("1:YY 2:NN 3:YY").astype({"f": int}), "class"),
    ]
    paths = [pasted(frame, f"{i}.xlsx", target if i == 1 else None) for i, (frame, target) in enumerate(tables)]
    for path, (frame, target) in zip(recalculated(paths), tables, strict=True):
        stored = Stored(path)
        expected = {name: naive_gain(frame[name], frame[target]) for name in frame if name != target}
        assert stored.errors() == []
        assert ranking(stored) == pytest.approx(expected)
        assert list(ranking(stored)) == sorted(expected, key=expected.get, reverse=True)
        assert gains(path) == pytest.approx(expected)
    assert set(stored.sheets["Working"][-40]) == {""}


def test_going_over_a_limit_shows_a_message_and_no_figure():
    full = largest()
    gap = table(TENNIS)
    gap.loc[5, "Wind"] = None
    cases = {
        "more than 500 rows": pd.concat([full, full[:1]]),
        "more than 9 columns": full.assign(more="x"),
        "f has more than 10 different values": short(" ".join(f"v{i}:Y" for i in range(11))),
        "class has more than 5 different values": short("a:ABCDEF"),
        "Row 7 of the Data sheet has a blank": gap.astype(object).where(gap.notna(), None),
        "has no rows": full[:0],
    }
    paths = libreoffice([pasted(frame, f"{i}.xlsx") for i, frame in enumerate(cases.values())])
    for message, stored in zip(cases, map(Stored, paths), strict=True):
        assert message in stored["Summary!B5"]
        assert (stored.errors(), ranking(stored), stored["Summary!B7"]) == ([], {}, "")


@both_programs
def test_the_counts_template(recalculated):
    typed = {
        "Counts!B9": 2,
        "Counts!C9": None,
        "Counts!B10": 1,
        "Counts!C10": 4,
        "Counts!A11": None,
        "Counts!B11": None,
        "Counts!C11": None,
    }
    paths = [
        edited(TEMPLATES / "counts.xlsx", changes, f"{i}.xlsx") for i, changes in enumerate([typed, {"Counts!B9": -1}])
    ]
    good, bad = map(Stored, recalculated(paths))

    def step(stored, start):
        row = next(row for row in stored.sheets["Counts"] if str(row[0]).startswith(start))
        return [cell for cell in row if isinstance(cell, float)]

    assert [*step(good, "Information gain"), *step(good, "Gain ratio"), *step(good, "Gini index")] == pytest.approx(
        [0.4696, 0.5440, 8 / 35], abs=5e-5
    )
    assert "must be a number" in bad.text() and step(bad, "Information gain") == []
    assert good.errors() == bad.errors() == []


@pytest.mark.parametrize(
    ("name", "sheet", "quantity"), [("claims.xlsx", "Claims", "gain"), ("claims.zh.xlsx", "核对", "信息增益")]
)
def test_the_claims_form_feeds_check(name, sheet, quantity):
    filled = edited(
        TEMPLATES / name, {f"{sheet}!B2": "Outlook", f"{sheet}!E2": quantity, f"{sheet}!F2": "0.247"}, "filled.xlsx"
    )
    assert [claim["verdict"] for claim in sheetgain.check(TENNIS, filled).claims] == ["right"]
