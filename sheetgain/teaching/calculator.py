"""The calculator template: paste a table of labels, and formulas alone find the labels and work the gains.

COUNTIFS and MATCH would read a label as a pattern, so each cell is first turned into a number. Down each
column runs a text of the labels seen so far, and FIND, which knows no wildcards, gives a label's place in it.
"""

from dataclasses import dataclass

from sheetgain import measures
from sheetgain.wording import say
from sheetgain.workbook.block import Block, Label, Style
from sheetgain.workbook.grid import Book, Cell, Formula, Sheet, Span, Value, phrase, quoted, span
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.ranking import Entrant, Ranking, write_ranking
from sheetgain.workbook.record import Record
from sheetgain.workbook.settings import write_basics
from sheetgain.workbook.summary import ranking_chart, write_sorted

ROWS, FEATURES, VALUES, CLASSES = 500, 8, 10, 5
_BAR = '"␟"'  # parts the labels in the running text
_LONGEST_TEXT = 20_000
_SAMPLE = "x" * 14


@dataclass(frozen=True)
class _Slot:
    """One column of the pasted table, as the class or as a feature."""

    name: Cell
    texts: Span
    codes: Span
    values: Cell  # how many different labels it has
    seen: Cell

    def label(self, code: int, problem: Cell) -> Formula:
        return Formula(
            f'IF(OR({problem:$}<>"",{self.values:$}<{code}),"",INDEX({self.texts:$},MATCH({code},{self.codes:$},0)))'
        )


def calculator() -> tuple[Book, Record]:
    book = Book()
    example = [line.split(",") for line in say("template.example").strip().splitlines()]
    data = book.sheet("data")
    data.narrowest, data.frozen = 14, (1, 0)
    data.headers([*example[0], *[None] * (FEATURES + 1 - len(example[0]))])
    for row in example[1:]:
        data.headers(row, look="data")

    summary = book.sheet("summary")
    summary.widths |= {0: 20, 1: 18}
    summary.line(say("template.calculator"), "title")
    summary.merged(
        0, 10, say("template.calculator_about", rows=ROWS, features=FEATURES, values=VALUES, classes=CLASSES)
    )
    summary.row += 2
    summary.put(0, say("template.target"), "name")
    target = summary.put(1, example[0][-1], "input left")
    summary.row += 1

    slots, names, problem = _write_codes(book.sheet("codes"), data, target)
    summary.validations.append((span([target]), {"validate": "list", "source": f"={names:$}"}))
    ranking, entropy = _write_working(book.sheet("working"), slots, problem)
    ready = f'IF({problem:$}="",{phrase("template.ready", target=slots[0].name)},"✗ "&{problem:$})'
    for key, formula, look in (
        ("summary.status", ready, "prose bold"),
        ("ranking.winner", f'IF({problem:$}="",{ranking.winner}&" "&{ranking.tie},"")', "prose large"),
        ("summary.entropy", f"{entropy}", "prose"),
    ):
        summary.put(0, say(key), "name")
        summary.merges[summary.row, 1] = 10
        cell = summary.formula(1, formula, look, DECIMALS)
        summary.highlights += [(span([cell]), "verdict")] * (key == "summary.status")
        summary.row += 1
    summary.row += 1
    shown, scores = write_sorted(summary, ranking, FEATURES, ["gain"], _SAMPLE, slots=True)

    gains = sorted(_gains(example).items(), key=lambda item: -item[1])
    ranking_chart(summary, shown, scores["gain"], [name for name, _ in gains], [gain for _, gain in gains], "gain")
    for position, (name, gain) in enumerate(gains):
        book.expected |= {shown.first.moved(position): name, scores["gain"].first.moved(position): gain}
    summary.row += 3
    summary.line(say("template.example_credit"))
    return book, {"kind": "calculator", "data": {"sheet": data.name}, "target": target.address}


def _gains(table: list[list[str]]) -> dict[str, float]:
    *features, classes = zip(*table, strict=True)
    return {
        column[0]: float(measures.decrease(measures.crosstab(column[1:], classes[1:]), measures.entropy))
        for column in features
    }


