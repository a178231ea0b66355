"""CSV, TSV and other delimited text."""

import codecs
import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count, islice, starmap, takewhile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sheetgain import progress
from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.options import Options
from sheetgain.reading.columns import NO_NUMBER
from sheetgain.reading.dataset import Origin, compact
from sheetgain.reading.header import HEAD, LEAD, Area, Header, find_header, unique_names
from sheetgain.reading.numbers import PLAIN, decimal_marks
from sheetgain.reading.table import Grid, RawColumn, Table, is_blank, letter
from sheetgain.text import clean, find, split_list
from sheetgain.wording import brief, say

# A column's distinct texts or numbers, and a code for each row.
Coded = tuple[list[str] | Array, Array]

# The encoding and the header are told from this much of a file.
START = 2**20
# pandas parses a long file in a third of the time, which repays importing it only past this size.
# Its cost for each column makes it the slower on a wide file of labels.
LONG, WIDE = 4 * 2**20, 200
# Much of the work is per column and chunk, so a wide file gets large chunks.
CHUNK_CELLS, CHUNK_ROWS = 16_000_000, 30_000


def read_delimited(path: Path, origin: Origin, options: Options, *, fixed: bool = False) -> Table:
    """`fixed` takes the first row as the header and every other as data."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(LONG if size <= LONG else START)
    text, encoding = _decode(start if size <= LONG else _whole_lines(start), options.encoding, origin.name)
    delimiter, skipped = _delimiter(text)
    grid = list(islice(_rows(io.StringIO(text, newline=""), delimiter, strict=False), HEAD + LEAD))
    if skipped:
        grid[0] = []

    area = Area.parse(options.range) if options.range else Area(skipped, 0, 2**40, 2**20) if fixed else None
    header = Header.of(grid, area) if area else find_header(grid)
    if not header or not header.names:
        raise InputError(say("error.no_table_text", file=origin.name))
    notes = list(header.notes)
    names = unique_names(list(header.names.values()), [letter(c) for c in header.names], notes)
    if encoding not in ("utf_8", "ascii") and not options.encoding:
        notes.append(say("note.encoding", encoding=encoding))
    width = max(map(len, grid if options.range else grid[header.top : header.body]))
    end = area.bottom + 1 if area else 2**40
    measured = (
        _measured(grid[header.body : end], dict(zip(header.names, names, strict=True)), options) if size > LONG else {}
    )
    body = _Body(path, encoding, delimiter, header, width, end, bool(options.range), measured)
    origin = replace(origin, range=f"{letter(min(header.names))}{header.top + 1}:{letter(max(header.names))}")
    chunks = body.chunks(quickly=size > LONG and (width < WIDE or len(measured) * 20 > width))
    decimal, marks = None if delimiter == ";" else "point", frozenset(["point"] if measured else [])
    return Table(names, chunks, origin, notes, tidy=not fixed, decimal=decimal, decimal_marks=marks)


def _measured(rows: Grid, names: dict[int, str], options: Options) -> dict[int, tuple[str, ...]]:
    """The columns that begin with plain fractions, mostly different, and the marks for a missing value among them.

    These can only be numbers, so they need not pass through text, which is ten times slower.
    """
    if options.decimal == "comma":
        return {}
    asked = [*options.categorical, *(name for item in options.categorical for name in split_list(item))]
    labels = {find(name, list(names.values())) for name in asked}
    usual = set() if options.missing_values else NO_NUMBER
    measured = {}
    for place, c in enumerate(names):
        cells = (row[c] for row in rows[:-1] if c < len(row))  # the last may be cut short
        plain = dict.fromkeys(takewhile(lambda text: PLAIN.fullmatch(text) or not text or text.lower() in usual, cells))
        fractions = [text for text in plain if "." in text]
        if len(fractions) > max(len(rows) // 3, 8) and place not in labels and "point" in decimal_marks(fractions[:8]):
            measured[c] = tuple(text for text in plain if text.lower() in usual)
    return measured


def _whole_lines(start: bytes) -> bytes:
    """The start of a file, cut where no character of any encoding is cut in two."""
    end = max(start.rfind(b"\n"), start.rfind(b"\r"), 0)
    return start[: end - end % 2] if start[:2] in (b"\xff\xfe", b"\xfe\xff") else start[:end]


def _decode(data: bytes, encoding: str | None, name: str) -> tuple[str, str]:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError):
            raise InputError(say("error.wrong_encoding", file=name, encoding=brief(encoding))) from None
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=0.6).best()
    if match is None:
        raise InputError(say("error.not_text", file=name))
    return str(match), match.encoding


def _delimiter(text: str) -> tuple[str, bool]:
    """The separator that gives the most lines the same number of fields, and whether a `sep=` line names it."""
    if named := re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE):
        return named[1], True

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(
            map(len, islice(_rows(io.StringIO(text[:200_000], newline=""), delimiter, strict=False), HEAD))
        )
        return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))

    return max("\t;,|", key=evenness), False


def _rows(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error:
        if strict:
            raise InputError(say("error.quote", line=line + 1)) from None


def _own(texts: Array, codes: Array) -> Coded:
    """One column, from its codes among the texts of all."""
    present = np.flatnonzero(np.bincount(codes)) if len(texts) < len(codes) else np.unique(codes)
    recode = np.empty(len(texts), compact(len(present)))
    recode[present] = np.arange(len(present))
    return texts[present].tolist(), recode.take(codes)


@dataclass(frozen=True)
class _Body:
    """The rows below the header. One with more fields than that has a separator in a value, which shifts the rest."""

    path: Path
    encoding: str
    delimiter: str
    header: Header
    width: int
    end: int  # the row after the last
    cropped: bool  # whether the user chose the columns, so that more fields are no fault
    measured: dict[int, tuple[str, ...]]

    def chunks(self, *, quickly: bool) -> Iterator[list[RawColumn]]:
        size, first = self.path.stat().st_size, self.header.body
        parse = self._with_pandas if quickly else self._with_csv
        with self.path.open("rb") as file:
            try:
                for columns in parse(file, max(min(CHUNK_CELLS // self.width, CHUNK_ROWS), 1000)):
                    rows = np.arange(first + 1, min(first + len(columns[0][1]), self.end) + 1)
                    first += len(rows)
                    progress.report("progress.reading", file.tell() / size)
                    named = zip(self.header.names.items(), columns, strict=True)
                    yield [
                        RawColumn(name, letter(c), values, codes[: len(rows)], rows, marks=self.measured.get(c, ()))
                        for (c, name), (values, codes) in named
                    ]
                    if first >= self.end:
                        break
            except UnicodeError:
                raise InputError(
                    say("error.wrong_encoding", file=clean(self.path.name), encoding=self.encoding)
                ) from None

    def _with_csv(self, file: BinaryIO, rows: int) -> Iterator[list[Coded]]:
        encoding = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        with io.TextIOWrapper(file, encoding, newline="") as lines:
            body = islice(enumerate(_rows(lines, self.delimiter, strict=True), 1), self.header.body, self.end)
            while True:
                # Coded as they are read, so that a chunk never holds a string for every cell.
                index: dict[str, int] = defaultdict(count().__next__)
                cells = chain.from_iterable(starmap(self._squared, islice(body, rows)))
                codes = np.fromiter(map(index.__getitem__, cells), np.int32).reshape(-1, self.width).T
                if not codes.size:
                    return
                texts = np.array(list(index), object)
                yield [_own(texts, np.ascontiguousarray(codes[c])) for c in self.header.names]

    def _squared(self, number: int, row: list[str]) -> list[str]:
        if len(row) == self.width:
            return row
        if not self.cropped and not all(map(is_blank, row[self.width :])):
            raise InputError(say("error.extra_fields", line=number))
        return (row + [""] * self.width)[: self.width]

    def _with_pandas(self, file: BinaryIO, rows: int) -> Iterator[list[Coded]]:
        import pandas as pd

        def coded(column: "pd.Series[Any]", measured: bool) -> Coded:
            numeric = measured and column.dtype.kind in "fi"
            cells = (
                column.to_numpy(float)
                if numeric
                else (column.fillna("").astype(str) if measured else column).to_numpy()
            )
            codes, values = pd.factorize(cells, use_na_sentinel=not numeric)
            return values if numeric else values.tolist(), codes.astype(compact(len(values)))

        columns: list[Any] = list(range(self.width + 1))  # one to spare, which must stay empty
        try:
            with pd.read_csv(
                file,
                sep=self.delimiter,
                encoding=self.encoding,
                header=None,
                names=columns,
                index_col=False,
                skiprows=self.header.body,
                dtype={c: "object" for c in columns if c not in self.measured},
                na_filter=bool(self.measured),
                keep_default_na=False,
                na_values={c: ["", *self.measured[c]] for c in columns if c in self.measured},
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=rows,
            ) as frames:
                for frame in frames:
                    for text in [] if self.cropped else frame[self.width].unique():
                        if not is_blank(text):
                            line = self.header.body + int((frame[self.width] == text).idxmax()) + 1
                            raise InputError(say("error.extra_fields", line=line))
                    yield [coded(frame[c], c in self.measured) for c in self.header.names]
        except pd.errors.ParserError as error:
            raise InputError(say("error.unreadable", file=clean(self.path.name), detail=str(error).strip())) from None
