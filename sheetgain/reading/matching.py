"""Reading new rows in the terms of a table already read, to predict or score them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.body import LeftOut, data_rows
from sheetgain.reading.columns import Typist, spelling
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.reading.numbers import parse_number, show_number
from sheetgain.reading.sources import Source, open_table
from sheetgain.reading.table import RawColumn, join, take
from sheetgain.text import find, narrow, pick
from sheetgain.wording import say

UNSEEN = -2


def read_like(
    source: Source, columns: Sequence[Column], options: Options, notes: list[str] | None = None
) -> tuple[list[Column], int]:
    """The source's columns of the same names, with the same codes for the same labels, and its number of rows.

    With `notes`, the last column is the class, and totals and remarks are left out and noted.
    Without, only blank rows are, so that each prediction lines up with its row.
    """
    spelt = Options(encoding=options.encoding, target=columns[-1].name if columns else None)
    table = open_table(source, spelt, fixed=True)
    if any(find(column.name, table.names) is None for column in columns):  # the header is not the first row
        table = open_table(source, spelt)
    places = [pick(column.name, table.names, "word.column") for column in columns]
    chunks = list(table.chunks)
    if not chunks:
        raise InputError(say("error.no_rows", file=table.origin.name))
    raws = join(chunks)
    if table.origin.is_file and notes is not None:
        left_out = LeftOut()
        raws = take(raws, data_rows(raws, raws[places[-1]], True, left_out))
        notes += [f"{table.origin.name}: {note}" for note in (*table.notes, *left_out.notes())]
    elif table.origin.is_file:
        raws = take(raws, ~np.all([raw.blank[raw.codes] for raw in raws], 0))
    typist = Typist(options, [], table.decimal)
    typist.study(raws)
    return [_like(column, raws[place], typist) for column, place in zip(columns, places, strict=True)], len(
        raws[0].codes
    )


def _like(column: Column, raw: RawColumn, typist: Typist) -> Column:
    if column.numbers is not None:
        numbers = typist.numeric(raw, must=True)
        assert numbers is not None
        return numbers
    known = {} if column.minds_case else {narrow(label).casefold(): code for code, label in enumerate(column.labels)}
    known |= {narrow(label): code for code, label in enumerate(column.labels)}
    texts = [spelling(value) for value in raw.listed]
    absent = typist.missing_labels([*column.labels, *texts])

    def code(text: str) -> int:
        plain, number = narrow(text), parse_number(text)
        forms = [plain, plain if column.minds_case else plain.casefold(), "" if number is None else show_number(number)]
        return next((known[form] for form in forms if form in known), MISSING if text in absent else UNSEEN)

    return replace(column, codes=np.array([code(text) for text in texts], int)[raw.codes])
