"""Whether a column holds numbers or labels, and which of its cells mean the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.options import Options
from sheetgain.reading import limits
from sheetgain.reading.dataset import MISSING, Column, compact, first_seen
from sheetgain.reading.dates import EARLIEST, Moment, default_format, parse_date, serial, show_date
from sheetgain.reading.numbers import CODE, PLAIN, as_written, decimal_marks, parse_number, show_number
from sheetgain.reading.table import Fault, RawColumn
from sheetgain.text import clean, narrow, split_list
from sheetgain.wording import brief, listed, say

MARKS = {"?", "-"}
NO_NUMBER = MARKS | {"na", "n/a", "nan"}
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")


def spelling(value: Any) -> str:
    """A cell as a label."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, Fault):
        return value.text
    if isinstance(value, Moment):
        return show_date(serial(value))
    return "" if value is None or value != value else show_number(value)


@dataclass
class Typist:
    """Types the columns of one table, and notes what it assumes."""

    options: Options
    notes: list[str]
    decimal: str | None = "point"
    marks: set[str] = field(default_factory=set)  # the decimal marks that the table is seen to use

    def study(self, columns: Sequence[RawColumn]) -> None:
        """Let the columns that show their decimal mark speak for those that do not."""
        for raw in columns:
            if raw.marks is not None:  # the parser makes numbers only of those with a point
                self.marks.add("point")
            texts = [narrow(value) for value in raw.values[:50] if isinstance(value, str)]
            if sum(text[-1:].isdigit() for text in texts) * 2 > len(texts):
                self.marks |= decimal_marks(texts)

    def column(self, raw: RawColumn, times: Array | None = None, *, labels: bool = False) -> Column:
        """Numbers if all values are, unless `labels` are asked for. `times` is how many rows each entry stands for."""
        return (None if labels else self.numeric(raw)) or self.categorical(raw, times)

    def categorical(self, raw: RawColumn, times: Array | None = None) -> Column:
        counts = _counts(raw, times)
        order = first_seen(raw.codes, len(counts), np.count_nonzero(raw.counts))[0].tolist()
        values = raw.listed
        texts = {code: spelling(values[code]) for code in order}
        absent = self.missing_labels(list(texts.values()))
        self._note_missing(raw, [text for text in texts.values() if text in absent])
        groups: dict[str, list[int]] = {}
        known = [code for code in order if isinstance(values[code], Fault) or texts[code] not in absent]
        known = [code for code in known if self._is_value(raw, code)]
        for code, key in zip(known, self._keys([texts[code] for code in known]), strict=True):
            groups.setdefault(key, []).append(code)

        recode = np.full(len(values), MISSING, compact(len(groups)))
        shown, merges = [], []
        for label, group in enumerate(groups.values()):
            recode[group] = label
            spellings = dict.fromkeys((texts[code] for code in group), 0.0)
            for code in group:
                spellings[texts[code]] += counts[code]
            commonest = max(spellings, key=spellings.__getitem__)
            shown.append(next(code for code in group if texts[code] == commonest))
            if len(commonest) > limits.LABEL_LENGTH:
                raise InputError(say("error.long_label", cell=raw.where(group[0]), limit=limits.LABEL_LENGTH))
            # A stray space is worth a note only where it would have made a second label.
            typed = {values[code] for code in group if isinstance(values[code], str)} - {commonest}
            if len(group) > 1:
                merges += [f"“{brief(_visible(text))}” → “{brief(commonest)}”" for text in sorted(typed)]
        if merges:
            self.notes.append(say("note.merged", column=brief(raw.name), merges=listed(merges)))
        labels = tuple(texts[code] for code in shown)
        cells, date_format = _cells(labels, [values[code] for code in shown])
        same = np.array_equal(recode, np.arange(len(recode)))
        codes = raw.codes if same else recode.take(raw.codes)
        return Column(raw.name, codes, labels, cells, date_format=date_format and (raw.date_format or date_format))

    def missing_labels(self, texts: Sequence[str]) -> set[str]:
        """Which of a column's labels mean that the value is missing."""
        if self.options.missing_values:
            return {text for text in texts if not text or self._is_marker(text, ())}
        marks = {text for text in texts if len(text) == 1 and narrow(text) in MARKS}
        # Beside labels such as + or >9, a lone mark is one more label. Beside words or plain numbers it is not.
        others = (narrow(text) for text in texts if text and text not in marks)
        unknown = {text for text in texts if narrow(text).casefold() in NO_NUMBER}
        numbers = [narrow(text) for text in texts if text and text not in unknown]
        if numbers and all(PLAIN.fullmatch(text) for text in numbers):
            return {"", *unknown}
        symbolic = marks and any(not any(map(str.isalpha, text)) and not _is_plain(text) for text in others)
        return {""} if symbolic else {"", *marks}

    def numeric(self, raw: RawColumn, *, must: bool = False) -> Column | None:
        """The column as numbers or dates, or None if it holds labels. With `must`, a label is an error."""
        present = np.flatnonzero(raw.counts)
        if (
            not must
            and all(isinstance(value, str) for value in raw.values)
            and not re.search(r"\d", "".join(raw.values))
        ):
            return None  # the usual column of words, told at a glance
        numbers, date_format = np.full(len(raw.values), np.nan), ""
        if isinstance(raw.values, np.ndarray):
            numbers[present] = raw.values[present]
            self._note_missing(raw, [])
        else:
            values = [raw.values[code] for code in present.tolist()]
            kinds = set(map(type, values))
            if kinds <= {float, int} or (kinds == {str} and self._all_plain(values)):
                numbers[present] = np.array(values, float)
                self._note_missing(raw, [])
            elif parsed := self._parse(raw, dict(zip(present.tolist(), values, strict=True)), must):
                found, date_format = parsed
                numbers[list(found)] = list(found.values())
            else:
                return None
        for marker in self._markers:
            numbers[numbers == parse_number(marker)] = np.nan
        if (huge := np.abs(numbers) > limits.MAGNITUDE).any():
            raise InputError(say("error.huge", cell=raw.where(int(np.argmax(huge))), column=brief(raw.name)))
        known = ~np.isnan(numbers)
        distinct, index = np.unique(as_written(numbers[known]), return_inverse=True)
        recode = np.full(len(numbers), MISSING, compact(len(distinct)))
        recode[known] = index
        return Column(raw.name, recode.take(raw.codes), numbers=distinct, date_format=date_format)

    def _all_plain(self, texts: list[str]) -> bool:
        sure = (self.options.decimal or self.decimal) == "point" and "comma" not in self.marks
        return sure and all(map(PLAIN.fullmatch, texts))

    def _parse(self, raw: RawColumn, values: dict[int, Any], must: bool) -> tuple[dict[int, float], str] | None:
        """The number of each value that has one and their date format, unless the column holds labels."""
        values = {code: value for code, value in values.items() if self._is_value(raw, code)}
        texts = {code: narrow(value) for code, value in values.items() if isinstance(value, str)}
        absent = {code for code, text in texts.items() if not text or self._is_marker(text, NO_NUMBER)}
        texts = {code: text for code, text in texts.items() if code not in absent and any(map(str.isdigit, text))}
        parsed = raw.marks is not None  # then the spelling of its numbers is gone, and they cannot be labels
        codes = [] if must or parsed else [code for code, text in texts.items() if CODE.fullmatch(text)]
        # Codes make the column labels, unless they are a few padded numbers among measurements, as 05 is beside 1.5.
        if codes and len(codes) > sum(bool(_FRACTION.fullmatch(spelling(value))) for value in values.values()):
            if len(codes) * 2 < sum(bool(PLAIN.fullmatch(spelling(value))) for value in values.values()):
                cell, value = raw.where(codes[0]), brief(texts[codes[0]])
                self.notes.append(say("note.padded", column=brief(raw.name), cell=cell, value=value))
            return None

        decimal, decimal_doubt = self._decimal(texts)
        numbers = {code: float(value) for code, value in values.items() if type(value) in (int, float)}
        numbers |= {code: n for code, text in texts.items() if (n := parse_number(text, decimal)) is not None}
        typed, order_doubt = self._dates({code: text for code, text in texts.items() if code not in numbers})
        moments = {code: value for code, value in values.items() if isinstance(value, Moment)}
        moments |= {code: moment for code, (moment, _) in typed.items()}
        dated = len(moments) > len(numbers)
        found = {code: serial(moment) for code, moment in moments.items()} if dated else numbers

        strays = [code for code, v in values.items() if code not in found and code not in absent and v is not None]
        if strays:
            words = [spelling(values[code]) for code in strays]
            if must or parsed or _measurements(list(found.values()), words, dated):
                key = "error.not_a_number" if must else "error.stray"
                raise InputError(say(key, cell=raw.where(strays[0]), value=brief(words[0]), column=brief(raw.name)))
            return None
        if not found and not must:
            return None
        for key, code in (("error.decimal", decimal_doubt), ("error.date_order", order_doubt)):
            if code is not None:
                raise InputError(say(key, cell=raw.where(code), value=texts[code], column=brief(raw.name)))
        self._note_missing(raw, [spelling(values[code]) for code in sorted(absent)])
        if not dated:
            return found, ""
        for code, number in found.items():
            if number < (EARLIEST if isinstance(moments[code], date) else 0):
                raise InputError(say("error.early_date", cell=raw.where(code), column=brief(raw.name)))
        as_typed = max((shown for _, shown in typed.values()), key=len, default="")
        return found, raw.date_format or as_typed or default_format(list(found.values()))

    def _decimal(self, texts: dict[int, str]) -> tuple[str, int | None]:
        """The decimal mark, and a value that leaves it in doubt, if any does."""
        if self.options.decimal:
            return self.options.decimal, None
        own = decimal_marks(texts.values())
        marks = own or self.marks
        if len(marks) == 1 and (own or self.decimal in (None, *marks)):
            return min(marks), None
        if marks == {"comma"}:  # other columns' commas may be lists, so they do not make thousands of 1.200
            return "comma", next((code for code, text in texts.items() if "." in text and parse_number(text)), None)
        unsure = "," if self.decimal and not marks else ",."
        doubts = (code for code, text in texts.items() if set(unsure) & set(text) and parse_number(text) is not None)
        return "point", next(doubts, None)

    def _dates(self, texts: dict[int, str]) -> tuple[dict[int, tuple[Any, str]], int | None]:
        """The dates among the texts, and one that leaves the order of day and month in doubt, if any does."""
        orders = [self.options.date_order] if self.options.date_order else ["dmy", "mdy"]
        readings = [{c: found for c, text in texts.items() if (found := parse_date(text, o))} for o in orders]
        best, *others = sorted(readings, key=len, reverse=True)
        rivals = [other for other in others if other.keys() == best.keys()]
        return best, next((code for other in rivals for code in best if other[code][0] != best[code][0]), None)

    def _keys(self, texts: list[str]) -> list[str]:
        """What decides whether two labels are one."""
        keys = [narrow(text) for text in texts]
        folded = [key.casefold() for key in keys]
        # Case is the data where nothing else tells the values apart, as with AA, Aa and aa.
        if not self.options.case_sensitive and len(set(folded)) > 1:
            keys = folded
        words = {key for key in keys if key[-2:].isalpha() and len(key) > 1}
        return [key[:-1] if key[-1:] in ".。" and key[:-1] in words else key for key in keys]

    @property
    def _markers(self) -> list[str]:
        return [narrow(marker) for item in self.options.missing_values for marker in split_list(item)]

    def _is_marker(self, text: str, usual: Any) -> bool:
        if self.options.missing_values:
            return narrow(text).casefold() in map(str.casefold, self._markers)
        return text.casefold() in usual

    def _is_value(self, raw: RawColumn, code: int) -> bool:
        """False for an error cell that the user calls missing. Any other fault is refused."""
        fault = raw.values[code]
        if not isinstance(fault, Fault):
            return True
        if self._is_marker(fault.text, ()):
            return False
        key = "error.error_cell" if fault.text else "error.no_result"
        raise InputError(say(key, cell=raw.where(code), value=fault.text, column=brief(raw.name)))

    def _note_missing(self, raw: RawColumn, texts: list[str]) -> None:
        if marks := [f"“{brief(text)}”" for text in dict.fromkeys([*(raw.marks or ()), *texts]) if text]:
            self.notes.append(say("note.read_as_missing", column=brief(raw.name), marks=listed(marks)))


