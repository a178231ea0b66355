"""Tables, a naive count, and the programs that serve as oracles."""

import csv
import io
import math
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

import sheetgain
from sheetgain.cli.commands import app

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
TENNIS, GOLF = CASES / "play_tennis.csv", CASES / "golf.csv"
PASS, EDITED, REBUILD, FAILED = "All checks pass", "Inputs edited", "Rebuild needed", "Check failed"

AWKWARD = [
    *("<=30", ">60", "=x", "<>", "=", "?", "??", "a*", "ab", "*", "~x", "~*", "001", "01", "1.0", "1e3", "1-2", "3-5"),
    *(
        "TRUE",
        "#N/A",
        "None",
        "NA",
        "$$",
        "10%",
        "1/2",
        "'q",
        '"q"',
        'say "x"',
        "[a]",
        "a.c",
        "abc",
        "+",
        "@x",
        "✓",
        "é",
    ),
    *(
        "1234567890123456",
        "1234567890123457",
        "x" * 300,
        "x" * 299 + "y",
        "http://example.com",
        "<r>x</r>",
        "a&b",
        "晴",
    ),
]

_RECALCULATE = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>
</oor:items>"""


def need(program):
    """The program's path. Without it a test is skipped, except in CI, where it fails."""
    found = shutil.which(program) or (Path(program).is_absolute() and Path(program).exists() and program)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return found


@cache
def _profile():
    folder = tempfile.TemporaryDirectory()
    (Path(folder.name) / "user").mkdir()
    (Path(folder.name) / "user" / "registrymodifications.xcu").write_text(_RECALCULATE)
    return folder


def libreoffice(paths, to="xlsx"):
    """The files as LibreOffice saves them after calculating every formula, in one run."""
    out = Path(tempfile.mkdtemp(dir=Path(paths[0]).absolute().parent))
    profile = f"-env:UserInstallation={Path(_profile().name).as_uri()}"
    command = [need("soffice"), profile, "--headless", "--convert-to", to, "--outdir", out, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [out / f"{Path(path).stem}.{to}" for path in paths]


def gnumeric(paths):
    out = Path(tempfile.mkdtemp(dir=Path(paths[0]).absolute().parent))
    for path in paths:
        command = [need("ssconvert"), "--recalc", path, out / Path(path).name]
        subprocess.run(command, check=True, capture_output=True, timeout=600, env={**os.environ, "LC_ALL": "C.UTF-8"})
    return [out / Path(path).name for path in paths]


both_programs = pytest.mark.parametrize("recalculated", [libreoffice, gnumeric])


class Stored:
    """A workbook's stored results, by address."""

    def __init__(self, file):
        book = CalamineWorkbook.from_object(io.BytesIO(file.getvalue()) if isinstance(file, io.BytesIO) else file)
        self.sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, preserve_errors=True)
            for name in book.sheet_names
        }

    def __getitem__(self, address):
        sheet, _, local = address.partition("!")
        row, col = openpyxl.utils.cell.coordinate_to_tuple(local)
        rows = self.sheets[sheet]
        return rows[row - 1][col - 1] if row <= len(rows) and col <= len(rows[0]) else ""

    def cells(self, sheet=None):
        return [cell for name, rows in self.sheets.items() if sheet in (None, name) for row in rows for cell in row]

    def text(self, sheet=None):
        return "\n".join(str(cell) for cell in self.cells(sheet) if cell != "")

    def errors(self):
        return [cell for cell in self.cells() if type(cell).__name__ == "CellError"]

    def row(self, sheet, first):
        """The row that begins with that text."""
        return next(row for row in self.sheets[sheet] if row[0] == first)


def assert_agrees(path, built, status=PASS):
    """Every figure of a recalculated workbook is Python's."""
    stored = Stored(path)
    assert stored.errors() == []
    for one in built["figures"]:
        if one["value"] is not None and not hasattr(stored[one["cell"]], "year"):
            assert stored[one["cell"]] == pytest.approx(one["value"], abs=1e-9, rel=1e-9), (path, one)
    assert stored[built["status_cell"]] == status


def edited(path, changes, name):
    """A copy with some cells changed. openpyxl drops every stored result on the way."""
    book = openpyxl.load_workbook(path)
    for address, value in changes.items():
        sheet, _, local = address.partition("!")
        book[sheet][local] = value
    book.save(name)
    return Path(name).absolute()


def build(source, name="out.xlsx", **options):
    return sheetgain.analyze(source, **options).to_excel(Path(name).absolute())


def in_memory(source, **options):
    stream = io.BytesIO()
    built = sheetgain.analyze(source, **options).to_excel(stream)
    return built, stream


def figure(built, quantity, feature=None, branch=None, node=()):
    name = (list(node), feature, branch, quantity)
    return next(f for f in built["figures"] if (f["node"], f["feature"], f["branch"], f["quantity"]) == name)


def gains(source, **options):
    return sheetgain.analyze(source, **options).ranking["gain"].to_dict()


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def short(text):
    """`a:YY b:YN` is the four rows (a, Y), (a, Y), (b, Y) and (b, N)."""
    groups = [group.rpartition(":") for group in text.split()]
    return pd.DataFrame([(value, label) for value, _, labels in groups for label in labels], columns=["f", "class"])


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def write_csv(name, rows, encoding="utf-8", **dialect):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return Path(name).absolute()


def write_xlsx(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return Path(name).absolute()


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


def published():
    with (CASES / "figures.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def random_table(seed, rows=40, labels=2, numbers=2, classes=3, missing=0.0):
    """Features of labels `c0`… and of numbers `n0`…, on which the class `y` partly depends."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    columns = {}
    for i in range(labels):
        codes = np.where(random.random(rows) < 0.3, y, random.integers(2 + i % 3, size=rows))
        columns[f"c{i}"] = pd.Series([f"v{code}" for code in codes])
    for i in range(numbers):
        columns[f"n{i}"] = pd.Series((random.normal(size=rows) + 0.4 * y).round(2))
    frame = pd.DataFrame(columns).mask(random.random((rows, len(columns))) < missing)
    return frame.assign(y=[f"k{code}" for code in y])


def naive_entropy(classes, weights=None):
    totals = Counter()
    for label, weight in zip(classes, weights or [1] * len(classes), strict=True):
        totals[label] += weight
    whole = sum(totals.values())
    return -sum(n / whole * math.log2(n / whole) for n in totals.values() if n)


def naive_gain(values, classes):
    groups = {}
    for value, label in zip(values, classes, strict=True):
        groups.setdefault(value, []).append(label)
    return naive_entropy(list(classes)) - sum(len(g) / len(classes) * naive_entropy(g) for g in groups.values())
