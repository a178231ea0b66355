"""Claims as people type them: in a table, on the command line, or in a workbook's own cells."""

import difflib
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.columns import spelling
from sheetgain.reading.dates import Moment, parse_date, serial
from sheetgain.reading.numbers import parse_number
from sheetgain.reading.sources import Source, open_table
from sheetgain.reading.table import Fault, join
from sheetgain.text import clean, fold, narrow
from sheetgain.wording import brief, listed, say, translations
from sheetgain.workbook.returned import Returned

# What can be claimed, in the order of the hand calculation.
QUANTITIES = (
    *("threshold", "count", "rows", "weight", "entropy", "gini", "conditional_entropy", "gini_index"),
    *("gain", "gini_decrease", "split_info", "gain_ratio", "chi_square", "winner"),
)
COLUMNS = ("node", "feature", "branch", "class", "quantity", "claimed")


@dataclass(frozen=True)
class Claim:
    place: str  # where it was typed, for messages
    quantity: str
    claimed: str
    node: tuple[str, ...] = ()
    feature: str = ""
    branch: str = ""
    label: str = ""  # the class of a count


@dataclass(frozen=True)
class Typed:
    value: float
    unit: float  # of its last decimal

    @classmethod
    def parse(cls, text: str, decimals: int = 2) -> "Typed | None":
        """`5/14`, `0,246`, `.97` or `24.7%`, taken to have at least so many decimals."""
        text = re.split("[=≈]", narrow(text))[-1].strip()  # of 5/14 = 0.357, the result
        text = re.sub(r"\s*(bits?|nats?|dits?|比特)$", "", text, flags=re.IGNORECASE)
        if date := parse_date(text):
            return cls(serial(date[0]), 1.0)
        top, slash, bottom = (part.strip() for part in text.partition("/"))
        parts = [_number(part) for part in ([top, bottom] if slash else [top])]
        if parts[0] is None or parts[-1] is None or (slash and not parts[-1]):
            return None
        if slash:
            return cls(parts[0] / parts[-1], 1e-9)
        decimals_typed, exponent = re.search(r"[.,](\d+)", text), re.search(r"[eE]([-+]?\d{1,3})", text)
        places = (
            len(decimals_typed[1] if decimals_typed else "") + 2 * ("%" in text) - int(exponent[1] if exponent else 0)
        )
        return cls(parts[0], 10.0 ** -min(max(places, decimals), 9))


def _number(text: str) -> float | None:
    """A lone comma is a decimal mark: figures here are seldom in the thousands."""
    number = parse_number(text, "comma" if text.count(",") == 1 and "." not in text else "point")
    return number if number is not None and abs(number) < 1e100 else None


@cache
def _by_alias(section: str, names: tuple[str, ...]) -> dict[str, str]:
    aliases = {name: name for name in names}
    for name in names:
        aliases |= {alias: name for entry in translations(f"{section}.{name}") for alias in entry.split(", ")}
    return {fold(alias).replace("-", ""): name for alias, name in aliases.items()}


def quantity_named(text: str) -> str:
    aliases = _by_alias("alias", QUANTITIES)
    if name := aliases.get(fold(text).replace("-", "")):
        return name
    close = difflib.get_close_matches(fold(text), aliases, n=1, cutoff=0.5)
    hint = say("error.did_you_mean", name=aliases[close[0]]) if close else ""
    names = listed(QUANTITIES, len(QUANTITIES))
    raise InputError(say("error.unknown", what=say("word.quantity"), name=brief(text), hint=hint, names=names))


def read_claims(source: Source) -> list[Claim]:
    """A table with the columns node, feature, branch, class, quantity and claimed, of which the last two are needed."""
    table = open_table(source, Options(), fixed=True)
    columns = join(list(table.chunks))
    rows = [table.names, *zip(*(column.cells for column in columns), strict=True)]
    aliases = _by_alias("column", COLUMNS)
    headers = [{aliases.get(fold(spelling(cell)), ""): c for c, cell in enumerate(row)} for row in rows[:20]]
    top = next((r for r, header in enumerate(headers) if {"quantity", "claimed"} <= header.keys()), None)
    if top is None:
        raise InputError(say("error.claims_columns", file=table.origin.name))
    claims = []
    for number, row in zip(columns[0].rows[top:], rows[top + 1 :], strict=True):
        cells: dict[str, Any] = dict.fromkeys(COLUMNS, "") | {name: row[c] for name, c in headers[top].items()}
        place = say("word.row_number", row=number)
        text = {name: spelling(cell) for name, cell in cells.items()}
        if isinstance(cells["claimed"], Fault):
            raise InputError(f"{place}: {say('error.claimed', value=text['claimed'])}")
        if isinstance(cells["claimed"], Moment) and quantity_named(text["quantity"]) != "threshold":
            raise InputError(f"{place}: {say('error.claimed_date')}")
        if text["claimed"]:
            names = (text[name] for name in ("feature", "branch", "class"))
            claims.append(Claim(place, text["quantity"], text["claimed"], conditions_in(text["node"]), *names))
    return claims


def conditions_in(text: str) -> tuple[str, ...]:
    return tuple(part for piece in re.split("[;；]", text) if (part := piece.strip()))


def parse_claim(text: str) -> Claim:
    """`gain(Outlook)=0.246`, `count(Outlook=Sunny, Yes)=2`, `gain(Wind | Outlook=Rain)=0.971` or `H(D|Wind)=0.892`."""
    text = clean(text).translate(str.maketrans("（）＝｜，", "()=|,"))
    found = re.fullmatch(r"([^(=]+?) ?(?:\((.*)\))? ?= ?(.+)", text)
    if not found:
        raise InputError(say("error.claim_syntax", value=brief(text)))
    quantity, inside, claimed = found[1], found[2] or "", found[3]
    subject, _, node = (part.strip() for part in inside.partition("|"))
    # The books call the whole table D or S.
    if subject in ("D", "S", "T", "Y") and node and not re.search("[=<>≤≥≠]", node):
        subject, node = node, ""
    subject = re.sub(r"^[DST] ?, ?", "", subject)
    label = ""
    if quantity_named(quantity) == "count" and ("," in subject or not re.search("[=<>≤≥≠]", subject)):
        subject, _, label = (part.strip() for part in subject.rpartition(","))
    feature, operator, branch = (*re.split("(<=|>=|!=|[=<>≤≥≠])", subject, maxsplit=1), "", "")[:3]
    branch = branch.strip() if operator == "=" else f"{operator} {branch.strip()}".strip()
    return Claim(f"“{brief(text)}”", quantity, claimed, conditions_in(node), feature.strip(), branch, label)


def answers_in(workbook: Returned) -> list[Claim]:
    """What was typed in the column that `--answers` adds."""
    cells = {name: placed.answer for name, placed in workbook.figures.items() if placed.answer}
    if not cells:
        raise InputError(say("error.no_answer_column", file=workbook.name))
    sheet = next(iter(cells.values())).sheet
    if workbook.has_moved(sheet, [label for label in workbook.record["cells"][sheet]["label"] if label[1] == 0]):
        raise InputError(say("error.moved", file=workbook.name))
    return [
        Claim(cell.address, name.quantity, text, name.node, name.feature or "", name.branch or "", name.label or "")
        for name, cell in cells.items()
        if (text := spelling(workbook.value(cell)))
    ]
