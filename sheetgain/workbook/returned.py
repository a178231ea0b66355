"""One of our workbooks, come back after it has been in other hands."""

import math
import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sheetgain.analysis.model import Figure
from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.options import BASES
from sheetgain.reading.columns import spelling
from sheetgain.reading.dates import Moment, serial
from sheetgain.reading.header import Header, unique_names
from sheetgain.reading.sources import Source, as_spreadsheet, origin_of
from sheetgain.reading.spreadsheet import Spreadsheet
from sheetgain.reading.table import Fault, Grid, RawColumn, Table, letter, take
from sheetgain.text import clean
from sheetgain.wording import say, translations
from sheetgain.workbook.build import agree
from sheetgain.workbook.engine import Calculation
from sheetgain.workbook.grid import Cell, Span
from sheetgain.workbook.ledger import Placed
from sheetgain.workbook.record import Record, changed_column, read_record, row_marks, unpack


class Returned:
    def __init__(self, path: Path, book: Spreadsheet, record: Record) -> None:
        self.path, self.book, self.record = path, book, record
        self.name = book.name
        self._grids: dict[str, Grid] = {}

    @classmethod
    def find(cls, source: Source, book: Spreadsheet | None = None) -> "Returned | None":
        """None if the source is not one of ours. `book` is the source, if it has been opened already."""
        book = book or as_spreadsheet(source)
        if book and isinstance(source, str | os.PathLike):
            for sheet in set(translations("sheet.record")) & set(book.sheets):
                if record := read_record(book.grid(sheet)[0], book.name):
                    return cls(Path(source), book, record)
        return None

    @classmethod
    def open(cls, path: Path) -> "Returned":
        if returned := cls.find(path):
            return returned
        raise InputError(say("error.foreign", file=clean(path.name)))

    @cached_property
    def calculation(self) -> Calculation:
        if not (self.book.package and self.book.package.is_xlsx):
            raise InputError(say("error.save_as_xlsx", file=self.name))
        for sheet in self.book.sheets:  # measured before the engine lays them out
            self.book.package.survey(sheet)
        return Calculation(self.book.data, self.name)

    @cached_property
    def figures(self) -> dict[Figure, Placed]:
        return {
            Figure(tuple(node), *name): Placed(
                value, Cell.at(cell), check and Cell.at(check), answer and Cell.at(answer)
            )
            for node, *name, value, cell, check, answer in self.record["figures"]
        }

    def grid(self, sheet: str) -> Grid:
        if sheet not in self.book.sheets:
            raise InputError(say("error.sheet_gone", file=self.name, sheet=sheet))
        if sheet not in self._grids:
            self._grids[sheet] = self.book.grid(sheet)[0]
        return self._grids[sheet]

    def stored(self, cell: Cell) -> Any:
        """What the file shows without calculating: "" for a blank, and a `Fault` for a formula with no result."""
        grid = self.grid(cell.sheet)
        return grid[cell.row][cell.col] if cell.row < len(grid) and cell.col < len(grid[cell.row]) else ""

    def value(self, cell: Cell) -> Any:
        """What a person entered in a cell: the constant, or what their formula gives."""
        value = self.stored(cell)
        value = self.calculation.value(cell) if value == Fault() else value
        return serial(value) if isinstance(value, Moment) else "" if value is None else value

    def has_moved(self, sheet: str, landmarks: list[list[Any]]) -> bool:
        """Whether any of some texts, each given with its row and column, is no longer there."""
        texts = ((row, col, text) for row, col, text in landmarks if isinstance(text, str))
        return any(spelling(self.stored(Cell(sheet, row, col))) != spelling(text) for row, col, text in texts)

    @cached_property
    def data(self) -> list[RawColumn]:
        """The Data sheet's input columns, without blank rows. The first holds the source's row numbers."""
        described = self.record["data"]
        if not described:
            raise InputError(say("error.no_data_sheet", file=self.name))
        grid = self.grid(described["sheet"])
        helpers = {header for header, _ in described["helpers"]} - set(described["columns"])
        names = {c: spelling(cell) for c, cell in enumerate(grid[0] if grid else [])}
        names = {
            c: name for c, name in names.items() if name not in helpers and (name or c <= len(described["columns"]))
        }
        columns = self.book.columns(described["sheet"], Header(0, 1, names), grid[1:])
        if len(columns) < 3 or len(grid) < 2:
            raise InputError(say("error.no_rows", file=self.name))
        filled = np.zeros(len(grid) - 1, bool)
        for column in columns[1:]:
            filled |= ~column.blank[column.codes]
        return columns if filled.all() else take(columns, filled)

    @property
    def rows_written(self) -> int:
        return len(unpack(self.record["data"]["rows"])) // 8

    def table(self) -> Table:
        columns = [column for column in self.data[1:] if column.name != self.record["data"]["derived"]]
        notes = [say("note.rebuilt_leading")] * (not self.record.get("whole", True))
        names = unique_names([column.name for column in columns], [column.letter for column in columns], notes)
        origin = replace(origin_of(self.path), sheet=self.record["data"]["sheet"], range=f"B1:{columns[-1].letter}")
        return Table(names, [columns], origin, notes, tidy=False)

    def options(self) -> dict[str, Any]:
        """The options that it was built with, changed as its setting cells have been."""
        options = dict(self.record["options"])
        built = {
            (sheet, row, col): value
            for sheet, kinds in self.record["cells"].items()
            for row, col, value in kinds["input"]
        }

        def number(address: str) -> float:
            value = self.value(Cell.at(address))
            if type(value) not in (int, float):
                raise InputError(say("error.setting", cell=address))
            return float(value)

        def edited(addresses: list[str]) -> bool:
            return not all(agree(number(address), built[Cell.at(address)]) for address in addresses)

        for name, address in self.record["settings"].items():
            if edited([address]):
                value = number(address)
                base = next((key for key, base in BASES.items() if math.isclose(value, base, rel_tol=1e-3)), value)
                options[name] = base if name == "base" else int(value) if name == "top" else value
        weights = self.record["class_weights"]
        if edited(list(weights.values())):
            options["class_weight"] = {label: number(address) for label, address in weights.items()}
        for name, addresses in self.record["edges"].items():
            if edited(addresses):
                options["bins"] = [*options["bins"], f"{name}={','.join(repr(number(a)) for a in addresses)}"]
        return options

    def data_changes(self, described: Record | None = None) -> list[tuple[str, str, int]]:
        """Each change to the Data sheet since it was written: its kind, its address and the source's row number."""
        described = described or self.record["data"]
        sheet, width = described["sheet"], len(described["columns"])
        numbers = np.cumsum(np.frombuffer(unpack(described["rows"]), "<i8"))
        before: Array = np.frombuffer(unpack(described["marks"]), "<u2").reshape(-1, 2)
        labels, *columns = self.data
        if [column.name for column in columns[:width]] != described["columns"]:
            return [("columns", f"{sheet}!B1:{letter(width)}1", 0)]
        now = row_marks([(column.values, column.codes) for column in columns[:width]])
        # Rows are matched by their number in the source, so that sorting them changes nothing.
        own = np.array([value if type(value) in (int, float) else -1 for value in labels.values], float)[labels.codes]
        match = np.minimum(np.searchsorted(numbers, own), len(numbers) - 1)
        known = np.zeros(len(own), bool)
        known[np.unique(own, return_index=True)[1]] = True
        known &= numbers[match] == own

        changes = []
        for i in np.flatnonzero(~known | (now != before[match]).any(1)).tolist():
            first = Cell(sheet, int(labels.rows[i]) - 1, 1)
            column = changed_column(before[match[i]], now[i], width) if known[i] else None
            address = (
                Span(first, first.moved(right=width - 1)).address
                if column is None
                else first.moved(right=column).address
            )
            changes.append(("edited" if known[i] else "added", address, int(own[i])))
        return changes + [
            ("removed", f"{sheet}!A:A", row) for row in np.setdiff1d(numbers, own[known]).astype(int).tolist()
        ]
