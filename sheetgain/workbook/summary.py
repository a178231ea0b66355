"""The Summary sheet, which opens first: the answer, the status, and what they rest on."""

from collections.abc import Mapping, Sequence

from sheetgain.analysis.grouping import Grouped
from sheetgain.analysis.result import Result
from sheetgain.options import flag
from sheetgain.reading.dataset import Column
from sheetgain.reading.numbers import show_number
from sheetgain.version import __version__
from sheetgain.wording import brief, catalogue, listed, say
from sheetgain.workbook.grid import Cell, Chart, Formula, Series, Sheet, Span, quoted
from sheetgain.workbook.looks import DECIMALS, PERCENT
from sheetgain.workbook.node import Section
from sheetgain.workbook.page import Page
from sheetgain.workbook.ranking import Ranking
from sheetgain.workbook.record import FORMAT
from sheetgain.workbook.settings import unit

CHARTED = 30
MOST_NOTES = 200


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
    sheet.merged(1, 3, Formula(f"{ranking.winner}"), "prose large", brief(longest, 100))
    sheet.formula(4, f"{ranking.tie}", "written")
    sheet.row += 1
    sheet.formula(4, ledger.wording("advice"), "written")
    status = ledger.show_status(sheet, 3)
    sheet.put(0, say(f"summary.{page.style.impurity}"), "name")
    sheet.formula(1, f"{root.place.impurity}", "prose", DECIMALS)
    if not page.style.gini:
        sheet.formula(2, unit(), "note")
    sheet.row += 1
    for key, cell in accuracies.items():
        sheet.put(0, say(key), "name")
        sheet.formula(1, f"{cell}", "prose", PERCENT)
        sheet.row += 1
    sheet.row += 1

    top = sheet.row
    names, scores = write_sorted(sheet, ranking, len(root.worked), shown, longest)
    _beside(sheet, page, root, top, 3 + len(shown))
    order = [result.root.splits[i] for i in result.root.order]
    order = [split for split in order if any(part.split is split for part in root.worked)][:CHARTED]
    values = [value if value == value else 0.0 for split in order for value in [split.scores.of(criterion)]]
    chart = ranking_chart(sheet, names, scores[criterion], [split.feature.name for split in order], values, criterion)
    sheet.row = max(sheet.row, top + chart.rows)

    _contents(sheet, last)
    for title, facts in (("source", _source(result)), ("conventions", _conventions(result))):
        sheet.heading(say(f"summary.{title}"))
        for name, text in facts:
            sheet.put(0, name, "name")
            sheet.merged(1, last, text)
            sheet.row += 1
    if notes:
        sheet.heading(say("summary.notes"))
    for note in [
        *notes[:MOST_NOTES],
        *[say("summary.more_notes", count=len(notes) - MOST_NOTES)] * (len(notes) > MOST_NOTES),
    ]:
        sheet.merged(0, last, f"• {note}")
        sheet.row += 1
    sheet.heading(say("summary.key"))
    for look in ("input", "cell", "python"):
        sheet.put(0, say(f"key.{look}"), f"{look} centred")
        sheet.merged(1, last, say(f"key.{look}_means"))
        sheet.row += 1
    sheet.put(0, "✓  ≠  ✗", "verdict")
    sheet.merged(1, last, say("key.verdicts"))
    sheet.row += 2
    sheet.line(say("summary.version", version=__version__, format=FORMAT))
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
    if any("threshold" in part.cells for part in root.worked):
        sheet.put(Cell(sheet.name, top, col), say("candidates.cut"), "header")
        # A date among plain numbers is spelt out, since a cell has one number format whichever feature it shows.
        cuts = [_cut(part.cells.get("threshold"), part.split.feature) for part in root.worked]
        sample = max((part.split.feature.show(part.split.threshold or 0)[:12] for part in root.worked), key=len)
        listing = page.sheet.cell(1)._replace(row=ranking.order.first.row, col=ranking.order.first.col + 1)
        page.sheet.put(listing.moved(-1), say("candidates.cut"), "header aside")
        for i, cut in enumerate(cuts):
            page.sheet.formula(listing.moved(i), cut, "cell aside", sample=sample)
        for position in positions:
            formula = ranking.at(Span(listing, listing.moved(len(cuts) - 1)), position)
            sheet.formula(
                Cell(sheet.name, top + position, col), formula, "cell" + " result" * (position == 1), sample=sample
            )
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


