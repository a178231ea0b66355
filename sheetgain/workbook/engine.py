"""The embedded spreadsheet engine. It is young, so only this module knows which one it is."""

from typing import Any

import formualizer

from sheetgain.errors import DisagreementError, InputError
from sheetgain.reading.table import Fault
from sheetgain.wording import listed, say
from sheetgain.workbook.grid import Cell


def with_results(data: bytes) -> bytes:
    """A file that we wrote, with every formula calculated and its result stored. An error cell is refused."""
    try:
        outcome = formualizer.recalculate_xlsx_bytes(data)
    except OSError as error:
        raise DisagreementError(say("error.engine", detail=error)) from error
    errors = outcome["summary"].get("error_summary", {})
    if errors:
        cells = (f"{place} {kind}" for kind, found in errors.items() for place in found["locations"])
        raise DisagreementError(say("error.error_cells", cells=listed(cells, 5)))
    return bytes(outcome["bytes"])


def parsed(formula: str) -> str:
    """A formula in one spelling, whatever spaces, quotes and brackets a program saved it with."""
    try:
        return str(formualizer.parse("=" + formula.removeprefix("=")).to_formula())
    except Exception:  # the engine has no one type for a formula it cannot parse
        return formula


class Calculation:
    """A file saved by any program: its formulas, and what they give. Macros and links are never followed."""

    def __init__(self, data: bytes, name: str) -> None:
        try:
            self._book = formualizer.load_workbook_bytes(data)
            self._book.set_temporal_egress("serial")
            self._book.evaluate_all()  # before this, looking up one formula takes as long as reading them all
        except Exception as error:  # the engine has no one type for a file it cannot take
            raise InputError(say("error.cannot_calculate", file=name, detail=error)) from error

    def formula(self, cell: Cell) -> str | None:
        """In the spelling that `parsed` gives."""
        return self._book.get_formula(cell.sheet, cell.row + 1, cell.col + 1)

    def names(self) -> dict[str, Cell]:
        return {
            name["name"].casefold(): Cell(name["sheet"], name["start_row"] - 1, name["start_col"] - 1)
            for name in self._book.get_named_ranges()
            if name["kind"] == "cell"
        }

    def value(self, cell: Cell) -> Any:
        value = self._book.get_value(cell.sheet, cell.row + 1, cell.col + 1)
        return Fault(f"#{str(value.get('kind')).upper()}") if isinstance(value, dict) else value
