"""The sheets of a workbook as frames of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

import fastexcel
import polars as pl

from ja_solver.errors import InputError, within_limit
from ja_solver.formats.files import MAX_BYTES

MAX_SHEET_CELLS = 100_000_000
_STATED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def visible_sheets(data: bytes) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each sheet that is not hidden, under its name."""
    # Older workbooks are no archives, and fastexcel says best what is wrong with a damaged one.
    with suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        _refuse_vast_sheets(archive)
    try:
        book = fastexcel.read_excel(data)
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible":
                within_limit(sheet.width * sheet.height, MAX_SHEET_CELLS, "cells")
                yield name, sheet.to_polars().select(pl.all().str.normalize("NFC"))
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot read the workbook ({cause}). Save it again, or as CSV.") from None


def _refuse_vast_sheets(archive: zipfile.ZipFile) -> None:
    """fastexcel makes room for every cell up to the furthest, and ends the process if there is none."""
    within_limit(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes, unpacked,")
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/\w+\.xml", name):
            continue
        with archive.open(name) as sheet:
            stated = _STATED_CORNER.findall(sheet.read(4096))
        # The stated range takes in cells that are only formatted.
        if 0 < _area(stated) <= MAX_SHEET_CELLS:
            continue
        if (area := _area(_FILLED_CELL.findall(archive.read(name)))) > MAX_SHEET_CELLS:
            raise InputError(
                f"a sheet spans {area:,} cells, more than the limit of {MAX_SHEET_CELLS:,}. "
                "Delete any stray cell far from the table."
            )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """The number of cells from A1 to the furthest of these columns and rows."""
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max((int(row) for _, row in cells), default=0)
