"""The Record sheet: what a workbook was built from and with, so that it can be rebuilt, audited and marked.

It is an ordinary visible sheet, because that is all that survives every spreadsheet program.
The record is JSON, compressed, in base 64, down the first column. docs/architecture.md gives its keys.
"""

import base64
import binascii
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.reading.dates import Moment, serial
from sheetgain.reading.numbers import as_written
from sheetgain.reading.table import Grid
from sheetgain.version import __version__
from sheetgain.wording import say
from sheetgain.workbook.grid import Book, Formula

FORMAT = 1
MARK = "sheetgain format"

Record = dict[str, Any]

_PIECE, _MOST_BYTES = 30_000, 200 * 2**20
_PRIME = 65_521
# What a constant is to an audit, by its look.
_KINDS = {
    "python": "python",
    "input": "input",
    "label": "label",
    "header": "label",
    "cell": "label",
    "verdict": "label",
}


def write_record(book: Book, record: Record) -> None:
    sheet = book.sheet("record")
    sheet.line(say("record.title"), "title")
    sheet.line(say("record.about"))
    sheet.put(0, MARK, "name")
    sheet.put(1, FORMAT, "prose")
    sheet.row += 1
    sheet.printed_rows, sheet.widths[0] = sheet.row, 24
    text = pack(json.dumps({"version": __version__, **record}, ensure_ascii=False, separators=(",", ":")).encode())
    for start in range(0, len(text), _PIECE):
        sheet.line(":" + text[start : start + _PIECE], "small")  # the colon keeps a piece from reading as a formula


def read_record(grid: Grid, file: str) -> Record | None:
    at = next((r for r, row in enumerate(grid[:20]) if row[:1] == [MARK] and len(row) > 1), None)
    if at is None:
        return None
    if isinstance(grid[at][1], float) and grid[at][1] > FORMAT:
        raise InputError(say("error.newer", file=file, format=int(grid[at][1])))
    try:
        return dict(json.loads(unpack("".join(str(row[0])[1:] for row in grid[at + 1 :]))))
    except (ValueError, TypeError, binascii.Error, zlib.error):
        raise InputError(say("error.record", file=file)) from None


def pack(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 3)).decode()


def unpack(text: str) -> bytes:
    return zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)


def fixed_cells(book: Book) -> Record:
    """Every formula, and every constant that a figure or its check rests on, as [row, column, value] by sheet."""
    cells = {}
    for sheet in book.sheets.values():
        kinds: dict[str, list[list[Any]]] = {"formula": [], "python": [], "label": [], "input": []}
        for (row, col), (value, look, _, _) in sheet.entries.items():
            if isinstance(value, Formula):
                kinds["formula"].append([row, col, value])
            elif (
                value not in (None, "")
                and (kind := _KINDS.get(look.partition(" ")[0]))
                and (row, col) not in sheet.links
            ):
                kinds[kind].append([row, col, value])
        cells[sheet.name] = kinds
    return cells


def row_marks(columns: Sequence[tuple[Sequence[Any] | Array, Array]]) -> Array:
    """Two checksums for each row of coded columns. They show which cell was changed, without holding any value."""
    marks = np.zeros((2, len(columns[0][1])), np.int64)
    for place, (values, codes) in enumerate(columns, 1):
        hashes = _hashes(values).take(codes)
        marks[0] += hashes
        marks[1] += hashes * place
    return np.asarray(marks.T % _PRIME, "<u2")


def changed_column(before: Array, now: Array, columns: int) -> int | None:
    """Which column of a row was changed, from 0, if the marks point to a single one."""
    plain, weighted = ((now.astype(int) - before) % _PRIME).tolist()
    place = weighted * pow(plain, -1, _PRIME) % _PRIME if plain else 0
    return place - 1 if 0 < place <= columns else None


def _hashes(values: Sequence[Any] | Array) -> Array:
    """A number for each value, then 0 for a blank. A date is its day number, as a worksheet holds it."""
    hashes = np.zeros(len(values) + 1, np.int64)
    numbers = np.zeros(len(values) + 1)
    numeric = np.zeros(len(values) + 1, bool)
    if set(map(type, values)) <= {float}:
        numbers[:-1], numeric[:-1] = values, True
    else:
        for i, value in enumerate(values):
            if type(value) in (int, float) or isinstance(value, Moment):
                numbers[i], numeric[i] = serial(value) if isinstance(value, Moment) else value, True
            elif value != "":
                hashes[i] = 1 + zlib.crc32(f"{type(value).__name__} {value}".encode(errors="replace")) % (_PRIME - 1)
    bits = (as_written(numbers[numeric]) + 0.0).view(np.uint64)
    hashes[numeric] = 1 + ((bits ^ bits >> 29) * np.uint64(0x9E3779B97F4A7C15) >> 32) % (_PRIME - 1)
    return hashes
