"""Tables as the bytes of CSV, Excel and Parquet files, in which no spreadsheet runs a user's text."""

import io
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import polars as pl

from ja_solver.errors import within_limit
from ja_solver.exact import plain, spell
from ja_solver.report import Table

# Text that a spreadsheet would run as a formula, unless it is a signed number or a lone sign.
_RUNNABLE = r"^'*\s*[=+@-]"
_HARMLESS = r"^[+-][0-9.]*([0-9][eE][+-]?[0-9]+)?$"
# Past this, a workbook would round a whole number.
_EXACT_IN_FLOATS = 2**53


def as_columns(table: Table, typed: bool) -> list[pl.Series]:
    """The table's columns: as text, or with numbers as numbers wherever a column has nothing else."""
    cell_of = _typed if typed else _text
    return [pl.Series([cell_of(row[at]) for row in table.rows], strict=False) for at in range(len(table.header))]


def _text(cell: object) -> str | None:
    return None if cell is None else spell(cell) if isinstance(cell, Fraction) else str(cell)


def _typed(cell: Any) -> object:
    value = plain(cell) if isinstance(cell, Fraction) else cell.tolist() if hasattr(cell, "tolist") else cell
    return (
        value
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_IN_FLOATS)
        else _text(value)
    )


def delimited(header: Sequence[str], columns: Sequence[pl.Series], separator: str) -> bytes:
    """CSV or TSV. An apostrophe guards each cell that looks like a formula; `read_table` takes it off."""
    data = io.BytesIO()
    titles = _guarded(pl.Series(header, dtype=pl.String))
    for part in ([titles.slice(at, 1) for at in range(len(titles))], map(_guarded, columns)):
        frame = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(part)])
        frame.write_csv(data, include_header=False, separator=separator)
    return data.getvalue()


def _guarded(cells: pl.Series) -> pl.Series:
    cells = cells.cast(pl.String) if cells.dtype in (pl.Categorical, pl.Enum) else cells
    if cells.dtype != pl.String or not (runnable := cells.str.contains(_RUNNABLE)).any():
        return cells
    return ("'" + cells).zip_with((runnable & ~cells.str.contains(_HARMLESS)).fill_null(False), cells)


def parquet(header: Sequence[str], columns: Sequence[pl.Series]) -> bytes:
    """Parquet, whose columns are numbered if two share a name."""
    names = header if len(set(header)) == len(header) else [f"{name} ({at})" for at, name in enumerate(header, 1)]
    data = io.BytesIO()
    pl.DataFrame([column.alias(name) for name, column in zip(names, columns, strict=True)]).write_parquet(data)
    return data.getvalue()


def workbook(header: Sequence[str], rows: Iterable[Sequence[object]], height: int) -> bytes:
    """An Excel workbook, in which text is always written as text."""
    import xlsxwriter

    within_limit(height + 1, 1_048_576, "rows in a workbook")
    within_limit(len(header), 16_384, "columns in a workbook")
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([header, *rows]):
            for column, cell in enumerate(map(_typed, row)):
                if isinstance(cell, str):
                    within_limit(len(cell), 32_767, "characters in a workbook's cell")
                    # xlsxwriter passes text between the tags <r> and </r> through as markup.
                    sheet.write_string(number, column, f"{cell} " if cell.endswith("</r>") else cell)
                elif cell is not None:
                    sheet.write(number, column, cell)
    return data.getvalue()
