"""The table that compares a node's features, and names the winner."""

from collections.abc import Sequence
from dataclasses import dataclass

from sheetgain.wording import say
from sheetgain.workbook import formulas
from sheetgain.workbook.block import Label
from sheetgain.workbook.grid import Cell, Formula, Sheet, Span, phrase, quoted
from sheetgain.workbook.looks import DECIMALS


@dataclass(frozen=True)
class Entrant:
    name: Label
    cells: dict[str, Cell]  # by quantity
    requirements: tuple[str, ...] = ()  # formulas that must hold for it to win


@dataclass(frozen=True)
class Ranking:
    """Columns with a line for each feature, from the left, and the cells of the outcome."""

    names: Span
    scores: dict[str, Span]
    eligible: Span | None
    ranks: Span
    order: Span
    winner: Cell
    tie: Cell

    def at(self, column: Span, position: int) -> str:
        """A formula for a column's entry for the feature in a position, from 1."""
        return formulas.nth(column, formulas.place_of(position, self.order))


def write_ranking(
    sheet: Sheet,
    entrants: Sequence[Entrant],
    quantities: Sequence[str],
    criterion: str,
    *,
    average: Cell | None = None,
    slots: bool = False,
) -> Ranking:
    """With `average`, only features whose gain reaches that cell may win. With `slots`, some may be blank."""
    gated = criterion == "gain_ratio" or any(entrant.requirements for entrant in entrants)
    titles = [say("word.feature_header"), *(say(f"quantity.{q}").replace(" ", "\n", 1) for q in quantities)]
    titles += [say("ranking.above_average" if average else "ranking.eligible")] * gated + [say("ranking.rank")]
    for col, title in enumerate([*titles, say("ranking.order")]):
        sheet.put(col, title, "header" + " aside" * (col > len(quantities)))
    sheet.row += 1
    names, *columns = (Span(sheet.cell(c), sheet.cell(c, len(entrants) - 1)) for c in range(len(titles) + 1))
    scores = dict(zip(quantities, columns, strict=False))
    eligible, ranks, order = columns[-3] if gated else None, columns[-2], columns[-1]
    yes, no = quoted(say("word.yes")), quoted(say("word.no"))

    for entrant in entrants:
        sheet.put(0, entrant.name.value, "label", sample=entrant.name.sample)
        own = {q: sheet.formula(scores[q].first.col, f"{entrant.cells[q]}", "cell", DECIMALS) for q in quantities}
        score, rank = own[criterion], sheet.cell(ranks.first.col)
        beaten = f"{scores[criterion]:$},{formulas.better(score, lowest=criterion == 'gini_index')}"
        formula = f"1+COUNTIF({beaten})"
        if eligible:
            tests = [f"ISNUMBER({score})"] * (criterion == "gain_ratio") + list(entrant.requirements)
            tests += [f"{own['gain']}>={average:$}-Tolerance"] if average else []
            may = sheet.formula(eligible.first.col, f"IF(AND({','.join(tests)}),{yes},{no})", "verdict aside")
            formula = f"1+IF({may}={yes},0,COUNTIF({eligible:$},{yes}))+COUNTIFS({eligible:$},{may},{beaten})"
            formula = f"IF(ISNUMBER({score}),{formula},1+COUNT({scores[criterion]:$}))"
        position = f'COUNTIF({ranks:$},"<"&{rank})+COUNTIF({ranks.first:$}:{rank.local()},{rank})'
        for cell, text, look in ((rank, formula, "verdict aside"), (rank.moved(right=1), position, "helper aside")):
            sheet.formula(cell, f'IF({score}="","",{text})' if slots else text, look)
        sheet.row += 1

    winner, tie = sheet.cell(1), sheet.cell(1, 1)
    ranking = Ranking(names, scores, eligible, ranks, order, winner, tie)
    anyone = f"COUNTIF({eligible:$},{yes})>0" if eligible else f"COUNT({ranks:$})>0"
    sheet.put(0, say("ranking.winner"), "label result")
    longest = max((entrant.name.sample for entrant in entrants), key=len)
    sheet.merged(
        1,
        max(len(quantities), 2),
        Formula(f"IF({anyone},{ranking.at(names, 1)},{quoted(say('ranking.none'))})"),
        "label result",
        longest,
    )
    tied = f"COUNTIF({ranks:$},1)"
    sheet.formula(tie, f'IF(AND({anyone},{tied}>1),{phrase("ranking.tie", count=tied)},"")', "note aside")
    sheet.row += 2
    return ranking
