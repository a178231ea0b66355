"""Numbers as people type them, and as a worksheet can hold them."""

import re
from collections.abc import Iterable

import numpy as np

from sheetgain.measures import Array

_CURRENCY = "[$€£¥￥]"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?(?:{_CURRENCY} ?)?(?P<late_sign>-)?(?P<digits>[\d.,' ]*?\d\.?)"
    rf"(?P<exponent>[eE][-+]?\d+)? ?(?:(?P<percent>%)|{_CURRENCY})?(?(open)\))",
    re.ASCII,
)
_DIGITS = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}([,' ])(?:\d\d\2)*\d{3}(?:\2\d{3})*)(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(,\d+)?"),
}
# Leading zeros, or more digits than a worksheet keeps.
CODE = re.compile(r"0\d+|\d{16,}")
# What nearly every number in a text file looks like, and `float` reads as it is.
PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]?\d+)?", re.ASCII)


def parse_number(text: str, decimal: str = "point") -> float | None:
    """The number in narrowed text such as `1,234.5`, `12%` or `($5)`, if that is all the text says."""
    dressed = _DRESSED.fullmatch(text)
    digits = dressed and _DIGITS[decimal].fullmatch(dressed["digits"])
    if not dressed or not digits:
        return None
    whole = re.sub(r"\D", "", digits[1])
    number = float(f"{whole or 0}.{(digits[3] or '')[1:]}0{dressed['exponent'] or ''}")
    negative = dressed["open"] or dressed["late_sign"] or dressed["sign"] == "-"
    return (-number if negative else number) / (100 if dressed["percent"] else 1)


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text can be read with only, as 0,5 can with the comma."""
    marks: set[str] = set()
    for text in texts:
        if "," in text or "." in text:
            fits = [mark for mark in _DIGITS if parse_number(text, mark) is not None]
            marks.update(fits if len(fits) == 1 else ())
    return marks


def show_number(number: float) -> str:
    return f"{number + 0.0:.15g}"


def as_written(numbers: Array) -> Array:
    """Numbers rounded to the 15 significant digits that a spreadsheet compares."""
    with np.errstate(all="ignore"):
        places = 14 - np.floor(np.log10(np.abs(numbers)))
        scale = 10.0**places
        rounded = np.asarray(np.rint(numbers * scale) / scale)
    # Powers of ten are exact only up to 10²², and a division by one rounds just as reading the digits does.
    inexact = np.flatnonzero(~((places >= 0) & (places <= 22)))
    rounded[inexact] = [float(show_number(number)) for number in numbers[inexact].tolist()]
    return rounded
