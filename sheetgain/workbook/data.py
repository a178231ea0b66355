"""The Data sheet: the workbook's input, as rows or as a table of counts."""

import numpy as np

from sheetgain.measures import Array
from sheetgain.reading import limits
from sheetgain.reading.dataset import Column
from sheetgain.wording import say
from sheetgain.workbook.fields import Field
from sheetgain.workbook.grid import MOST_COLUMNS, MOST_FORMULAS, Book, Bulk, Cell, Span, TooBig, Value

# Formulas look this far below the last row, so that rows typed there are counted.
SPARE_ROWS = 1000
LAST_ROW = 1_048_575
# The engine takes a sheet of up to 128 MiB of XML.
MOST_BYTES = 130_000_000


class TooManyRows(TooBig):
    """Formulas cannot count these rows, so count tables must be the workbook's inputs."""


class DataSheet:
    """Row numbers, then the input columns, then any columns of formulas that counting needs."""

    def __init__(self, book: Book, row_numbers: Array, columns: int) -> None:
        if len(row_numbers) > limits.DATA_ROWS or len(row_numbers) * columns > limits.DATA_CELLS:
            raise TooManyRows
        self.book, self.row_numbers = book, row_numbers
        self.sheet = book.sheet("data")
        self.sheet.bulk_rows = len(row_numbers)
        self.sheet.frozen = (1, 0)
        self.inputs: dict[str, int] = {}
        self._ranges: dict[int, str] = {}
        self._bytes = 0
        self._add(say("data.row"), Bulk(row_numbers.tolist(), np.arange(len(row_numbers)), look="helper"))

    def add(self, column: Column, labels: list[Value] | None = None) -> Field:
        """`labels` are those that will be counted, if not all of the column's."""
        values = column.cells if column.numbers is None else column.numbers.tolist()
        place = self._add(column.name, Bulk(values, column.codes, number=column.date_format))
        self.inputs[column.name] = place
        counted = column.cells if labels is None else labels
        return Field(self.book, column.name, place, counted, column.date_format, self.add_formulas)

    def add_formulas(self, header: str, pattern: str) -> int:
        rows = self.sheet.bulk_rows
        if rows * (1 + sum(column.codes is None for column in self.sheet.bulk)) > MOST_FORMULAS * 0.7:
            raise TooManyRows
        return self._add(header, Bulk(pattern=self.book.admit(pattern, self.sheet.name, rows), look="helper"))

    def _add(self, header: str, column: Bulk) -> int:
        texts = [value for value in column.values if isinstance(value, str)]
        per_cell = len(column.pattern) * 2 + (44 if len(texts) == len(column.values) else 54)
        self._bytes += self.sheet.bulk_rows * per_cell + 3 * sum(map(len, texts))
        if len(self.sheet.bulk) == MOST_COLUMNS or self._bytes > MOST_BYTES:
            raise TooManyRows
        self.sheet.bulk.append(column)
        look = "header" if column.look == "data" else "helper bold"
        return self.sheet.put(len(self.sheet.bulk) - 1, header, look).col

    def cells(self, column: int, last: int | None = None, spare: int = SPARE_ROWS) -> Span:
        bottom = self.sheet.bulk_rows + spare
        return Span(Cell(self.sheet.name, 1, column), Cell(self.sheet.name, bottom, column if last is None else last))

    def range(self, column: int) -> str:
        if column not in self._ranges:
            self._ranges[column] = f"{self.cells(column):$}"
        return self._ranges[column]

    @property
    def out_of_range(self) -> str:
        """A formula for the number of cells that no count looks at."""
        inputs = self.cells(1, len(self.inputs))
        whole = Span(inputs.first.moved(-1), inputs.last._replace(row=LAST_ROW))
        return f"COUNTA({whole:$})-COUNTA({inputs:$})-{len(self.inputs)}"
