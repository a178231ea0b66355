"""A source and options in, a dataset out. One of our own workbooks brings its data and its options with it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sheetgain.errors import InputError
from sheetgain.options import Options, speaking
from sheetgain.reading.assembly import assemble
from sheetgain.reading.columns import spelling
from sheetgain.reading.dataset import Dataset
from sheetgain.reading.identifiers import NoCounter
from sheetgain.reading.sources import Source, as_spreadsheet, open_table
from sheetgain.reading.table import Table
from sheetgain.text import find
from sheetgain.wording import language, say
from sheetgain.workbook.grid import Cell
from sheetgain.workbook.returned import Returned


def load(
    source: Source, given: Mapping[str, Any], *, keep_rows: bool = False, wanted: Collection[str] = ()
) -> tuple[Dataset, Options]:
    given = {name: value for name, value in given.items() if value is not None}
    with speaking(given.get("lang")):
        book = as_spreadsheet(source)
        ours = Returned.find(source, book)
        data_sheet = ours and ours.record["data"] and ours.record["data"]["sheet"]
        if ours and "range" not in given and given.get("sheet", data_sheet) == data_sheet:
            return reload(ours, given, wanted)
        options = Options.given(given)
        while True:
            try:
                table = open_table(source, options, book=book)
                return assemble(table, options, keep_rows=keep_rows, wanted=wanted), options
            except NoCounter as column:
                wanted = [*wanted, column.name]


def reload(ours: Returned, given: Mapping[str, Any], wanted: Collection[str] = ()) -> tuple[Dataset, Options]:
    """The Data sheet as it is now, under the recorded options and then those given."""
    if not ours.record["data"]:
        raise InputError(say("error.no_data_sheet", file=ours.name))
    with language(given.get("lang") or ours.record["options"]["lang"]):
        table, recorded = _calculator(ours) if ours.record["kind"] == "calculator" else (ours.table(), ours.options())
        if given.keys() & {"target", "ignore", "weight", "by"}:
            recorded.pop("features", None)
        if not recorded.get("counts"):  # a column may have been deleted
            for name in ("features", "categorical"):
                recorded[name] = [column for column in recorded.get(name, ()) if column in table.names]
        if given.get("tree") is False:
            recorded = {name: value for name, value in recorded.items() if Options.needs(name) != "tree"}
        options = Options.given({**recorded, **given})
        return assemble(table, options, keep_rows=True, wanted=wanted), options


def _calculator(ours: Returned) -> tuple[Table, dict[str, Any]]:
    """The calculator template takes every column for labels, and every label as it stands."""
    sheet = Options(sheet=ours.record["data"]["sheet"])
    table = open_table(ours.path, sheet, fixed=True, book=ours.book)
    chosen = find(spelling(ours.value(Cell.at(ours.record["target"]))), table.names)
    target = table.names[-1 if chosen is None else chosen]
    features = [name for name in table.names if name != target]
    options = {"target": target, "features": features, "categorical": table.names, "missing_values": ""}
    return replace(table, tidy=True), ours.record["options"] | options