def _counts(raw: RawColumn, times: Array | None) -> Array:
    return raw.counts if times is None else np.bincount(raw.codes, times, len(raw.values))


def _visible(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _is_plain(text: str) -> bool:
    return parse_number(text) is not None or parse_date(text) is not None


def _measurements(numbers: list[float], words: list[str], dated: bool) -> bool:
    """Whether the numbers are measurements spoilt by the words, rather than labels like 0, 1, 2, 3+."""
    distinct = set(numbers)
    if len(distinct) < 3 * len(words):
        return False
    if dated or not all(number.is_integer() for number in distinct):
        return True
    open_ended = all(re.fullmatch(r"\d+ ?(\+|or more|more|以上)|(>=?|≥) ?\d+", word) for word in words)
    steps = max(distinct) - min(distinct) + 1
    return steps > 20 or (len(distinct) > 5 and not open_ended)


def _cells(labels: Sequence[str], values: Sequence[Any]) -> tuple[tuple[str | float | bool, ...], str]:
    """Labels as a worksheet should hold them, and their date format.

    Booleans and dates keep their type only among their own kind, because some programs count TRUE as 1.
    """
    if all(isinstance(value, bool) for value in values):
        return tuple(values), ""
    if all(isinstance(value, date) and serial(value) >= EARLIEST for value in values):
        numbers = as_written(np.array([serial(value) for value in values])).tolist()
        return tuple(numbers), default_format(numbers)
    plain = (PLAIN.fullmatch(label) and "e" not in label and show_number(float(label)) == label for label in labels)
    return tuple(float(label) if number else label for label, number in zip(labels, plain, strict=True)), ""
