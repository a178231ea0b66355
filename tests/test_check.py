"""Verdicts on hand calculations."""

import json
from collections import defaultdict
from pathlib import Path

import pandas as pd
import pytest
from mistakes import rates
from support import (
    CASES,
    GOLF,
    PASS,
    TENNIS,
    Stored,
    both_programs,
    build,
    edited,
    libreoffice,
    published,
    run,
    short,
    write_xlsx,
)

import sheetgain
from sheetgain import InputError


def verdicts(*claims, source=TENNIS, **options):
    return [claim["verdict"] for claim in sheetgain.check(source, claim=claims, **options).claims]


def test_the_weather_example():
    arguments = ("check", CASES / "weather_counts.csv", CASES / "weather_claims.csv", "--counts")
    result = run(*arguments)
    assert result.exit_code == 1
    assert result.stdout.startswith("First wrong step: Rows is 11, not 10.")
    assert "The groups hold 11 rows, not 10" in result.stdout
    claims = json.loads(run(*arguments, "--json").stdout)["claims"]
    assert (
        " ".join(claim["verdict"] for claim in claims)
        == "wrong wrong right right right carried carried wrong carried carried"
    )
    assert claims[-1]["exact"] == pytest.approx(0.209, abs=5e-4)


def test_only_the_three_misprints_are_wrong():
    tables = defaultdict(list)
    for row in published():
        tables[row["table"]].append(row)
    failing = []
    for name, rows in tables.items():
        checked = sheetgain.check(CASES / name, pd.DataFrame(rows).rename(columns={"printed": "claimed"}))
        for row, claim in zip(rows, checked.claims, strict=True):
            assert claim["exact"] == pytest.approx(float(row["exact"]), abs=1e-9)
            failing += [(row["feature"], row["printed"], claim["verdict"])] * (
                claim["verdict"] not in ("right", "rounding")
            )
        checked.to_excel(f"{name}.xlsx")
    assert failing == [("密度", "0.264", "wrong"), ("敲声", "0.252", "wrong"), ("Pat", ".0541", "wrong")]
    for path in libreoffice([f"{name}.xlsx" for name in tables]):
        assert Stored(path)["Summary!B3"] == PASS


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("gain(Outlook)=0.247", "right"),
        ("IG(outlook)=0,247", "right"),
        ("Info Gain(S, Outlook) = 24.7%", "right"),
        ("信息增益（Outlook）＝.25", "right"),
        ("gain(Outlook)=0.246", "rounding"),
        ("gain(Outlook)=0.2", "wrong"),
        ("entropy=1", "wrong"),
        ("H(D)=0.940 bits", "right"),
        ("H(D|Outlook)=0.694", "right"),
        ("remainder(Outlook)=0.694", "right"),
        ("weight(Outlook=Sunny)=5/14", "right"),
        ("weight(Outlook=Sunny)=4/11", "wrong"),
        ("count(Outlook=Sunny, Yes)=2", "right"),
        ("count(No)=5", "right"),
        ("rows(| Outlook = Sunny; Wind != Weak)=2", "right"),
        ("gini(Outlook)=0.343", "right"),
        ("gain ratio(Outlook)=0.156", "right"),
        ("chi2(Outlook)=3.547", "right"),
        ("winner=outlook", "right"),
        ("winner(| Outlook=Rain)=Wind", "right"),
        ("winner=Wind", "wrong"),
    ],
)
def test_what_people_type(claim, verdict):
    checked = sheetgain.check(TENNIS, claim=claim)
    assert checked.claims[0]["verdict"] == verdict
    checked.to_excel("out.xlsx")
    assert verdict in Stored("out.xlsx").sheets["Claims"][-1][3]


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("gain(Outlook)=0.1710", "log_base"),
        ("gain(Outlook)=0.0743", "log_base"),
        ("gain(Outlook)=0.2930", "unweighted"),
        ("gain(Outlook)=-1.0016", "unweighted"),
        ("gain(Outlook)=-0.0390", "pure_branch"),
        ("gain(Outlook)=0.6935", "other_quantity"),
        ("gain(Outlook)=0.1564", "other_quantity"),
        ("gain(Outlook)=0.1518", "other_quantity"),
        ("gain(Outlook)=0.3065", "wrong_parent"),
        ("gain(Humidity | Outlook=Sunny)=0.940", "wrong_parent"),
        ("gain_ratio(Outlook)=0.2624", "ratio_denominator"),
        ("entropy(Outlook=Sunny)=0.722", "miscount"),
        ("gain(Outlook)=-0.2467", "sign"),
        ("gain(Outlook)=2.467", "typo"),
        ("gain(Outlook)=0.274", "typo"),
    ],
)
def test_causes(claim, cause):
    [judged] = sheetgain.check(TENNIS, claim=claim).claims
    assert judged["verdict"] == "wrong" and cause in judged["causes"]
    assert "consistent with" in judged["explanation"] and "Corrected: " in judged["explanation"]


