"""The one reader of tables: delimited text, Excel, Parquet, pandas or polars frames, and rows."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt, listing, located, suggestion
from ja_solver.exact import Scaled, fraction, narrow, to_integers
from ja_solver.formats.cleaning import cleaned, encoded, own_codes, stacks, without_empty_rows
from ja_solver.formats.files import suffix
from ja_solver.formats.grids import Grid, columns_of, parquet, text_grids
from ja_solver.formats.margins import (
    HEADER_WITHIN,
    header_row,
    heading,
    is_footnote,
    is_summary,
    is_units,
    matches,
    sums_up,
)
from ja_solver.formats.numerals import Ambiguous, plain_numerals

__all__ = ["Sheet", "heading", "read_table"]

SAMPLE_ROWS = 200
_MOST_FOOTNOTES = 5
_SUMS_CHECKED = 50


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table without its title, empty rows, totals and stray spaces. Columns are known by their positions.

    Cells from text files and workbooks are strings; those of frames keep their types. Only an empty cell is null.
    """

    header: Sequence[str]
    columns: Sequence[pl.Series]
    # For each row, its number in the source.
    rows: NDArray[np.int64]
    notes: tuple[str, ...] = ()
    # The cells above the header.
    title: tuple[str, ...] = ()
    separator: str = ""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def _by_heading(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, title in enumerate(self.header):
            columns.setdefault(heading(title), []).append(column)
        return columns

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the header has."""
        for name in names:
            alike = self._by_heading.get(heading(name), [])
            found = [column for column in alike if self.header[column] == name] or alike
            if len(found) > 1:
                raise InputError(f"{len(found)} columns are called {excerpt(name)}. Rename all but one.")
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        """Like `find`, with an error where there is none."""
        if (column := self.find(*names)) is None:
            others = f" (or {listing(names[1:])})" if names[1:] else ""
            hint = suggestion(names[0], filter(None, self.header))
            raise InputError(f"there is no column {excerpt(names[0])}{others}. {hint}")
        return column

    def column_name(self, column: int) -> str:
        """A column's name or number, for a message."""
        return f"column {excerpt(self.header[column]) if self.header[column] else column + 1}"

    def where(self, row: int, column: int) -> str:
        """A cell's place, for a message."""
        return f"row {self.rows[row]}, {self.column_name(column)}"

    def cells(self, column: int) -> pl.Series:
        """A column in its own type, with a compact one spelt out."""
        return self.text(column) if self.columns[column].dtype == pl.Enum else self.columns[column]

    def text(self, column: int) -> pl.Series:
        """A column as strings. A cell that is a list is joined by semicolons."""
        return _as_text(self.columns[column])

    def first_texts(self, column: int) -> list[str | None]:
        """Enough of a column's cells to tell what it holds."""
        return _as_text(self.columns[column].head(SAMPLE_ROWS)).to_list()

    def filled(self, column: int) -> pl.Series:
        """A column in which an empty cell is an error."""
        if (cells := self.columns[column]).has_nulls():
            raise InputError(f"{self.where(cells.is_null().arg_true()[0], column)} is empty. Fill it in.")
        return cells

    def coded(self, columns: Sequence[int]) -> Iterator[tuple[list[str | None], NDArray[Any]]]:
        """For one batch of the columns after another: its distinct texts, and each cell's index among them.

        The indices have a row for each column. An empty cell's text is None.
        """
        if all(self.columns[column].dtype in (pl.Boolean, pl.Enum) for column in columns):
            for texts, codes in map(own_codes, (self.columns[column] for column in columns)):
                yield texts, codes[None]
            return
        for count, cells in stacks([self.text(column) for column in columns]):
            texts, codes = encoded(cells)
            yield texts, codes.reshape(count, len(self))

    def numerals(self, column: int, *, wary: bool = False) -> pl.Series:
        """A column's text, with numbers spelt as programs spell them: a decimal point and no separators.

        If `wary`, `1.200` in a file with semicolons is refused as well as `1,200`, unless other cells settle it.
        """
        try:
            return plain_numerals(self.text(column), continental=wary and self.separator == ";")
        except Ambiguous as doubt:
            raise InputError(f"{self.where(doubt.row, column)}: {doubt}") from None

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

    def exact(self, column: int) -> Scaled:
        """A full column of numbers exactly as written, as integers and their unit."""
        self.filled(column)
        cells = self.numerals(column, wary=True)
        if not (whole := cells.cast(pl.Int64, strict=False)).has_nulls():
            return to_integers(whole.to_numpy())
        distinct = cells.unique(maintain_order=True)
        try:
            counts, unit = to_integers(distinct.to_list())
        except InputError:
            for row in cells.arg_unique():
                with located(self.where(row, column)):
                    fraction(cells[row])
            raise
        return Scaled(narrow(counts[cells.cast(pl.Enum(distinct)).to_physical().to_numpy()]), unit)

    def take(self, rows: NDArray[Any]) -> "Sheet":
        """The rows with these positions, or under this mask."""
        chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
        positions = pl.Series(chosen, dtype=pl.get_index_type())
        return replace(self, columns=[column.gather(positions) for column in self.columns], rows=self.rows[chosen])

    def headless(self) -> "Sheet":
        """The table of a file that turns out to have no header."""
        columns = [
            pl.concat([pl.Series([title or None], dtype=pl.String), self.text(at).alias("")])
            for at, title in enumerate(self.header)
        ]
        rows = np.insert(self.rows, 0, self.rows[0] - 1 if len(self) else 1)
        return replace(self, header=[""] * len(columns), columns=columns, rows=rows)


def _as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return cells
    return cells.list.join(";") if cells.dtype == pl.List else cells.cast(pl.String)


def read_table(source: Any, expect: Iterable[str] = (), *, protect: bool = True, compact: bool = False) -> Sheet:
    """Read a path, a frame, a mapping of columns or a list of rows.

    `expect` has the likely column names. They tell the header from a title above it and the sheet of a workbook
    from its others, and name the cells of plain rows in order. Without `protect`, the file may be rewritten.
    If `compact`, a large file's columns that have few texts may be enums, read through `cells`, `text` or `coded`.
    """
    if isinstance(source, Sheet):
        return source
    if not isinstance(source, str | os.PathLike):
        return _of_frame(columns_of(source, expect))
    if suffix(source) == ".parquet":
        return _of_frame(columns_of(parquet(source, protect), ()))
    expected = set(map(heading, expect))
    grids = text_grids(source, expected, protect, compact)
    sheets = {grid.name: sheet for grid in grids if (sheet := _of_grid(grid, expected)) is not None}
    if not sheets:
        raise InputError("it is empty.")
    name = max(sheets, key=lambda name: (matches(sheets[name].header, expected), len(sheets[name].header) > 1))
    notes = (f"Read the sheet {excerpt(name)}, of {listing(list(sheets))}.",) if len(sheets) > 1 else ()
    return replace(sheets[name], notes=(*notes, *sheets[name].notes))


def _of_frame(named: list[tuple[str, pl.Series]]) -> Sheet:
    columns, rows = without_empty_rows(cleaned([column for _, column in named], unguard=False))
    return Sheet([name.strip() for name, _ in named], columns, rows + 1)


def _of_grid(grid: Grid, expected: set[str]) -> Sheet | None:
    columns, rows = without_empty_rows(cleaned(grid.cells.get_columns(), unguard=True))
    if not len(rows):
        return None
    head = list(zip(*(column.head(HEADER_WITHIN).to_list() for column in columns), strict=True))
    top = header_row(head, rows[: len(head)].tolist(), expected)
    notes = []
    if any(sum(map(bool, row)) > 1 for row in head[:top]):
        notes.append(f"The header is row {rows[top] + 1}; the rows above it are skipped.")
    start = top + 1
    if start + 1 < len(rows) and start < len(head) and len(columns) > 1 and is_units(head[start]):
        notes.append(f"Row {rows[start] + 1} has only dashes or units, and is skipped.")
        start += 1
    body = [(title or "", column.slice(start)) for title, column in zip(head[top], columns, strict=True)]
    used = [(title, column) for title, column in body if title or column.null_count() < len(column)]
    title = tuple(cell for row in head[:top] for cell in row if cell)
    header, columns = [title for title, _ in used], [column for _, column in used]
    sheet = Sheet(header, columns, rows[start:] + 1, tuple(notes), title, grid.separator)
    if not header[-1] and any(header[1:]) and columns[-1].has_nulls():
        row = sheet.rows[columns[-1].is_not_null().arg_true()[0]]
        raise InputError(f"row {row} has more cells than the header. Quote any cell that contains the separator.")
    return _without_totals(_without_footnotes(_without_repeated_headers(sheet, expected)))


def _skipping(sheet: Sheet, rows: NDArray[Any], what: str) -> Sheet:
    """The sheet without these rows, and with a note that says so."""
    if not len(rows):
        return sheet
    note = f"Skipped {what} in row{'s' * (len(rows) > 1)} {listing(sheet.rows[rows].tolist())}."
    return replace(sheet.take(np.delete(np.arange(len(sheet)), rows)), notes=(*sheet.notes, note))


def _without_repeated_headers(sheet: Sheet, expected: set[str]) -> Sheet:
    """Files that were joined end to end bring their headers along."""
    if len(sheet.header) < 2 or not matches(sheet.header[:1], expected):
        return sheet
    rows = sheet.columns[0].eq_missing(sheet.header[0]).arg_true()
    for title, column in zip(sheet.header, sheet.columns, strict=True):
        rows = rows.filter(column.gather(rows).eq_missing(title or None)) if len(rows) else rows
    return _skipping(sheet, rows.to_numpy(), "a repeat of the header")


def _without_footnotes(sheet: Sheet) -> Sheet:
    """Footnotes are the last rows, set apart by an empty one."""
    first = end = len(sheet)
    while first > max(1, end - _MOST_FOOTNOTES) and is_footnote([column[first - 1] for column in sheet.columns]):
        first -= 1
    apart = first < end and len(sheet.columns) > 1 and sheet.rows[first] > sheet.rows[first - 1] + 1
    return _skipping(sheet, np.arange(first, end), "the note") if apart else sheet


def _without_totals(sheet: Sheet) -> Sheet:
    """The sheet without its last rows, where their names and their numbers both show them to be totals or means."""
    end = len(sheet)
    columns = range(min(len(sheet.columns), _SUMS_CHECKED))
    while end > max(2, len(sheet) - 3) and is_summary(_first_cell(sheet, end - 1, columns)):
        end -= 1
    if end == len(sheet):
        return sheet
    values = np.array([sheet.floats(column).to_numpy() for column in columns]).T
    data = len(sheet)
    while data > end and any(sums_up(values[data - 1], values[:above]) for above in range(end, data)):
        data -= 1
    notes = [
        f"Row {sheet.rows[row]}, {excerpt(_first_cell(sheet, row, columns))}, "
        + (
            "is read as data: it does not sum up the rows above."
            if row < data
            else "sums up the others, and is skipped."
        )
        for row in range(end, len(sheet))
        if not np.isnan(values[row]).all()
    ]
    return replace(sheet.take(np.arange(data)), notes=(*sheet.notes, *notes))


def _first_cell(sheet: Sheet, row: int, columns: range) -> object:
    return next(filter(None, (sheet.columns[column][row] for column in columns)), "")
