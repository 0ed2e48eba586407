"""Long tables and wide sheets."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from annotation.reading import exports
from annotation.reading.exports import prefixed
from annotation.reading.layout import ANNOTATOR, ITEM, LABEL, Layout, NoLabels, Responses
from annotation.spellings import as_word
from ja_solver.errors import InputError, excerpt, listing, suggestion
from ja_solver.formats.grids import columns_of
from ja_solver.formats.tables import Sheet, heading, read_table

_ID_HEADINGS = {heading(name) for name in (*ITEM, *ANNOTATOR, "", "id", "name", "unit", "subject")}


def read_responses(source: Any, layout: Layout) -> Responses:
    """The rows of a table of labels."""
    named = [name for name in (*layout.item_columns, layout.annotator, layout.label, layout.question) if name]
    expected = ["item", "annotator", "label", "question", *named, *ITEM, *ANNOTATOR, "HITId", *exports.WORKER]
    sheet = read_table(source, expected)
    if not len(sheet):
        raise NoLabels("it has no labels.")
    return _wide(sheet, layout) if layout.wide else _long(exports.unpacked(sheet), layout)


def plain_frame(source: Any, layout: Layout) -> Sheet | None:
    """A frame as it is, if it is a long table without gaps whose other columns mean nothing here."""
    if not hasattr(source, "dtypes") or layout != Layout(layout.item, layout.annotator, layout.label, case=layout.case):
        return None
    named = columns_of(source, ())
    header, columns = [name.strip() for name, _ in named], [column for _, column in named]
    sheet = Sheet(header, columns, np.arange(1, len(columns[0]) + 1 if columns else 1))
    if len(columns) > 3 and (sheet.find(*exports.STATUS, "left") is not None or ":" in "".join(header)):
        return None
    simple = all(not cells.has_nulls() and (cells.dtype == pl.String or cells.dtype.is_integer()) for cells in columns)
    return sheet if simple and len(layout.item_columns) < 2 else None


def item_cells(sheet: Sheet, named: Sequence[str]) -> pl.Series:
    """The item of each row. An item that several columns name has their cells with bars between."""
    if named:
        columns = [sheet.require(name) for name in named]
    elif (found := exports.task_column(sheet)) is not None or (found := sheet.find(*ITEM)) is not None:
        columns = [found]
    elif None not in (pair := [sheet.find("left"), sheet.find("right")]):
        columns = [column for column in pair if column is not None]
    else:
        columns = list(prefixed(sheet, "input:").values()) or [_column(sheet, ITEM[:2])]
    if len(columns) == 1:
        return sheet.filled(columns[0])
    return pl.select(pl.concat_str([sheet.text(at).fill_null("") for at in columns], separator=" | ")).to_series()


def _column(sheet: Sheet, names: Sequence[str]) -> int:
    """The column with one of these names, of which the first is also that of its option."""
    if (column := sheet.find(*names)) is None:
        hint = suggestion(names[0], filter(None, sheet.header))
        raise InputError(f"there is no column {names[0]!r} (or {names[1]}). {hint} Name it with --{names[0]}.")
    return column


def _long(sheet: Sheet, layout: Layout) -> Responses:
    annotator = sheet.require(layout.annotator) if layout.annotator else sheet.find(*exports.WORKER, *ANNOTATOR)
    if annotator is None:
        raise InputError(
            f"there is no column 'annotator' (or worker) among: {listing(sheet.header)}. Name it with --annotator, "
            "or for a wide sheet give --wide items-in-rows or --wide annotators-in-rows."
        )
    exported = {} if layout.label else prefixed(sheet, "answer.") or prefixed(sheet, "output:")
    fields = exported or {"": sheet.require(layout.label) if layout.label else _column(sheet, LABEL)}
    sheet = exports.accepted(sheet, [annotator, *fields.values()])
    if not exported:
        exports.refuse_packed(sheet, fields[""])
    item = item_cells(sheet, layout.item_columns)
    question = sheet.require(layout.question) if layout.question else None if exported else sheet.find("question")
    taken = [sheet.require(name) for name in layout.item_columns]
    if not layout.question and question in (*taken, annotator, *fields.values()):
        question = None
    if question is not None and len(fields) > 1:
        raise InputError("a column of questions needs one column of answers. Name it with --label.")
    # A row without a label may lack its annotator too.
    if sheet.columns[annotator].has_nulls():
        sheet.take(np.any([sheet.columns[at].is_not_null().to_numpy() for at in fields.values()], 0)).filled(annotator)
    return Responses(
        item,
        sheet.columns[annotator],
        {name: sheet.columns[at] for name, at in fields.items()},
        None if question is None else sheet.filled(question),
        {name: sheet.columns[sheet.require(name, f"Input.{name}", f"INPUT:{name}")] for name in layout.keep},
        list(sheet.notes),
    )


def _wide(sheet: Sheet, layout: Layout) -> Responses:
    by_item = layout.wide == "items-in-rows"
    named = layout.item_columns if by_item else [layout.annotator] if layout.annotator else []
    kept = {name: sheet.require(name) for name in layout.keep}
    id_columns = [sheet.require(name) for name in named] or _id_column(sheet)
    taken = {*id_columns, *kept.values(), *map(sheet.require, layout.ignore)}
    others = [at for at in range(len(sheet.header)) if at not in taken]
    if not others:
        raise InputError("the sheet has no column of labels.")
    titles = [sheet.header[at] for at in others]
    if "" in titles or len(set(titles)) < len(titles):
        raise InputError(f"every {'annotator' if by_item else 'item'}'s column needs a name of its own in the header.")
    if by_item:
        _refuse_remarks(sheet, others)
    notes = list(sheet.notes)
    if id_columns:
        ids = item_cells(sheet, named) if named else sheet.filled(id_columns[0])
        if not named and heading(title := sheet.header[id_columns[0]]) not in _ID_HEADINGS:
            notes.append(f"The column {excerpt(title)} names the rows.")
    else:
        ids = pl.Series(np.arange(1, len(sheet) + 1))
        notes.append("No column names the rows, so they are numbered.")
    rows, columns = np.divmod(np.arange(len(sheet) * len(others)), len(others))
    stacked = pl.concat([sheet.columns[at].to_frame("cell") for at in others], how="vertical_relaxed").to_series()
    cells = stacked.gather(columns * len(sheet) + rows)
    of_row, of_column = ids.gather(rows), pl.Series(titles).gather(columns)
    item, annotator = (of_row, of_column) if by_item else (of_column, of_row)
    # An empty cell here means that the annotator never saw the item.
    annotator = annotator.to_frame().select(pl.when(cells.is_not_null()).then(pl.first())).to_series()
    attributes = {name: sheet.columns[at].gather(rows) for name, at in kept.items()}
    return Responses(item, annotator, {"": cells}, kept=attributes, notes=notes)


def _refuse_remarks(sheet: Sheet, columns: Sequence[int]) -> None:
    """An item's text or a comment beside the annotators' columns must not pass for one more annotator."""
    if len(columns) < 3 or len(sheet) < 5:
        return
    used = {at: set(sheet.text(at).drop_nulls().unique().str.to_lowercase()) for at in columns}
    users = Counter(chain.from_iterable(used.values()))
    strangers = [at for at, words in used.items() if words and all(users[word] == 1 for word in words)]
    for at in strangers if max(users.values(), default=0) > 1 else ():
        if sheet.floats(at).null_count() == len(sheet):
            raise InputError(
                f"{sheet.column_name(at)} has no label in common with the others. If it is no annotator's, "
                "name it with --ignore; otherwise spell its labels as they do."
            )


def _id_column(sheet: Sheet) -> list[int]:
    """The column that names the rows of a wide sheet, if there is one."""
    if called := [at for at, title in enumerate(sheet.header) if heading(title) in _ID_HEADINGS]:
        return called[:1]
    first = sheet.text(0)
    if first.has_nulls() or first.n_unique() < len(first):
        return []
    others = pl.concat([sheet.text(at).unique() for at in range(1, len(sheet.header))] or [first.clear()])
    if set(map(as_word, others.drop_nulls().unique())).isdisjoint(map(as_word, first)):
        return [0]
    raise InputError(
        f"the column {excerpt(sheet.header[0])} may name the rows or hold labels. "
        "Call it 'id' if it names them, and otherwise add such a column."
    )