def _cut(cell: Cell | None, feature: Column) -> str:
    if cell and feature.date_format and feature.numbers is not None and feature.numbers[-1] > 60:
        return f'YEAR({cell})&"-"&RIGHT("0"&MONTH({cell}),2)&"-"&RIGHT("0"&DAY({cell}),2)'
    return f"{cell}" if cell else '""'


def _contents(sheet: Sheet, last: int) -> None:
    sheet.heading(say("summary.contents"))
    for key in (key.removeprefix("sheet.") for key in catalogue("en") if key.startswith("sheet.")):
        if key in sheet.book.sheets and key != "summary":
            other = sheet.book.sheets[key].name
            sheet.link(0, other, Cell(other, 0, 0))
            sheet.merged(1, last, say(f"contents.{key}"))
            sheet.row += 1


def _source(result: Result) -> list[tuple[str, str]]:
    dataset = result.dataset
    origin = dataset.origin
    kinds: dict[str, list[str]] = {}
    for feature in result.splitter.features:
        kinds.setdefault(kind_of(feature), []).append(feature.name)
    facts = [("source.file", origin.name), ("source.sheet", origin.sheet), ("source.range", origin.range)]
    facts += [("source.sha256", origin.sha256), ("block.rows", show_number(dataset.size))]
    facts += [("word.class", f"{brief(dataset.target.name)}: {listed(dataset.target.labels)}")]
    facts += [(f"kind.{kind}", listed(names, 100)) for kind, names in kinds.items()]
    facts += [("source.weight", dataset.weight.name if dataset.weight else "")]
    return [(say(key), text) for key, text in facts if text]


def kind_of(feature: Column) -> str:
    if isinstance(feature, Grouped) and feature.edges:
        return "binned"
    return "categorical" if feature.numbers is None else "date" if feature.date_format else "numeric"


def _conventions(result: Result) -> list[tuple[str, str]]:
    options, features = result.options, result.splitter.features
    facts = [("method", f"{options.method}: {say(f'method.{options.method}')}"), ("ties", say("convention.ties_are"))]
    if not options.gini:
        facts.append(("logs", say("convention.logs_are")))
    if any(feature.numbers is not None for feature in features):
        facts.append(("cuts", say("convention.cuts_by_gini" if options.gini else "convention.cuts_by_gain")))
    if any(feature.has_missing for feature in features):
        facts.append(("missing", say(f"convention.missing_{options.missing}")))
    if options.smoothing is not None:
        facts.append(("smoothing", say("convention.smoothing_is")))
    if options.tree:
        names = ("max_depth", "min_samples_split", "min_samples_leaf", "min_gain")
        limits = [f"{flag(name)} {value:g}" for name in names if (value := getattr(options, name)) is not None]
        facts.append(("growth", " ".join([say("convention.growth_is"), *limits])))
    return [(say(f"convention.{key}"), text) for key, text in facts]


def write_all_features(sheet: Sheet, result: Result) -> None:
    """Python's ranking of every feature, where only the leading ones are worked."""
    sheet.line(say("features.title"), "title")
    sheet.line(say("features.about"))
    quantities = [*result.quantities, *["chi_square", "p_value"] * result.options.chi_square]
    titles = [say("ranking.rank"), say("word.feature_header"), *(say(f"quantity.{q}") for q in quantities)]
    sheet.headers(titles + [say("summary.selection")] * result.options.selects)
    sheet.frozen = (sheet.row, 0)
    kept = set(result.kept)
    for i in result.root.order:
        split = result.root.splits[i]
        sheet.put(0, result.root.ranks[i], "python centred")
        sheet.put(1, split.feature.name, "label")
        for col, value in enumerate(map(split.scores.of, quantities), 2):
            sheet.put(col, value if value == value else say("word.undefined"), "python", DECIMALS)
        if result.options.selects:
            sheet.put(
                len(titles), say("summary.kept" if split.feature.name in kept else "summary.dropped"), "python centred"
            )
        sheet.row += 1
