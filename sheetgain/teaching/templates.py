"""Workbooks that need no Python: the calculator, a sheet for counts, and a form for claims."""

import numpy as np

from sheetgain import measures
from sheetgain.checking.claims import COLUMNS, QUANTITIES
from sheetgain.teaching.calculator import CLASSES, VALUES, calculator
from sheetgain.wording import say
from sheetgain.workbook import formulas
from sheetgain.workbook.block import Block, Label, Line, Style
from sheetgain.workbook.grid import Book, Cell, Chart, Formula, Series, Sheet, Span, Value, quoted, span
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.record import Record
from sheetgain.workbook.settings import NOT_NEGATIVE, write_basics

_EXAMPLE = np.array([[2.0, 3.0], [4.0, 0.0], [3.0, 2.0]])  # the first feature of the calculator's example
_FORM_ROWS = 60


def counts() -> tuple[Book, Record]:
    book = Book()
    sheet = book.sheet("counts")
    sheet.line(say("template.counts"), "title")
    sheet.line(say("template.counts_about", values=VALUES, classes=CLASSES))
    warning = sheet.cell(0)
    sheet.row += 1
    write_basics(sheet, 2.0)
    sheet.widths[0] = 16
    feature, *names = say("template.counts_labels").split(",")
    branches, classes = names[: len(_EXAMPLE)], names[len(_EXAMPLE) :]

    sheet.heading(say("template.type_here"))
    corner, *headers = sheet.headers([feature, *classes, *[None] * (CLASSES - len(classes))], look="input bold")
    typed = []
    for v in range(VALUES):
        example: list[Value | None] = [branches[v], *_EXAMPLE[v].tolist()] if v < len(_EXAMPLE) else []
        typed.append(sheet.headers(example + [None] * (CLASSES + 1 - len(example)), look="input"))
    cells = Span(typed[0][1], typed[-1][-1])
    sheet.validations.append((cells, NOT_NEGATIVE))
    fault = f'COUNTA({cells:$})>COUNTIF({cells:$},">=0")'
    sheet.highlights.append(
        (span([sheet.formula(warning, f'IF({fault},{quoted(say("limit.counts"))},"")', "text bold")]), "verdict")
    )
    _curve(book.sheet("curve"), sheet, corner.moved(-5, CLASSES + 7))

    def copied(cell: Cell, also: str = "") -> Formula:
        return Formula(f'IF(OR({cell:$}=""{also}),"",{cell:$})')

    results: dict[str, Cell] = {}
    for style in (
        Style(ratio=True, slots=True),
        Style(gini=True, slots=True),
    ):
        sheet.heading(say(f"quantity.{style.impurity}"))
        block = Block(sheet, style, [Label(copied(cell)) for cell in headers], None)
        block.header(Label(copied(corner)))
        whole = block.total_rows(VALUES)
        lines = [
            block.line(Label(copied(row[0])), [copied(c, f',{warning:$}<>""') for c in row[1:]], whole) for row in typed
        ]
        total = block.total(lines)
        parent = block.line(Label(say("block.all_rows")), [Formula(f"{count}") for count in total.counts], None)
        results |= _steps(block, lines, total, parent)
    for i, (quantity, cell) in enumerate(results.items()):  # beside the counts, where they are seen without scrolling
        at = corner.moved(i, CLASSES + 2)
        sheet.merges[at.row, at.col] = at.col + 2
        sheet.put(at, say(f"quantity.{quantity}"), "label total")
        sheet.formula(at.moved(right=3), f"{cell}", "cell bold", DECIMALS)
    return book, {"kind": "template", "data": None}


def _steps(block: Block, lines: list[Line], total: Line, parent: Line) -> dict[str, Cell]:
    style, expected = block.style, block.sheet.book.expected
    impurity = measures.gini if style.gini else measures.entropy

    def title(quantity: str) -> str:
        return say(f"step.{quantity}", feature="A")

    remainder = block.remainder(title(style.remainder), lines, total, last=style.gini)
    decrease = block.decrease(title(style.decrease), parent.impurity, remainder, last=not style.gini)
    expected[decrease] = float(measures.decrease(_EXAMPLE, impurity))
    cells = {style.impurity: parent.impurity, style.remainder: remainder, style.decrease: decrease}
    if style.ratio:
        cells["split_info"] = block.split_info(title("split_info"), lines, total)
        cells["gain_ratio"] = block.gain_ratio(title("gain_ratio"), decrease, cells["split_info"])
        expected[cells["split_info"]] = float(measures.split_info(_EXAMPLE))
    return cells


def _curve(sheet: Sheet, beside: Sheet, at: Cell) -> None:
    sheet.line(say("template.curve"), "title")
    sheet.headers(["p", "1 − p", "H(p)"])
    shares = np.linspace(0, 1, 21).round(2)
    entropies = measures.entropy(np.stack([shares, 1 - shares], 1))
    first = sheet.cell(0)
    for share, entropy in zip(shares.tolist(), entropies.tolist(), strict=True):
        p = sheet.put(0, share, "cell", "0.00")
        q = sheet.formula(1, f"1-{p}", "cell", "0.00")
        sheet.book.expected[
            sheet.formula(2, f"{formulas.entropy_term(p)}+{formulas.entropy_term(q)}", "cell", DECIMALS)
        ] = entropy
        sheet.row += 1
    across, up = (Span(first.moved(right=col), sheet.cell(col, -1)) for col in (0, 2))
    beside.charts.append(
        Chart("curve", at, say("template.curve"), [Series(across, up, shares.tolist(), entropies.tolist())], 16, "p")
    )


def claims() -> tuple[Book, Record]:
    book = Book()
    sheet = book.sheet("claims")
    sheet.headers([say(f"column.{name}").split(", ")[0] for name in COLUMNS])
    sheet.frozen, sheet.narrowest = (1, 0), 16
    sheet.widths |= {0: 30, 4: 22}
    for _ in range(_FORM_ROWS):
        for col in range(len(COLUMNS)):
            sheet.put(col, None, "input left", "@")  # as text, or 5/14 would become a date
        sheet.row += 1
    names = [say(f"alias.{quantity}").split(", ")[0] for quantity in QUANTITIES]
    column = Span(Cell(sheet.name, 1, 4), sheet.cell(4, -1))
    sheet.validations.append((column, {"validate": "list", "source": names, "show_error": False}))

    guide = book.sheet("guide")
    guide.line(say("template.claims"), "title")
    guide.narrowest = 16
    for line in say("template.claims_about").strip().splitlines():
        guide.line(line, "text")
    guide.heading(say("template.examples"))
    guide.headers([say(f"column.{name}").split(", ")[0] for name in COLUMNS])
    for line in say("template.claims_examples").strip("\n").splitlines():
        guide.headers(line.split(","), look="label")
    return book, {"kind": "template", "data": None}


TEMPLATES = {"calculator": calculator, "counts": counts, "claims": claims}
