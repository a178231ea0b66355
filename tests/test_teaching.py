"""From a table to a marked class."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from support import CASES, GOLF, TENNIS, Stored, edited, libreoffice, run, short

import sheetgain
from sheetgain import InputError


def to_fill(path):
    """The addresses of a student's empty yellow cells."""
    sheet = openpyxl.load_workbook(path).worksheets[0]
    yellow = (cell for row in sheet for cell in row if cell.fill.fgColor.rgb == "FFFFF9E5" and cell.value is None)
    return [f"{sheet.title}!{cell.coordinate}" for cell in yellow]


def key_of(path):
    return path.parent / "keys" / path.name


def answers(path, decimals=4):
    key = Stored(key_of(path))
    return {cell: round(key[cell], decimals) if isinstance(key[cell], float) else key[cell] for cell in to_fill(path)}


def formulas(path):
    """The key's own formulas, as far as a student's workbook can use them."""
    key = openpyxl.load_workbook(key_of(path))
    own = {cell: key[cell.split("!")[0]][cell.split("!")[1]].value for cell in to_fill(path)}
    return {cell: answers(path)[cell] if re.search(r"INDEX|Tolerance", text) else text for cell, text in own.items()}


def scores(*files, folder="class"):
    return [submission["score"] for submission in sheetgain.grade(folder, files)]


def test_the_round_trip():
    first, second = sheetgain.exercise(TENNIS, "class", copies=2, seed=1)["files"]
    perfect = edited(first, answers(first), "perfect.xlsx")
    with_formulas = edited(second, formulas(second), "formulas.xlsx")
    count = next(cell for cell in to_fill(second) if cell.endswith("!B13"))
    slip = edited(second, formulas(second) | {count: answers(second)[count] + 1}, "slip.xlsx")
    files = [perfect, first, with_formulas, slip]
    for marked in (scores(*files), scores(*libreoffice(files))):
        assert marked[:3] == [1, 0, 1]
        assert 0.97 < marked[3] < 1
    result = run("grade", "class", slip, perfect, "--json")
    assert [s["student"] for s in json.loads(result.stdout)["submissions"]] == ["02", "01"]
    assert Stored("gradebook.xlsx").row("Marks", "01")[2] == 1
    assert Stored("gradebook.xlsx").sheets["Mistakes"][3][0] == "Count"
    feedback = Stored("gradebook-feedback/02.xlsx").text()
    assert feedback.count("✗ wrong") == 1 and "≈ carried" in feedback


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (GOLF, {"method": "c45", "tree": True}),
        (CASES / "loan.csv", {"method": "cart", "tree": True, "lang": "zh"}),
        (CASES / "watermelon_2_alpha.csv", {"method": "ratio", "given": "counts", "chi_square": True}),
        (
            CASES / "golf_missing.csv",
            {"tree": True, "max_depth": 2, "missing": "category", "base": "e", "bins": "humidity=75,85"},
        ),
        (
            CASES / "buys_computer.csv",
            {"tree": True, "method": "gini", "class_weight": "balanced", "smoothing": 1, "min_support": 3},
        ),
        (CASES / "weather_counts.csv", {"counts": True}),
    ],
)
def test_exercises_take_the_options_of_build(source, options):
    files = sheetgain.exercise(source, "class", copies=3, **options)["files"]
    filled = [edited(path, answers(path), f"{i}.xlsx") for i, path in enumerate(files)]
    assert scores(*filled, files[0]) == [1, 1, 1, 0]
    assert sheetgain.audit(key_of(files[0])) == []


def test_zeros_short_figures_and_moved_rows():
    [path] = sheetgain.exercise(TENNIS, "class", given="counts")["files"]
    zeros = edited(path, dict.fromkeys(to_fill(path), 0), "zeros.xlsx")
    book = openpyxl.load_workbook(edited(path, answers(path), "moved.xlsx"))
    book["Working"].insert_rows(6)
    book.save("moved.xlsx")
    marked = sheetgain.grade("class", [zeros, "moved.xlsx", edited(path, answers(path, 2), "short.xlsx")], "marks.xlsx")
    assert marked[0]["score"] < 0.2
    assert marked[1]["score"] is None and "inserted or deleted" in marked[1]["remarks"][0]
    assert "Too few decimals" in Stored("marks.xlsx").text("Mistakes")


def test_nodes_may_be_worked_in_any_order():
    files = sheetgain.exercise(TENNIS, "class", copies=6, tree=True, max_depth=2, rows=40)["files"]
    path = next(path for path in files if Stored(path).text().count("Further node") == 2)
    rows = [r for r, row in enumerate(Stored(path).sheets["Working"], 1) if str(row[0]).startswith("Further node")]

    def moved(cell, signs):
        letter, row = re.fullmatch(r"Working!([A-Z]+)(\d+)", cell).groups()
        section = sum(int(row) > start for start in rows)
        return f"Working!{letter}{int(row) + signs[section] * (rows[1] - rows[0])}"

    swapped = {moved(cell, (0, 1, -1)): value for cell, value in answers(path).items()}
    twice = answers(path) | {
        moved(cell, (0, 1, 0)): value for cell, value in answers(path).items() if moved(cell, (0, 1, 0)) != cell
    }
    marked = scores(edited(path, swapped, "swapped.xlsx"), edited(path, twice, "twice.xlsx"))
    assert marked[0] == 1 and marked[1] < 0.8


