"""Reading new rows in the terms of a table already read, to predict or score them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.body import LeftOut, data_rows
from sheetgain.reading.columns import Typist, spelling
from sheetgain.reading.dataset import MISSING, UNSEEN, Column
from sheetgain.reading.folding import Coder, Pairs, Pile, Spool
from sheetgain.reading.numbers import parse_number, show_number
from sheetgain.reading.sources import Source, open_table
from sheetgain.reading.table import RawColumn, take, with_ends
from sheetgain.text import find, narrow, pick
from sheetgain.wording import say


def read_like(
    source: Source, columns: Sequence[Column], options: Options, notes: list[str] | None = None
) -> Iterator[tuple[list[Column], int]]:
    """Chunk by chunk: the source's columns of the same names, with the same codes for the same labels, and the rows.

    With `notes`, the last column is the class, and totals and remarks are left out and noted.
    Without, only blank rows are, so that each prediction lines up with its row.
    """
    spelt = Options(
        target=columns[-1].name if columns else None,
        categorical=tuple(column.name for column in columns if column.numbers is None),
        missing_values=options.missing_values,
        decimal=options.decimal,
        encoding=options.encoding,
    )
    table = open_table(source, spelt, fixed=True)
    if any(find(column.name, table.names) is None for column in columns):  # the header is not the first row
        table = open_table(source, spelt)
    places = [pick(column.name, table.names, "word.column") for column in columns]
    typist, left_out = Typist(options, [], table.decimal), LeftOut()
    # What a value means may show only in a later chunk, so the rows wait until every value is known.
    spool, piles = Spool(), {place: Pile() for place in places}
    sizes: list[int] = []
    for raws, last in with_ends(table.chunks):
        if table.origin.is_file and notes is not None:
            raws = take(raws, data_rows(raws, raws[places[-1]], last, left_out))
        elif table.origin.is_file:
            raws = take(raws, ~np.all([raw.blank[raw.codes] for raw in raws], 0))
        if not sizes:
            typist.study(raws)
        sizes.append(len(raws[0].codes))
        one_class = RawColumn("", "", [""], np.zeros(sizes[-1], np.int8), raws[0].rows)
        for place, pile in piles.items():
            pile.add(Pairs.of(raws[place], one_class))
        spool.add({place: raws[place] for place in places})
    if not sizes:
        raise InputError(say("error.no_rows", file=table.origin.name))
    if table.origin.is_file and notes is not None:
        notes += [f"{table.origin.name}: {note}" for note in (*table.notes, *left_out.notes())]

    values = [piles[place].whole().feature for place in places]
    try:
        typed = [_like(column, raw, typist) for column, raw in zip(columns, values, strict=True)]
    except InputError as error:  # its cell could be taken for one of the first table
        raise InputError(f"{table.origin.name}: {error}") from None
    coders = list(map(Coder, values, typed))
    for (chunk, _), size in zip(spool, sizes, strict=True):
        coded = zip(typed, coders, places, strict=True)
        yield [replace(column, codes=code(chunk[place])) for column, code, place in coded], size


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
