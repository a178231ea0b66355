"""One node's working, in the order of the hand calculation: the classes, each feature, the choice."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from sheetgain import measures
from sheetgain.analysis.model import Figure, Node, Path
from sheetgain.reading.dataset import Column
from sheetgain.reading.dates import EARLIEST
from sheetgain.wording import brief, say
from sheetgain.workbook import formulas
from sheetgain.workbook.block import Label
from sheetgain.workbook.features import Worked, counted, note_lines, write_chi_square, write_feature, write_unworked
from sheetgain.workbook.grid import Sheet, Span, quoted, span
from sheetgain.workbook.ledger import REBUILD
from sheetgain.workbook.looks import DECIMALS
from sheetgain.workbook.page import Page, Place, path_text, title_of
from sheetgain.workbook.ranking import Entrant, Ranking, write_ranking
from sheetgain.workbook.scopes import Scope, both

CHI_SQUARE = ["chi_square", "degrees_of_freedom", "p_value"]


@dataclass(frozen=True)
class Section:
    place: Place
    worked: list[Worked]
    ranking: Ranking
    cuts: Span | None  # beside the ranking, if any feature has one


def write_path(page: Page, path: Path) -> Scope:
    """A line for each condition of a path that is in no tree. Returns the rows that it leads to."""
    sheet, counter, splitter = page.sheet, page.counter, page.result.splitter
    scope, rows = counter.everything, splitter.everything
    for condition in path:
        label = page.label(condition)
        sheet.put(0, condition.column.name, "label")
        step = page.passing(condition, sheet.put(1, label.value, "label", label.number, label.sample), "$")
        if condition.column in splitter.features:
            split = splitter.split_with(rows, condition)
            portion = float(splitter.portions(split)[split.branches.index(condition)])
            rows = splitter.within(rows, condition, portion)
            if splitter.sets_aside(condition.column):
                sheet.put(3, say("nodes.portion"), "note")
                step = counter.or_missing(step, condition.column, sheet.put(2, portion, "python", DECIMALS))
                page.ledger.partial = True
        scope = counter.compact(both(scope, step), say("data.path_weight"))
        sheet.row += 1
    return scope


def write_classes(page: Page, node: Node, scope: Scope) -> Place:
    """The class counts of a node, and its own impurity."""
    target, splitter = page.result.dataset.target, page.result.splitter
    page.sheet.heading(say("block.classes", target=brief(target.name)))
    block = page.block()
    block.header(Label(target.name))
    title = title_of(*node.name)
    own = page.counter.about(scope)
    line = block.line(Label(say("block.all_rows")), counted(page, block, own, title, node.counts), None)
    name = Figure(node.name, None, None, "")
    note_lines(page, block, title, [name], [line], node.counts[None])
    if not (node.path or page.style.gini or page.style.handout):
        p = measures.shares(node.counts, splitter.conventions.smoothing)
        surprises = measures.self_information(p, splitter.conventions.base)
        for label, cell, share, surprise in zip(target.labels, line.shares, p, surprises, strict=True):
            step = block.step(say("step.self_information", label=brief(label)), formulas.self_information(cell))
            block.check(step, surprise if share else math.nan, name._replace(quantity="self_information", label=label))
    return Place(node.name, scope, line.rows, line.impurity)


def write_node(
    page: Page, node: Node, scope: Scope, shown: Collection[Column], unworked: Collection[Column] = ()
) -> Section:
    """`shown` are the features to rank here. Those of them that are `unworked` get Python's figures alone."""
    place = write_classes(page, node, scope)
    tested = page.result.options.chi_square and not node.path
    worked = []
    splitter, splits = page.result.splitter, {split.feature: split for split in node.splits}
    for feature in (feature for feature in splitter.features if feature in shown):
        if feature in unworked:
            worked.append(write_unworked(page, splits[feature], page.quantities + CHI_SQUARE * tested))
        elif feature in splits:
            worked.append(write_feature(page, place, splits[feature]))
            if tested:
                write_chi_square(page, Figure((), feature.name, None, ""), worked[-1])
        elif page.style.handout:  # leaving out a used feature would tell which it was
            write_feature(page, place, splitter.split(feature, splitter.follow(node.path)))
    ranking = _write_choice(page, node, worked, CHI_SQUARE * tested)
    return Section(place, worked, ranking, _write_cuts(page.sheet, worked, ranking))


