"""The Nodes sheet: a tree as a table, level by level. Its cells hold every path that the working counts by."""

from dataclasses import dataclass, replace

import numpy as np

from sheetgain.analysis.model import Node
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.grid import Cell, Span, span
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.page import Page, class_labels, path_text, title_of
from sheetgain.workbook.scopes import Scope, both


@dataclass
class NodeLine:
    number: int
    cell: Cell  # of the number
    parent: "NodeLine | None"
    operand: Cell
    counts: list[Cell]
    rows: Cell
    majority: Cell  # the class's place, from 1
    label: Cell
    feature: Cell
    path: Cell
    scope: Scope = ()
    working: Cell | None = None
    gain: str = ""  # a formula for the winner's gain


class Paths:
    def __init__(self, page: Page) -> None:
        self.page = page = replace(page, sheet=page.sheet.book.sheet("nodes"))
        sheet, result = page.sheet, page.result
        root = result.root
        sheet.line(say("nodes.title"), "title")
        sheet.line(say("nodes.about"))
        self.shares_missing = any(n.path and result.splitter.sets_aside(n.path[-1].column) for n in root.levels())
        self.shares_missing &= page.counter.data is not None
        before = [say(f"nodes.{key}") for key in ("node", "parent", "feature", "branch")]
        after = [say("block.rows"), *(say(f"nodes.{key}") for key in ("place", "majority", "splits_on", "path"))]
        classes = class_labels(result)
        self.headers = [
            sheet.put(len(before) + c, v.value, "header", v.number, v.sample) for c, v in enumerate(classes)
        ]
        if self.shares_missing:
            after += [say("nodes.known", label=brief(label.sample, 20)) for label in classes]
            after += [say("block.known"), say("nodes.portion")]
        for col, text in enumerate(after, len(before) + len(classes)):
            self.last_header = sheet.put(col, text, "header")
        sheet.headers(before)
        sheet.frozen = (sheet.row, 1)
        self.top = sheet.cell(0)

        self.lines: dict[Node, NodeLine] = {}
        for node in root.levels():
            self.lines[node] = self._reserve(len(self.lines) + 1)
        self.lines[root].scope = page.counter.everything
        self._fill(root, self._count(root, page.counter.everything))
        for node in root.levels():
            if node.children:
                self._branch(node)
        first = self.lines[root].counts[0]
        counts = Span(first, first.moved(len(self.lines) - 1, len(classes) - 1))
        page.ledger.counts(say("sheet.nodes"), counts, np.array([node.counts for node in self.lines]))
        sheet.row += len(self.lines)

    def column(self, cell: Cell) -> Span:
        """The whole column that a cell is in."""
        return Span(self.top._replace(col=cell.col), self.top.moved(len(self.lines) - 1)._replace(col=cell.col))

    def add_column(self, title: str) -> Cell:
        self.last_header = self.page.sheet.put(self.last_header.moved(right=1), title, "header")
        return self.last_header

    def _reserve(self, number: int) -> NodeLine:
        cell = self.top.moved(number - 1)
        counts = [header._replace(row=cell.row) for header in self.headers]
        rows, majority, label, feature, path = (counts[-1].moved(right=i) for i in range(1, 6))
        return NodeLine(number, cell, None, cell.moved(right=3), counts, rows, majority, label, feature, path)

    def _count(self, node: Node, scope: Scope) -> list[str]:
        return self.page.counter.counts(scope, self.headers, title_of(*node.name), node.counts)

    def _branch(self, node: Node) -> None:
        page, sheet, parent = self.page, self.page.sheet, self.lines[node]
        parent.scope = page.counter.compact(parent.scope, say("data.node_weight", number=parent.number))
        feature = node.children[0].path[-1].column
        lines = [self.lines[child] for child in node.children]
        known = [line.path.moved(right=len(self.headers) + 1) for line in lines]
        for i, (child, line) in enumerate(zip(node.children, lines, strict=True)):
            line.parent = parent
            label = page.label(child.path[-1])
            sheet.put(line.operand, label.value, "label", label.number, label.sample)
            sheet.put(line.operand.moved(right=-1), feature.name, "label")
            step = page.passing(child.path[-1], line.operand, "$")
            if self.shares_missing and page.result.splitter.sets_aside(feature):
                texts = self._count(child, both(parent.scope, step))
                cells = [sheet.formula(line.path.moved(right=c), t, "cell", DECIMALS) for c, t in enumerate(texts, 1)]
                sheet.formula(known[i], f"SUM({span(cells)})", "cell", DECIMALS)
                if page.result.options.missing == "scale":
                    formula = formulas.share(known[i], f"SUM({span(known):$})")
                else:
                    formula = f"IF({formulas.first_largest(known, page.style.whole_numbers)}={i + 1},1,0)"
                portion = sheet.formula(known[i].moved(right=1), formula, "cell", DECIMALS)
                step = page.counter.or_missing(step, feature, portion)
            line.scope = both(parent.scope, step, tighter=True)
            self._fill(child, self._count(child, line.scope))

    def _fill(self, node: Node, counts: list[str]) -> None:
        page, sheet, line = self.page, self.page.sheet, self.lines[node]
        target, number = page.result.dataset.target, page.style.count_format
        sheet.put(line.cell, line.number, "verdict")
        sheet.put(line.cell.moved(right=1), line.parent.number if line.parent else None, "verdict")
        for cell, text in zip(line.counts, counts, strict=True):
            sheet.formula(cell, text, "cell", number)
        sheet.formula(line.rows, f"SUM({span(line.counts)})", "cell", number)
        majority = formulas.first_largest(line.counts, page.style.whole_numbers)
        sheet.formula(
            line.majority, f"IF({line.rows}>0,{majority},{line.parent.majority if line.parent else 1})", "verdict"
        )
        page.ledger.note(None, node.majority + 1, line.majority)
        label = formulas.nth(span(self.headers), line.majority)
        sheet.formula(line.label, label, "label", target.date_format, target.labels[node.majority])
        sheet.put(line.feature, node.children[0].path[-1].column.name if node.children else None, "label")
        sheet.put(line.path, brief(path_text(node.path), 2000), "label")
        sheet.widths[line.path.col] = 60
