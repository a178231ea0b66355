"""The Predict sheet: type a case, and formulas walk it down the tree."""

from sheetgain.analysis import tree
from sheetgain.analysis.grouping import Grouped, source_of
from sheetgain.analysis.model import Condition
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.wording import say
from sheetgain.workbook import formulas
from sheetgain.workbook.fields import Field
from sheetgain.workbook.grid import Cell, Sheet, Span, Value, phrase, quoted, span
from sheetgain.workbook.page import Page
from sheetgain.workbook.paths import NodeLine, Paths

# A label's code is its place from 1, or one of these.
UNSEEN, BLANK = 0, -1


def write_predict(sheet: Sheet, paths: Paths) -> dict[str, object]:
    """Returns the addresses of the inputs, the class and the rule."""
    page, result = paths.page, paths.page.result
    sheet.line(say("predict.title"), "title")
    sheet.line(say("predict.about"))
    sheet.row += 1
    outputs = sheet.row
    sheet.row += 5
    sheet.widths |= {0: 22, 1: 26, 2: 10, 3: 40}
    sheet.headers([say("word.feature_header"), say("word.value_header"), say("predict.code")])
    features = tree.used_features(result.root, result.splitter.features)
    inputs: dict[Column, Cell] = {}
    for feature in features:
        sheet.put(0, feature.name, "label")
        inputs[feature] = _input(sheet, page, feature)
        sheet.row += 1
    end = sheet.row

    reached = paths.add_column(say("nodes.reached"))
    for node, line in paths.lines.items():
        formula = "1"
        if line.parent:
            test = _test(node.path[-1], inputs[node.path[-1].column], line)
            formula = f"IF(AND({reached._replace(row=line.parent.cell.row)}>0,{test}),{line.cell},0)"
        page.sheet.formula(reached._replace(row=line.cell.row), formula, "verdict")

    root, target = paths.lines[result.root], result.dataset.target
    stop = Cell(sheet.name, outputs + 2, 1)

    def there(cell: Cell) -> str:
        return formulas.nth(paths.column(cell), f"{stop:$}")

    stopped = phrase("predict.stopped", feature=there(root.feature))
    longest = max((str(page.sheet.entries[line.path[1:]].value) for line in paths.lines.values()), key=len)
    lines = [
        ("predict.class", there(root.label), "label large result", max(target.labels, key=len)),
        ("predict.rule", there(root.path), "label", longest),
        ("nodes.node", f"MAX({paths.column(reached):$})", "label", ""),  # nodes are numbered level by level
        (
            "predict.how",
            f'IF({there(root.feature)}&""="",{quoted(say("predict.leaf"))},{stopped})',
            "label",
            say("predict.stopped", feature="x" * 12),
        ),
    ]
    sheet.row, cells = outputs, {feature.name: cell.address for feature, cell in inputs.items()}
    answers = {}
    for key, formula, look, sample in lines:
        sheet.put(0, say(key), "label total")
        sheet.merges[sheet.row, 1] = 3
        answers[key] = sheet.formula(1, formula, look, target.date_format * (key == "predict.class"), sample)
        sheet.row += 1
    sheet.row = end
    [first] = tree.descend(result.root, {source_of(feature): source_of(feature) for feature in features}, 1)
    page.ledger.note(None, paths.lines[first].number, stop)
    return {"inputs": cells, "class": answers["predict.class"].address, "rule": answers["predict.rule"].address}


def _input(sheet: Sheet, page: Page, feature: Column) -> Cell:
    """The cell to type in, holding the first row's value, and beside it the code of a label or bin."""
    source = source_of(feature)
    code = int(source.codes[0])
    example: Value | None = None
    if code != MISSING:
        example = source.cells[code] if source.numbers is None else float(source.numbers[code])
    as_text = source.numbers is None and all(isinstance(cell, str) for cell in source.cells)
    cell = sheet.put(1, example, "input left", source.date_format or "@" * as_text)
    if isinstance(feature, Grouped) and feature.edges:
        edges = span(page.counter.settings.edges[feature.name])
        found = f'IF(ISNUMBER({cell}),1+COUNTIF({edges:$},"<"&{cell}),{UNSEEN})'
    elif source.numbers is None:
        found = f"MAX({_matches(page, feature, cell):$})"
    else:
        return cell
    sheet.formula(2, f'IF(TRIM({cell}&"")="",{BLANK},{found})', "helper")
    return cell


def _matches(page: Page, feature: Column, typed: Cell) -> Span:
    """Beside each listed label, its code if it is the one typed. MATCH would read the typing as a pattern."""
    source, book = source_of(feature), page.sheet.book
    field = page.counter.fields.get(source) or Field(book, source.name, 0, source.cells, source.date_format)
    book.sheet("predict").validations.append(
        (span([typed]), {"validate": "list", "source": field.choices, "show_error": False})
    )
    sheet, cells = book.sheet("labels"), []
    sheet.put(field.listed[0].moved(-1, 2), say("labels.typed"), "header")
    common = {code: i for i, code in enumerate(feature.common)} if isinstance(feature, Grouped) else None
    for code, label in enumerate(field.listed):
        pair = f'TRIM({typed:$}&"")', f'{label}&""'
        same = "EXACT({},{})".format(*pair) if source.minds_case else "=".join(pair)
        branch = code if common is None else common.get(code, len(common))
        cells.append(sheet.formula(label.moved(right=2), f"IF({same},{branch + 1},{UNSEEN})", "helper"))
    return span(cells)


def _test(condition: Condition, typed: Cell, line: NodeLine) -> str:
    if condition.compares:
        return f"ISNUMBER({typed:$}),{typed:$}{condition.operator}{line.operand}"
    if condition.column.numbers is not None:
        return f'{typed:$}=""'
    code, own = f"{typed.moved(right=1):$}", BLANK if condition.value == MISSING else int(condition.value) + 1
    if condition.operator == "=":
        return f"{code}={own}"
    return f"{code}<>{own},{code}{'<>' if condition.or_missing else '>'}{UNSEEN}"