@pytest.mark.parametrize("options", [{}, {"tree": True, "given": "counts", "method": "c45"}])
def test_a_students_file_holds_no_answers(options):
    [path] = sheetgain.exercise(GOLF, "class", **options)["files"]
    package = zipfile.ZipFile(path)
    everything = "".join(package.read(name).decode() for name in package.namelist())
    key = Stored(key_of(path))
    figures = {
        f"{value:.10f}"[:6]
        for value in key.cells("Working")
        if isinstance(value, float) and 0.001 < value < 1 and round(value, 3) != value
    }
    assert len(figures) > 20 and not any(value in everything for value in figures)
    assert "<f>" not in everything and not any("chart" in name for name in package.namelist())
    assert list(Stored(path).sheets) == ["Working", "Data", "Record"]
    assert len(Stored(path)["Record!A4"]) < 200
    assert not re.search(r"(outlook|windy|humidity|temperature) [=≤<>]", Stored(path).text())


def test_copies_differ_have_a_clear_winner_and_follow_the_seed():
    def tables(folder, seed):
        return [
            Stored(path).sheets["Data"] for path in sheetgain.exercise(TENNIS, folder, copies=8, seed=seed)["files"]
        ]

    first = tables("a", 1)
    assert first == tables("b", 1) != tables("c", 2)
    assert len({str(sorted(row[1:] for row in rows)) for rows in first}) == 8
    for key in Path("a/keys").iterdir():
        ranking = sheetgain.analyze(key).ranking
        assert ranking["rank"].is_unique and ranking["gain"].iloc[0] - ranking["gain"].iloc[1] >= 0.02
    with pytest.raises(InputError, match="keys of other exercises"):
        tables("a", 2)
    with pytest.raises(InputError, match=r"only \d+ different copies"):
        sheetgain.exercise(short("a:YY b:NN"), "d", copies=30)
    assert not Path("d").exists()


def test_a_roster_names_the_copies_and_stays_text():
    Path("names.txt").write_text("Student A\n=1+1\n../学生乙\n", encoding="utf-8")
    assert run("exercise", TENNIS, "-o", "class", "--roster", "names.txt").exit_code == 0
    assert sorted(path.name for path in Path("class").glob("*.xlsx")) == [
        "01-Student_A.xlsx",
        "02-1_1.xlsx",
        "03-学生乙.xlsx",
    ]
    path = Path("class/02-1_1.xlsx")
    book = openpyxl.load_workbook(path)
    cell = book["Working"][to_fill(path)[0].partition("!")[2]]
    cell.value, cell.data_type = "=cmd()", "s"
    book.save("text.xlsx")
    sheetgain.grade("class", "text.xlsx", "marks.xlsx")
    for written, text in (("marks.xlsx", "=1+1"), ("marks-feedback/1_1.xlsx", "=cmd()")):
        cells = [cell for row in openpyxl.load_workbook(written).worksheets[0] for cell in row if cell.value == text]
        assert [cell.data_type for cell in cells] == ["s"]
    assert "Student A" in Stored("marks.xlsx").text("Marks").partition("Nothing handed in")[2]


def test_files_are_matched_by_content_and_bad_ones_do_not_stop_the_rest():
    first, second = sheetgain.exercise(TENNIS, "class", copies=2)["files"]
    [stranger] = sheetgain.exercise(TENNIS, "other", seed=9)["files"]
    Path("in").mkdir()
    edited(first, answers(first) | {"Data!B2": "Foggy"}, "in/a.xlsx")
    book = openpyxl.load_workbook(edited(second, answers(second), "in/b.xlsx"))
    del book["Record"]
    book.save("in/b.xlsx")
    Path("in/c.xlsx").write_bytes(b"PK\x03\x04 broken")
    for source, name in ((stranger, "d.xlsx"), (key_of(first), "e.xlsx"), (TENNIS, "f.csv"), (second, "g.xlsx")):
        shutil.copy(source, Path("in") / name)
    marked = sheetgain.grade("class", "in", "marks.xlsx")
    assert [(s["student"], s["score"]) for s in marked] == [("01", 1), ("02", 1), *[(None, None)] * 4, ("02", 0)]
    assert marked[0]["data_changed"] and "Data!B2" in marked[0]["remarks"][0]
    assert all(submission["remarks"] for submission in marked)


def test_practice_gives_feedback_and_hints():
    [path] = sheetgain.exercise(TENNIS, "class", practice=True)["files"]
    right = edited(path, answers(path), "right.xlsx")
    wrong = edited(path, answers(path) | {"Working!E13": 0.99}, "wrong.xlsx")
    blank, right, wrong = (Stored(file).text("Working") for file in libreoffice([path, right, wrong]))
    assert "✓" not in blank and "Count the rows" in blank
    assert "✗" not in right and "✓ right" in right and "Count the rows" not in right
    assert "✗ Weight\nDivide this branch's rows" in wrong
