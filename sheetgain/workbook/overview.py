"""The Features sheet: Python's ranking of every feature, where only the leading ones are worked."""

from sheetgain.analysis.result import Result
from sheetgain.wording import say
from sheetgain.workbook.grid import Sheet
from sheetgain.workbook.looks import DECIMALS


def write_all_features(sheet: Sheet, result: Result) -> None:
    sheet.line(say("features.title"), "title")
    sheet.line(say("features.about"))
    quantities = result.reported
    titles = [say("ranking.rank"), say("word.feature_header"), *(say(f"quantity.{q}") for q in quantities)]
    sheet.headers(titles + [say("summary.selection")] * result.options.selects)
    sheet.frozen = (sheet.row, 0)
    kept = set(result.kept)
    for i in result.root.order:
        split = result.root.splits[i]
        sheet.put(0, result.root.ranks[i], "python")
        sheet.put(1, split.feature.name, "label")
        for col, value in enumerate(map(split.scores.of, quantities), 2):
            sheet.put(col, value if value == value else say("word.undefined"), "python", DECIMALS)
        if result.options.selects:
            sheet.put(len(titles), say("summary.kept" if split.feature.name in kept else "summary.dropped"), "python")
        sheet.row += 1