def test_conventions_no_cause_and_the_impossible():
    assert "convention" in sheetgain.check(short("a:YYY b:NN :N"), claim="gain(f)=0.9710").claims[0]["causes"]
    cut, threshold = sheetgain.check(GOLF, claim=["gain(humidity)=0.0903", "threshold(temperature)=83"]).claims
    assert "convention" in cut["causes"] and threshold["causes"] == ["convention"]
    assert "No usual mistake" in sheetgain.check(TENNIS, claim="gain(Outlook)=0.5123").claims[0]["explanation"]
    assert "cannot be negative" in sheetgain.check(TENNIS, claim="gain(Outlook)=-0.1").claims[0]["explanation"]
    weights = sheetgain.check(TENNIS, claim=["weight(Wind=Weak)=8/14", "weight(Wind=Strong)=8/14"])
    assert "add up to 1.143, not 1" in weights.claims[1]["explanation"]


def test_the_known_rows_can_be_claimed():
    claims = [
        "entropy(outlook=known)=0.961",
        "count(outlook=?)=1",
        "weight(outlook=known)=13/14",
        "gain(outlook)=(1e-3)",
    ]
    checked = sheetgain.check(CASES / "golf_missing.csv", claim=claims)
    assert [claim["verdict"] for claim in checked.claims] == ["right", "right", "right", "wrong"]
    checked.to_excel("out.xlsx")
    carried = ["entropy(outlook=known)=0.9", "gain(outlook)=0.142"]
    assert verdicts(*carried, source=CASES / "golf_missing.csv") == ["wrong", "carried"]


def test_a_slip_is_blamed_once_whatever_the_order():
    claims = ["winner=Humidity", "gain(Outlook)=0.129", "remainder(Outlook)=0.811", "entropy(Outlook=Sunny)=1.3"]
    assert verdicts(*claims) == ["carried", "carried", "carried", "wrong"]
    assert sheetgain.check(TENNIS, claim=claims).first_wrong == 3
    assert verdicts("remainder(Outlook)=0.811", "gain(Outlook)=0.5") == ["wrong", "wrong"]
    assert verdicts("threshold(humidity)=70", "gain(humidity)=0.015", source=GOLF) == ["wrong", "carried"]


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("gain(Outlok)=0.2", "Did you mean “Outlook”"),
        ("entropi=0.9", "Did you mean “entropy”"),
        ("entropy(Wind=Waek)=1", "Did you mean “Weak”"),
        ("gain(Wind)=lots", "no number"),
        ("gain=0.2", "needs a feature"),
        ("0.2", "is no claim"),
    ],
)
def test_a_claim_that_names_nothing_known_is_an_error(claim, message):
    with pytest.raises(InputError, match=message):
        sheetgain.check(TENNIS, claim=claim)


def test_a_quick_look_leaves_no_file(tmp_path):
    assert run("check", TENNIS, "--claim", "gain(Outlook)=0.246").exit_code == 0
    assert list(tmp_path.iterdir()) == []


def test_claims_tables():
    Path("claims.csv").write_text("Quantity;Feature;Claimed\nIG;Outlook;0,247\n\nentropy;;0,94\n")
    assert [claim["verdict"] for claim in sheetgain.check(TENNIS, "claims.csv").claims] == ["right", "right"]
    dated = write_xlsx(
        "c.xlsx",
        claims=[
            ["My work"],
            ["feature", "branch", "quantity", "claimed"],
            ["Wind", "Weak", "weight", pd.Timestamp("2024-08-14")],
        ],
    )
    with pytest.raises(InputError, match="row 3: The spreadsheet has turned this figure into a date"):
        sheetgain.check(TENNIS, dated)


@both_programs
def test_verdicts_in_the_workbook_are_live(recalculated):
    sheetgain.check(TENNIS, claim="gain(Outlook)=0.293").to_excel("out.xlsx")
    before, after = map(Stored, recalculated(["out.xlsx", edited("out.xlsx", {"Claims!B6": 0.247}, "mended.xlsx")]))
    assert (before["Claims!D6"], after["Claims!D6"]) == ("✗ wrong", "✓ right")
    assert "without their weights" in before["Claims!E6"]
    assert 0.293 in before.cells("Working")


@both_programs
def test_answers_are_checked_in_the_workbook_and_by_check(recalculated):
    built = build(TENNIS, answers=True, tree=True)
    cells = {(tuple(f["node"]), f["feature"], f["quantity"]): f["cell"].replace("!J", "!M") for f in built["figures"]}
    typed = {
        ((), None, "entropy"): 0.94,
        ((), "Outlook", "gain"): 0.293,
        ((), "Humidity", "gain"): 0.151,
        (("Outlook = Rain",), "Wind", "gain"): "=0.5+0.471",
    }
    filled = edited("out.xlsx", {cells[name]: value for name, value in typed.items()}, "filled.xlsx")
    [saved] = recalculated([filled])
    assert [Stored(saved)[cells[name].replace("!M", "!N")] for name in typed] == [
        "✓ right",
        "✗ wrong",
        "≈ close",
        "✓ right",
    ]
    for path in (filled, saved):
        claims = sheetgain.check(path).claims
        assert [claim["verdict"] for claim in claims] == ["right", "wrong", "rounding", "right"]
        assert claims[1]["causes"][0] == "unweighted"
    assert sheetgain.audit(saved) == []


def test_planted_mistakes_are_named_and_correct_work_passes():
    measured = rates(tables=25)
    assert measured["planted"] > 150 and measured["named"] >= 0.95
    assert measured["false_alarms"] == 0
    assert measured["random_with_a_cause"] < 0.5
