"""xlsx, xlsm, xls, xlsb and ods: choosing the sheet and the table on it."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading import limits
from sheetgain.reading.dataset import Origin
from sheetgain.reading.dates import Moment
from sheetgain.reading.header import Area, Header, find_header, unique_names
from sheetgain.reading.package import Package, Survey
from sheetgain.reading.table import Fault, Grid, RawColumn, Table, is_blank, letter
from sheetgain.text import clean, find, pick
from sheetgain.wording import listed, say

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Spreadsheet:
    def __init__(self, data: bytes, name: str) -> None:
        self.data, self.name = data, name
        if data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError(say("error.encrypted", file=name))
        with self._reading():
            self.package = Package(data, name) if data.startswith(ZIP) else None
            tables = self.package is not None and any(part.startswith("xl/tables/") for part in self.package.parts)
            self._has_tables = tables and self.package is not None and self.package.is_xlsx
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data), load_tables=self._has_tables)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    @classmethod
    def open(cls, path: Path) -> "Spreadsheet":
        name = clean(path.name)
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(say("error.file_size", file=name, limit=limits.FILE_BYTES // 2**20))
        return cls(path.read_bytes(), name)

    def grid(self, name: str) -> tuple[Grid, list[Area]]:
        """A sheet's stored values from A1 on, and its merged areas."""
        with self._reading():
            survey = self.package.survey(name) if self.package else Survey()
            is_ods = self.package is not None and "content.xml" in self.package.parts
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            grid: Grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for row in grid:
            if CellError in map(type, row):
                row[:] = [Fault(cell.value) if isinstance(cell, CellError) else cell for cell in row]
        if survey.uncalculated:
            height, width = (max(axis) + 1 for axis in zip(*survey.uncalculated, strict=True))
            width = max(width, len(grid[0]) if grid else 0)
            grid = [row + [""] * (width - len(row)) for row in grid + [[]] * (height - len(grid))]
            for r, c in survey.uncalculated:
                grid[r][c] = Fault()
        return grid, survey.merges if is_ods else [Area(*first, *last) for first, last in sheet.merged_cell_ranges]

    def tables(self, sheets: list[str]) -> dict[str, tuple[str, Area]]:
        """The sheet and area of each Excel Table on those sheets."""
        if not self._has_tables or not self.package:
            return {}
        with self._reading():
            for sheet in self.sheets:  # calamine lays out a Table's whole sheet
                self.package.survey(sheet)
            tables = [self._book.get_table_by_name(name) for name in self._book.table_names or ()]
        return {
            table.name: (table.sheet, Area(max(table.start[0] - 1, 0), table.start[1], *table.end))
            for table in tables
            if table.sheet in sheets and table.start and table.end
        }

    def columns(self, sheet: str, header: Header, rows: Grid) -> list[RawColumn]:
        """The cells under a header, with dates in the format that the sheet shows them in."""
        columns = header.columns(rows, header.body)
        dated = {}
        for i, (c, column) in enumerate(zip(header.names, columns, strict=True)):
            if any(issubclass(kind, Moment) for kind in set(map(type, column.values))):
                entry = next(e for e in range(len(rows)) if isinstance(column[e], Moment))
                dated[i] = (int(column.rows[entry]), c + 1)
        for i, shown in zip(dated, self._formats(sheet, list(dated.values())), strict=False):
            columns[i] = replace(columns[i], date_format=shown)
        return columns

    def _formats(self, sheet: str, places: list[tuple[int, int]]) -> list[str]:
        if not places or not self.package or not self.package.is_xlsx:
            return []
        import openpyxl

        with warnings.catch_warnings(action="ignore"):
            cells = openpyxl.load_workbook(io.BytesIO(self.data), read_only=True, keep_links=False)[sheet]
            return [cells.cell(row, column).number_format or "" for row, column in places]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except PasswordError:
            raise InputError(say("error.encrypted", file=self.name)) from None
        except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, EOFError, RuntimeError):
            raise InputError(say("error.damaged", file=self.name)) from None


@dataclass
class _Candidate:
    sheet: str
    grid: Grid
    merges: list[Area]
    header: Header
    end: int  # the row after the last
    name: str = ""

    def has(self, column: str | None) -> bool:
        return column is not None and find(column, list(self.header.names.values())) is not None


