"""A messy file gives the figures of a clean one, or a message that names the cause."""

import zipfile
from datetime import date
from pathlib import Path
from random import Random

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import CASES, GOLF, TENNIS, build, gains, libreoffice, rows_of, short, table, write_csv, write_xlsx

import sheetgain
from sheetgain import InputError
from sheetgain.reading import limits

GOLF_ROWS = rows_of(pd.read_csv(GOLF, dtype={"windy": str}))
HEADER, BODY = GOLF_ROWS[0], GOLF_ROWS[1:]
CLEAN = pytest.approx(gains(GOLF))


def notes(source, **options):
    return "\n".join(sheetgain.analyze(source, **options).notes)


def with_cell(value, column=1, row=3):
    rows = [list(line) for line in GOLF_ROWS]
    rows[row][column] = value
    return rows


@pytest.mark.parametrize("kind", ["xls", "ods", "xlsm"])
def test_spreadsheet_formats(kind):
    assert gains(libreoffice([write_xlsx("golf.xlsx", data=GOLF_ROWS)], kind)[0]) == CLEAN


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_text_formats(delimiter, encoding):
    melons = CASES / "watermelon_3.csv"
    rows = [[cell.replace(".", ",") if delimiter == ";" else cell for cell in row] for row in rows_of(table(melons))]
    assert gains(write_csv("melons.txt", rows, encoding, delimiter=delimiter)) == pytest.approx(gains(melons))


def test_xlsb():
    assert gains(CASES / "golf.xlsb") == CLEAN


def test_western_and_named_encodings_and_the_sep_line():
    rows = [["Größe", "Café"], ["groß", "oui"], ["très petit", "non"], ["groß", "oui"]]
    assert list(gains(write_csv("a.csv", rows, "cp1252"))) == ["Größe"]
    assert list(gains(write_csv("b.csv", [["天氣", "類"], ["晴", "是"], ["陰", "否"]], "big5"), encoding="big5")) == [
        "天氣"
    ]
    Path("c.csv").write_text("sep=;\n" + GOLF.read_text().replace(",", ";"))
    assert gains("c.csv") == CLEAN


