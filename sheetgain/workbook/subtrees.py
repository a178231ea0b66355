"""The working of a whole tree: a section for each split node, linked to its parent and children."""

from sheetgain import progress
from sheetgain.analysis.model import Node
from sheetgain.analysis.result import Result
from sheetgain.wording import brief, listed, say
from sheetgain.workbook.grid import Cell
from sheetgain.workbook.node import Section, write_node
from sheetgain.workbook.page import Page, path_text
from sheetgain.workbook.paths import Paths


def worked_nodes(result: Result) -> list[Node]:
    depth = result.options.working_depth or float("inf")
    return [n for n in result.root.descendants() if not n.path or (n.children and len(n.path) < depth)]


def write_tree(page: Page, below: Page, paths: Paths) -> tuple[Section, dict[Node, Cell]]:
    """`below` is the page as it is for nodes below the root. Returns the root's section, and each other's path cell."""
    sheet, nodes, linked = page.sheet, worked_nodes(page.result), not page.style.handout
    last = page.block().figure_col
    sections, stated, links = [], {}, []
    for done, node in enumerate(nodes):
        progress.report("progress.working", done / len(nodes))
        line = paths.lines[node]
        title = say("tree.heading", number=line.number, path=brief(path_text(node.path), 70))
        line.working = sheet.heading(title, "chapter")
        sheet.book.stand_ins[line.working] = say("exercise.node" if node.path else "exercise.root", number=done)
        if node.path:
            sheet.put(0, say("nodes.path"), "name")
            stated[node] = sheet.merged(1, last, brief("; ".join(node.name), 30_000))
            sheet.row += 1
        sheet.put(0, say("tree.open"), "name aside")
        sheet.merged(1, last, listed((split.feature.name for split in node.splits), 30), "prose aside")
        sheet.row += 1
        if linked and line.parent and line.parent.working:
            sheet.link(0, say("tree.parent", number=line.parent.number), line.parent.working)
            sheet.row += 1
        sections.append(write_node(below if node.path else page, node, line.scope, page.result.splitter.features))
        for part in sections[-1].worked:
            if part.split is node.best:
                line.gain = f"{part.cells[page.result.improvement]}"
        for child in node.children if linked else ():
            sheet.put(0, path_text(child.path[-1:]), "name")
            links.append((sheet.cell(1), child))
            sheet.row += 1
    for cell, child in links:
        line = paths.lines[child]
        text = (
            say("tree.node", number=line.number) if child.children else say("tree.leaf", why=say(f"stop.{child.stop}"))
        )
        sheet.link(cell, text, line.working or line.cell)
    return sections[0], stated
