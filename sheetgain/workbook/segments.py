"""Gains per period, segment or fold: a table and chart, and behind them each segment's working."""

from collections.abc import Sequence
from dataclasses import replace

from sheetgain.analysis.screening import Segments
from sheetgain.reading.dataset import Column
from sheetgain.wording import brief, say
from sheetgain.workbook.grid import Cell, Chart, Series, Span, quoted, span
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.node import Section, write_node, write_path
from sheetgain.workbook.page import Page

CHARTED, CHART_ROWS = 8, 16


def write_segments(page: Page, segments: Segments, root: Section, features: Sequence[Column]) -> None:
    """`features` are best first."""
    book, result, quantity = page.sheet.book, page.result, page.result.improvement
    working = replace(page, sheet=book.sheet("segment_working"), style=replace(page.style, answers=False))
    page.ledger.head(working.sheet, say("segments.working", column=brief(segments.column.name)))
    sections, headings = [], []
    for title, node in segments.nodes.items():
        headings.append(working.sheet.heading(f"{brief(segments.column.name)}: {brief(title)}", "chapter"))
        sections.append(write_node(working, node, write_path(working, node.path), features))

    sheet = book.sheet("segments")
    page.ledger.head(
        sheet,
        say("segments.title", quantity=say(f"quantity.{quantity}"), column=brief(segments.column.name)),
        frozen_columns=1,
    )
    chart = sheet.cell(0, 1)
    sheet.row += CHART_ROWS + 1

    def places(section: Section) -> list[int]:
        order = [part.split.feature for part in section.worked]
        return [order.index(feature) for feature in features]

    def table(title: str, lines: Sequence[Sequence[str]], look: str, number: str = "") -> list[list[Cell]]:
        sheet.heading(title)
        sheet.headers([segments.column.name, *(feature.name for feature in features)])
        cells = []
        for name, heading, line in zip(segments.nodes, headings, lines, strict=True):
            sheet.put(0, name, "label")
            cells.append([sheet.formula(c, text, look, number) for c, text in enumerate(line, 1)])
            sheet.link(len(line) + 1, say("sheet.working"), heading, "verdict underlined")
            sheet.row += 1
        return cells

    def footer(key: str, texts: Sequence[str], look: str, number: str = "") -> list[Cell]:
        sheet.put(0, say(key), "label total")
        cells = [sheet.formula(c, text, f"{look} total", number) for c, text in enumerate(texts, 1)]
        sheet.row += 1
        return cells

    lines = [[f"{section.worked[i].cells[quantity]}" for i in places(section)] for section in sections]
    gains = table(say(f"quantity.{quantity}"), lines, "cell", DECIMALS)
    for cells, originals in zip(gains, lines, strict=True):
        for cell, original in zip(cells, originals, strict=True):
            page.ledger.copy(cell, original)
    whole = footer("block.all_rows", [f"{root.worked[i].cells[quantity]}" for i in places(root)], "cell", DECIMALS)

    share, fell = page.counter.settings.options["max_fall"], say("segments.fell")
    before = [gains[0], *gains[:-1]] if segments.ordered else [whole] * len(gains)
    lines = [
        [f'IF({now}<{then}*(1-{share:$})-Tolerance,{quoted(fell)},"")' for now, then in zip(line, earlier, strict=True)]
        for line, earlier in zip(gains, before, strict=True)
    ]
    flags = table(say("segments.falls_ordered" if segments.ordered else "segments.falls"), lines, "verdict")
    sheet.highlights.append((Span(flags[0][0], flags[-1][-1]), "verdict"))
    columns = [result.splitter.features.index(feature) for feature in features]
    for cells, falls in zip(flags, segments.falls[:, columns], strict=True):
        for cell, flagged in zip(cells, falls, strict=True):
            page.ledger.note(None, fell * bool(flagged), cell)

    lines = [[f"{section.ranking.ranks.first.moved(i)}" for i in places(section)] for section in sections]
    ranks = [
        span(column)
        for column in zip(*table(say("segments.ranks", count=len(features)), lines, "verdict"), strict=True)
    ]
    footer("segments.best_rank", [f"MIN({column})" for column in ranks], "verdict")
    footer("segments.worst_rank", [f"MAX({column})" for column in ranks], "verdict")

    titles = Span(gains[0][0].moved(right=-1), gains[-1][0]._replace(col=0))
    series = [
        Series(
            titles,
            span(cells),
            list(segments.nodes),
            segments.gains[:, column].tolist(),
            cells[0].moved(-1),
            feature.name,
        )
        for feature, column, cells in zip(features[:CHARTED], columns, zip(*gains, strict=True), strict=False)
    ]
    sheet.charts.append(Chart("line", chart, say(f"quantity.{quantity}"), series, CHART_ROWS))
