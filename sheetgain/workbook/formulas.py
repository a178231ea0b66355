"""The measures as spreadsheet formulas: the second route to every figure, sharing nothing with `measures`.

Only functions of Excel 2007 appear, and none that needs an array formula. `LogBase`, `LogName`,
`Tolerance`, `Smoothing`, `Rescale` and `Edited` are defined names of single cells.
"""

from collections.abc import Sequence

from sheetgain.wording import say
from sheetgain.workbook.grid import Cell, Span, quoted
from sheetgain.workbook.looks import EDITED, RIGHT, WRONG

Part = Cell | str

# Written-out sums stop after this many terms.
CLASSES_WRITTEN, BRANCHES_WRITTEN = 6, 10


def share(part: Part, whole: Part) -> str:
    return f"IF({whole}>0,{part}/{whole},0)"


def smoothed(count: Part, rows: Part, classes: int) -> tuple[str, str]:
    """The numerator and denominator of a class's share under Laplace smoothing."""
    return f"({count}+Smoothing)", f"({rows}+{classes}*Smoothing)"


def entropy_term(p: Part) -> str:
    return f"IF({p}>0,-{p}*LOG({p},LogBase),0)"


def entropy_of(fractions: Sequence[tuple[Part, Part]]) -> str:
    """Several terms in one cell, where a table has no room for the steps."""
    return "+".join(f"IF({a}>0,-{a}/{b}*LOG({a}/{b},LogBase),0)" for a, b in fractions)


def gini_term(p: Part) -> str:
    return f"{p}^2"


def gini(squares: Span) -> str:
    return f"IF(SUM({squares})>0,1-SUM({squares}),0)"


def gini_of(fractions: Sequence[tuple[Part, Part]]) -> str:
    return f"IF({fractions[0][1]}>0,1-" + "-".join(f"({a}/{b})^2" for a, b in fractions) + ",0)"


def self_information(p: Part) -> str:
    return f"IF({p}>0,-LOG({p},LogBase),{undefined()})"


def remainder(weights: Span, impurities: Span) -> str:
    return f"SUMPRODUCT({weights},{impurities})"


def remainder_of(branches: Sequence[tuple[Part, Part]]) -> str:
    """From each branch's rows and impurity."""
    weighted = "+".join(f"{rows}*{impurity}" for rows, impurity in branches)
    return share(f"({weighted})", "(" + "+".join(f"{rows}" for rows, _ in branches) + ")")


def decrease(parent: Part, remainder: Part, known_share: Part | None = None) -> str:
    """Never below 0, where rounding could leave a true 0."""
    return (f"{known_share}*" if known_share else "") + f"MAX(0,{parent}-{remainder})"


def gain_ratio(gain: Part, split_info: Part) -> str:
    return f"IF({split_info}>Tolerance,{gain}/{split_info},{undefined()})"


def expected_count(rows: Part, class_rows: Part, whole: Part) -> str:
    return share(f"{rows}*{class_rows}", whole)


def chi_square_term(observed: Part, expected: Part) -> str:
    return share(f"({observed}-{expected})^2", expected)


def degrees_of_freedom(branch_rows: Span, class_rows: Span) -> str:
    return f'MAX(0,COUNTIF({branch_rows},">0")-1)*MAX(0,COUNTIF({class_rows},">0")-1)'


def p_value(statistic: Part, freedom: Part) -> str:
    return f"IF({freedom}>0,CHIDIST({statistic},{freedom}),1)"


def symmetric_uncertainty(gain: Part, first: Part, second: Part) -> str:
    return share(f"2*{gain}", f"({first}+{second})")


def undefined() -> str:
    return quoted(say("word.undefined"))


# Choosing


def nth(cells: Span, place: object) -> str:
    """INDEX into a row or a column. Gnumeric refuses it on a single cell, and on a row without the row's number."""
    if cells.first == cells.last:
        return f"{cells.first:$}"
    return f"INDEX({cells:$},{'1,' * (cells.first.row == cells.last.row)}{place})"


def place_of(value: object, cells: Span) -> str:
    return "1" if cells.first == cells.last else f"MATCH({value},{cells:$},0)"


def better(score: Part, lowest: bool) -> str:
    """The criterion for scores that beat this one by more than the tolerance."""
    return f'"<"&({score}-Tolerance)' if lowest else f'">"&({score}+Tolerance)'


def is_best(score: Part, scores: Span, lowest: bool) -> str:
    return f"{score}<=MIN({scores:$})+Tolerance" if lowest else f"{score}>=MAX({scores:$})-Tolerance"


