"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from sheetgain import progress
from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.dataset import Origin
from sheetgain.reading.header import HEAD, LEAD, Area, Header, find_header, unique_names
from sheetgain.reading.table import Grid, RawColumn, Table, is_blank, letter
from sheetgain.wording import brief, say

# A file up to this size is read at once, without the third of a second that importing pandas takes.
SMALL = 4 * 2**20
CHUNK_CELLS = 4_000_000


def read_delimited(path: Path, origin: Origin, options: Options, *, fixed: bool = False) -> Table:
    """`fixed` takes the first row as the header and every other as data."""
    with path.open("rb") as file:
        start = file.read(SMALL + 1)
    small = len(start) <= SMALL
    text, encoding = _decode(start if small else _whole_lines(start), options.encoding, origin.name)
    delimiter, skipped = _delimiter(text)
    rows = _rows(text, delimiter, strict=small)
    grid = list(rows) if small else list(islice(rows, HEAD + LEAD))[:-1]
    if skipped:
        grid[0] = []

    area = Area.parse(options.range) if options.range else Area(skipped, 0, 2**40, 2**20) if fixed else None
    header = Header.of(grid, area) if area else find_header(grid)
    if not header or not header.names:
        raise InputError(say("error.no_table_text", file=origin.name))
    end = area.bottom + 1 if area else 2**40
    # A row with more fields than the header has a separator inside a value, which shifts the rest.
    fields = None if options.range else max(map(len, grid[header.top : header.body]))
    notes = list(header.notes)
    names = unique_names(list(header.names.values()), [letter(c) for c in header.names], notes)
    if encoding not in ("utf_8", "ascii") and not options.encoding:
        notes.append(say("note.encoding", encoding=encoding))
    if small:
        chunks = iter([header.columns(_squared(grid[:end], header, fields), header.body)])
    else:
        _squared(grid, header, fields)
        chunks = _chunks(path, encoding, delimiter, header, max(map(len, grid)), end)
    origin = replace(origin, range=f"{letter(min(header.names))}{header.top + 1}:{letter(max(header.names))}")
    return Table(names, chunks, origin, notes, tidy=not fixed, decimal=None if delimiter == ";" else "point")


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

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if match is None:
        raise InputError(say("error.not_text", file=name))
    return str(match), match.encoding


def _delimiter(text: str) -> tuple[str, bool]:
    """The separator that gives the most lines the same number of fields, and whether a `sep=` line names it."""
    if named := re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE):
        return named[1], True

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(map(len, islice(_rows(text[:200_000], delimiter, strict=False), HEAD)))
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))

    return max("\t;,|", key=evenness), False


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error:
        if strict:
            raise InputError(say("error.quote", line=line + 1)) from None


def _squared(grid: Grid, header: Header, fields: int | None) -> Grid:
    width = max(header.names) + 1
    body = grid[header.body :]
    for r, row in enumerate(body):
        if len(row) != width:
            if fields and not all(map(is_blank, row[fields:])):
                raise InputError(say("error.extra_fields", line=header.body + r + 1))
            body[r] = (row + [""] * width)[:width]
    return body


def _chunks(
    path: Path, encoding: str, delimiter: str, header: Header, width: int, end: int
) -> Iterator[list[RawColumn]]:
    import pandas as pd

    size = path.stat().st_size
    first = header.body
    with path.open("rb") as file:
        try:
            frames = pd.read_csv(
                file,
                sep=delimiter,
                encoding=encoding,
                header=None,
                names=range(width + 1),  # one to spare, which must stay empty
                index_col=False,
                skiprows=header.body,
                dtype="category",
                na_filter=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=max(CHUNK_CELLS // width, 1000),
            )
            for frame in frames:
                rows = np.arange(first + 1, min(first + len(frame), end) + 1)
                first += len(frame)
                *columns, spare = (
                    RawColumn(name, letter(c), cells.categories.tolist(), cells.codes[: len(rows)], rows)
                    for c, name in [*header.names.items(), (width, "")]
                    for cells in [frame[c].array]
                    if isinstance(cells, pd.Categorical)
                )
                if (extra := ~spare.blank[spare.codes]).any():
                    raise InputError(say("error.extra_fields", line=rows[np.argmax(extra)]))
                progress.report("progress.reading", file.tell() / size)
                yield columns
                if first >= end:
                    break
        except UnicodeError:
            raise InputError(say("error.wrong_encoding", file=path.name, encoding=encoding)) from None
        except pd.errors.ParserError as error:
            raise InputError(say("error.unreadable", file=path.name, detail=str(error).strip())) from None
