"""The rows of a text file, in chunks of coded columns."""

import codecs
import csv
import io
import struct
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, starmap
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from sheetgain import progress
from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.reading.dataset import compact
from sheetgain.reading.header import Header
from sheetgain.reading.table import RawColumn, chunk_rows, is_blank, letter
from sheetgain.text import clean
from sheetgain.wording import say

if TYPE_CHECKING:
    import pandas as pd

# A column's distinct texts or numbers, and a code for each row.
Coded = tuple[list[str] | Array, Array]
# The places of the columns that can only be numbers, each with its marks for a missing one.
Measured = dict[int, tuple[str, ...]]


def split_rows(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error:
        if strict:
            raise InputError(say("error.quote", line=line + 1)) from None


@dataclass(frozen=True)
class Parser:
    """Reads below the header. A row with more fields than that has a separator in a value, which shifts the rest."""

    path: Path
    encoding: str
    delimiter: str
    header: Header
    width: int
    end: int  # the row after the last
    cropped: bool  # whether the user chose the columns, so that more fields are no fault
    # With no quotes, each line is a row, and a space after a separator can be left to the cleaning of labels.
    # Either parser is then a third faster.
    quoted: bool

    def chunks(self, measured: Measured, *, with_pandas: bool) -> Iterator[list[RawColumn]]:
        size, first = self.path.stat().st_size, self.header.body
        with self.path.open("rb") as file:
            try:
                for columns in self._with_pandas(file, measured) if with_pandas else self._with_csv(file):
                    rows = np.arange(first + 1, min(first + len(columns[0][1]), self.end) + 1)
                    first += len(rows)
                    progress.report("progress.reading", file.tell() / size)
                    named = zip(self.header.names.items(), columns, strict=True)
                    yield [
                        RawColumn(name, letter(c), values, codes[: len(rows)], rows, marks=measured.get(c))
                        for (c, name), (values, codes) in named
                    ]
                    if first >= self.end:
                        break
            except UnicodeError:
                raise InputError(
                    say("error.wrong_encoding", file=clean(self.path.name), encoding=self.encoding)
                ) from None

    def _with_csv(self, file: BinaryIO) -> Iterator[list[Coded]]:
        encoding = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        pack = struct.Struct(f"={self.width + 1}i").pack
        with io.TextIOWrapper(file, encoding, newline="") as lines:
            plain = (line.rstrip("\r\n").split(self.delimiter) for line in lines)
            rows = split_rows(lines, self.delimiter, strict=True) if self.quoted else plain
            body = islice(enumerate(rows, 1), self.header.body, self.end)
            while True:
                # Coded as they are read, so that a chunk never holds a string for every cell.
                index: dict[str, int] = defaultdict(count().__next__)
                coded = bytearray()
                for row in starmap(self._squared, islice(body, chunk_rows(self.width))):
                    coded += pack(*itemgetter(*row, "")(index))  # the spare field makes one column a tuple too
                if not coded:
                    return
                codes = np.frombuffer(coded, np.int32).reshape(-1, self.width + 1).astype(compact(len(index))).T
                texts = np.array(list(index), object)
                yield [_own(texts, np.ascontiguousarray(codes[c])) for c in self.header.names]

    def _squared(self, number: int, row: list[str]) -> list[str]:
        if len(row) == self.width:
            return row
        if not self.cropped and not all(map(is_blank, row[self.width :])):
            raise InputError(say("error.extra_fields", line=number))
        return (row + [""] * self.width)[: self.width]

    def _with_pandas(self, file: BinaryIO, measured: Measured) -> Iterator[list[Coded]]:
        import pandas as pd

        columns: list[Any] = list(range(self.width + 1))  # one to spare, which must stay empty
        try:
            with pd.read_csv(
                file,
                sep=self.delimiter,
                encoding=codecs.lookup(self.encoding).name,  # by any other name, UTF-8 is decoded twice
                header=None,
                names=columns,
                index_col=False,
                skiprows=self.header.top,
                dtype={c: "object" for c in columns if c not in measured},  # as a category, 001 would become 1
                na_filter=bool(measured),
                keep_default_na=False,
                na_values={c: ["", *measured[c]] for c in columns if c in measured},
                skipinitialspace=self.quoted or bool(measured),
                skip_blank_lines=False,
                low_memory=False,
                chunksize=chunk_rows(self.width),
            ) as frames:
                frames.get_chunk(self.header.body - self.header.top)  # with any `skiprows`, every row takes longer
                for frame in frames:
                    texts, codes = _coded(frame[self.width], measured=False)
                    extra = np.array([not is_blank(text) for text in texts], bool)[codes]
                    if extra.any() and not self.cropped:
                        raise InputError(say("error.extra_fields", line=self.header.top + frame.index[extra][0] + 1))
                    yield [_coded(frame[c], measured=c in measured) for c in self.header.names]
        except pd.errors.ParserError as error:
            file.seek(0)
            deque(self._with_csv(file), maxlen=0)  # it names the line and the fault in the user's language
            raise InputError(say("error.unreadable", file=clean(self.path.name), detail=str(error).strip())) from None


def _own(texts: Array, codes: Array) -> Coded:
    """One column, from its codes among the texts of all."""
    present = np.flatnonzero(np.bincount(codes)) if len(texts) < len(codes) else np.unique(codes)
    recode = np.empty(len(texts), compact(len(present)))
    recode[present] = np.arange(len(present))
    return texts[present].tolist(), recode.take(codes)


def _coded(column: "pd.Series[Any]", *, measured: bool) -> Coded:
    import pandas as pd

    if column.dtype.kind in "fi":
        codes, numbers = pd.factorize(column.to_numpy(float), use_na_sentinel=False)
        return numbers, codes.astype(compact(len(numbers)))
    # A word among measurements leaves them text, in this chunk.
    cells = (column.astype(object).fillna("").astype(str) if measured else column).to_numpy(object)
    places, objects = _by_identity(cells)
    codes, texts = pd.factorize(objects)
    return texts.tolist(), codes.astype(compact(len(texts))).take(places)


def _by_identity(cells: Array) -> tuple[Array, Array]:
    """`factorize` by address, several times quicker than by text. The parser makes one object of equal texts."""
    import pandas as pd

    places, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp))
    example = np.empty(len(addresses), np.intp)
    example[places] = np.arange(len(places))
    return places, cells[example]