def _write_codes(sheet: Sheet, data: Sheet, target: Cell) -> tuple[list[_Slot], Span, Cell]:
    """The class's slot and the features', the pasted column names, and the cell that names any problem."""
    # Far larger than the table, and read by position, so that deleting rows or columns breaks nothing.
    pasted = f"{Span(Cell(data.name, 0, 0), Cell(data.name, 99_999, 199)):$}"

    def text(row: object, col: object) -> str:
        cell = f"INDEX({pasted},{row},{col})"
        return f'IF(ISERROR({cell}),"",TRIM(SUBSTITUTE(SUBSTITUTE({cell}&"","\u00a0"," "),"\u3000"," ")))'

    def line(key: str, texts: list[str]) -> list[Cell]:
        sheet.put(0, say(f"codes.{key}"), "name")
        cells = [sheet.formula(c, formula, "helper") for c, formula in enumerate(texts, 1)]
        sheet.row += 1
        return cells

    sheet.line(say("codes.title"), "title")
    sheet.line(say("codes.about"))
    problem = sheet.cell(1)
    sheet.line(say("codes.problem"), "name")
    numbers = span(sheet.headers([say("codes.column"), *range(1, FEATURES + 2)], look="helper")[1:])
    names = span(line("name", [text(1, f"{numbers.first.moved(right=c)}") for c in range(FEATURES + 1)]))
    [width] = line("width", [f'SUMPRODUCT(({names:$}<>"")*1)'])
    matches = f'({names:$}={target:$}&"")*({names:$}<>"")'
    [chosen] = line("target", [f"IF(SUMPRODUCT({matches})=1,SUMPRODUCT({matches}*{numbers:$}),MAX(1,{width}))"])

    sheet.row += 1
    top = sheet.row
    first = top + 6
    slots = []
    for s in range(FEATURES + 1):
        at = Cell(sheet.name, top, 2 + 3 * s)
        texts, seen, codes = (Span(c := at._replace(row=first).moved(right=i), c.moved(ROWS - 1)) for i in range(3))
        column = sheet.formula(at, f"{s}+IF({s}>={chosen:$},1,0)" if s else f"{chosen:$}", "helper")
        name = sheet.formula(at.moved(1), f"INDEX({names:$},1,{column})", "helper")
        # Case is the data where nothing else tells the labels apart.
        cased = sheet.formula(at.moved(2), f'IF(SUMPRODUCT(({texts}<>"")*({texts}<>{texts.first}))=0,1,0)', "helper")
        values = sheet.formula(at.moved(3), f"MAX({codes})", "helper")
        for i, key in enumerate(("text", "seen", "code")):
            sheet.put(at.moved(4, i), say(f"codes.{key}"), "header")
        sheet.put(seen.first.moved(-1), _BAR.strip('"'), "small")
        for r in range(ROWS):
            own, before = texts.first.moved(r), seen.first.moved(r - 1)
            key = f"IF({cased:row}=1,{own},LOWER({own}))"
            place = f"FIND({_BAR}&{key}&{_BAR},{before}&{key}&{_BAR})"
            sheet.formula(own, text(f"{own._replace(col=0):col}", f"{column:row}"), "helper")
            grown = f"IF({place}<LEN({before}),{before},{before}&{key}&{_BAR})"
            sheet.formula(
                own.moved(right=1), f'IF(OR({own}="",LEN({before})>{_LONGEST_TEXT}),{before},{grown})', "small"
            )
            sheet.formula(
                own.moved(right=2),
                f'IF({own}="","",{place}-LEN(SUBSTITUTE(LEFT({before},{place}),{_BAR},"")))',
                "helper",
            )
        slots.append(_Slot(name, texts, codes, values, seen.last))
    for i, key in enumerate(("column", "name", "cased", "values")):
        sheet.put(Cell(sheet.name, top + i, 0), say(f"codes.{key}"), "name")
    sheet.row = top + 4
    sheet.headers([say("data.row"), say("codes.gap")])
    sheet.row = first
    for r in range(ROWS):
        sheet.put(0, r + 2, "helper")
        filled = f"COUNT({','.join(format(slot.codes.first.moved(r)) for slot in slots)})"
        sheet.formula(1, f'IF(OR({filled}=0,{filled}={width:$}),"",{sheet.cell(0)})', "helper")
        sheet.row += 1
    sheet.printed_rows = first + 30

    gaps = Span(Cell(sheet.name, first, 1), sheet.cell(1, -1))
    corner = f"INDEX({pasted},1,1):INDEX({pasted},{{}},{FEATURES + 1})"
    problems = [
        (f"COUNTA({pasted})>COUNTA({corner.format(100_000)})", quoted(say("limit.columns", most=FEATURES + 1))),
        (f"COUNTA({pasted})>COUNTA({corner.format(ROWS + 1)})", quoted(say("limit.rows", most=ROWS))),
        (f'OR({width}<2,SUMPRODUCT(({names:$}<>"")*({numbers:$}>{width}))>0)', quoted(say("limit.header"))),
        (f"COUNT({gaps})>0", phrase("limit.gap", row=f"MIN({gaps})")),
        (f"{slots[0].values}=0", quoted(say("limit.empty"))),
        *(
            (
                f"OR({slot.values}>{most},LEN({slot.seen})>{_LONGEST_TEXT})",
                phrase("limit.values", column=slot.name, most=most),
            )
            for slot, most in zip(slots, [CLASSES, *[VALUES] * FEATURES], strict=True)
        ),
    ]
    sheet.formula(
        problem, "".join(f"IF({test},{message}," for test, message in problems) + '""' + ")" * len(problems), "text"
    )
    return slots, names, problem