SHAPES = {
    "titles": (
        [["Golf"], ["Exported", "2024-01-01"], [], *GOLF_ROWS, [], ["Source: Quinlan"]],
        "Rows above the header",
    ),
    "notes that touch": (
        [["a", "long", "note", "", "here"], ["more"], *GOLF_ROWS, ["", "", "", "", "the end."]],
        "remarks",
    ),
    "totals": ([*GOLF_ROWS, ["Total", 1030, 1124, "", 14]], "totals were left out: 16"),
    "bare totals": ([*GOLF_ROWS, ["", 1030, 1124, "", 14]], "totals were left out: 16"),
    "repeated header": ([HEADER, *BODY[:7], HEADER, *BODY[7:]], "repeat the header were left out: 9"),
    "units": ([HEADER, ["", "°F", "%", "", "(yes/no)"], *BODY], "Row 2 was taken for units"),
    "groups above": ([["Weather", "Readings", "", "", ""], *GOLF_ROWS], "Rows above the header"),
    "two-row header": ([["outlook", "readings", "", "windy", "class"], ["", *HEADER[1:3]], *BODY], "one header"),
    "labelled line": ([["Class:", "One", "Teacher:", "Someone", "Monday"], *GOLF_ROWS], "Rows above the header"),
    "second names": (
        [HEADER, ["天气", "温度", "湿度", "有风", "类别"], *BODY],
        "Row 2 was taken for units or further names",
    ),
    "side note": ([[*row, "", "see me" * (i == 3)] for i, row in enumerate(GOLF_ROWS)], None),
    "offset and gaps": ([[], [], *(["", "", *row[:2], "", *row[2:]] for row in GOLF_ROWS)], ""),
    "no class": ([*GOLF_ROWS[:5], ["sunny", 70, 70, "true", "?"], *GOLF_ROWS[5:]], "no class were left out: 6"),
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_table_is_found(name):
    rows, note = SHAPES[name]
    for path in (write_xlsx("a.xlsx", data=rows), write_csv("a.csv", rows)):
        assert gains(path) == CLEAN
        assert (note or "") in notes(path)


@pytest.mark.parametrize(
    ("text", "rows", "target"),
    [
        (",Wind,Play|D1,Weak,No|D2,Strong,Yes|D3,Weak,Yes|D4,Strong,Yes", 4, "Play"),
        (",Play|Sunny,No|Sunny,Yes|Rain,Yes|Rain,Yes", 4, "Play"),
        ("A,B,Y|lo,p,Y|hi,q,N|hi,q,N|mid,p,Y", 4, "Y"),
        ("A,B,Class|A,B,Yes|B,A,No|A,A,Yes|B,B,No", 4, "Class"),
        ("x,y|3+,Maybe|1,N|0,N|2,Y|1,Y", 5, "y"),
        ("A,y|C,Y|A,Y|A,N|B,N|C,N", 5, "y"),
        ("X,Y|a,Y|a,N|a,N||b,M", 4, "Y"),
        ("f,c|a,Y|a,Y||b,N|b,N", 4, "c"),
        ("Time,Y|9:30,Y|10:15,N|11:00,N|8:00,Y", 4, "Y"),
        ("Kids,Buy|3+,Yes|1,No|0,No|2,No", 4, "Buy"),
        ("Age,Income,Default|20,100,No|30,200,No|40,150,No|,,Yes", 4, "Default"),
        ("Brand,Price,Sold|Shell,1.5,0|Esso,1.4,1|Esso,1.3,0|Total,1.6,1", 4, "Sold"),
        ("Weather data, by Ann|Outlook,Play|Sunny,No|Sunny,No|Rain,Yes|Rain,Yes", 4, "Play"),
        ("Exported,2024-01-01|Outlook,Play|---,---|Sunny,No|Sunny,No|Rain,Yes|Rain,Yes", 4, "Play"),
        ("Outlook,Play|Sunny,No|Sunny,No|Rain,Yes|Rain,Yes||Source: Quinlan, 1986|Note:,made up|Yes,2|No,2", 4, "Play"),
        ("Outlook,Wind,Play|Sunny,a,No|Sunny,b,No|Rain,a,Yes|Rain,b,Yes||Entropy,,1|,Yes,2|,No,2", 4, "Play"),
        ("id,2019,2020,2021,class|a,1,2,3,Y|b,4,5,6,N|c,7,8,9,Y", 3, "class"),
    ],
)
def test_small_tables_keep_their_header_and_rows(text, rows, target):
    Path("a.csv").write_text(text.replace("|", "\n"))
    built = build("a.csv")
    assert (built["rows"], built["target"]) == (rows, target)


def test_a_numeric_class_follows_the_rules_for_numbers():
    frame = pd.DataFrame({"f": list("xxzzz"), "y": ["1", "1.0", "0", "0.0", "NA"]})
    assert sheetgain.analyze(frame).entropy == 1


def test_counts_in_another_layout_are_refused_and_a_total_is_no_class():
    lines = [["feature", "value", "Yes", "No", "n"], ["Wind", "Weak", 6, 2, 8], ["Wind", "Strong", 3, 3, 6]]
    assert gains(write_csv("a.csv", lines), counts=True)["Wind"] == pytest.approx(0.048127030408)
    for other in ([line[1:4] for line in lines], [["feature", "value", "class", "count"], ["Wind", "Weak", 1, 6]]):
        with pytest.raises(InputError, match="A table of counts needs"):
            sheetgain.analyze(write_csv("b.csv", other), counts=True)


def test_merged_cells_count_in_every_row_that_they_cover():
    book = xlsxwriter.Workbook("merged.xlsx")
    sheet = book.add_worksheet()
    sheet.merge_range("A1:E1", "Golf")
    for cells, text in (("A2:A3", "outlook"), ("B2:C2", "readings"), ("D2:D3", "windy"), ("E2:E3", "class")):
        sheet.merge_range(cells, text)
    sheet.write_row("B3", HEADER[1:3])
    for r, row in enumerate(sorted(BODY), 3):
        sheet.write_row(r, 1, row[1:])
    for cells, text in (("A4:A7", "overcast"), ("A8:A12", "rain"), ("A13:A17", "sunny")):
        sheet.merge_range(cells, text)
    sheet.merge_range("A18:E18", "From Quinlan")
    book.close()
    for path in ("merged.xlsx", libreoffice(["merged.xlsx"], "ods")[0]):
        assert gains(path) == CLEAN


def test_blank_repeated_and_numeric_names():
    tiny = [["", "x", "", "x"], [1, "a", 1.1, "aa"], [2, "b", 2.1, "bb"]]
    assert set(gains(write_xlsx("tiny.xlsx", data=tiny))) == {"Column A", "x", "Column C"}
    rows = [["", "x", "x", 2024, "y"], *(["p", "q", "r", i % 2 + 0.5, "YN"[i % 2]] for i in range(4))]
    assert set(gains(write_xlsx("a.xlsx", data=rows))) == {"Column A", "x", "x (C)", "2024"}


def test_an_excel_table_is_used_and_doubts_are_settled_by_options():
    book = xlsxwriter.Workbook("tables.xlsx")
    book.add_worksheet("About").write_column("A1", ["Notes", "on the data"])
    sheet = book.add_worksheet("Both")
    sheet.add_table("B3:F17", {"name": "Golf", "data": BODY, "columns": [{"header": name} for name in HEADER]})
    sheet.add_table("H3:I6", {"name": "Other", "data": [["a", "Y"], ["b", "N"], ["a", "Y"]]})
    book.close()
    with pytest.raises(InputError, match="Golf, Other. Choose one with --range"):
        sheetgain.analyze("tables.xlsx")
    for options in (
        {"range": "golf"},
        {"range": "Both!B3:F17"},
        {"target": "CLASS"},
        {"sheet": "2", "range": "B3:F17"},
    ):
        assert gains("tables.xlsx", **options) == CLEAN


def test_sheets_of_notes_are_passed_over_but_two_tables_need_a_choice():
    assert gains(write_xlsx("a.xlsx", notes=[["Author", "Someone"], ["Topic", "Golf"]], data=GOLF_ROWS)) == CLEAN
    path = write_xlsx("b.xlsx", first=rows_of(table(TENNIS)), second=GOLF_ROWS)
    with pytest.raises(InputError, match="first, second. Choose one with --sheet"):
        sheetgain.analyze(path)
    assert gains(path, sheet="Second") == CLEAN


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (BODY, "Row 1 looks like data"),
        (
            [*GOLF_ROWS, [], ["a", "b", "c", "d", "e"], *[["p", 1, 2, "q", "r"]] * 3],
            "Another table seems to begin at row 17",
        ),
        (
            [[*row, "", *(["k", "v"] if i == 0 else ["p", "q"] if i < 4 else [])] for i, row in enumerate(GOLF_ROWS)],
            "two tables",
        ),
        (with_cell("warm"), "temperature holds numbers, but B4 says “warm”"),
        (with_cell("#DIV/0!"), "B4"),
        ([row[:3] for row in GOLF_ROWS], "humidity holds many different numbers"),
        (
            [[*row, "remark" if i == 0 else "ok" * (i == 2)] for i, row in enumerate(GOLF_ROWS)],
            "remark, is mostly blank",
        ),
    ],
)
def test_doubts_are_refused_with_their_place(rows, message):
    for path in (write_xlsx("a.xlsx", data=rows), write_csv("a.csv", rows)):
        with pytest.raises(InputError, match=message):
            sheetgain.analyze(path)


