"""Files and frames as polars columns, before anyone knows where the header is."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ja_solver.errors import InputError
from ja_solver.formats.delimited import split_cells
from ja_solver.formats.files import FilePath, read_bytes, read_text, suffix

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_CHOICES = pl.List(pl.String)


class Grid(NamedTuple):
    """A sheet of a workbook under its name, or a text file with its separator. Each row of the file is a row."""

    cells: pl.DataFrame
    name: str = ""
    separator: str = ""


def text_grids(path: FilePath, expected: set[str], protect: bool, compact: bool) -> Iterator[Grid]:
    """Each visible sheet of a file, with every cell as text."""
    if suffix(path) not in WORKBOOKS:
        cells, separator = split_cells(read_text(path, protect=protect), expected, compact)
        yield Grid(cells, separator=separator)
        return
    from ja_solver.formats.workbooks import visible_sheets

    yield from (Grid(cells, name) for name, cells in visible_sheets(read_bytes(path, protect=protect)))


def parquet(path: FilePath, protect: bool) -> pl.DataFrame:
    """The frame in a Parquet file."""
    try:
        return pl.read_parquet(read_bytes(path, protect=protect))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"cannot read it as Parquet: {error}") from None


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
    kinds = set(map(type, rows))
    if all(issubclass(kind, Mapping) for kind in kinds):
        return {key: [row.get(key) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)}
    lengths = set(map(len, rows)) if all(issubclass(kind, list | tuple) for kind in kinds) else {0}
    if len(lengths) > 1 or not 0 < min(lengths) <= len(names):
        raise InputError(f"each row must be a mapping, or have the same cells of: {', '.join(names)}.")
    return {name: list(map(itemgetter(at), rows)) for at, name in enumerate(names[: min(lengths)])}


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
