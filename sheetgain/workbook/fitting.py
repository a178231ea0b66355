"""Column widths and row heights that fit the text. A file cannot ask Excel to work them out."""

import math
from collections import defaultdict
from functools import lru_cache

from rich.cells import cell_len

from sheetgain.reading.numbers import show_number
from sheetgain.workbook.grid import Entry, Formula, Sheet
from sheetgain.workbook.looks import RUNS_ON, properties

LINE = 15.0  # points
WIDEST, WIDEST_HEADER, TALLEST = 42.0, 24.0, 409.0


@lru_cache(4096)
def text_width(text: str) -> float:
    """In digits of the default font, for the longest line. Capitals and CJK characters are wider than digits."""
    return max(cell_len(line) + 0.25 * sum(c.isupper() or c in "mw@%" for c in line) for line in text.split("\n"))


@lru_cache(1024)
def _traits(look: str) -> tuple[float, bool, bool]:
    """A look's scale of text, whether it runs on, and whether it wraps."""
    style = properties(look, "")
    scale = style.get("font_size", 11) / 11 * (1.06 if style.get("bold") else 1)
    return scale, look.partition(" ")[0] in RUNS_ON, bool(style.get("text_wrap"))


def shown(entry: Entry) -> str:
    if entry.sample or entry.value is None or isinstance(entry.value, Formula):
        return max(entry.sample, date_sample(entry.number), key=len)  # a date that does not fit shows as ###
    if isinstance(entry.value, str | bool):
        return str(entry.value)
    if entry.number.startswith("0"):
        return f"{entry.value:.{max(len(entry.number) - 2, 0)}f}"
    return date_sample(entry.number) or show_number(entry.value)[:12]


@lru_cache(256)
def date_sample(number: str) -> str:
    return "0" * min(len(number) + 4 * ("mmmm" in number), 30) if set("ydh") & set(number.lower()) else ""


def column_widths(sheet: Sheet) -> list[float]:
    needs: dict[int, float] = defaultdict(float)
    running_on = []
    for (row, col), entry in sheet.entries.items():
        needs[col] += 0
        if (row, col) in sheet.merges:
            needs[sheet.merges[row, col]] += 0
        elif (text := shown(entry)) and entry.look != "small":
            scale, runs_on, _ = _traits(entry.look)
            width = text_width(text) * scale + 2
            if runs_on:
                running_on.append((col, width))
            else:
                needs[col] = max(needs[col], min(width, WIDEST_HEADER if "header" in entry.look else WIDEST))
    for col, column in enumerate(sheet.bulk):
        samples = [Entry(value, "", column.number, "") for value in (*column.values[:500], *column.values[-1:])]
        needs[col] = max([needs[col] + 2, *(min(text_width(shown(s)) + 2, WIDEST) for s in samples)])
    widths = [max(needs[col], sheet.widths.get(col, sheet.narrowest)) for col in range(max(needs, default=0) + 1)]
    # One more column holds whatever runs on past the last, so that it prints.
    beyond = max((width - sum(widths[col:]) for col, width in running_on), default=0)
    return widths + [min(beyond, 120)] * (beyond > 0)


def row_heights(sheet: Sheet, widths: list[float]) -> dict[int, float]:
    heights = dict(sheet.heights)
    for (row, col), entry in sheet.entries.items():
        scale, _, wraps = _traits(entry.look)
        lines = 1
        if wraps and (text := shown(entry)):
            room = sum(widths[col : sheet.merges.get((row, col), col) + 1]) - 1
            needs = (text_width(line) * scale / room for line in text.split("\n"))
            lines = sum(1 if need <= 1 else math.ceil(need * 1.03) for need in needs)
        if lines > 1 or scale > 1.1:
            heights[row] = max(heights.get(row, 0), min(lines * LINE * max(scale, 1) + 3, TALLEST))
    return heights
