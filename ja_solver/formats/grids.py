"""Delimited text, workbooks and frames as polars frames, before anyone knows where the header is."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ja_solver.errors import InputError, within_limit
from ja_solver.formats.files import FilePath, read_bytes, read_text, suffix

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_COLUMNS = 100_000
MAX_TABLE_CELLS = 500_000_000
# Files that people type are small, and have stray quotes that only the csv module forgives.
TYPED_BY_HAND = 1_000_000
_SAMPLE_ROWS = 100
_CHOICES = pl.List(pl.String)
_END = "\x1e"


class Grid(NamedTuple):
    """A sheet of a workbook under its name, or a text file with its separator. Each row of the file is a row."""

    cells: pl.DataFrame
    name: str = ""
    separator: str = ""


def text_grids(path: FilePath, protect: bool) -> Iterator[Grid]:
    """Each visible sheet of a file, with every cell as text."""
    if suffix(path) not in WORKBOOKS:
        yield _delimited(read_text(path, protect=protect))
        return
    import fastexcel

    try:
        book = fastexcel.read_excel(read_bytes(path, protect=protect))
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible":
                within_limit(sheet.width * sheet.height, MAX_TABLE_CELLS, "cells")
                yield Grid(sheet.to_polars().select(pl.all().str.normalize("NFC")), name)
    except fastexcel.FastExcelError as error:
        raise InputError(f"cannot read the workbook: {str(error).splitlines()[0]}") from None


def parquet(path: FilePath, protect: bool) -> pl.DataFrame:
    """The frame in a Parquet file."""
    try:
        return pl.read_parquet(read_bytes(path, protect=protect))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"cannot read it as Parquet: {error}") from None


def _separator(text: str) -> str:
    import clevercsv

    sample = text[: text.rfind("\n", 0, 20_000) + 1 or 20_000] if len(text) > 20_000 else text
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|")) if sample.strip() else None
    return (dialect and dialect.delimiter) or ","


def _delimited(text: str) -> Grid:
    if "\0" in text:
        raise InputError("this is not a table of text. Save it as CSV, .xlsx or .parquet, under that extension.")
    declared = re.match(r"(?i)sep=([\t,;|:])\n", text)
    text = "\n" + text[declared.end() :] if declared else text
    separator, small = declared[1] if declared else _separator(text), len(text) <= TYPED_BY_HAND
    csv.field_size_limit(max(csv.field_size_limit(), 2 * TYPED_BY_HAND))
    lines = io.StringIO(f"{text.rstrip()}\n{_END}" if small else text[:TYPED_BY_HAND])
    rows = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), None if small else _SAMPLE_ROWS))
    if small and rows.pop() != [_END]:
        raise InputError(f"row {len(rows) + 1} opens a quote that is never closed.")
    width = max([1, *map(len, rows)])
    within_limit(width, MAX_COLUMNS, "columns")
    within_limit(width * (len(rows) if small else text.count("\n")), MAX_TABLE_CELLS, "cells")
    schema = {str(column): pl.String for column in range(width)}
    if small:
        cells = pl.DataFrame(dict(zip(schema, zip_longest(*rows), strict=False)) or None, schema)
        return Grid(cells, separator=separator)
    try:
        cells = pl.read_csv(
            text.encode(), has_header=False, separator=separator, schema=schema, missing_columns="insert"
        )
        return Grid(cells, separator=separator)
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f"a row has more cells than the header, or a stray quote ({cause}).") from None


def columns_of(source: Any, names: Iterable[str]) -> list[tuple[str, pl.Series]]:
    """The named columns of a frame, of a mapping or of rows. Plain rows get `names` for their columns."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return [(column.name, _flat(column)) for column in source]
    if hasattr(source, "reset_index"):
        source = _with_index(source)
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        source = _transposed(source.tolist() if isinstance(source, np.ndarray) else list(source), list(names))
    if not hasattr(source, "items"):
        raise InputError("a table must be a path, a pandas or polars frame, or a list of rows.")
    columns = [(str(name), _series(values)) for name, values in source.items()]
    if len({len(column) for _, column in columns}) > 1:
        raise InputError("the table's columns differ in length.")
    return columns


def _with_index(frame: Any) -> Any:
    """A pandas frame or series, with its index in front unless that only numbers the rows."""
    if frame.ndim == 1:
        return frame.reset_index()
    if any(frame.index.names):
        return frame.reset_index(allow_duplicates=True)
    is_text = frame.index.inferred_type == "string"
    return frame.reset_index(names="", allow_duplicates=True) if is_text else frame


def _flat(column: pl.Series) -> pl.Series:
    """The column with null for NaN, and with text for categories and for anything but lists of strings."""
    if column.dtype != _CHOICES and (column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration)):
        return _series(column.to_list())
    if column.dtype in (pl.Categorical, pl.Enum):
        return column.cast(pl.String)
    return column.fill_nan(None) if column.dtype.is_float() else column


def _transposed(rows: list[Any], names: list[str]) -> dict[Any, Any]:
    if all(isinstance(row, Mapping) for row in rows):
        return {key: [row.get(key) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)}
    lengths = {len(row) if isinstance(row, list | tuple) else -1 for row in rows}
    if len(lengths) > 1 or not 0 < min(lengths) <= len(names):
        raise InputError(f"each row must be a mapping, or have the same cells of: {', '.join(names)}.")
    return dict(zip(names, zip(*rows, strict=True), strict=False))


def _series(values: Any) -> pl.Series:
    if isinstance(values, str) or not hasattr(values, "__iter__") or getattr(values, "ndim", 1) != 1:
        raise InputError("each column of a table must be a list of cells.")
    if isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind in "biuf":
        return pl.Series(np.asarray(values), nan_to_null=True)
    if getattr(getattr(values, "dtype", None), "storage", "") == "pyarrow":
        return _flat(pl.Series(values))
    cells = values.to_numpy(object, na_value=None).tolist() if hasattr(values, "isna") else list(values)
    if any(issubclass(kind, float | np.generic) for kind in set(map(type, cells))):
        cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
        cells = [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {int, float}:
        return pl.Series(cells, dtype=pl.Float64)
    if (
        kinds
        and kinds <= {list, tuple, np.ndarray}
        and all(isinstance(part, str) for cell in cells if cell is not None for part in cell)
    ):
        return pl.Series([None if cell is None else list(map(str, cell)) for cell in cells], dtype=_CHOICES)
    if len(kinds) == 1 and kinds <= {str, int, float, bool}:
        with suppress(OverflowError, TypeError):
            return pl.Series(cells)
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
