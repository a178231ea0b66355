"""The Tree sheet: the tree from left to right, drawn with cells and their borders, so that it stays live."""

from sheetgain.analysis.model import Node
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.grid import Cell, Sheet, span
from sheetgain.workbook.page import SIGNS
from sheetgain.workbook.paths import Paths

# A box is three rows, with one between boxes. A level is a box, a stub, and a branch's label.
PITCH, LEVEL = 4, 3
# With more tips than this, a node stands level with its first child, so that the root is in sight.
CENTRED_TIPS = 9
# A deeper tree goes on in another drawing below, as on the next page of a book.
MOST_LEVELS = 8


def write_drawing(sheet: Sheet, paths: Paths, rules: dict[Node, Cell]) -> None:
    result = paths.page.result
    paths.page.ledger.head(sheet, say("tree.title", target=brief(result.dataset.target.name)))
    waiting = _draw(sheet, paths, result.root, rules)
    for node, stub in waiting:
        heading = sheet.heading(say("tree.continued", number=paths.lines[node].number))
        sheet.link(stub, say("tree.continues"), heading, "node bottom underlined")
        waiting += _draw(sheet, paths, node, rules)


def _draw(sheet: Sheet, paths: Paths, root: Node, rules: dict[Node, Cell]) -> list[tuple[Node, Cell]]:
    """Returns the nodes at which the drawing breaks off, each with the cell for a link to its sequel."""
    children: dict[Node, tuple[Node, ...]] = {}  # in reading order
    stack = [root]
    while stack:
        node = stack.pop()
        children[node] = node.children if len(node.path) - len(root.path) < MOST_LEVELS else ()
        stack += reversed(children[node])
    tips = [node for node, below in children.items() if not below]
    top = {tip: sheet.row + 1 + PITCH * i for i, tip in enumerate(tips)}
    for node, below in reversed(children.items()):
        if below:
            top[node] = (top[below[0]] + top[below[-1]]) // 2 if len(tips) <= CENTRED_TIPS else top[below[0]]
    corners = {node: Cell(sheet.name, top[node], LEVEL * (len(node.path) - len(root.path))) for node in children}
    for node, corner in corners.items():
        _box(sheet, paths, node, corner, rules.get(node))
        if children[node]:
            _branches(sheet, node, corner, top)
    sheet.sections += [top[tip] for tip in tips[1:]]
    sheet.heights |= {top[tip] + PITCH - 1: 9 for tip in tips if len(tips) > CENTRED_TIPS}
    sheet.row = top[tips[-1]] + PITCH
    return [(tip, corners[tip].moved(2)) for tip in tips if tip.children]


def _box(sheet: Sheet, paths: Paths, node: Node, corner: Cell, rule: Cell | None) -> None:
    line, target = paths.lines[node], paths.page.result.dataset.target
    look = "node" if node.children else "node leaf"
    sheet.widths[corner.col] = 16
    if node.children:
        sheet.put(corner, brief(node.children[0].path[-1].column.name), f"{look} top bold")
    else:
        sheet.formula(corner, f"{line.label}", f"{look} top bold", target.date_format, target.labels[node.majority])
    if target.size <= formulas.CLASSES_WRITTEN and not target.date_format:
        pairs = zip(paths.headers, line.counts, strict=True)
        counts = '&" · "&'.join(f'LEFT({name:$},20)&": "&ROUND({count},2)' for name, count in pairs)
        sample = " · ".join(
            f"{label[:20]}: {round(n, 2):g}" for label, n in zip(target.labels, node.counts, strict=True)
        )
    else:  # too many to list: the largest, out of all
        counts, sample = f'ROUND({formulas.nth(span(line.counts), line.majority)},2)&" / "&ROUND({line.rows},2)', ""
    sheet.formula(corner.moved(1), counts, look, sample=sample)
    text = say("tree.node", number=line.number) if node.children else say(f"stop.{node.stop}")
    sheet.link(corner.moved(2), text, line.working or rule or line.cell, f"{look} bottom underlined")


def _branches(sheet: Sheet, node: Node, corner: Cell, top: dict[Node, int]) -> None:
    """Lines run along the bottom of each box's first row."""
    stub, labels = corner.moved(right=1), corner.col + 2
    sheet.put(stub, None, "across")
    sheet.widths[stub.col] = 2
    rows = {top[child]: child.path[-1] for child in node.children}
    first = min(rows)
    for row in range(first, max(rows) + 1):
        branch = rows.get(row)
        text = f"{SIGNS[branch.operator]} " * (branch.operator != "=") + brief(branch.operand) if branch else None
        sheet.put(Cell(sheet.name, row, labels), text, "edge" + " across" * bool(branch) + " down" * (row > first))
