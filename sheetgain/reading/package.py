"""What calamine cannot tell about a zipped spreadsheet: how large it would be, and a few kinds of cell."""

import io
import posixpath
import re
import struct
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from sheetgain.errors import InputError
from sheetgain.reading import limits
from sheetgain.reading.header import Area
from sheetgain.reading.table import column_index, letter
from sheetgain.wording import brief, say

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)\s*(<(?:\w+:)?(?:v|is)\b[^>]*>)?([^<]*)"
)


@dataclass
class Survey:
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    merges: list[Area] = field(default_factory=list)


class Package:
    """An xlsx, xlsm, xlsb or ods file. Opening it refuses one that would unpack to too much."""

    def __init__(self, data: bytes, name: str) -> None:
        self.zip = zipfile.ZipFile(io.BytesIO(data))
        self.parts = set(self.zip.namelist())
        if sum(part.file_size for part in self.zip.infolist()) > limits.UNPACKED_BYTES:
            raise InputError(say("error.unpacked", file=name, limit=limits.UNPACKED_BYTES // 2**20))
        self.is_xlsx = "xl/workbook.xml" in self.parts
        self.sheets = self._sheet_parts() if self.is_xlsx else {}
        # These two formats are laid out in memory as they open, so they are measured first.
        self._surveys = self._survey_ods() if "content.xml" in self.parts else {}
        for part in self.parts:
            if re.fullmatch(r"xl/worksheets/[^/]*\.bin", part):
                with self.zip.open(part) as sheet:
                    if size := re.search(rb"\x94\x01\x10(.{16})", sheet.read(1024), re.DOTALL):
                        top, bottom, left, right = struct.unpack("<4I", size[1])
                        _check_extent(posixpath.basename(part), bottom - top + 1, right - left + 1)

    def survey(self, sheet: str) -> Survey:
        """Refuse a sheet whose farthest cell would make it too large, and list the formulas with no result."""
        if sheet not in self._surveys and self.sheets.get(sheet) in self.parts:
            self._surveys[sheet] = self._survey_xlsx(sheet)
        return self._surveys.get(sheet, Survey())

    def _survey_xlsx(self, sheet: str) -> Survey:
        xml = self.zip.read(self.sheets[sheet])
        end = max(xml.rfind(b"</c>"), 0) or xml.rfind(b":c>")
        last = re.match(rb' r="[A-Z]*(\d+)', xml[xml.rfind(b' r="', 0, end) :][:20]) if end > 0 else None
        if last and int(last[1]) * 16_384 > limits.SHEET_CELLS:
            columns = (column_index(found.decode()) + 1 for found in set(_WIDE_CELL.findall(xml)))
            _check_extent(sheet, int(last[1]), max(columns, default=26))
        formulas = _FORMULA_CELL.findall(xml) if b"</f>" in xml or b":f>" in xml else []
        # Some writers store 0 for every formula and ask for a calculation on opening.
        zeros = {value for _, _, value in formulas} == {b"0"} and b"fullCalcOnLoad" in self.zip.read("xl/workbook.xml")
        # Only text can be stored and yet be empty.
        empty = [
            cell
            for cell, tag, value in formulas
            if zeros or not (tag and (value or re.search(rb't="(str|inlineStr)"', cell)))
        ]
        places = (found for cell in empty if (found := re.search(rb'\br="([A-Z]+)(\d+)"', cell)))
        return Survey([(int(place[2]) - 1, column_index(place[1].decode())) for place in places])

    def _sheet_parts(self) -> dict[str, str]:
        links = ElementTree.fromstring(self.zip.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
        return {
            sheet.get("name", ""): targets.get(value, "")
            for sheet in ElementTree.fromstring(self.zip.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }

    def _survey_ods(self) -> dict[str, Survey]:
        surveys, survey = {}, Survey()
        row = column = height = width = 0
        filled = False
        for _, element in ElementTree.iterparse(self.zip.open("content.xml")):
            tag = element.tag.removeprefix(_TABLE)
            if tag.endswith("table-cell"):
                down, across = (int(element.get(f"{_TABLE}number-{axis}-spanned", 1)) for axis in ("rows", "columns"))
                if down * across > 1:
                    survey.merges.append(Area(row, column, row + down - 1, column + across - 1))
                valued = any(key.endswith("value-type") for key in element.attrib)
                if element.get(f"{_TABLE}formula") and not valued and not len(element):
                    survey.uncalculated.append((row, column))
                column += int(element.get(f"{_TABLE}number-columns-repeated", 1))
                if valued:
                    width, filled = max(width, column), True
            elif tag == "table-row":
                row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
                height, column, filled = row if filled else height, 0, False
                element.clear()
            elif tag == "table":
                name = element.get(f"{_TABLE}name", "")
                _check_extent(name, height, width)
                surveys[name], survey = survey, Survey()
                row = height = width = 0
        return surveys


def _check_extent(sheet: str, rows: int, columns: int) -> None:
    if rows * columns > limits.SHEET_CELLS:
        corner = f"{letter(columns - 1)}{rows}"
        raise InputError(say("error.extent", sheet=brief(sheet), cell=corner, limit=limits.SHEET_CELLS))