def _write_working(sheet: Sheet, slots: list[_Slot], problem: Cell) -> tuple[Ranking, Cell]:
    sheet.line(say("block.title"), "title")
    warning = sheet.formula(0, f'IF({problem:$}="","","✗ "&{problem:$})', "text bold")
    sheet.highlights.append((span([warning]), "verdict"))
    sheet.row += 1
    sheet.frozen = (sheet.row, 0)
    write_basics(sheet, 2.0)
    target, *features = slots
    classes = [Label(target.label(c + 1, problem)) for c in range(CLASSES)]
    block = Block(sheet, Style(slots=True), classes, None)

    def counts(*criteria: str) -> list[Value]:
        unused = f'OR({sheet.cell(0):col}="",{{}}="")'
        count = f"COUNTIFS({''.join(criteria)}{target.codes:$},{{}})"
        return [
            Formula(f'IF({unused.format(format(cell, "row"))},"",{count.format(c)})')
            for c, cell in enumerate(block.headers, 1)
        ]

    sheet.heading(say("word.class"))
    block.header(Label(Formula(f"{target.name}"), sample=_SAMPLE))
    parent = block.line(Label(say("block.all_rows")), counts(), None).impurity
    entrants = []
    for number, slot in enumerate(features, 1):
        sheet.heading(say("template.feature", number=number))
        name = Formula(f"{slot.name}")
        block.header(Label(name))
        whole = block.total_rows(VALUES)
        lines = [
            block.line(Label(slot.label(v, problem)), counts(f"{slot.codes:$},{v},"), whole)
            for v in range(1, VALUES + 1)
        ]
        remainder = block.remainder(
            Formula(phrase("step.conditional_entropy", feature=slot.name)), lines, block.total(lines)
        )
        gain = block.decrease(Formula(phrase("step.gain", feature=slot.name)), parent, remainder, last=True)
        entrants.append(Entrant(Label(name, sample=_SAMPLE), {"conditional_entropy": remainder, "gain": gain}))
    sheet.heading(say("ranking.title", rule=say("method.id3")))
    return write_ranking(sheet, entrants, ["conditional_entropy", "gain"], "gain", slots=True), parent
