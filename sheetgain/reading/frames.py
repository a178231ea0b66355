"""DataFrames, and Parquet files as a run of them."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sheetgain import progress
from sheetgain.errors import InputError
from sheetgain.measures import Array
from sheetgain.reading.dataset import Origin
from sheetgain.reading.dates import Moment
from sheetgain.reading.header import unique_names
from sheetgain.reading.table import RawColumn, Table, chunk_rows
from sheetgain.text import clean
from sheetgain.wording import say


def read_frame(frame: pd.DataFrame) -> Table:
    return _table(list(frame.columns), iter([frame]), Origin("DataFrame"))


def read_parquet(path: Path, origin: Origin) -> Table:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(say("error.parquet")) from None

    def frames(file: Any, names: list[str]) -> Iterator[pd.DataFrame]:
        done = 0
        for batch in file.iter_batches(chunk_rows(len(names)), columns=names):
            done += len(batch)
            progress.report("progress.reading", done / file.metadata.num_rows)
            yield batch.to_pandas(ignore_metadata=True)

    try:
        # By default it would hold on to all that it reads.
        file = pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=2**16)
    except pyarrow.ArrowException:
        raise InputError(say("error.damaged", file=origin.name)) from None
    schema = file.schema_arrow
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in schema.names if name not in index]
    return _table(names, frames(file, names), origin)


def _table(labels: list[Any], frames: Iterator[pd.DataFrame], origin: Origin) -> Table:
    notes: list[str] = []
    texts = [clean(" ".join(map(str, label)) if isinstance(label, tuple) else str(label)) for label in labels]
    names = unique_names(texts, [str(i + 1) for i in range(len(texts))], notes)

    def chunks() -> Iterator[list[RawColumn]]:
        first = 1
        for frame in frames:
            rows = np.arange(first, first + len(frame))
            first += len(frame)
            yield [raw_column(name, series, rows) for name, (_, series) in zip(names, frame.items(), strict=True)]

    return Table(names, chunks(), origin, notes, tidy=False)


def raw_column(name: str, series: "pd.Series[Any]", rows: Array) -> RawColumn:
    if series.dtype == object and pd.api.types.infer_dtype(series) != "string":
        return RawColumn.of(name, "", [_cell(value) for value in series], rows)
    distinct: Any
    if isinstance(series.array, pd.Categorical):
        codes, distinct = series.array.codes, series.array.categories
    elif _holds_codes(series):  # nothing to look up
        codes, distinct = series.to_numpy().astype(np.int8), pd.RangeIndex(series.max() + 1)
    else:
        codes, distinct = pd.factorize(series)
    values: Any
    if distinct.dtype.kind == "f" or (
        distinct.dtype.kind in "iu" and np.abs(distinct.to_numpy(float)).max(initial=0) < 1e15
    ):
        # Through text, so that the float32 0.1 is 0.1.
        values = distinct.to_numpy(str).astype(float) if distinct.dtype == np.float32 else distinct.to_numpy(float)
        values = np.append(values, np.nan)
    else:
        values = [_cell(value) for value in distinct] + [""]
    if len(codes) and codes.min() < 0:
        codes = np.where(codes < 0, np.intp(len(values) - 1), codes)
    else:
        values = values[:-1]
    return RawColumn(name, "", values, codes, rows)


def _holds_codes(series: "pd.Series[Any]") -> bool:
    whole = isinstance(series.dtype, np.dtype) and series.dtype.kind in "iu"
    return whole and len(series) > 0 and bool(series.min() >= 0 and series.max() < 100)


def _cell(value: Any) -> Any:
    """A value as the type that a worksheet would give it."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer) and abs(int(value)) >= 10**15:
        return str(value)
    if isinstance(value, int | float | np.number | Decimal):
        return float(value)
    return value if isinstance(value, Moment) else str(value)
