"""CSV, TSV and other delimited text: what the start of a file tells about the rest."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse, islice, zip_longest
from pathlib import Path

from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.columns import NO_NUMBER
from sheetgain.reading.dataset import Origin
from sheetgain.reading.header import HEAD, LEAD, Area, Header, find_header, unique_names
from sheetgain.reading.numbers import PLAIN, decimal_marks
from sheetgain.reading.parsing import Measured, Parser, split_rows
from sheetgain.reading.table import Grid, Table, letter
from sheetgain.text import find, split_list
from sheetgain.wording import brief, say

# The encoding and the header are told from this much of a file.
START = 2**20
# pandas parses a long file in a third of the time, which repays importing it only past this size.
# Its cost for each column makes it the slower on a wide file, unless some columns are of fractions.
LONG, WIDE = 4 * 2**20, 200

# A block that does not end with a line may cut a character, which is made of these bytes.
_NOT_ASCII = bytes(range(128, 256))


def read_delimited(path: Path, origin: Origin, options: Options, *, fixed: bool = False) -> Table:
    """`fixed` takes the first row as the header and every other as data."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(LONG if size <= LONG else START)
    text, encoding = _decode(start if size <= LONG else _whole_lines(start), options.encoding, origin.name)
    if size > LONG and start.isascii() and b"\0" not in start and not options.encoding:  # then it tells nothing
        telling = next(filterfalse(bytes.isascii, _blocks(path)), start)
        encoding = _decode(telling.strip(_NOT_ASCII), None, origin.name)[1]
    delimiter, skipped = _delimiter(text)
    grid = list(islice(split_rows(io.StringIO(text, newline=""), delimiter, strict=False), HEAD + LEAD))
    if skipped:
        grid[0] = []

    area = Area.parse(options.range) if options.range else Area(int(skipped), 0, 2**40, 2**20) if fixed else None
    header = Header.of(grid, area) if area else find_header(grid)
    if not header or not header.names:
        raise InputError(say("error.no_table_text", file=origin.name))
    notes = list(header.notes)
    names = unique_names(list(header.names.values()), [letter(c) for c in header.names], notes)
    if encoding not in ("utf_8", "ascii") and not options.encoding:
        notes.append(say("note.encoding", encoding=encoding))
    width = max(map(len, grid if options.range else grid[header.top : header.body]))
    end = area.bottom + 1 if area else 2**40
    quoted = size <= LONG or any(b'"' in block for block in _blocks(path))
    parser = Parser(path, encoding, delimiter, header, width, end, bool(options.range), quoted)
    first = grid[header.body : end][:-1]  # the last may be cut short
    fractions = max(("".join(row).count(".") for row in first), default=0)
    quickly = size > LONG and width - 20 * fractions < WIDE
    measured = _measured(first, dict(zip(header.names, names, strict=True)), options) if quickly else {}
    return Table(
        names,
        parser.chunks(measured, with_pandas=quickly),
        replace(origin, range=f"{letter(min(header.names))}{header.top + 1}:{letter(max(header.names))}"),
        notes,
        tidy=not fixed,
        decimal=None if delimiter == ";" else "point",
    )


def _measured(rows: Grid, names: dict[int, str], options: Options) -> Measured:
    """Columns that begin with plain fractions, mostly different, need not pass through text, which is far slower."""
    asked = [*options.categorical, *(name for item in options.categorical for name in split_list(item))]
    labels = {find(name, list(names.values())) for name in asked}
    marks = set() if options.missing_values else NO_NUMBER
    columns = dict(enumerate(zip_longest(*rows, fillvalue="")))
    measured = {}
    for place, c in enumerate(names):
        texts = dict.fromkeys(columns.get(c, ()))
        if len(texts) > max(len(rows) // 3, 8) and place not in labels and options.decimal != "comma":
            others = tuple(text for text in filterfalse(PLAIN.fullmatch, texts) if text)
            # Codes such as 250.10 have a decimal or two. Their spelling matters if later rows make them labels.
            fine = (text for text in islice(texts, 5) if len(text.partition(".")[2]) > 2)
            if {text.lower() for text in others} <= marks and "point" in decimal_marks(fine):
                measured[c] = others
    return measured


def _blocks(path: Path) -> Iterator[bytes]:
    """Each ends with a line, unless that is very long."""
    with path.open("rb") as file:
        while block := file.read(2**18):
            yield block + file.readline(2**18)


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
            map(len, islice(split_rows(io.StringIO(text[:200_000], newline=""), delimiter, strict=False), HEAD))
        )
        return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))

    return max("\t;,|", key=evenness), False