def _write_cuts(sheet: Sheet, worked: list[Worked], ranking: Ranking) -> Span | None:
    cuts = {i: part for i, part in enumerate(worked) if "threshold" in part.cells}
    if not cuts:
        return None
    first = ranking.order.first.moved(right=1)
    sheet.put(first.moved(-1), say("candidates.cut"), "header aside")
    sample = max((part.split.branches[0].operand[:16] for part in cuts.values()), key=len)
    for i, part in enumerate(worked):
        formula = f"{part.cells['threshold']}" if i in cuts else '""'
        if i in cuts and part.split.feature.date_format:  # the Summary sorts these, so no one number format would do
            formula = formulas.written_moment(formula, dated=part.split.branches[0].value >= EARLIEST)
        sheet.formula(first.moved(i), formula, "cell aside", sample=sample)
    return Span(first, first.moved(len(worked) - 1))


def _write_choice(page: Page, node: Node, worked: list[Worked], more: list[str]) -> Ranking:
    sheet, ledger, options, criterion = page.sheet, page.ledger, page.result.options, page.result.splitter.criterion
    sheet.heading(say("ranking.title", rule=say(f"method.{options.method}")))
    average = None
    if options.method == "c45":
        gains = [split.scores.of("gain") for split in node.splits]
        total = "+".join(f"{part.cells['gain']}" for part in worked)
        if len(worked) < len(gains):
            sheet.put(0, say("ranking.other_gains"), "label")
            others = sheet.put(
                1, math.fsum(gains) - math.fsum(w.split.scores.of("gain") for w in worked), "python", DECIMALS
            )
            total += f"+{others}/Rescale"
            sheet.row += 1
        block = page.block()
        average = block.step(say("step.average_gain"), f"({total})/{len(gains)}")
        block.check(average, math.fsum(gains) / len(gains), Figure(node.name, None, None, "average_gain"))

    entrants = [
        Entrant(Label(w.split.feature.name, sample=w.split.feature.name), w.cells, _requirements(page, w))
        for w in worked
    ]
    ranking = write_ranking(sheet, entrants, [*page.quantities, *more], criterion, average=average)
    if node.path:
        sheet.book.stand_ins |= {ranking.names.first.moved(i): "" for i in range(len(worked))}
    if len(worked) == len(node.splits):
        for i, rank in enumerate(node.ranks):
            ledger.note(None, rank, ranking.ranks.first.moved(i))
    if node.best and any(part.split is node.best for part in worked):
        name = Figure(node.name, None, None, "winner")
        ledger.note(name, node.best.feature.name, ranking.winner)
        page.block().ask(ranking.winner, name)
    if node.children:
        _watch_winner(page, node, worked, ranking)
    return ranking


def _requirements(page: Page, worked: Worked) -> tuple[str, ...]:
    """In a tree, a winner must divide the rows, and leave enough in each branch."""
    if not page.result.options.tree:
        return ()
    rows = span([line.rows for line in worked.lines])
    least = page.counter.settings.options.get("min_samples_leaf")
    small = [f'COUNTIFS({rows},">0",{rows},"<"&({least:$}-Tolerance))=0'] if least else []
    return (f'COUNTIF({rows},">0")>1', *small)


def _watch_winner(page: Page, node: Node, worked: list[Worked], ranking: Ranking) -> None:
    """The tree's shape is fixed, so another winner, or another cut of the same one, calls for a rebuild."""
    place, winner = next((i, part) for i, part in enumerate(worked) if part.split is node.best)
    same = [f"{ranking.order.first.moved(place)}=1"]
    same += [f"{ranking.eligible.first.moved(place)}={quoted(say('word.yes'))}"] if ranking.eligible else []
    same += [f"{winner.best[0]}={winner.best[1]}"] if winner.best else []
    changed = page.sheet.formula(0, f'IF(AND({",".join(same)}),"",{quoted(say("ranking.changed"))})', "text bold aside")
    page.sheet.highlights.append((span([changed]), "verdict"))
    page.sheet.row += 1
    page.ledger.watch(REBUILD, say("checks.winner", node=brief(path_text(node.path), 100)), f'IF({changed}="",0,1)', 0)
