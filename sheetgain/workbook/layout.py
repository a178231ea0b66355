"""Laying a whole analysis out, in as much detail as a workbook can hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sheetgain.analysis.model import Node
from sheetgain.analysis.result import Result
from sheetgain.analysis.splitter import ALL_CANDIDATES
from sheetgain.errors import InputError
from sheetgain.reading.dataset import Column
from sheetgain.reading.limits import LEADING
from sheetgain.wording import listed, say
from sheetgain.workbook.block import Style
from sheetgain.workbook.counting import BareCounter, Counter, LineCounter, RowCounter
from sheetgain.workbook.data import TooManyRows
from sheetgain.workbook.drawing import write_drawing
from sheetgain.workbook.grid import MOST_FORMULAS, Book, Cell, Span, TooBig
from sheetgain.workbook.ledger import Ledger
from sheetgain.workbook.node import write_node
from sheetgain.workbook.overview import write_all_features
from sheetgain.workbook.page import Page
from sheetgain.workbook.paths import Paths
from sheetgain.workbook.predict import write_predict
from sheetgain.workbook.redundancy import write_redundancy
from sheetgain.workbook.rules import write_rules
from sheetgain.workbook.segments import write_segments
from sheetgain.workbook.settings import write_settings
from sheetgain.workbook.subtrees import worked_nodes, write_tree
from sheetgain.workbook.summary import write_summary

# Up to this many, every feature is worked. Past it, the leading ones are.
ALL_FEATURES = 100


@dataclass(frozen=True)
class Detail:
    features: int
    root_candidates: int = ALL_CANDIDATES
    candidates: int = ALL_CANDIDATES  # below the root, and in segments
    branches: int = 2000  # a feature with more is left to Python
    compared: int = ALL_FEATURES  # the features that are worked in each segment
    bare: bool = False  # whether count tables take the place of the data
    handout: bool = False


@dataclass
class Layout:
    """A workbook in memory, and where everything in it is."""

    page: Page
    notes: list[str]
    status: Cell
    predict: dict[str, object]
    paths: dict[Node, Cell]  # where the working states the path of each node below the root

    @property
    def book(self) -> Book:
        return self.page.sheet.book


# Writes more below the working, before the checks are closed.
Addition = Callable[[Page], None]


def lay_out(
    result: Result, addition: Addition | None = None, needed: tuple[Column, ...] = (), *, handout: bool = False
) -> Layout:
    """`needed` are features that the addition counts, whatever their rank."""
    for bare in (False, True):
        per_row = False
        for detail in _details(result):
            book = Book()
            try:
                return _lay_out(book, result, replace(detail, bare=bare, handout=handout), addition, needed)
            except TooBig as error:
                per_row = isinstance(error, TooManyRows) or any(c.pattern for s in book.sheets.values() for c in s.bulk)
                if isinstance(error, TooManyRows):
                    break
        if not per_row:
            break
    splits = sum(bool(node.children) for node in result.root.levels())
    raise InputError(say("error.tree_budget" if splits else "error.budget", limit=MOST_FORMULAS, splits=splits))


def _details(result: Result) -> Iterator[Detail]:
    """From the fullest down, passing over those that plainly cannot fit."""
    count, options = len(result.splitter.features), result.options
    leading = count if count <= ALL_FEATURES else max(LEADING, min(options.top or 0, ALL_FEATURES))
    features = count if options.tree else leading
    details = [Detail(features, candidates=most) for most in (ALL_CANDIDATES, 10, 3, 0)]
    details = details[2:] if result.segments else details if options.tree else details[:1]
    if options.tree:
        details.append(Detail(features, 10, 0))
        details += [Detail(features, 10, 0, compared=most) for most in (LEADING, 10, 5) if result.segments]
    else:
        details += [Detail(min(features, most), ALL_CANDIDATES, 0, 2 * most**2 // 5) for most in (50, 20, 10)]
        details.append(Detail(min(features, 5), 10, 0, 20))
    classes = result.dataset.target.size
    for detail in details:
        least = 0
        for node in worked_nodes(result):
            for split in (node.splits[i] for i in node.order[: detail.features]):
                lines = len(split.branches) * (options.tree or len(split.branches) <= detail.branches)
                listed = len(split.candidates.values) if split.candidates else 0
                listed = min(listed, detail.candidates if node.path else detail.root_candidates)
                least += lines * (3 * classes + 5) + listed * (2 * classes + 7) + classes + 12
        if least <= MOST_FORMULAS:
            yield replace(detail, compared=min(detail.compared, leading))


def _open_page(book: Book, result: Result, features: list[Column], *, bare: bool = False) -> Page:
    """The Working sheet with its title and settings, and the Data sheet with the features."""
    options, dataset = result.options, result.dataset
    sheet, ledger = book.sheet("working"), Ledger(book)
    ledger.head(sheet, say("block.title"))
    sheet.narrowest = max(sheet.narrowest, len(f"{result.root.rows:.0f}") + (2 if result.root.rows % 1 == 0 else 6))
    sheet.row += 1
    settings = write_settings(sheet, ledger, result, features, counts_follow=not bare)
    counter: Counter
    if bare:
        counter = BareCounter(result, settings, ledger)
    else:
        counter = (LineCounter if dataset.tallies else RowCounter)(result, settings, ledger, features)
    tables = [split.counts for node in result.root.levels() for split in node.splits]
    style = Style(
        gini=options.gini,
        ratio=options.ratio,
        smoothed=options.smoothing is not None,
        weighted=bool(dataset.weight or options.class_weight),
        whole_numbers=not any((table % 1).any() for table in tables + [node.counts for node in result.root.levels()]),
        answers=options.answers,
    )
    return Page(sheet, result, counter, style, result.quantities, ALL_CANDIDATES)


def _close_page(page: Page) -> None:
    page.ledger.close({"e": "EXP(1)"}.get(page.result.options.base, page.result.options.base))
    if page.style.answers:
        column = page.block().answer_col + 1
        page.sheet.highlights.append((Span(Cell(page.sheet.name, 0, column), page.sheet.cell(column)), "verdict"))


def _lay_out(
    book: Book, result: Result, detail: Detail, addition: Addition | None, needed: tuple[Column, ...]
) -> Layout:
    root, everyone = result.root, result.splitter.features
    ranked = [root.splits[i] for i in root.order]
    leading = [split.feature for split in ranked[: detail.features]]
    paired = [split.feature for pair in result.pairs for split in (pair.first, pair.second)]
    chosen = {*leading, *needed, *paired, *everyone[: result.dataset.uneven]}  # then the first has the class totals
    unworked = [s.feature for s in ranked if len(s.branches) > detail.branches and s.feature in chosen - set(needed)]
    unworked = [] if result.options.tree else unworked
    features = [feature for feature in everyone if feature in chosen and feature not in unworked]
    no_totals = not features or (result.dataset.uneven and everyone[0] in unworked)
    if result.dataset.tallies and no_totals and not detail.bare:
        raise TooManyRows

    page = _open_page(book, result, features, bare=detail.bare)
    page = replace(page, candidates=detail.root_candidates, style=replace(page.style, handout=detail.handout))
    below = replace(page, candidates=0 if detail.handout else detail.candidates)
    notes = list(result.notes)
    accuracies: dict[str, Cell] = {}
    predict: dict[str, object] = {}
    asked: dict[Node, Cell] = {}
    if result.options.tree:
        paths = Paths(page)
        section, asked = write_tree(page, below, paths)
        rules, accuracies = write_rules(book.sheet("rules"), paths)
        write_drawing(book.sheet("tree"), paths, rules)
        predict = write_predict(book.sheet("predict"), paths)
        if any(node.children and not line.working for node, line in paths.lines.items()):
            page.ledger.partial = True
            notes.append(say("note.working_depth", levels=result.options.working_depth))
    else:
        section = write_node(page, root, page.counter.everything, chosen, unworked)
    if result.segments:
        compared = [feature for feature in leading if feature in features]
        write_segments(below, result.segments, section, compared[: detail.compared])
        if len(compared) > detail.compared:
            notes.append(say("note.compared", count=detail.compared))
    if result.pairs:
        write_redundancy(page, result.pairs)
    if addition:
        addition(page)

    if len(chosen) < len(everyone):
        write_all_features(book.sheet("features"), result)
        page.ledger.partial = True
        notes.append(say("note.leading", shown=len(chosen), total=len(everyone)))
    if unworked:
        notes.append(say("note.unworked", columns=listed(feature.name for feature in unworked)))
    if detail.bare or (result.dataset.tallies and not result.options.counts):
        notes.append(say("note.count_tables"))
    if result.options.tree and detail.candidates < ALL_CANDIDATES:
        notes.append(say("note.fewer_candidates", count=max(detail.candidates, 1)))
    page.counter.watch([section.place.rows, *(part.rows for part in section.worked if part.rows)])
    status = write_summary(page, section, notes, accuracies)
    _close_page(page)
    return Layout(page, notes, status, predict, asked)
