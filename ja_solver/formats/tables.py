"""The one reader of tables: delimited text, Excel, Parquet, pandas or polars frames, and rows."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt, listing, located, suggestion
from ja_solver.exact import Integers, fraction, to_integers
from ja_solver.formats.files import suffix
from ja_solver.formats.grids import columns_of, parquet, text_grids
from ja_solver.model.names import loose

_HEADER_WITHIN = 30
# The apostrophe that keeps a spreadsheet from running a cell as a formula.
_GUARDED = r"^'('*[=+@-])"


def heading(name: object) -> str:
    """A column's name without what people vary: case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", loose(name))


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table without its title, empty rows and stray spaces. Columns are known by their positions.

    Cells from text files and workbooks are strings; those of frames keep their types. Only an empty cell is null.
    """

    header: Sequence[str]
    columns: Sequence[pl.Series]
    # For each row, its number in the source.
    rows: NDArray[np.int64]
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the header has."""
        for name in names:
            exact = [column for column, title in enumerate(self.header) if title == name]
            found = exact or [column for column, title in enumerate(self.header) if heading(title) == heading(name)]
            if len(found) > 1:
                raise InputError(f"{len(found)} columns are called {excerpt(name)}. Rename all but one.")
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        """Like `find`, with an error where there is none."""
        if (column := self.find(*names)) is None:
            others = f" (or {listing(names[1:])})" if names[1:] else ""
            raise InputError(f"there is no column {excerpt(names[0])}{others}. {suggestion(names[0], self.header)}")
        return column

    def where(self, row: int, column: int) -> str:
        """A cell's place, for a message."""
        return f"row {self.rows[row]}, column {excerpt(self.header[column]) if self.header[column] else column + 1}"

    def text(self, column: int) -> pl.Series:
        """A column as strings."""
        return self.columns[column].cast(pl.String)

    def filled(self, column: int) -> pl.Series:
        """A column in which an empty cell is an error."""
        if (cells := self.columns[column]).has_nulls():
            raise InputError(f"{self.where(cells.is_null().arg_true()[0], column)} is empty. Fill it in.")
        return cells

    def numerals(self, column: int) -> pl.Series:
        """A column's text, with numbers spelt as programs spell them: a decimal point and no separators."""
        cells = self.text(column)
        if not cells.str.contains(r"[,'’\s−]").any():
            return cells
        cells = cells.str.replace("−", "-").str.replace_all(r"(\d)['’\s](\d{3})", "${1}${2}")
        with_comma = cells.filter(cells.str.contains(r"^[+-]?[\d.]*,[\d.,]+([eE][+-]?\d+|\s?%)?$"))
        thousands = with_comma.str.contains(r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$")
        if with_comma.is_empty():
            return cells
        if not thousands.all():
            return cells.str.replace_all(r"(\d)\.(\d{3})\b", "${1}${2}").str.replace(
                r"^([+-]?\d*),(\d+\S*)$", "${1}.${2}"
            )
        if not (with_comma.str.contains(",.*[,.]").any() or cells.str.contains(r"^[+-]?\d*\.\d+$").any()):
            row = (cells == with_comma[0]).arg_true()[0]
            raise InputError(
                f"{self.where(row, column)}: the comma in {excerpt(with_comma[0])} may mark decimals or thousands. "
                "Write a decimal point, or no separator."
            )
        return cells.str.replace_all(r"(\d),(\d{3})", "${1}${2}")

    def floats(self, column: int) -> pl.Series:
        """A column as numbers, with null for each cell that is no finite number."""
        cells = self.columns[column]
        if not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
            plain = self.text(column).cast(pl.Float64, strict=False)
            cells = plain if plain.null_count() == cells.null_count() else self.numerals(column)
        numbers = cells.cast(pl.Float64, strict=False)
        return numbers.set(~numbers.is_finite().fill_null(True), None)

    def numbers(self, column: int) -> NDArray[np.float64]:
        """A column of finite numbers, with NaN for each empty cell."""
        numbers = self.floats(column)
        if len(wrong := (numbers.is_null() & self.columns[column].is_not_null()).arg_true()):
            raise InputError(f"{self.where(wrong[0], column)}: {excerpt(self.columns[column][wrong[0]])} is no number.")
        return numbers.to_numpy()

    def exact(self, column: int) -> tuple[Integers, Fraction]:
        """A full column of numbers exactly as written, as integers and their unit."""
        self.filled(column)
        cells = self.numerals(column)
        if not (whole := cells.cast(pl.Int64, strict=False)).has_nulls():
            return to_integers(whole.to_numpy())
        written, values = cells.to_list(), {}
        for row, cell in enumerate(written):
            if cell not in values:
                with located(self.where(row, column)):
                    values[cell] = fraction(cell)
        return to_integers([values[cell] for cell in written])

    def take(self, rows: NDArray[Any]) -> "Sheet":
        """The rows with these positions, or under this mask."""
        chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(self, columns=[column.gather(chosen) for column in self.columns], rows=self.rows[chosen])

    def headless(self) -> "Sheet":
        """The table of a file that turns out to have no header."""
        columns = [
            pl.concat([pl.Series([title or None], dtype=pl.String), self.text(at).alias("")])
            for at, title in enumerate(self.header)
        ]
        first = self.rows[0] - 1 if len(self) else 1
        return Sheet([""] * len(columns), columns, np.insert(self.rows, 0, first), self.notes)


def read_table(source: Any, expect: Iterable[str] = (), *, protect: bool = True) -> Sheet:
    """Read a path, a frame, a mapping of columns or a list of rows.

    `expect` has the likely column names. They tell the header from a title above it and the sheet of a workbook
    from its others, and name the cells of plain rows in order. Without `protect`, the file may be rewritten.
    """
    if isinstance(source, Sheet):
        return source
    if not isinstance(source, str | os.PathLike):
        return _of_frame(columns_of(source, expect))
    if suffix(source) == ".parquet":
        return _of_frame(columns_of(parquet(source, protect), ()))
    expected = set(map(heading, expect))
    sheets = {
        name: sheet for name, grid in text_grids(source, protect) if (sheet := _of_grid(grid, expected)) is not None
    }
    if not sheets:
        raise InputError("it is empty.")
    name = max(sheets, key=lambda name: (_matches(sheets[name].header, expected), len(sheets[name].header) > 1))
    notes = (f"Read the sheet {excerpt(name)}, of {listing(list(sheets))}.",) if len(sheets) > 1 else ()
    return replace(sheets[name], notes=notes)


def _matches(cells: Iterable[str | None], expected: set[str]) -> int:
    return len(expected & {heading(cell) for cell in cells if cell})


def _tidy(frame: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """The frame without stray spaces and empty rows, and the positions of the rows that are left."""
    text = pl.col(pl.String).str.strip_chars()
    frame = frame.with_columns(pl.when(text != "").then(text))
    if not frame.width or not all(column.has_nulls() for column in frame):
        return frame, np.arange(frame.height)
    kept = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return frame.filter(kept), np.flatnonzero(kept.to_numpy())


def _of_frame(columns: list[tuple[str, pl.Series]]) -> Sheet:
    frame = pl.DataFrame({str(number): column for number, (_, column) in enumerate(columns)})
    frame = frame.with_columns(
        pl.col(pl.Categorical, pl.Enum).cast(pl.String), pl.col(pl.Float32, pl.Float64).fill_nan(None)
    )
    frame, rows = _tidy(frame)
    return Sheet([name.strip() for name, _ in columns], frame.get_columns(), rows + 1)


def _of_grid(grid: pl.DataFrame, expected: set[str]) -> Sheet | None:
    grid, rows = _tidy(grid)
    if grid.is_empty():
        return None
    guarded = grid.select(pl.all().str.starts_with("'").any()).row(0)
    grid = grid.with_columns(
        pl.col(name).str.replace(_GUARDED, "${1}") for name, is_so in zip(grid.columns, guarded, strict=True) if is_so
    )
    top = _header_row(grid.head(_HEADER_WITHIN).rows(), expected)
    header, body = grid.row(top), grid.slice(top + 1)
    used = [at for at, column in enumerate(body) if header[at] or column.null_count() < len(column)]
    sheet = Sheet([header[at] or "" for at in used], [body.to_series(at) for at in used], rows[top + 1 :] + 1)
    if len(used) > 1 and not sheet.header[-1] and any(sheet.header[1:]) and sheet.columns[-1].has_nulls():
        row = sheet.rows[sheet.columns[-1].is_not_null().arg_true()[0]]
        raise InputError(f"row {row} has more cells than the header. Quote any cell that contains the separator.")
    return sheet


def _header_row(rows: list[tuple[str | None, ...]], expected: set[str]) -> int:
    """The first row that is about as wide as the table. Expected names can overrule that."""
    widths = [sum(cell is not None for cell in row) for row in rows]
    widest = max(widths)
    first = next(number for number, width in enumerate(widths) if 2 * width > widest or width == widest - 1 > 1)
    if widest == 2 and first and rows[first - 1][0] is None:
        first -= 1
    scores = [_matches(row, expected) for row in rows]
    named = scores.index(max(scores))
    # One expected name may be an ordinary cell, unless only a narrower title stands above it.
    below_title = all(width == 1 or width < widths[named] for width in widths[:named]) and named <= first + 2
    return named if scores[named] > scores[first] and (scores[named] > 1 or below_title) else first
