"""A student's workbook: the key's working, cell for cell, with every answer taken out."""

from collections import defaultdict
from dataclasses import dataclass, replace

from sheetgain.analysis.model import Figure
from sheetgain.checking.claims import QUANTITIES
from sheetgain.wording import brief, say
from sheetgain.workbook.grid import Book, Cell, Formula, Sheet, Span, quoted
from sheetgain.workbook.layout import Layout
from sheetgain.workbook.ledger import Placed
from sheetgain.workbook.looks import DECIMALS


@dataclass(frozen=True)
class Task:
    student: str
    given: str = "nothing"  # or "counts"
    decimals: int = 3
    practice: bool = False


def asked(layout: Layout, task: Task) -> dict[Figure, Placed]:
    """The figures that are marked. The other empty cells are room to work in."""
    sheet = layout.page.sheet
    return {
        name: placed
        for name, placed in layout.page.ledger.figures.items()
        if name.quantity in QUANTITIES
        and placed.cell.sheet == sheet.name
        and name.branch != f"({say('block.all_rows')})"
        and not _is_given(layout, placed.cell, task)
    }


def _is_given(layout: Layout, cell: Cell, task: Task) -> bool:
    """Counts below the root are never given: they would show which feature won."""
    at_root = cell.row < min((path.row for path in layout.paths.values()), default=cell.row + 1)
    return task.given == "counts" and at_root and "counted" in layout.page.sheet.entries[cell.row, cell.col].look


def handout(layout: Layout, task: Task) -> Book:
    key, book = layout.page.sheet, Book()
    book.names = {name: cell for name, cell in layout.book.names.items() if name in ("LogBase", "Smoothing")}
    sheet = book.sheet("working")
    sheet.row, sheet.sections, sheet.narrowest = key.row, key.sections, key.narrowest + 1
    paths = set(layout.paths.values())
    for (row, col), (value, look, number, sample) in key.entries.items():
        cell = Cell(key.name, row, col)
        if "aside" in look or look.startswith("python"):
            continue
        if (row, col) in key.merges:
            sheet.merges[row, col] = key.merges[row, col]
        if cell in layout.book.stand_ins:
            sheet.put(cell, layout.book.stand_ins[cell], look)
        elif cell in paths or (isinstance(value, Formula) and "result" in look and look.startswith("label")):
            sheet.put(cell, None, "input left")
        elif not isinstance(value, Formula):  # only what is to be filled in looks like an input
            sheet.put(cell, value, look.replace("input", "cell"), number)
        elif look.startswith("label"):  # a candidate cut, or a bin
            sheet.put(cell, layout.book.expected.get(cell, sample), look, number)
        elif _is_given(layout, cell, task):
            sheet.put(cell, layout.book.expected[cell], "cell", number)
        else:
            sheet.put(cell, None, "input", number)
    sheet.put(Cell(sheet.name, 0, 0), say("exercise.title", student=brief(task.student, 60)), "title")
    _instructions(sheet, layout, task)
    _data(book, layout)
    if task.practice:
        _feedback(sheet, asked(layout, task), task)
    return book


def _instructions(sheet: Sheet, layout: Layout, task: Task) -> None:
    """In the row where the key has its status."""
    result = layout.page.result
    rule = say(f"method.{result.options.method}")
    parts = [say("exercise.instructions", target=brief(result.dataset.target.name), rule=rule, decimals=task.decimals)]
    parts += [say("exercise.tree")] * bool(layout.paths)
    if any(feature.has_missing for feature in result.splitter.features):
        parts.append(say(f"convention.missing_{result.options.missing}"))
    if any(split.searched for split in result.root.splits):
        parts.append(say("exercise.candidates"))
    sheet.merges[1, 0] = layout.page.block().figure_col
    sheet.put(Cell(sheet.name, 1, 0), " ".join(parts), "prose")


def _data(book: Book, layout: Layout) -> None:
    data = layout.page.counter.data
    assert data
    sheet, width = book.sheet("data"), len(data.inputs) + 1
    sheet.entries = {place: entry for place, entry in data.sheet.entries.items() if place[1] < width}
    sheet.bulk = [replace(column, look="verdict") for column in data.sheet.bulk[:width]]
    sheet.bulk_rows, sheet.frozen = data.sheet.bulk_rows, (1, 0)


def _feedback(sheet: Sheet, figures: dict[Figure, Placed], task: Task) -> None:
    """Beside each row, whether what is filled in is right, and a hint for the first step that is not."""
    answers = sheet.book.sheet("answers")
    answers.line(say("exercise.answers"), "title")
    rows: dict[int, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for name, placed in sorted(figures.items(), key=lambda item: item[1].cell):
        answers.put(placed.cell._replace(sheet=answers.name), placed.value, "python", DECIMALS)
        rows[placed.cell.row][name.quantity].append(placed.cell)
    col = max(col for _, col in sheet.entries) + 1
    slack = f"{2 * 10.0**-task.decimals:.{task.decimals}f}"
    for row, steps in rows.items():
        verdict, hint = quoted(say("live.right")), '""'
        every = [cell for cells in steps.values() for cell in cells]
        for quantity, cells in reversed(steps.items()):
            pairs = [(cell, cell._replace(sheet=answers.name)) for cell in cells]
            wrong = ",".join(
                f'IF(COUNT({a},{b})=2,ABS({a}-{b})>{slack},AND({a}<>"",TRIM({a}&"")<>{b}&""))' for a, b in pairs
            )
            empty = ",".join(f'{cell}=""' for cell in cells)
            verdict = f"IF(OR({wrong}),{quoted('✗ ' + say(f'quantity.{quantity}'))},{verdict})"
            hint = f"IF(OR({wrong},{empty}),{quoted(say(f'hint.{quantity}'))},{hint})"
        at = Cell(sheet.name, row, col)
        sheet.formula(at, f'IF(COUNTA({",".join(map(format, every))})=0,"",{verdict})', "verdict", sample="x" * 20)
        sheet.formula(at.moved(right=1), hint, "written", sample="x" * 60)
    sheet.highlights.append((Span(Cell(sheet.name, 0, col), Cell(sheet.name, sheet.row, col)), "verdict"))
