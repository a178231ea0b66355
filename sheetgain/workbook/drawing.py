"""The Tree sheet: the tree from left to right, drawn with cells and their borders, so that it stays live."""

from sheetgain.analysis.model import Node
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.grid import Cell, Sheet
from sheetgain.workbook.page import SIGNS
from sheetgain.workbook.paths import Paths

# A box is three rows, with one between boxes. A level is a box, a stub, and a branch's label.
PITCH, LEVEL = 4, 3
# In a larger tree a node stands level with its first child, so that the root is in sight.
CENTRED_LEAVES = 9


def write_drawing(sheet: Sheet, paths: Paths, rules: dict[Node, Cell]) -> None:
    root = paths.page.result.root
    sheet.line(say("tree.title", target=brief(paths.page.result.dataset.target.name)), "title")
    paths.page.ledger.show_status(sheet, 3)
    sheet.frozen = (sheet.row, 0)
    leaves = root.leaves()
    top = {leaf: sheet.row + 1 + PITCH * i for i, leaf in enumerate(leaves)}
    for node in reversed(list(root.levels())):
        if node.children:
            first, last = top[node.children[0]], top[node.children[-1]]
            top[node] = (first + last) // 2 if len(leaves) <= CENTRED_LEAVES else first
    for node in root.levels():
        corner = Cell(sheet.name, top[node], LEVEL * len(node.path))
        _box(sheet, paths, node, corner, rules.get(node))
        if node.children:
            _branches(sheet, node, corner, top)
    sheet.sections += [top[leaf] for leaf in leaves[1:]]
    sheet.heights |= {top[leaf] + PITCH - 1: 9 for leaf in leaves if len(leaves) > CENTRED_LEAVES}
    sheet.row = top[leaves[-1]] + PITCH


def _box(sheet: Sheet, paths: Paths, node: Node, corner: Cell, rule: Cell | None) -> None:
    line, target = paths.lines[node], paths.page.result.dataset.target
    look = "node" if node.children else "node leaf"
    sheet.widths[corner.col] = 16
    if node.children:
        sheet.put(corner, brief(node.children[0].path[-1].column.name), f"{look} top bold")
    else:
        sheet.formula(corner, f"{line.label}", f"{look} top bold", target.date_format, target.labels[node.majority])
    if target.size <= formulas.CLASSES_WRITTEN and not target.date_format:
        parts = [
            f'LEFT({name:$},20)&" "&ROUND({count},2)' for name, count in zip(paths.headers, line.counts, strict=True)
        ]
        counts = '&" · "&'.join(parts)
        sample = " · ".join(
            f"{label[:20]} {round(count, 2):g}" for label, count in zip(target.labels, node.counts, strict=True)
        )
    else:  # too many to list: the largest, of all
        largest = f"INDEX({line.counts[0]}:{line.counts[-1].local()},1,{line.majority})"
        counts, sample = f'ROUND({largest},2)&" / "&ROUND({line.rows},2)', ""
    sheet.formula(corner.moved(1), counts, look, sample=sample)
    text = say("tree.node", number=line.number) if node.children else say(f"stop.{node.stop}")
    sheet.link(corner.moved(2), text, line.working or rule or line.cell, f"{look} bottom underlined")


def _branches(sheet: Sheet, node: Node, corner: Cell, top: dict[Node, int]) -> None:
    """Lines run along the bottom of each box's first row."""
    stub, labels = corner.moved(right=1), corner.col + 2
    sheet.put(stub, None, "across")
    sheet.widths[stub.col] = 2
    rows = {top[child]: child.path[-1] for child in node.children}
    for row in range(min(rows), max(rows) + 1):
        branch = rows.get(row)
        text = f"{SIGNS[branch.operator]} " * (branch.operator != "=") + brief(branch.operand) if branch else None
        sheet.put(Cell(sheet.name, row, labels), text, "edge" + " across" * bool(branch) + " down" * (row > min(rows)))
