"""The Summary sheet, which opens first: the answer, the status, and what they rest on."""

from collections.abc import Mapping, Sequence

import numpy as np

from sheetgain.wording import brief, say
from sheetgain.workbook.grid import Cell, Chart, Formula, Series, Sheet, Span, quoted
from sheetgain.workbook.looks import DECIMALS, PERCENT
from sheetgain.workbook.node import Section
from sheetgain.workbook.page import Page
from sheetgain.workbook.provenance import write_provenance
from sheetgain.workbook.ranking import Ranking
from sheetgain.workbook.settings import unit

CHARTED = 30


def write_summary(page: Page, root: Section, notes: Sequence[str], accuracies: Mapping[str, Cell]) -> Cell:
    """Returns the status cell."""
    sheet, result, ledger = page.sheet.book.sheet("summary"), page.result, page.ledger
    criterion, ranking = result.splitter.criterion, root.ranking
    shown = [q for q in ranking.scores if q not in ("conditional_entropy", "degrees_of_freedom")]
    last = len(shown) + 10
    sheet.widths |= {0: 16, 1: 16}
    sheet.line(
        say("summary.title", quantity=say(f"quantity.{criterion}"), target=brief(result.dataset.target.name)), "title"
    )
    longest = max((part.split.feature.name for part in root.worked), key=len)
    sheet.put(0, say("summary.first_split" if result.options.tree else "ranking.winner"), "name")
    winner = sheet.merged(1, 3, Formula(f"{ranking.winner}"), "prose large", brief(longest, 100))
    sheet.formula(4, f"{ranking.tie}", "written")
    sheet.row += 1
    sheet.formula(4, ledger.wording("advice"), "written")
    status = ledger.show_status(sheet, 3)
    sheet.put(0, say(f"summary.{page.style.impurity}"), "name")
    ledger.copy(sheet.formula(1, f"{root.place.impurity}", "prose", DECIMALS), root.place.impurity)
    if not page.style.gini:
        sheet.formula(2, unit(), "note")
    sheet.row += 1
    for key, cell in accuracies.items():
        sheet.put(0, say(key), "name")
        ledger.copy(sheet.formula(1, f"{cell}", "prose", PERCENT), cell)
        sheet.row += 1
    sheet.row += 1

    top = sheet.row
    names, scores = write_sorted(sheet, ranking, len(root.worked), shown, longest)
    _beside(sheet, page, root, top, 3 + len(shown))
    worked = {part.split: (i, part) for i, part in enumerate(root.worked)}
    order = [result.root.splits[i] for i in result.root.order if result.root.splits[i] in worked]
    for position, (i, part) in enumerate(map(worked.__getitem__, order)):
        ledger.copy(names.first.moved(position), ranking.names.first.moved(i))
        for quantity, column in scores.items():
            ledger.copy(column.first.moved(position), part.cells[quantity])
    if result.root.best:
        ledger.copy(winner, names.first)
    values = np.nan_to_num([split.scores.of(criterion) for split in order[:CHARTED]]).tolist()
    labels = [split.feature.name for split in order[:CHARTED]]
    chart = ranking_chart(sheet, names, scores[criterion], labels, values, criterion)
    sheet.row = max(sheet.row, top + chart.rows)

    write_provenance(sheet, result, notes, last)
    return status


def write_sorted(
    sheet: Sheet, ranking: Ranking, count: int, quantities: Sequence[str], longest: str, *, slots: bool = False
) -> tuple[Span, dict[str, Span]]:
    """The ranking, best first, whatever the data. Returns the columns of the names and of each quantity."""
    titles = [say(f"quantity.{quantity}") for quantity in quantities]
    sheet.headers([say("ranking.rank"), say("word.feature_header"), *titles, say("summary.remark")])
    first = sheet.cell(0)
    for position in range(1, count + 1):
        rank = sheet.cell(0)
        tied = f"COUNTIF({ranking.ranks:$},{rank})>1"
        remark = f'IF({tied},{quoted(say("summary.tie"))},"")'
        if ranking.eligible:
            barred = f"{ranking.at(ranking.eligible, position)}={quoted(say('word.no'))}"
            remark = f"IF({barred},{quoted(say('summary.cannot_win'))},{remark})"
        cells = [
            (ranking.at(ranking.ranks, position), "verdict", "", ""),
            (ranking.at(ranking.names, position), "label", "", longest),
        ]
        cells += [(ranking.at(ranking.scores[quantity], position), "cell", DECIMALS, "") for quantity in quantities]
        cells.append((remark, "verdict", "", say("summary.cannot_win") * bool(ranking.eligible)))
        for col, (formula, look, number, sample) in enumerate(cells):
            formula = f'IF({position}>COUNT({ranking.order:$}),"",{formula})' if slots else formula
            sheet.formula(col, formula, look + " result" * (position == 1), number, sample)
        sheet.row += 1
    columns = [
        Span(first.moved(0, col), first.moved(min(count, CHARTED) - 1, col)) for col in range(1, len(titles) + 2)
    ]
    return columns[0], dict(zip(quantities, columns[1:], strict=True))


def ranking_chart(
    sheet: Sheet, names: Span, scores: Span, shown: Sequence[str], values: Sequence[float], quantity: str
) -> Chart:
    """A bar chart to the right of the sorted ranking."""
    right = max(col for row, col in sheet.entries if row == names.first.row)
    at = Cell(sheet.name, names.first.row - 1, right + 1)
    chart = Chart(
        "bar", at, say(f"quantity.{quantity}"), [Series(names, scores, shown, values)], max(10, len(shown) + 4)
    )
    sheet.charts.append(chart)
    return chart


def _beside(sheet: Sheet, page: Page, root: Section, top: int, col: int) -> None:
    """More columns of the ranking: the cut of a number, and whether a feature is kept."""
    result, ranking, settings = page.result, root.ranking, page.counter.settings.options
    positions = range(1, len(root.worked) + 1)
    if root.cuts:
        sheet.put(Cell(sheet.name, top, col), say("candidates.cut"), "header")
        sample = page.sheet.entries[root.cuts.first[1:]].sample
        for position in positions:
            at, look = Cell(sheet.name, top + position, col), "cell" + " result" * (position == 1)
            sheet.formula(at, ranking.at(root.cuts, position), look, sample=sample)
        col += 1
    if result.options.selects:
        sheet.put(Cell(sheet.name, top, col), say("summary.selection"), "header")
        kept, dropped = say("summary.kept"), say("summary.dropped")
        for position in positions:
            tests = [f"{ranking.at(ranking.scores[result.improvement], position)}>={settings['threshold']:$}-Tolerance"]
            tests += [f"{position}<={settings['top']:$}"] if "top" in settings else []
            formula = f"IF(AND({','.join(tests)}),{quoted(kept)},{quoted(dropped)})"
            cell = sheet.formula(Cell(sheet.name, top + position, col), formula, "verdict", sample=dropped)
            if len(root.worked) == len(result.root.splits):
                name = result.root.splits[result.root.order[position - 1]].feature.name
                page.ledger.note(None, kept if name in result.kept else dropped, cell)
        sheet.highlights.append((Span(Cell(sheet.name, top + 1, col), cell), "verdict"))
