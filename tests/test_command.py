"""The command line: its output, its errors, and that it loses nothing."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PASS, TENNIS, Stored, edited, figure, run

import sheetgain


def refused(*arguments):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.count("\n") == 1
    return result.stderr


def test_build_prints_the_ranking_and_writes_in_the_current_folder():
    result = run("build", TENNIS)
    assert result.exit_code == 0
    assert "1     Outlook                   0.6935            0.2467" in result.stdout
    assert "Read play_tennis.csv A1:E15" in result.stderr
    assert Stored("play_tennis.gain.xlsx")["Summary!B3"] == PASS


def test_json_maps_the_workbook():
    built = json.loads(run("build", TENNIS, "--json", "-o", "x.xlsx", "--ignore", "wind, Temperature").stdout)
    stored, gain = Stored(built["workbook"]), figure(built, "gain", "Outlook")
    assert (built["target"], built["rows"], stored[built["status_cell"]]) == ("PlayTennis", 14, PASS)
    assert built["data"] == {"Outlook": "Data!B2:B15", "Humidity": "Data!C2:C15", "PlayTennis": "Data!D2:D15"}
    assert [stored[gain["cell"]], stored[gain["check"]], gain["value"]] == pytest.approx([0.246749819774] * 3)


def test_bad_input_gets_one_line():
    Path("header.csv").write_text("a,b\n")
    assert "There is no file nothing.csv" in refused("build", "nothing.csv")
    assert "Did you mean “Outlook”?" in refused("build", TENNIS, "--target", "outlok")
    assert "no rows" in refused("build", "header.csv")
    assert "Cannot read" in refused("build", ".")
    assert "There is no folder" in refused("build", TENNIS, "-o", "no/such.xlsx")
    assert ".xlsx" in refused("build", TENNIS, "-o", "out.csv")
    assert "是不是“Outlook”" in refused("build", TENNIS, "--target", "outlok", "--lang", "zh")


def test_only_an_untouched_workbook_of_ours_is_replaced():
    for _ in range(2):
        assert run("build", TENNIS, "-o", "out.xlsx").exit_code == 0
    edited("out.xlsx", {"Working!Z1": "my notes"}, "out.xlsx")
    Path("other.xlsx").write_bytes(b"someone's work")
    for name in ("out.xlsx", "other.xlsx"):
        before = Path(name).read_bytes()
        assert "--force" in refused("build", TENNIS, "-o", name)
        assert Path(name).read_bytes() == before
        assert run("build", TENNIS, "-o", name, "--force").exit_code == 0


def test_the_input_is_never_written_over():
    run("build", TENNIS, "-o", "own.xlsx")
    os.link("own.xlsx", "same.xlsx")
    for name in ("own.xlsx", "same.xlsx"):
        assert "is an input" in refused("build", "own.xlsx", "-o", name, "--force")


def test_an_output_that_is_open_is_left_alone(monkeypatch, tmp_path):
    run("build", TENNIS, "-o", "out.xlsx")
    shutil.copy("out.xlsx", "~$out.xlsx")
    assert "is open in Excel" in refused("build", TENNIS, "-o", "out.xlsx")
    Path("~$out.xlsx").unlink()
    before = Path("out.xlsx").read_bytes()

    def locked(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", locked)
    assert "is open in Excel" in refused("build", TENNIS, "-o", "out.xlsx", "--tree")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_help_is_grouped_and_imports_nothing_heavy():
    script = (
        "import sys, runpy, atexit; atexit.register(lambda: print(sorted({'numpy', 'pandas'} & set(sys.modules))));"
    )
    script += "runpy.run_module('sheetgain', run_name='__main__')"
    printed = subprocess.run([sys.executable, "-c", script, "build", "--help"], capture_output=True, text=True).stdout
    assert printed.index("--target") < printed.index("Examples:") < printed.index("Reading the file:")
    assert printed.endswith("[]\n")
    printed = subprocess.run([sys.executable, "-c", script, "build", TENNIS], capture_output=True, text=True).stdout
    assert printed.endswith("['numpy']\n")


def test_the_library_refuses_an_unknown_option():
    with pytest.raises(TypeError, match="unknown option 'depth'"):
        sheetgain.analyze(TENNIS, depth=2)