def test_errors_and_uncalculated_formulas_are_not_missing_values():
    with pytest.raises(InputError, match="A4 holds the error #N/A"):
        sheetgain.analyze(write_xlsx("a.xlsx", data=with_cell("#N/A", 0)))
    assert gains("a.xlsx", missing_values="#N/A") == gains(write_xlsx("b.xlsx", data=with_cell(None, 0)))
    pd.DataFrame(with_cell("=80+3")).to_excel("zero.xlsx", header=False, index=False, engine="xlsxwriter")
    for path in (write_xlsx("c.xlsx", data=with_cell("=80+3")), "zero.xlsx"):
        with pytest.raises(InputError, match="B4 is a formula with no stored result"):
            sheetgain.analyze(path)
    assert gains(libreoffice(["c.xlsx"])[0]) == CLEAN


def test_broken_text_is_refused():
    for text, message in (
        ('a,b\nx,Y\n"y,N\nx,Y\n', "Line 3 has a quotation mark"),
        ("a,b\nx,Y\nx,y,N\nx,Y\n", "Line 3 has more"),
    ):
        Path("a.csv").write_text(text)
        with pytest.raises(InputError, match=message):
            sheetgain.analyze("a.csv")


def branches(values, **options):
    frame = pd.DataFrame({"f": values * 2, "y": ["Y", "N"] * len(values)})
    return [rule for rule in dict.fromkeys(f["branch"] for f in build(frame, **options)["figures"]) if rule]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (["Sunny", " sunny", "Sunny\xa0", "Ｓｕｎｎｙ", "Sunny.", "Rain"], {}, ["Sunny", "Rain"]),
        (["café", "cafe\u0301", "tea"], {}, ["café", "tea"]),
        (["a_x000D_", "a", "*_x0041_", "*A"], {}, ["a", "*_X0041_", "*A"]),
        (["蜷缩", "蜷 缩", "蜷缩", "硬挺"], {}, ["蜷缩", "硬挺"]),
        (["001", "01", "1.5"], {}, ["001", "01", "1.5"]),
        (["05", "1.5"], {}, ["<= 3.25", "> 3.25"]),
        (["9:30", "10:30"], {}, ["<= 10:00:00", "> 10:00:00"]),
        (["AA", "Aa", "aa"], {}, ["AA", "Aa", "aa"]),
        (["Yes", "yes", "No"], {"case_sensitive": True}, ["Yes", "yes", "No"]),
        (["007", "12", "13"], {}, ["007", "12", "13"]),
        (["1234567890123456", "1234567890123457"], {}, ["1234567890123456", "1234567890123457"]),
        ([0, 1, "2", "3+"], {}, ["0", "1", "2", "3+"]),
        ([True, False, 1, "x"], {}, ["TRUE", "FALSE", "1", "x"]),
        (["None", "NA", "x"], {}, ["None", "NA", "x"]),
        (["+", "-"], {}, ["+", "-"]),
        (["a", "?", "-"], {}, ["(Known)", "(Missing)", "a"]),
        (["a", "?", "none"], {"missing_values": "None"}, ["(Known)", "(Missing)", "a", "?"]),
        (["1", "n/a", "NaN", "?", " 2 "], {}, ["(Known)", "(Missing)", "<= 1.5", "> 1.5"]),
        ([1, -999, 2], {"missing_values": "-999"}, ["(Known)", "(Missing)", "<= 1.5", "> 1.5"]),
        (["$1,000.50", "(2,000.50)"], {}, ["<= -500", "> -500"]),
        (["10%", "30%"], {}, ["<= 0.2", "> 0.2"]),
        (["1.000,5", "2,5"], {}, ["<= 501.5", "> 501.5"]),
        (["1,234", "5"], {"decimal": "comma"}, ["<= 3.117", "> 3.117"]),
        (["01/02/2024", "13/02/2024"], {}, ["<= 2024-02-07", "> 2024-02-07"]),
        (["01/02/2024", "01/04/2024"], {"date_order": "mdy"}, ["<= 2024-01-03", "> 2024-01-03"]),
        (["2024年1月1日", "3 Jan 2024"], {}, ["<= 2024-01-02", "> 2024-01-02"]),
    ],
)
def test_values(values, options, expected):
    assert branches(values, **options) == expected


