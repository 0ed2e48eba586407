"""Delimited text as a frame of cells, with a row for each row of the file."""

import csv
import io
import re
from contextlib import suppress
from functools import partial
from itertools import islice, zip_longest

import polars as pl

from ja_solver.errors import InputError, within_limit
from ja_solver.formats.margins import HEADER_WITHIN, matches

MAX_COLUMNS = 100_000
MAX_TABLE_CELLS = 500_000_000
# Up to this many characters the csv module is quick enough, and it forgives the stray quotes that polars does not.
SMALL = 1_000_000
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 20_000
_FEW_TEXTS = 8
_MANY_COLUMNS = 10
_CLEAN = re.compile(r"[^\s'](.*\S)?")
# A last row of our own, which a quote that is never closed would swallow.
_END = "\x1e"


def split_cells(text: str, expected: set[str], compact: bool) -> tuple[pl.DataFrame, str]:
    """The cells as text, and the separator. The other arguments are those of `read_table`."""
    if "\0" in text:
        raise InputError("this is not a table of text. Save it as CSV, .xlsx or .parquet, under that extension.")
    if declared := re.match(r"(?i)sep=([\t,;|:])\n", text):
        text = "\n" + text[declared.end() :]
    separator = declared[1] if declared else _separator(text, expected)
    if len(text) > SMALL and not ('"' in text and f'{separator} "' in text):
        with suppress(pl.exceptions.PolarsError, csv.Error):
            return _by_polars(text, separator, compact), separator
    return _by_csv_module(text, separator), separator


def _separator(text: str, expected: set[str]) -> str:
    """The one that every row has, or that sets the expected headings apart; in doubt, the one that fits best."""
    sample = text[: text.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1 or _SAMPLE_CHARACTERS]
    sample = sample if len(text) > _SAMPLE_CHARACTERS else text
    lines = [line.replace('"', "") for line in sample.split("\n")[:_SAMPLE_ROWS] if line.strip()]
    usual = [sign for sign in _SEPARATORS if 2 * sum(sign in line for line in lines) > len(lines)]
    if len(usual) == 1 and all(usual[0] in line for line in lines):
        return usual[0]
    headers = [(sign, line) for line in lines[:HEADER_WITHIN] for sign in _SEPARATORS if sign in line]
    telling = list({sign for sign, line in headers if matches(line.split(sign), expected)})
    if len(telling) == 1 and telling[0] in usual:
        return telling[0]
    if not lines or (usual in ([], ["|"]) and matches(lines[:1], expected)):
        return ","
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS))
    return (dialect and dialect.delimiter) or ","


def _schema(rows: list[list[str]], height: int) -> pl.Schema:
    width = max([1, *map(len, rows)])
    within_limit(width, MAX_COLUMNS, "columns")
    within_limit(width * height, MAX_TABLE_CELLS, "cells")
    return pl.Schema({str(column): pl.String for column in range(width)})


def _by_polars(text: str, separator: str, compact: bool) -> pl.DataFrame:
    head = list(islice(csv.reader(io.StringIO(text[:SMALL]), delimiter=separator), _SAMPLE_ROWS))
    schema = _schema(head, text.count("\n"))
    read = partial(pl.read_csv, text.encode(), has_header=False, separator=separator, missing_columns="insert")
    if compact and (enums := _enums(head)):
        # This fails on a text that the first rows do not have.
        with suppress(pl.exceptions.PolarsError):
            return read(schema=dict(schema) | enums)
    return read(schema=schema)


def _enums(head: list[list[str]]) -> dict[str, pl.Enum]:
    """A type of one byte a cell, where a string takes 16, for each column that seems to have a few clean texts."""
    columns = {str(at): cells for at, cells in enumerate(zip_longest(*head, fillvalue=""))}
    few = {at: texts for at, cells in columns.items() if len(texts := set(cells[HEADER_WITHIN:])) <= _FEW_TEXTS}
    usual = sorted(set().union(*few.values()))
    if len(head) < _SAMPLE_ROWS or len(few) < _MANY_COLUMNS or len(usual) > 2 * _FEW_TEXTS:
        return {}
    texts_of = {at: list(filter(None, dict.fromkeys([*columns[at], *usual]))) for at in few}
    return {at: pl.Enum(texts) for at, texts in texts_of.items() if all(map(_CLEAN.fullmatch, texts))}


def _by_csv_module(text: str, separator: str) -> pl.DataFrame:
    within_limit(text.count(separator) + text.count("\n"), MAX_TABLE_CELLS, "cells")
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 2))
    rows = list(csv.reader(io.StringIO(f"{text.rstrip()}\n{_END}"), delimiter=separator, skipinitialspace=True))
    if rows.pop() != [_END]:
        raise InputError(f"row {len(rows) + 1} opens a quote that is never closed.")
    schema = _schema(rows, len(rows))
    return pl.DataFrame(dict(zip(schema, zip_longest(*rows), strict=False)) or None, schema)