def read_spreadsheet(book: Spreadsheet, origin: Origin, options: Options, *, fixed: bool = False) -> Table:
    """`fixed` takes the first sheet, its first row as the header and every other row as data."""
    chosen = _choose(book, _candidates(book, replace(options, range="A:XFD") if fixed else options, fixed), options)
    grid, header = chosen.grid, chosen.header
    inside = [area for area in chosen.merges if header.body <= area.top < min(chosen.end, len(grid))]
    for area in inside:
        cells = grid[area.top][area.left : area.left + 1]
        alone = sum(not is_blank(cell) for cell in grid[area.top]) < 2  # a note across the table stays one cell
        for row in [] if alone and area.left < area.right else grid[area.top : area.bottom + 1]:
            row[area.left : area.right + 1] = cells * len(row[area.left : area.right + 1])
    notes = list(header.notes)
    if inside:
        notes.append(say("note.merged_cells", areas=listed(inside)))
    names = unique_names(list(header.names.values()), [letter(c) for c in header.names], notes)
    columns = book.columns(chosen.sheet, header, grid[header.body : chosen.end])
    start = f"{letter(min(header.names))}{header.top + 1}:{letter(max(header.names))}"
    return Table(names, [columns], replace(origin, sheet=clean(chosen.sheet), range=start), notes, tidy=not fixed)


def _candidates(book: Spreadsheet, options: Options, fixed: bool) -> list[_Candidate]:
    sheet, _, cells = (options.range or "").rpartition("!")
    sheets = book.visible or book.sheets
    if wanted := sheet.strip("'") or options.sheet:
        numbered = wanted.isdecimal() and find(wanted, book.sheets) is None and 0 < int(wanted) <= len(book.sheets)
        sheets = [book.sheets[int(wanted) - 1 if numbered else pick(wanted, book.sheets, "word.sheet")]]
    tables = book.tables(sheets)
    places: list[tuple[str, str, Area | None]]
    if (named := find(cells, list(tables))) is not None:
        places = [[(name, *place) for name, place in tables.items()][named]]
    elif cells:
        places, tables = [("", sheet, Area.parse(cells)) for sheet in sheets[: 1 if fixed else None]], {}
    else:
        places = [(name, *place) for name, place in tables.items()] or [("", sheet, None) for sheet in sheets]

    candidates, doubts = [], {}
    for name, sheet, area in places:
        grid, merges = book.grid(sheet)
        try:
            header = Header.of(grid, area) if area else find_header(grid)
        except InputError as doubt:
            doubts[clean(sheet)] = doubt
            continue
        end = area.bottom + 1 if area else len(grid)
        # LibreOffice does not grow a Table when rows are typed below it.
        while name and area and end < len(grid) and _mostly_filled(grid[end][area.left : area.right + 1]):
            end += 1
        if header and any(header.names.values()):
            candidates.append(_Candidate(sheet, grid, merges, header, end, name))
    if doubts and not any(candidate.has(options.target) for candidate in candidates):
        sheets = [
            *doubts,
            *(
                clean(candidate.sheet)
                for candidate in candidates
                if candidate.header.sure or len(candidate.header.names) > 2
            ),
        ]
        raise InputError(say("error.choose_sheet", names=listed(sheets))) if sheets[1:] else doubts[sheets[0]]
    return candidates


def _mostly_filled(cells: list[object]) -> bool:
    return sum(not is_blank(cell) for cell in cells) * 2 > len(cells)


def _choose(book: Spreadsheet, candidates: list[_Candidate], options: Options) -> _Candidate:
    if not candidates:
        raise InputError(say("error.no_table", file=book.name))
    candidates = [c for c in candidates if c.has(options.target)] or candidates
    # A sheet of notes shows no sign of data, and is narrow or much the shorter.
    longest = max(c.end for c in candidates)
    candidates = [
        c for c in candidates if c.header.sure or (len(c.header.names) > 2 and c.end * 3 > longest)
    ] or candidates
    if len(candidates) == 1:
        return candidates[0]
    if len({c.sheet for c in candidates}) > 1:
        raise InputError(say("error.choose_sheet", names=listed(dict.fromkeys(clean(c.sheet) for c in candidates))))
    raise InputError(say("error.choose_table", names=listed(clean(c.name) for c in candidates)))