@pytest.mark.parametrize(
    ("values", "option"), [(["1,234", "5"], "--decimal"), (["01/02/2024", "01/04/2024"], "--date-order")]
)
def test_ambiguous_values_name_their_option(values, option):
    with pytest.raises(InputError, match=f"row 1 can be read in two ways. Say which with {option}"):
        branches(values)


def test_merges_are_noted():
    assert "“sunny” → “Sunny”" in notes(short("sunny:Y Sunny:YN Rain:N"))


def test_booleans_and_dates_look_as_they_did():
    path = write_xlsx(
        "a.xlsx", data=[["ok", "day", "y"], *([i < 2, date(2024, 1, i + 1), "YN"[i % 2]] for i in range(4))]
    )
    book = openpyxl.load_workbook(path)
    for cell in book.active["B"]:
        cell.number_format = "d mmm yy"
    book.save(path)
    build(path)
    data = openpyxl.load_workbook("out.xlsx")["Data"]
    assert (data["B2"].value, data["C2"].value.date(), data["C2"].number_format) == (True, date(2024, 1, 1), "d mmm yy")


def test_dataframe_types():
    plain = pd.read_csv(GOLF)
    typed = plain.astype({"outlook": "category", "temperature": "Int64", "humidity": np.float32, "windy": "boolean"})
    assert gains(typed) == gains(plain.astype(object)) == CLEAN
    typed.to_parquet("golf.parquet")
    assert gains("golf.parquet") == CLEAN


