"""Symmetric uncertainty between the leading features: a heat map, and a block for each pair."""

from collections.abc import Sequence
from dataclasses import replace

from sheetgain.analysis.model import Figure, Split
from sheetgain.analysis.screening import Pair
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.block import Block, Label, Style
from sheetgain.workbook.grid import Cell, Formula, Sheet, Span
from sheetgain.workbook.page import Page
from sheetgain.workbook.scopes import both


def write_redundancy(page: Page, pairs: Sequence[Pair]) -> None:
    sheet = page.sheet.book.sheet("redundancy")
    page.ledger.head(sheet, say("redundancy.title"))
    sheet.line(say("redundancy.about"))
    splits = list(dict.fromkeys(split for pair in pairs for split in (pair.first, pair.second)))
    sheet.headers([None, *(split.feature.name for split in splits)])
    corner = sheet.cell(1)
    for i, split in enumerate(splits):
        sheet.put(0, split.feature.name, "label bold")
        sheet.put(i + 1, "–", "verdict")
        sheet.row += 1
    sheet.highlights.append((Span(corner, corner.moved(len(splits) - 1, len(splits) - 1)), "heat"))
    page.ledger.partial |= any(split.searched for split in splits)  # the pairs are counted at today's best cuts
    for pair in pairs:
        cell = _write_pair(page, sheet, pair)
        i, j = splits.index(pair.first), splits.index(pair.second)
        for at in (corner.moved(i, j), corner.moved(j, i)):
            page.ledger.copy(sheet.formula(at, f"{cell}", "verdict", "0.000"), cell)


def _write_pair(page: Page, sheet: Sheet, pair: Pair) -> Cell:
    """The usual block, with the second feature's branches in the place of the classes."""
    first, second = (brief(split.feature.name) for split in (pair.first, pair.second))
    sheet.heading(f"{first} × {second}")
    counter, weighted = page.counter, page.result.dataset.weight is not None
    style = Style(ratio=True, weighted=weighted, whole_numbers=not (pair.counts % 1).any())
    block = Block(sheet, style, _labels(page, pair.second), page.ledger)
    block.header(Label(pair.first.feature.name))
    columns = [
        page.passing(branch, cell, "row") for branch, cell in zip(pair.second.branches, block.headers, strict=True)
    ]
    whole = block.total_rows(len(pair.counts))
    lines = []
    for branch, label, python in zip(pair.first.branches, _labels(page, pair.first), pair.counts, strict=True):
        scope = both(counter.everything, page.passing(branch, sheet.cell(0)))
        counts = [Formula(text) for text in counter.table(scope, columns, f"{branch} × {second}", python)]
        lines.append(block.line(label, counts, whole))
    total = block.total(lines)
    entropy = replace(page.result.splitter.conventions, smoothing=0.0).entropy
    for line, python in zip(lines, entropy(pair.counts).tolist(), strict=True):
        page.ledger.check(sheet, line.impurity, python, "entropy")
    page.ledger.counts(f"{first} × {second}", Span(lines[0].counts[0], lines[-1].counts[-1]), pair.counts)

    own = block.step(f"H({second})", formulas.entropy_of([(count, total.rows) for count in total.counts]))
    other = block.split_info(f"H({first})", lines, total)
    gain = block.decrease(
        say("redundancy.mutual"), own, block.remainder(f"H({second} | {first})", lines, total), last=False
    )
    cell = block.step(
        say("quantity.symmetric_uncertainty"), formulas.symmetric_uncertainty(gain, own, other), last=True
    )
    name = Figure((), pair.first.feature.name, pair.second.feature.name, "symmetric_uncertainty")
    page.ledger.check(sheet, cell, pair.symmetric_uncertainty, name.quantity, name)
    return cell


def _labels(page: Page, split: Split) -> list[Label]:
    labels = map(page.label, split.branches)
    return [label._replace(sample=label.sample or str(label.value)) for label in labels]
