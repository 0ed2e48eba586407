"""Results, tables and profiles to files, by the file's extension."""

import io
import json
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ja_solver.errors import InputError, excerpt, suggestion, within_limit
from ja_solver.exact import plain, spell
from ja_solver.formats.files import FilePath, check_writable, suffix, write_text, writing
from ja_solver.model import Profile
from ja_solver.report import Report, Reportable, Table
from ja_solver.rules import ScoringRule, get_rule

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
RESULT_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".txt", ".html", ".tex")
PROFILE_SUFFIXES = (".toml", ".cnf", ".wcnf")
# Text that a spreadsheet would run as a formula. A signed number or a lone sign is harmless.
_RUNNABLE = re.compile(r"(?![+-][\d.]*$)'*[=+@-]")


def check_output(path: FilePath, suffixes: Sequence[str] = RESULT_SUFFIXES) -> None:
    """Refuse a file that could not be saved. Call it before long work."""
    if suffix(path) not in suffixes:
        raise InputError(f"cannot save as {excerpt(suffix(path) or path)}. {suggestion(suffix(path), suffixes)}")
    check_writable(path)


def to_json(result: Reportable) -> str:
    """The result as one JSON object."""
    return json.dumps(result.to_dict(), allow_nan=False, default=_jsonable)


def _jsonable(value: Any) -> Any:
    return plain(value) if isinstance(value, Fraction) else value.tolist() if hasattr(value, "tolist") else str(value)


def save(result: Reportable, path: FilePath) -> None:
    """Save a result's table as a spreadsheet, its keys as JSON, or its report as text, HTML or LaTeX."""
    check_output(path)
    if suffix(path) in TABLE_SUFFIXES:
        save_table(result.table(), path)
    else:
        write_text(path, (to_json(result) if suffix(path) == ".json" else _rendered(result.report(), path)) + "\n")


def _rendered(report: Report, path: FilePath) -> str:
    if suffix(path) == ".html":
        return f'<!doctype html>\n<meta charset="utf-8">\n{report.html()}'
    return report.latex() if suffix(path) == ".tex" else report.text()


def save_table(table: Table, path: FilePath) -> None:
    """Save a table so that `read_table` gives its text back, and no spreadsheet runs any of it."""
    check_output(path, TABLE_SUFFIXES)
    if suffix(path) in (".csv", ".tsv"):
        import csv

        text = io.StringIO()
        writer = csv.writer(text, delimiter="," if suffix(path) == ".csv" else "\t", lineterminator="\n")
        writer.writerows(map(_guarded, row) for row in (table.header, *table.rows))
        write_text(path, text.getvalue())
        return
    rows = [[plain(cell) if isinstance(cell, Fraction) else cell for cell in row] for row in table.rows]
    with writing(path) as draft:
        if suffix(path) == ".xlsx":
            _workbook([list(map(str, table.header)), *rows], draft)
        else:
            import polars as pl

            columns = [[row[at] for row in rows] for at in range(len(table.header))]
            names = _unique(list(map(str, table.header)))
            pl.DataFrame([pl.Series(*named, strict=False) for named in zip(names, columns, strict=True)]).write_parquet(
                draft
            )


def _unique(names: list[str]) -> list[str]:
    return names if len(set(names)) == len(names) else [f"{name} ({at})" for at, name in enumerate(names, 1)]


def _guarded(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _RUNNABLE.match(cell) else cell
    return spell(cell) if isinstance(cell, Fraction) else cell


def _workbook(rows: Sequence[Sequence[object]], path: FilePath) -> None:
    import xlsxwriter

    within_limit(len(rows), 1_048_576, "rows in a workbook")
    within_limit(len(rows[0]), 16_384, "columns in a workbook")
    with xlsxwriter.Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    within_limit(len(cell), 32_767, "characters in a workbook's cell")
                    sheet.write_string(number, column, cell)
                elif cell is not None:
                    sheet.write(number, column, cell)


def convert(profile: Profile, path: FilePath, rule: str = "kemeny", title: str = "") -> None:
    """Save a profile as a scenario, its outcome's constraints as CNF, or a scoring rule's problem as WCNF."""
    from ja_solver.formats import dimacs, scenario

    check_output(path, PROFILE_SUFFIXES)
    if suffix(path) == ".toml":
        write_text(path, scenario.write(profile, title))
    elif suffix(path) == ".cnf":
        write_text(path, dimacs.write_cnf(profile.agenda))
    elif isinstance(scoring := get_rule(rule), ScoringRule) and len(profile):
        write_text(path, dimacs.write_wcnf(profile.agenda, scoring.objective(profile)))
    else:
        raise InputError("WCNF needs ballots and a rule that scores the tally: kemeny, slater or max-approval.")
