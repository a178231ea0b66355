"""One feature's working at one node: its counts, from the data, and every step to its score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sheetgain.analysis.model import Condition, Figure, Split
from sheetgain.measures import Array, divide
from sheetgain.reading.dataset import MISSING
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.block import Block, Label, Line
from sheetgain.workbook.candidates import CandidateTable
from sheetgain.workbook.grid import Cell, Formula, Span, Value, quoted, span
from sheetgain.workbook.ledger import IN_UNITS
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.page import Page, Place
from sheetgain.workbook.scopes import Scope, both

NEAREST_RIVALS = 5


@dataclass(frozen=True)
class Worked:
    """The cells of a feature's working that other parts refer to."""

    split: Split
    cells: dict[str, Cell]  # by quantity
    lines: Sequence[Line] = ()
    total: Line | None = None
    rows: Cell | None = None  # all that the block accounts for, the missing included
    best: tuple[Cell, int] | None = None  # the live number of the best candidate, and Python's


def counted(page: Page, block: Block, scope: Scope, title: str, python: Array) -> list[Value]:
    return [Formula(text) for text in page.counter.counts(scope, block.headers, title, python)]


def note_lines(
    page: Page,
    block: Block,
    title: str,
    names: Sequence[Figure],
    lines: Sequence[Line],
    python: Array,
    uncounted: Sequence[object] = (),
    whole: float | None = None,
    *,
    asked: bool = True,
) -> None:
    """Give the ledger each line's counts, rows, weight and impurity."""
    ledger, style = page.ledger, page.style
    cells = Span(lines[0].counts[0], lines[-1].counts[-1])
    built = ledger.counts(title, cells, python, uncounted if page.counter.data else ())
    impurities = getattr(page.result.splitter.conventions, style.impurity)(python).tolist()
    rows = python.sum(1)
    weights = divide(rows, whole or 0.0).tolist()
    for r, (name, line, counts) in enumerate(zip(names, lines, python.tolist(), strict=True)):
        for c, label in enumerate(page.result.dataset.target.labels):
            ledger.note(name._replace(quantity="count", label=label), counts[c], line.counts[c], built.moved(r, c))
        ledger.note(name._replace(quantity="rows"), float(rows[r]), line.rows)
        if whole is not None:
            ledger.note(name._replace(quantity="weight"), weights[r], line.weight)
        if (line.impurity.row, line.impurity.col) in page.sheet.entries:
            block.check(line.impurity, impurities[r], name._replace(quantity=style.impurity), asked=asked)


def write_feature(page: Page, place: Place, split: Split, *, best: bool = True) -> Worked:
    """Unless it is the feature's `best` split, its figures are named after its first branch."""
    sheet, feature, scores = page.sheet, split.feature, split.scores
    sheet.heading(brief(feature.name, 80))
    place = replace(place, scope=page.counter.about(place.scope, feature))
    name = Figure(place.name, feature.name, None if best else split.branches[0].branch, "")
    block = page.block()
    known, missing = _known_rows(page, block, place, split)
    unknown = missing if scores.conventions.scales else None
    known_share = known.weight if known and unknown else None
    parent, expected = (known.impurity, known.rows) if known else (place.impurity, place.rows)

    listed = split.candidates if page.candidates else None
    if listed:  # below the root there is no chart, so a shortlist can be shorter
        shortlist = place.name and len(listed.values) < listed.total
        listed = listed.thinned(min(page.candidates, NEAREST_RIVALS) if shortlist else page.candidates)
    if listed and page.style.handout and len(listed.values) < listed.total:
        listed = None  # a shortlist would give the best away
    table = listed and CandidateTable(page, place, split, listed)
    page.ledger.partial |= split.searched and not table
    if split.searched:
        sheet.line(say("block.best_cut" if split.threshold is not None else "block.best_value"))
    block.header(Label(feature.name))
    whole = block.total_rows(len(split.branches))
    split_whole = unknown and f"({whole}+{unknown.rows:$})"
    lines = []
    for side, (branch, python) in enumerate(zip(split.branches, split.counts, strict=True)):
        if table and side < 2:
            label, counts, look = table.label(side), table.counts(side), "cell"
        else:
            label = page.label(branch)
            scope = both(place.scope, page.passing(branch, sheet.cell(0)))
            counts = counted(page, block, scope, place.title(branch), python)
            look = "cell" if split.searched else "cell counted"
        lines.append(block.line(label, counts, whole, split_whole, look=look))
        if side < 2 and (split.searched or branch.compares):
            key = ("below", "above", "value", "rest")[side + 2 * (not branch.compares)]
            sheet.book.stand_ins[lines[-1].label] = say(f"candidates.{key}")
    total = block.total(lines, expected)
    names = [name._replace(branch=branch.branch) for branch in split.branches]
    title = place.title(feature.name)
    note_lines(page, block, title, names, lines, split.counts, (expected, total.rows), float(split.counts.sum()))
    if table:
        table.fill(parent, known_share, lines[2] if len(lines) > 2 else None, unknown, total.rows)

    cells: dict[str, Cell] = {}
    if split.threshold is not None and best:
        number = feature.date_format or "General"
        sample = feature.show(split.threshold)[:19]
        cells["threshold"] = block.step(say("step.threshold"), f"{lines[0].label}", number=number, sample=sample)
        block.check(cells["threshold"], split.threshold, name._replace(quantity="threshold"), number)
    for quantity in page.quantities:
        title = say(f"step.{quantity}", feature=brief(feature.name))
        last = quantity == page.quantities[-1]
        if quantity == page.style.remainder:
            cell = block.remainder(title, lines, total, last=last)
        elif quantity == page.style.decrease:
            cell = block.decrease(
                title, parent, cells[page.style.remainder], _share(block, name, split, known_share), last=last
            )
        elif quantity == "split_info":
            cell = block.split_info(title, lines, total, unknown)
        else:
            assert quantity == "gain_ratio"
            cell = block.gain_ratio(title, cells["gain"], cells["split_info"])
        block.check(cell, scores.of(quantity), name._replace(quantity=quantity))
        cells[quantity] = cell
    if known and page.result.dataset.tallies:
        all_rows = f"{known.rows}+{missing.rows}" if missing else f"{known.rows}"
        differs = f'IF(ABS({all_rows}-{place.rows:$})>Tolerance*{place.rows:$},{quoted(say("block.totals_differ"))},"")'
        sheet.formula(0, differs, "note aside")
        sheet.row += 1
    rows = known.rows.moved(2 * bool(missing)) if known else total.rows
    return Worked(split, cells, lines, total, rows, (table.best, listed.best + 1) if table and listed else None)


