"""Fill in a folder of exercises from their keys, with a tenth of the figures wrong: `python fill.py DIR OUT`."""

import random
import sys
from pathlib import Path

import openpyxl

folder, out = map(Path, sys.argv[1:])
out.mkdir(exist_ok=True)
draw = random.Random(0)
for path in sorted(folder.glob("*.xlsx")):
    book = openpyxl.load_workbook(path)
    key = openpyxl.load_workbook(folder / "keys" / path.name, data_only=True)["Working"]
    for cell in (cell for row in book["Working"] for cell in row if cell.fill.fgColor.rgb == "FFFFF9E5"):
        value = key[cell.coordinate].value
        cell.value = value if isinstance(value, str) else round(value + (draw.random() < 0.1), 3)
    book.save(out / path.name)
