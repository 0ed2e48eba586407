"""What is particular to the tables that MTurk, Toloka and Label Studio export."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from ja_solver.errors import InputError, plural
from ja_solver.formats.tables import Sheet

WORKER = ("WorkerId", "ASSIGNMENT:worker_id")
STATUS = ("AssignmentStatus", "ASSIGNMENT:status")
_NOT_ACCEPTED = ["rejected", "skipped", "expired"]


def prefixed(sheet: Sheet, prefix: str) -> dict[str, int]:
    """The columns whose names start so, under the rest of their names."""
    return {title[len(prefix) :]: at for at, title in enumerate(sheet.header) if title.lower().startswith(prefix)}


def task_column(sheet: Sheet) -> int | None:
    """The column of an export's own task ids. Elsewhere than in Label Studio's, `id` may only number the rows."""
    return sheet.find("HITId", "ASSIGNMENT:task_id", *["id"] * _of_label_studio(sheet))


def _of_label_studio(sheet: Sheet) -> bool:
    return {"annotation_id", "lead_time"} <= set(sheet.header)


def unpacked(sheet: Sheet) -> Sheet:
    """MTurk's answers with a column for each field, also where they came as JSON, and without its mark for none."""
    if (packed := sheet.find("Answer.taskAnswers")) is not None:
        forms = [_form(sheet, row, packed, cell) for row, cell in enumerate(sheet.text(packed))]
        columns = [(title, sheet.columns[at]) for at, title in enumerate(sheet.header) if at != packed]
        for name in dict.fromkeys(name for form in forms for name in form if name not in sheet.header):
            columns.append((name, pl.Series([form.get(name) for form in forms], dtype=pl.String)))
        sheet = replace(sheet, header=[title for title, _ in columns], columns=[cells for _, cells in columns])
    answers = [at for at in prefixed(sheet, "answer.").values() if sheet.columns[at].dtype == pl.String]
    return replace(
        sheet, columns=[cells.replace("{}", None) if at in answers else cells for at, cells in enumerate(sheet.columns)]
    )


def _form(sheet: Sheet, row: int, column: int, cell: str | None) -> dict[str, str]:
    try:
        [form] = json.loads(cell or "[{}]")
        return dict(_fields("Answer", form))
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"{sheet.where(row, column)}: this is not MTurk's JSON, a list of one form.") from None


def _fields(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{name}.{key}", inner)
    elif value is not None and (text := value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)):
        yield name, text.strip()


def accepted(sheet: Sheet, columns: list[int]) -> Sheet:
    """The sheet with these columns emptied for rejected assignments. Their rows stay, as their items need labels."""
    if (status := sheet.find(*STATUS)) is None:
        return sheet
    refused = sheet.text(status).str.to_lowercase().is_in(_NOT_ACCEPTED).fill_null(False)
    if not refused.any():
        return sheet
    kept = pl.when(~refused).then(pl.first())
    emptied = {at: sheet.columns[at].to_frame().select(kept).to_series() for at in columns}
    note = f"Left out {plural(int(refused.sum()), 'row')} of rejected or unfinished assignments."
    return replace(
        sheet, columns=[emptied.get(at, cells) for at, cells in enumerate(sheet.columns)], notes=(*sheet.notes, note)
    )


def refuse_packed(sheet: Sheet, column: int) -> None:
    """Label Studio's CSV has JSON for all but a single choice, which must not pass for one more label."""
    if _of_label_studio(sheet) and len(rows := sheet.text(column).str.contains(r'^\[?\{"').arg_true()):
        raise InputError(f"{sheet.where(rows[0], column)} holds more than one choice. Export the project as JSON.")
