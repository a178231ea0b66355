"""The project holds together: its layers, catalogues, docs, examples and released files."""

import ast
import doctest
import re
import runpy
import shlex
import shutil
import sqlite3
import string
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, TENNIS, Stored, edited, gains, run, table

import sheetgain
from sheetgain.api import plain
from sheetgain.wording import LANGUAGES, catalogue

SOURCES = sorted((ROOT / "sheetgain").rglob("*.py"))
PAGES = [ROOT / "README.md", ROOT / "README.zh.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = "errors version wording text progress options measures"
LAYERS += " reading analysis workbook checking teaching api __init__ cli __main__"


def test_imports_run_one_way():
    order = LAYERS.split()
    for path in SOURCES:
        own = path.relative_to(ROOT / "sheetgain").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in (f"{getattr(node, 'module', '')}.{alias.name}".strip(".") for alias in node.names):
                    package, layer = [*name.split("."), "__init__"][:2]
                    assert package != "sheetgain" or order.index(layer) <= order.index(own), (path, name)
                    assert package != "formualizer" or path.name == "engine.py"


@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_no_catalogue_lacks_an_entry(lang):
    def placeholders(entries):
        return {
            key: {name for _, name, _, _ in string.Formatter().parse(text) if name} for key, text in entries.items()
        }

    assert placeholders(catalogue(lang)) == placeholders(catalogue("en"))


def test_every_key_in_the_source_is_in_the_catalogue():
    sections = "|".join({key.partition(".")[0] for key in catalogue("en")})
    code = "".join(path.read_text(encoding="utf-8") for path in SOURCES)
    used = set(re.findall(rf"""["']((?:{sections})\.\w+)["']""", code))
    assert len(used) > 300 and used <= catalogue("en").keys()


def test_a_chinese_workbook_has_no_english():
    run("build", ROOT / "examples" / "watermelon_2.xlsx", "--tree", "--lang", "zh", "--method", "c45", "-o", "zh.xlsx")
    stored = Stored("zh.xlsx")
    text = "\n".join(stored.text(sheet) for sheet in stored.sheets if sheet != "记录")
    assert all(term in text for term in ("信息熵", "条件熵", "信息增益", "增益率", "固有值"))
    technical = {"Python", "sheetgain", "Gain", "ratio", "watermelon", "xlsx", "Data", "COUNTIFS", "THEN"}
    assert set(re.findall(r"(?<![0-9a-f])[A-Za-z]{4,}(?![0-9a-f])", text)) <= technical


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_commands_run(page):
    shutil.copytree(ROOT / "examples", "examples")
    text = page.read_text(encoding="utf-8")
    printed = ""
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if kind == "python":
            exec(block, {})
        elif kind == "text":
            assert block in printed
        for line in block.splitlines() if kind == "sh" else ():
            if command := re.search(r"(?:^|/)sheetgain (.*)", line):
                result = run(*shlex.split(command[1]))
                assert result.exit_code == ("First wrong step" in result.stdout), result.output
                printed = result.stdout
    for target in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_docs_group_by_feeds_counts():
    [query] = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "large-data.md").read_text(encoding="utf-8"), re.DOTALL)
    database = sqlite3.connect(":memory:")
    table(TENNIS).to_sql("weather", database)
    assert gains(pd.read_sql(query, database), counts=True) == pytest.approx(gains(TENNIS, features="Outlook,Wind"))
    database.close()


def test_the_examples_run(capsys):
    for script in sorted((ROOT / "examples").glob("*.py")):
        runpy.run_path(str(script))
    printed = capsys.readouterr().out
    assert "without their weights" in printed and printed.endswith("Yes\n")


@pytest.mark.parametrize("module", [sheetgain, plain])
def test_docstrings(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


def test_files_of_format_1_open():
    released = Path(shutil.copytree(ROOT / "tests" / "format_1", "released"))
    assert sheetgain.audit(released / "workbook.xlsx") == []
    rebuilt = sheetgain.analyze(released / "workbook.xlsx")
    assert rebuilt.ranking.loc["outlook", "split_info"] == pytest.approx(1.809200032698)
    assert max(len(rule["if"]) for rule in rebuilt.rules) == 1
    answered = edited(released / "workbook.xlsx", {"Working!N12": 0.94}, "answered.xlsx")
    assert sheetgain.check(answered).passed

    exercise, key = released / "exercise-01.xlsx", Stored(released / "keys" / "exercise-01.xlsx")
    blanks = [f"Working!{c}{r}" for c in "BCDEJ" for r in range(9, len(key.sheets["Working"]) + 1)]
    filled = edited(exercise, {cell: key[cell] for cell in blanks if key[cell] != ""}, "filled.xlsx")
    assert [submission["score"] for submission in sheetgain.grade(released, [filled, exercise])] == [1, 0]