def _share(block: Block, name: Figure, split: Split, known_share: Cell | None) -> Cell | None:
    if not known_share:
        return None
    cell = block.step(say("step.known_share"), f"{known_share}")
    block.check(cell, split.scores.of("known_share"), name._replace(quantity="known_share"))
    return cell


def _known_rows(page: Page, block: Block, place: Place, split: Split) -> tuple[Line | None, Line | None]:
    """The lines of the known and the missing rows, where a feature does not share the node's own."""
    feature = split.feature
    aside = page.result.splitter.sets_aside(feature)
    if not aside and not page.result.dataset.tallies:
        return None, None
    block.header(Label(say("block.rows_of")))
    python = np.stack([split.counts.sum(0), split.scores.missing])[: 1 + aside]
    texts = [say("block.known"), say("block.missing")] if aside else [say("block.all_rows")]
    whole = block.total_rows(2) if aside else None
    lines = []
    for i, text in enumerate(texts):
        test = page.counter.passing(Condition(feature, "=" if i else "!=", MISSING))
        scope = both(place.scope, test) if aside else place.scope
        counts = counted(page, block, scope, place.title(feature.name, text), python[i])
        scaled = bool(i) and split.scores.conventions.scales
        lines.append(block.line(Label(text), counts, whole, splits=scaled, impure=not i))
    if aside:
        block.total(lines)
    names = [Figure(place.name, feature.name, f"({text})", "") for text in texts]
    note_lines(
        page,
        block,
        place.title(feature.name),
        names,
        lines,
        python,
        whole=float(python.sum()) if aside else None,
        asked=aside,
    )
    page.sheet.row += 1
    return lines[0], lines[1] if aside else None


def write_unworked(page: Page, split: Split, quantities: Sequence[str]) -> Worked:
    """A feature with too many values to show: Python's figures alone, following the log base."""
    page.sheet.heading(brief(split.feature.name, 80))
    page.sheet.line(say("block.unworked", count=len(split.branches)))
    page.ledger.partial = True
    block, cells = page.block(), {}
    for quantity in quantities:
        python = page.sheet.put(block.figure_col + 1, split.scores.of(quantity), "python", DECIMALS)
        title = say(f"step.{quantity}", feature=brief(split.feature.name))
        cells[quantity] = block.step(title, f"{python}{'/Rescale' * (quantity in IN_UNITS)}")
    return Worked(split, cells)


def write_chi_square(page: Page, name: Figure, worked: Worked) -> None:
    """The counts expected under independence, and the test that compares them with those observed."""
    sheet, total, scores, block = page.sheet, worked.total, worked.split.scores, page.block()
    assert total
    sheet.row += 1
    sheet.sections.append(sheet.row)
    labels = [brief(label, 20) for label in page.result.dataset.target.labels]
    headers = [say(key, label=label) for key in ("block.expected", "block.chi_term") for label in labels]
    sheet.headers([say("quantity.chi_square"), *headers])
    terms = []
    for line in worked.lines:
        shown = sheet.entries[line.label.row, 0]
        label = sheet.formula(0, f"{line.label}", "label", shown.number, shown.sample)
        sheet.book.stand_ins[label] = sheet.book.stand_ins.get(line.label, shown.sample)
        for c, (count, column) in enumerate(zip(line.counts, total.counts, strict=True), 1):
            formula = formulas.expected_count(f"{line.rows:col}", f"{column:row}", f"{total.rows:$}")
            expected = sheet.formula(c, formula, "cell", "0.00")
            terms.append(sheet.formula(c + len(labels), formulas.chi_square_term(count, expected), "cell", DECIMALS))
        sheet.row += 1
    cells = worked.cells
    cells["chi_square"] = block.step(say("step.chi_square"), f"SUM({span(terms)})", sample=f"{scores.chi_square:.4f}")
    freedom = formulas.degrees_of_freedom(span([line.rows for line in worked.lines]), span(total.counts))
    cells["degrees_of_freedom"] = block.step(say("step.degrees_of_freedom"), freedom, number="0")
    cells["p_value"] = block.step(
        say("step.p_value"), formulas.p_value(cells["chi_square"], cells["degrees_of_freedom"])
    )
    for quantity, number in (("chi_square", DECIMALS), ("degrees_of_freedom", "0"), ("p_value", DECIMALS)):
        block.check(cells[quantity], scores.of(quantity), name._replace(quantity=quantity), number)
