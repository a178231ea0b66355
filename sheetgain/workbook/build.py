"""From a layout to a finished file: recorded, calculated by the engine, and compared with Python."""

import io
from dataclasses import asdict
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook

from sheetgain import progress
from sheetgain.analysis.grouping import source_of
from sheetgain.errors import DisagreementError
from sheetgain.measures import TOLERANCE
from sheetgain.reading.dates import Moment, serial
from sheetgain.wording import listed, say
from sheetgain.workbook import engine, packing, writer
from sheetgain.workbook.data import DataSheet
from sheetgain.workbook.grid import Book, Value
from sheetgain.workbook.page import Page
from sheetgain.workbook.record import Record, fixed_cells, pack, row_marks, write_record

# These told how to read the source, which the Data sheet replaces.
_OF_THE_SOURCE = ("sheet", "range", "ignore", "decimal", "date_order", "encoding")


def finish(book: Book, record: Record) -> bytes:
    """The file, with every stored result from the engine. Any error cell, or any figure unlike Python's, is refused."""
    write_record(book, record)
    progress.report("progress.writing", 0.0)
    file = writer.write(book)
    progress.report("progress.writing", 0.6)
    if book.formulas:
        file = file._replace(data=engine.with_results(file.data))
        _compare(book, file.data)
    return packing.sealed(file)


def _compare(book: Book, data: bytes) -> None:
    stored = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = {cell.sheet for cell in book.expected}
    grids = {name: stored.get_sheet_by_name(name, load_merged_cells=False).to_python(False) for name in names}
    differences = []
    for cell, python in book.expected.items():
        row = grids[cell.sheet][cell.row] if cell.row < len(grids[cell.sheet]) else []
        value = row[cell.col] if cell.col < len(row) else ""
        if not agree(value, python):
            differences.append(f"{cell.address}: {value} ≠ {python}")
    if differences:
        raise DisagreementError(say("error.disagreement", cells=listed(differences, 3)))


def agree(value: Any, expected: Value | None) -> bool:
    """Whether two cells hold the same, numbers to within the tolerance."""
    if isinstance(value, Moment):
        return isinstance(expected, float | int) and abs(serial(value) - expected) < 1e-7  # kept to the millisecond
    if isinstance(value, float | int) and isinstance(expected, float | int):
        return abs(value - expected) <= TOLERANCE * max(1.0, abs(expected))
    return bool((value or "") == (expected or "")) if None in (value, expected) else bool(value == expected)


def describe(page: Page, kind: str = "workbook") -> Record:
    """The record of a workbook with working."""
    result, counter, book = page.result, page.counter, page.sheet.book
    dataset, settings = result.dataset, counter.settings
    present = [source_of(feature) for feature in result.splitter.features if source_of(feature) in counter.fields]
    labelled = [column for column in (*present, dataset.by, None if dataset.tallies else dataset.target) if column]
    options = {name: value for name, value in asdict(result.options).items() if name not in _OF_THE_SOURCE}
    options |= {
        "target": dataset.target.name,
        "features": [feature.name for feature in present if result.options.features],
        "categorical": [column.name for column in labelled if column.numbers is None],
        "counts": bool(dataset.tallies),
        "weight": dataset.weight and dataset.weight.name,
        "by": dataset.by and dataset.by.name,
    }
    return {
        "kind": kind,
        "options": options,
        "reading": {
            name: getattr(result.options, name)
            for name in (*_OF_THE_SOURCE, "counts", "features", "categorical", "weight")
        },
        "data": counter.data
        and describe_data(
            counter.data, derived=result.segments.column.name if result.options.folds and result.segments else None
        ),
        "whole": len(present) == len(result.splitter.features),
        "settings": {name: cell.address for name, cell in settings.options.items()},
        "class_weights": {
            label: cell.address for label, cell in zip(dataset.target.labels, settings.class_weights, strict=False)
        },
        "edges": {name: [cell.address for cell in cells] for name, cells in settings.edges.items()},
        "names": {name: cell.address for name, cell in book.names.items()},
        "cells": fixed_cells(book),
        "figures": [
            [*name, placed.value, *(cell and cell.address for cell in (placed.cell, placed.check, placed.answer))]
            for name, placed in page.ledger.figures.items()
        ],
    }


def describe_data(data: DataSheet, derived: str | None = None) -> Record:
    """`derived` names an input column that a rebuild makes anew."""
    inputs = [data.sheet.bulk[place] for place in data.inputs.values()]
    marks = row_marks([(column.values, column.codes) for column in inputs if column.codes is not None])
    headers = [data.sheet.entries[0, c].value for c in range(len(data.sheet.bulk))]
    return {
        "sheet": data.sheet.name,
        "columns": list(data.inputs),
        "derived": derived,
        "helpers": [
            [header, column.pattern] for header, column in zip(headers, data.sheet.bulk, strict=True) if column.pattern
        ],
        "rows": pack(np.diff(data.row_numbers, prepend=0).astype("<i8").tobytes()),
        "marks": pack(marks.tobytes()),
    }
