"""Reading new rows in the terms of a table already read, to predict or score them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sheetgain.options import Options
from sheetgain.reading.body import LeftOut, data_rows
from sheetgain.reading.columns import Typist, spelling
from sheetgain.reading.dataset import MISSING, Column
from sheetgain.reading.numbers import parse_number, show_number
from sheetgain.reading.table import RawColumn, Table, join, take
from sheetgain.text import narrow, pick

UNSEEN = -2


def read_like(table: Table, columns: Sequence[Column], options: Options) -> tuple[list[Column], int]:
    """The table's columns of the same names, with the same codes for the same labels, and its number of rows."""
    places = [pick(column.name, table.names, "word.column") for column in columns]
    raws = join(list(table.chunks))
    if table.tidy and places:
        raws = take(raws, data_rows(raws, raws[places[-1]], True, LeftOut()))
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