HARMLESS = {
    "title": lambda rows: [["A table of golf"], [], *rows],
    "blank row": lambda rows: [*rows[:-3], [], *rows[-3:]],
    "totals": lambda rows: [*rows, ["Total", 1030, 1124]],
    "note": lambda rows: [*rows, [], ["Prepared for the lesson"]],
    "offset": lambda rows: [["", *row] for row in rows],
    "blank column": lambda rows: [[*row[:1], "", *row[1:]] for row in rows],
}


@settings(max_examples=120)
@given(
    st.sets(st.sampled_from(list(HARMLESS))), st.randoms(use_true_random=False), st.sampled_from([",", ";", "\t", None])
)
def test_harmless_changes_leave_every_figure_the_same(changes, random, delimiter):
    def retyped(cell):
        wide = "".join(chr(ord(c) + 0xFEE0) if c != " " else c for c in str(cell))
        return random.choice([cell, cell, cell, str(cell), f" {cell}\xa0", str(cell).upper(), wide])

    rows = [[retyped(cell) for cell in row] for row in random.sample(BODY, len(BODY))]
    rows = [HEADER, *rows[:5], *[HEADER] * random.randint(0, 1), *rows[5:]]
    for name in HARMLESS:
        rows = HARMLESS[name](rows) if name in changes else rows
    path = write_csv("a.csv", rows, delimiter=delimiter) if delimiter else write_xlsx("a.xlsx", data=rows)
    assert gains(path) == CLEAN


@settings(max_examples=400)
@given(st.integers().map(Random), st.integers(1, 4), st.integers(2, 12))
def test_a_clean_file_of_any_small_shape_reads_as_its_dataframe(random, features, rows):
    pools = [list("abc"), ["Sunny", "Rain", "Fog", "Hot day", ""], [1, 2, 3], [0.5, 7, 12.25, ""], ["是", "否"]]
    pools += [["<=30", "31...40", ">40"], [f"name {i}" for i in range(30)], ["TRUE", "FALSE"]]
    columns = {
        name: random.choices(random.choice(pools), k=rows) for name in ["f", "Age group", "天气", "x1"][:features]
    }
    classes = random.choice([["Y", "N"], [0, 1], ["low", "mid", "high", "rare"], ["Play", "Don't Play"]])
    frame = pd.DataFrame(columns | {random.choice(["y", "class", "Label"]): random.choices(classes, k=rows)})
    assume(frame.iloc[:, :-1].ne("").any(axis=1).all())
    from_file, from_frame = sheetgain.analyze(write_csv("a.csv", rows_of(frame))), sheetgain.analyze(frame)
    assert from_file.entropy == from_frame.entropy
    assert from_file.ranking.equals(from_frame.ranking)


def test_files_that_cannot_be_read():
    whole = write_xlsx("whole.xlsx", data=GOLF_ROWS).read_bytes()
    encrypted = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le")
    files = {"empty": b"", "cut off": whole[:2000], "encrypted": encrypted, "what its name says": b"<html></html>"}
    for message, data in files.items():
        Path("a.xlsx").write_bytes(data)
        with pytest.raises(InputError, match=message):
            sheetgain.analyze("a.xlsx")
    with pytest.raises(InputError, match="holds no table"):
        sheetgain.analyze(write_xlsx("b.xlsx", data=[["Only a title"]]))
    Path("really.csv").write_bytes(whole)
    assert gains("really.csv") == CLEAN


def test_limits(monkeypatch):
    book = openpyxl.load_workbook(write_xlsx("far.xlsx", data=GOLF_ROWS))
    book.active["XFD1000000"] = 1
    book.save("far.xlsx")
    with pytest.raises(InputError, match="reaches to XFD1000000"):
        sheetgain.analyze("far.xlsx")
    with pytest.raises(InputError, match="more than 80 classes"):
        sheetgain.analyze(pd.DataFrame({"f": "a", "y": [f"k{i}" for i in range(101)]}))
    path = write_xlsx("golf.xlsx", data=GOLF_ROWS)
    unpacked = sum(part.file_size for part in zipfile.ZipFile(path).infolist())
    cases = [
        ("FILE_BYTES", 100, "larger than"),
        ("UNPACKED_BYTES", unpacked - 1, "would unpack"),
        ("COLUMNS", 4, "5 columns"),
    ]
    for name, limit, message in [
        *cases,
        ("LABELS", 2, "more than 2 different labels"),
        ("LABEL_LENGTH", 5, "longer than"),
    ]:
        with monkeypatch.context() as patch, pytest.raises(InputError, match=message):
            patch.setattr(limits, name, limit)
            sheetgain.analyze(path)
