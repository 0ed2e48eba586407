"""Tables with a row for each instance, a target column, and features."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from annotation.reading.layout import ITEM
from annotation.spellings import NONE_MARKS
from ja_solver.errors import InputError, excerpt, plural
from ja_solver.formats.tables import Sheet, heading, read_table

_ID_HEADINGS = {heading(name) for name in (*ITEM[::2], "id", "instance_id", "")}


class Instances(NamedTuple):
    """A table and the positions of its columns. `sheet` has the rows with a target, and `whole` all of them."""

    whole: Sheet
    sheet: Sheet
    target: int
    # The column that names the rows, if one does.
    id: int | None
    features: list[int]
    notes: list[str]


def read_instances(source: Any, target: str, ignore: Sequence[str] = ()) -> Instances:
    """Every column is a feature but the target, the ignored ones, and one of ids."""
    whole = sheet = read_table(source, [target], compact=True)
    column, notes = sheet.require(target), list(sheet.notes)
    if blanks := sheet.columns[column].null_count():
        sheet = sheet.take(sheet.columns[column].is_not_null().to_numpy())
        notes.append(f"Left out {plural(blanks, 'row')} without a target.")
    if not len(sheet):
        raise InputError(f"no row has a value in the column {excerpt(target)}.")
    others = {column, *map(sheet.require, ignore)}
    named = [at for at, title in enumerate(sheet.header) if heading(title) in _ID_HEADINGS and at != column]
    first = [0] if column and sheet.floats(0).null_count() == len(sheet) > 2 else []
    ids = next((at for at in (*named, *first) if sheet.columns[at].drop_nulls().n_unique() == len(sheet)), None)
    if ids is not None:
        notes.append(f"The column {excerpt(sheet.header[ids] or ids + 1)} names the rows.")
    features = [at for at in range(len(sheet.header)) if at not in others and at != ids]
    return Instances(whole, sheet, column, ids, features, notes)


def as_numbers(sheet: Sheet, column: int, strict: bool = False) -> pl.Series | None:
    """A column as numbers, if that is all it has. Among numbers, the marks of R and Weka for none are empty.

    If `strict`, a little text among many numbers is taken for a slip, and refused.
    """
    cells = sheet.cells(column)
    if cells.dtype.is_nested():
        raise InputError(f"the column {excerpt(sheet.header[column])} holds lists. Give each cell a single value.")
    numbers = sheet.floats(column)
    if numbers.null_count() == cells.null_count() or cells.dtype.is_float():
        return numbers
    if cells.dtype != pl.String or numbers.null_count() == len(cells):
        return None
    others = cells.filter(numbers.is_null()).drop_nulls().str.to_lowercase()
    others = others.filter(~others.is_in(NONE_MARKS))
    if strict and len(others) and numbers.n_unique() > max(20, 10 * len(others)):
        row = (cells.str.to_lowercase() == others[0]).arg_true()[0]
        raise InputError(
            f"{sheet.where(row, column)}: {excerpt(cells[row])} stands among numbers. "
            "Mend or empty it, or name the column with --categorical."
        )
    return None if len(others) else numbers


def standardised(columns: Sequence[pl.Series]) -> np.ndarray:
    """A matrix whose columns have mean 0 and variance 1, with 0 for what is missing."""
    matrix = np.column_stack([column.fill_null(column.mean() or 0).to_numpy() for column in columns]).astype(float)
    matrix -= matrix.mean(0)
    spread = matrix.std(0)
    matrix /= np.where(spread > 0, spread, 1)
    return matrix
