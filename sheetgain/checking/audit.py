"""Re-verifying one of our workbooks after it has been through other hands and programs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sheetgain.analysis.result import analyse
from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.columns import spelling
from sheetgain.reading.dataset import Dataset
from sheetgain.reading.sources import Source
from sheetgain.reading.table import Fault
from sheetgain.text import clean
from sheetgain.wording import brief, language, say, translations
from sheetgain.workbook import engine
from sheetgain.workbook.build import agree, describe_data
from sheetgain.workbook.data import LAST_ROW, SPARE_ROWS
from sheetgain.workbook.grid import ROW, Cell
from sheetgain.workbook.layout import lay_out
from sheetgain.workbook.loading import load, reload
from sheetgain.workbook.page import Page
from sheetgain.workbook.returned import Returned

# Changing these outdates nothing that Python worked out.
_FREE_SETTINGS = ("base", "top", "threshold", "max_fall")


@dataclass(frozen=True)
class Finding:
    """`kind` is constant, formula, check_value, label, setting, data, stale, figure or source."""

    kind: str
    cell: str
    message: str


def findings(workbook: Returned, source: "Source | None" = None) -> list[Finding]:
    """Causes come before their effects."""
    if workbook.record["kind"] not in ("workbook", "key"):
        raise InputError(say("error.no_working", file=workbook.name))
    lost = [sheet for sheet in workbook.record["cells"] if sheet not in workbook.book.sheets]
    if lost:
        return [Finding("formula", f"{sheet}!A1", say("audit.sheet_gone")) for sheet in lost]
    found = [*_formulas(workbook), *_constants(workbook), *_data(workbook), *_stale(workbook), *_figures(workbook)]
    return found + (list(_against_source(workbook, source)) if source is not None else [])


def _recorded(workbook: Returned, kind: str) -> Iterator[tuple[Cell, Any]]:
    for sheet, kinds in workbook.record["cells"].items():
        for row, col, value in kinds[kind]:
            yield Cell(sheet, row, col), value


def _all_formulas(workbook: Returned) -> Iterator[tuple[Cell, str]]:
    yield from _recorded(workbook, "formula")
    if (described := workbook.record["data"]) and described["helpers"]:
        headers = [spelling(cell) for cell in workbook.grid(described["sheet"])[0]]
        rows = workbook.data[0].rows.tolist()
        for place, (header, pattern) in enumerate(described["helpers"], len(described["columns"]) + 1):
            col = place if header not in headers[place:] else headers.index(header, place)
            yield from ((Cell(described["sheet"], row - 1, col), pattern.replace(ROW, str(row))) for row in rows)


def _formulas(workbook: Returned) -> Iterator[Finding]:
    calculation, spelt = workbook.calculation, _Spelling(workbook)
    for cell, written in _all_formulas(workbook):
        now = calculation.formula(cell)
        if now is None:
            value = spelling(workbook.stored(cell))
            yield Finding(
                "constant",
                cell.address,
                say("audit.constant" if value else "audit.cleared", value=brief(value), was=brief(written, 80)),
            )
        elif not spelt.same(now, written, cell.sheet):
            yield Finding(
                "formula",
                cell.address,
                say("audit.formula", now=brief(clean(now.removeprefix("=")), 80), was=brief(written, 80)),
            )
    names = calculation.names()
    for name, address in workbook.record["names"].items():
        if names.get(name.casefold()) != Cell.at(address):
            yield Finding("formula", address, say("audit.name", name=name))


class _Spelling:
    """Tells a changed formula from one that a program has only spelt its own way."""

    def __init__(self, workbook: Returned) -> None:
        described = workbook.record["data"]
        # Inserting or deleting rows of data moves the end of every range alike.
        self._end = str(workbook.rows_written + 1 + SPARE_ROWS) if described else ""
        self._moved = str(len(workbook.grid(described["sheet"])) + SPARE_ROWS) if described else ""

    def same(self, now: str, written: str, sheet: str) -> bool:
        if now == engine.parsed(written):
            return True
        now, written = (text.removeprefix("=").replace("'", "").replace(f"{sheet}!", "") for text in (now, written))
        if self._moved != self._end:
            now = re.sub(rf"(\$2:\$[A-Z]+\$){self._moved}\b", rf"\g<1>{self._end}", now)
        return now == written or self._parsed(now) == self._parsed(written)

    @staticmethod
    def _parsed(formula: str) -> str:
        formula = re.sub(r"(\$[A-Z]+):(\$[A-Z]+)(?![$A-Z\d])", rf"\1$1:\2${LAST_ROW + 1}", formula)
        formula = re.sub(r"\$104\d{4}\b", f"${LAST_ROW + 1}", formula)
        formula = re.sub(r"\b\d+\.\d{15,}(?:[eE][-+]?\d+)?", lambda number: f"{float(number[0]):.15g}", formula)
        return engine.parsed(re.sub(r"(?i)(_xlfn\.)?CHISQ\.DIST\.RT\(", "CHIDIST(", formula))


def _constants(workbook: Returned) -> Iterator[Finding]:
    record = workbook.record
    free = {record["settings"].get(name) for name in _FREE_SETTINGS}
    free |= {placed.answer.address for placed in workbook.figures.values() if placed.answer}
    to_type_in = [*translations("sheet.claims"), *translations("sheet.predict")]
    for recorded, kind in (("python", "check_value"), ("label", "label"), ("input", "setting")):
        for cell, was in _recorded(workbook, recorded):
            if recorded == "input" and (cell.address in free or cell.sheet in to_type_in):
                continue
            now = workbook.stored(cell)
            # Python's value must stay a value: a formula that copies the figure would always agree with it.
            formula = workbook.calculation.formula(cell) if recorded == "python" or now == Fault() else None
            if formula and formula.removeprefix("=").rstrip("()") == str(was).upper():
                continue  # LibreOffice saves a boolean as a formula
            if formula or not _unchanged(now, was):
                found = "data" if cell.sheet in translations("sheet.counts") and recorded == "input" else kind
                text = say(
                    f"audit.{found}_changed", now=brief(clean(formula or spelling(now))), was=brief(spelling(was))
                )
                yield Finding(found, cell.address, text)


def _unchanged(now: Any, was: Any) -> bool:
    if type(now) in (int, float) and type(was) in (int, float):
        return bool(abs(now - was) <= 1e-14 * abs(was))  # programs save 15 digits
    return agree(now, was) or spelling(now) == spelling(was)


def _data(workbook: Returned) -> Iterator[Finding]:
    for kind, address, row in workbook.data_changes() if workbook.record["data"] else ():
        yield Finding("data", address, say(f"audit.data_{kind}", row=row))


def _stale(workbook: Returned) -> Iterator[Finding]:
    """A stored result is what previews show, so it must be what the formula gives."""
    for cell, _ in _all_formulas(workbook):
        stored = workbook.stored(cell)
        if stored == Fault():
            continue
        value = workbook.calculation.value(cell)
        # Programs and locales write numbers into text differently.
        spelt_out = (
            isinstance(stored, str) and isinstance(value, str) and re.search(r"\d", stored + value) and stored and value
        )
        if not (spelt_out or agree(stored, value) or (isinstance(stored, Fault) and isinstance(value, Fault))):
            yield Finding(
                "stale", cell.address, say("audit.stale", stored=brief(spelling(stored)), value=brief(spelling(value)))
            )


def _laid_out(dataset: Dataset, options: Options) -> Page:
    with language(options.lang):  # the workbook's own, in which its sheets and figures are named
        return lay_out(analyse(dataset, options)).page


def _figures(workbook: Returned) -> Iterator[Finding]:
    """What the formulas give, against Python's figures from the Data sheet as it is now."""
    described = workbook.record["data"]
    python = {name: placed.value for name, placed in workbook.figures.items()}
    if described:
        try:
            fresh = _laid_out(*reload(workbook, {})).ledger.figures
        except InputError as error:
            yield Finding("data", f"{described['sheet']}!A1", say("audit.cannot_recompute", detail=error))
            return
        # Folds are drawn by position, and an average over all features needs those that Data does not hold.
        python = {
            name: placed.value
            for name, placed in fresh.items()
            if not (described["derived"] and name.node)
            and (workbook.record["whole"] or name.quantity not in ("average_gain", "winner"))
        }
    elif workbook.options()["base"] != workbook.record["options"]["base"]:
        return
    for name, placed in workbook.figures.items():
        if (
            placed.check
            and name in python
            and not agree(value := workbook.calculation.value(placed.cell), python[name])
        ):
            text = say("audit.figure", value=brief(spelling(value)), python=brief(spelling(python[name])))
            yield Finding("figure", placed.cell.address, text)


def _against_source(workbook: Returned, source: Source) -> Iterator[Finding]:
    """Read the source as it was read for the build, and compare it with the Data sheet, or with the counts."""
    record = workbook.record
    page = _laid_out(*load(source, record["options"] | record["reading"]))
    folded = record["options"]["counts"] and not record["reading"]["counts"]  # then its lines are not the source's rows
    if record["data"] and page.counter.data and not folded:
        for kind, address, row in workbook.data_changes(describe_data(page.counter.data)):
            yield Finding("source", address, say(f"audit.source_{kind}", row=row))
        return
    for name, placed in workbook.figures.items():
        fresh = page.ledger.figures.get(name)
        if placed.check and name.quantity != "test_accuracy" and not (fresh and agree(placed.value, fresh.value)):
            yield Finding("source", placed.cell.address, say("audit.source_figure"))
