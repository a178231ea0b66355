"""A long table's weights. They are added up chunk by chunk, before the rest of the table has been seen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.reading.columns import Typist
from sheetgain.reading.dataset import MISSING
from sheetgain.reading.numbers import decimal_marks
from sheetgain.reading.roles import amounts
from sheetgain.reading.table import RawColumn
from sheetgain.wording import brief, say


class Weigher:
    def __init__(self, typist: Typist) -> None:
        self.typist = typist
        self._as_point: str | None = None  # the message for a number read so far with a decimal point
        self._unweighed: dict[object, tuple[RawColumn, RawColumn]] = {}  # by class, the first row with no weight

    def weights(self, raw: RawColumn, target: RawColumn) -> Array:
        """0 for a row with no proper weight, which `check` refuses unless its class turns out to be missing."""
        self._settle_decimal(raw)
        column = self.typist.numeric(raw, must=True)
        assert column is not None
        proper = (column.floats >= 0) & (not column.date_format)
        rows = np.flatnonzero(~proper)
        for row in rows[np.unique(target.codes[rows], return_index=True)[1]]:
            own = np.array([row])
            self._unweighed.setdefault(target[row], (raw.take(own).pruned(), target.take(own)))
        return np.where(proper, column.floats, 0.0)

    def check(self, class_of: Callable[[RawColumn], Array]) -> None:
        for raw, target in self._unweighed.values():
            if class_of(target)[0] != MISSING:
                amounts(raw, self.typist)

    def _settle_decimal(self, raw: RawColumn) -> None:
        """A decimal comma holds for all later chunks, and must not contradict an earlier one."""
        options = self.typist.options
        if options.decimal or isinstance(raw.values, np.ndarray):
            return
        marked = {text: code for code, text in enumerate(raw.values) if isinstance(text, str) and not text.isdigit()}
        if "comma" in decimal_marks(text for text in marked if "," in text):
            if self._as_point:
                raise InputError(self._as_point)
            self.typist = replace(self.typist, options=replace(options, decimal="comma"))
        elif text := next((text for text in marked if "." in text or "," in text), None):
            cell, name = raw.where(marked[text]), brief(raw.name)
            self._as_point = self._as_point or say("error.decimal", cell=cell, value=brief(text), column=name)
