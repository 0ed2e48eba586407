"""Results, tables and profiles to files, by the file's extension."""

import json
import os
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ja_solver.errors import InputError, excerpt
from ja_solver.exact import plain
from ja_solver.formats.files import FilePath, check_writable, suffix, write_bytes, write_text
from ja_solver.model import Profile
from ja_solver.report import Report, Reportable, Table
from ja_solver.rules import ScoringRule, get_rule
from ja_solver.rules.aggregation import require_profile

if TYPE_CHECKING:
    import polars as pl

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
RESULT_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".txt", ".html", ".tex")
PROFILE_SUFFIXES = (".toml", ".cnf", ".wcnf")


def check_output(path: FilePath, suffixes: Sequence[str] = RESULT_SUFFIXES) -> None:
    """Refuse a file that could not be saved. Call it before long work."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{excerpt(path)} is not the name of a file.")
    if suffix(path) not in suffixes:
        raise InputError(f"cannot save as {excerpt(suffix(path) or path)}. Choose from: {', '.join(suffixes)}.")
    check_writable(path)


def to_json(result: Reportable) -> str:
    """The result as one JSON object."""
    return json.dumps(result.to_dict(), allow_nan=False, default=_jsonable)


def _jsonable(value: Any) -> Any:
    return plain(value) if isinstance(value, Fraction) else value.tolist() if hasattr(value, "tolist") else str(value)


def save(result: Reportable, path: FilePath) -> None:
    """Save a result's table as a spreadsheet, its keys as JSON, or its report as text, HTML or LaTeX.

    A result with a large table can offer it through a method `frame`, which gives the arguments of `save_frame`.
    """
    if not isinstance(result, Reportable):
        raise InputError(f"{excerpt(result)} is no result. To save a profile, use convert().")
    check_output(path)
    if suffix(path) in TABLE_SUFFIXES and hasattr(result, "frame"):
        header, columns = result.frame()
        save_frame(header, columns, path)
    elif suffix(path) in TABLE_SUFFIXES:
        save_table(result.table(), path)
    else:
        write_text(path, (to_json(result) if suffix(path) == ".json" else _rendered(result.report(), path)) + "\n")


def _rendered(report: Report, path: FilePath) -> str:
    if suffix(path) == ".html":
        return f'<!doctype html>\n<meta charset="utf-8">\n{report.html()}'
    return report.latex() if suffix(path) == ".tex" else report.text()


def save_table(table: Table, path: FilePath) -> None:
    """Save a table so that `read_table` gives its text back, and no spreadsheet runs any of it."""
    from ja_solver.formats import spreadsheets

    check_output(path, TABLE_SUFFIXES)
    header = list(map(str, table.header))
    if suffix(path) == ".xlsx":
        write_bytes(path, spreadsheets.workbook(header, table.rows, len(table.rows)))
    else:
        save_frame(header, spreadsheets.as_columns(table, typed=suffix(path) == ".parquet"), path)


def save_frame(header: Sequence[str], columns: Sequence["pl.Series"], path: FilePath) -> None:
    """Like `save_table`, for polars columns of any size."""
    from ja_solver.formats import spreadsheets

    check_output(path, TABLE_SUFFIXES)
    if suffix(path) == ".xlsx":
        data = spreadsheets.workbook(header, zip(*columns, strict=True), max(map(len, columns), default=0))
    elif suffix(path) == ".parquet":
        data = spreadsheets.parquet(header, columns)
    else:
        data = spreadsheets.delimited(header, columns, "," if suffix(path) == ".csv" else "\t")
    write_bytes(path, data)


def convert(profile: Profile, path: FilePath, rule: str = "kemeny", title: str = "") -> None:
    """Save a profile as a scenario, its outcome's constraints as CNF, or a scoring rule's problem as WCNF."""
    from ja_solver.formats import dimacs, scenario

    require_profile(profile)
    check_output(path, PROFILE_SUFFIXES)
    if suffix(path) == ".toml":
        write_text(path, scenario.write(profile, title))
    elif suffix(path) == ".cnf":
        write_text(path, dimacs.write_cnf(profile.agenda))
    elif isinstance(scoring := get_rule(rule), ScoringRule) and len(profile):
        write_text(path, dimacs.write_wcnf(profile.agenda, scoring.objective(profile)))
    else:
        raise InputError("WCNF needs ballots and a rule that scores the tally: kemeny, slater or max-approval.")
