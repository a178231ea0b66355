"""Opening a source by what it is, whatever its name says."""

import hashlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sheetgain.errors import InputError
from sheetgain.options import Options
from sheetgain.reading.dataset import Origin
from sheetgain.reading.delimited import read_delimited
from sheetgain.reading.spreadsheet import OLE, ZIP, Spreadsheet, read_spreadsheet
from sheetgain.reading.table import Table
from sheetgain.text import clean
from sheetgain.wording import say

if TYPE_CHECKING:
    import pandas as pd

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "FilePath | pd.DataFrame"


def signature(path: Path) -> bytes:
    """A file's first bytes, or an error that says why there are none."""
    name = clean(str(path))
    try:
        with path.open("rb") as file:
            start = file.read(512)
    except FileNotFoundError:
        raise InputError(say("error.no_file", file=name)) from None
    except OSError as error:
        raise InputError(say("error.unreadable", file=name, detail=error.strerror)) from None
    if not start:
        raise InputError(say("error.empty_file", file=name))
    return start


def origin_of(path: Path) -> Origin:
    with path.open("rb") as file:
        return Origin(clean(path.name), sha256=hashlib.file_digest(file, "sha256").hexdigest())


def as_spreadsheet(source: Source) -> Spreadsheet | None:
    is_one = isinstance(source, str | os.PathLike) and signature(Path(source)).startswith((ZIP, OLE))
    return Spreadsheet.open(Path(source)) if is_one else None  # type: ignore[arg-type]


def open_table(source: Source, options: Options, *, fixed: bool = False, book: Spreadsheet | None = None) -> Table:
    """`fixed` is for forms, whose first row is the header and whose other rows all count.

    `book` is the source, if it has been opened as a spreadsheet already.
    """
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        from sheetgain.reading.frames import read_frame

        return read_frame(source)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected a path or a DataFrame, not {type(source).__name__}")
    path = Path(source)
    start = signature(path)
    if book := book or as_spreadsheet(path):
        return read_spreadsheet(book, origin_of(path), options, fixed=fixed)
    if start.startswith(b"PAR1") and b"\x00" in start:
        from sheetgain.reading.frames import read_parquet

        return read_parquet(path, origin_of(path))
    markup = start.lstrip(b"\xef\xbb\xbf \r\n").lower().startswith((b"<?xml", b"<html", b"<!doctype", b"<table"))
    if markup or start.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"{\\rtf")):
        raise InputError(say("error.misnamed", file=clean(path.name)))
    if options.sheet:
        raise InputError(say("error.no_sheets", file=clean(path.name)))
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".ods"):
        raise InputError(say("error.misnamed", file=clean(path.name)))
    return read_delimited(path, origin_of(path), options, fixed=fixed)
