"""The two things done to the zip file itself: adding the Data sheet's rows, and sealing it.

Writing cell by cell took three quarters of a large build. A column has few distinct values, so
here the XML of each is made once and repeated.
"""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from html import escape
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sheetgain.reading.table import letter
from sheetgain.workbook.grid import ROW, Sheet, Value

SEAL, UNSEALED = "sheetgain seal", "unsealed"
_PROPERTIES, _STRINGS = "docProps/custom.xml", "xl/sharedStrings.xml"
_BATCH_CELLS = 100_000


class Unsealed(NamedTuple):
    data: bytes
    properties: bytes  # the part that will hold the seal, kept out until all the others are final


def with_rows(stream: io.BytesIO, sheets: list[Sheet]) -> Unsealed:
    """`sheets` are in the order of the file."""
    bulky = {f"xl/worksheets/sheet{i}.xml": sheet for i, sheet in enumerate(sheets, 1) if sheet.bulk}
    out = io.BytesIO()
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as target:
        # A text cell holds a place in the list of shared strings. Ours go after XlsxWriter's.
        shared = source.read(_STRINGS).decode()
        texts = dict.fromkeys(v for s in bulky.values() for c in s.bulk for v in c.values if isinstance(v, str))
        places = {text: place for place, text in enumerate(texts, shared.count("<si>"))}
        items = "".join(f"<si><t>{escape(text, False)}</t></si>" for text in texts)
        shared = re.sub(r' count="\d+" uniqueCount="\d+"', "", shared, count=1).replace("</sst>", f"{items}</sst>")
        for name in source.namelist():
            if name == _PROPERTIES:
                continue
            with target.open(name, "w") as part:
                if sheet := bulky.get(name):
                    head, end, tail = source.read(name).partition(b"</sheetData>")
                    corner = f"{letter(len(sheet.bulk) - 1)}{sheet.bulk_rows + 1}"
                    part.write(re.sub(rb'<dimension ref="[^"]*"', f'<dimension ref="A1:{corner}"'.encode(), head))
                    part.writelines(_rows(sheet, _column_styles(head), places))
                    part.write(end + tail)
                else:
                    part.write(shared.encode() if name == _STRINGS else source.read(name))
        properties = source.read(_PROPERTIES)
    return Unsealed(out.getvalue(), properties)


def _column_styles(xml: bytes) -> list[int]:
    """Each cell must repeat the style that XlsxWriter gave its column."""
    runs = re.findall(rb'<col min="(\d+)" max="(\d+)"[^>]* style="(\d+)"', xml)
    return [int(style) for first, last, style in runs for _ in range(int(first), int(last) + 1)]


def _rows(sheet: Sheet, styles: list[int], places: dict[str, int]) -> Iterator[bytes]:
    """Rows from the second on. Each is put together with a placeholder, which then becomes its number."""
    starts = [f'<c r="{letter(c)}{ROW}" s="{style}"' for c, style in enumerate(styles)]
    cells = [
        np.array([start + _content(value, places) for value in column.values] + [""], object)
        for start, column in zip(starts, sheet.bulk, strict=True)
    ]
    step = _BATCH_CELLS // len(starts) + 1
    for first in range(0, sheet.bulk_rows, step):
        count = min(step, sheet.bulk_rows - first)
        columns = [
            repeat(f"{start}><f>{escape(column.pattern, False)}</f><v></v></c>")
            if column.codes is None
            else xml[column.codes[first : first + count]].tolist()
            for start, xml, column in zip(starts, cells, sheet.bulk, strict=True)
        ]
        rows = map("".join, zip(repeat(f'<row r="{ROW}">', count), *columns, repeat("</row>"), strict=False))
        yield "".join(map(str.replace, rows, repeat(ROW), map(str, range(first + 2, first + 2 + count)))).encode()


def _content(value: Value, places: dict[str, int]) -> str:
    if isinstance(value, bool):
        return f' t="b"><v>{int(value)}</v></c>'
    if isinstance(value, str):
        return f' t="s"><v>{places[value]}</v></c>'
    return f"><v>{value:.15g}</v></c>"


def sealed(file: Unsealed) -> bytes:
    """The finished file, with a digest of its parts that any later save will break."""
    stream = io.BytesIO(file.data)
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as package, package.open(_PROPERTIES, "w") as part:
        part.write(file.properties.replace(UNSEALED.encode(), _digest(package)))
    return stream.getvalue()


def is_untouched(path: Path) -> bool:
    """Whether a file is exactly as sheetgain wrote it."""
    try:
        with zipfile.ZipFile(path) as package, package.open(_PROPERTIES) as part:
            return _digest(package) in part.read(10_000)
    except (OSError, KeyError, RuntimeError, zipfile.BadZipFile):
        return False


def _digest(package: zipfile.ZipFile) -> bytes:
    parts = sorted((part.filename, part.CRC) for part in package.infolist() if part.filename != _PROPERTIES)
    return hashlib.sha256(" ".join(map(str, chain(*parts))).encode()).hexdigest().encode()