def first_largest(cells: Sequence[Cell], whole_numbers: bool) -> str:
    """The place of the first of the largest, from 1. Fractions that should be equal can differ in the last bit."""
    every = f"{Span(cells[0], cells[-1]):$}"
    if whole_numbers:
        return place_of(f"MAX({every})", Span(cells[0], cells[-1]))
    near = (f"({cell}>=MAX({every})*(1-Tolerance))*{len(cells) - i}" for i, cell in enumerate(cells))
    return f"{len(cells) + 1}-MAX({','.join(near)})"


# Verdicts


def verdict(figure: Cell, python: Cell, *, in_units: bool, unbounded: bool, may_be_text: bool) -> str:
    """Whether the two routes agree. Python's value stays in the base it was built with."""
    limit = f"Tolerance*MAX(1,ABS({python}))" if unbounded else "Tolerance"
    agree = f"ABS({figure}{'*Rescale' * in_units}-{python})<={limit}"
    if may_be_text:
        agree = f"IF(COUNT({figure},{python})=2,{agree},{figure}={python})"
    return f'IF({agree},"{RIGHT}",IF(Edited>0,"{EDITED}","{WRONG}"))'


def same(first: Cell, second: Cell) -> str:
    return f"IF(COUNT({first},{second})=2,ABS({first}-{second})<=Tolerance,{first}={second})"


def adds_up(rows: Cell, expected: Cell, weights: Cell) -> str:
    both = f"AND(ABS({rows}-{expected:$})<=Tolerance*{expected:$},ABS({weights}-IF({rows}>0,1,0))<=Tolerance)"
    return f'IF({both},"{RIGHT}",IF(Edited>0,"{EDITED}","{WRONG}"))'


def answer_verdict(answer: Cell, exact: Cell) -> str:
    """Right at the decimals typed, from two on. Close where rounded steps may explain it: `check` can tell."""
    two, three = (f"ABS(ROUND({answer},{decimals})-{answer})<Tolerance" for decimals in (2, 3))
    unit = f"IF({two},0.01,IF({three},0.001,0.0001))"
    error = f"ABS({answer}-{exact})"
    right, close, wrong = (quoted(say(f"live.{name}")) for name in ("right", "close", "wrong"))
    numeric = f"IF({error}<={unit}/2+Tolerance,{right},IF({error}<={unit}*2,{close},{wrong}))"
    as_text = f'IF(TRIM({answer}&"")={exact}&"",{right},{wrong})'
    return f'IF({answer}="","",IF(COUNT({answer},{exact})=2,{numeric},{as_text}))'


# Sums written out with live numbers. Joining numbers with & follows the reader's decimal mark, which TEXT would not.


def figure(value: Part) -> str:
    return f"ROUND({value},4)"


def _fraction(part: Part, whole: Part, whole_numbers: bool) -> str:
    part, whole = (value if whole_numbers else figure(value) for value in (part, whole))
    return f'{part}&"/"&{whole}'


def _terms(terms: Sequence[tuple[Part, str]], sign: str, most: int) -> str:
    """Each term whose count is above 0, joined by the sign. A term's formula opens inside a bracket."""
    joined = "&".join(f'IF({count}>0," {sign} ("&{term},"")' for count, term in terms[:most])
    return f"MID({joined},4,999)" + f'&" {sign} …"' * (len(terms) > most)


def written_impurity(fractions: Sequence[tuple[Part, Part]], by_gini: bool, whole_numbers: bool) -> str:
    parts = [(a, _fraction(a, b, whole_numbers)) for a, b in fractions]
    terms = [(a, f'{p}&")²"' if by_gini else f'{p}&")·"&LogName&"("&{p}&")"') for a, p in parts]
    return f'IF({fractions[0][1]}>0,"{"1 − " if by_gini else "−"}"&{_terms(terms, "−", CLASSES_WRITTEN)},"")'


def written_remainder(branches: Sequence[tuple[Part, Part]], whole: Part, whole_numbers: bool) -> str:
    terms = [(rows, f'{_fraction(rows, whole, whole_numbers)}&")·"&{figure(value)}') for rows, value in branches]
    return _terms(terms, "+", BRANCHES_WRITTEN)


def written_decrease(parent: Part, remainder: Part, known_share: Part | None = None) -> str:
    difference = f'{figure(parent)}&" − "&{figure(remainder)}'
    return f'{figure(known_share)}&" × ("&{difference}&")"' if known_share else difference


def written_quotient(part: Part, whole: Part) -> str:
    return f'{figure(part)}&" / "&{figure(whole)}'


def written_moment(moment: Part, *, dated: bool) -> str:
    """2024-01-31 12:00, without a time of midnight. TEXT's codes for dates differ from one language to another."""

    def two(part: str) -> str:
        return f'RIGHT("0"&{part}({moment}),2)'

    clock = f'{two("HOUR")}&":"&{two("MINUTE")}'
    day = f'YEAR({moment})&"-"&{two("MONTH")}&"-"&{two("DAY")}'
    return f'{day}&IF({moment}>INT({moment})," "&{clock},"")' if dated else clock
