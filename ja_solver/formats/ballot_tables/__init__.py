"""Tables of ballots: judgments, rankings or partitions, in the layouts that spreadsheets give them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ja_solver.errors import InputError
from ja_solver.formats.ballot_tables import judgments, labels
from ja_solver.formats.ballot_tables.columns import HEADINGS, Columns, Long
from ja_solver.formats.ballot_tables.extras import set_aside
from ja_solver.formats.ballot_tables.wide import orient
from ja_solver.formats.draft import Draft, Layout
from ja_solver.formats.tables import read_table
from ja_solver.model import Agenda, PairAgenda

_MOST_EXPECTED = 2000


def read_ballots(source: Any, agenda: Agenda | None, layout: Layout) -> Draft:
    """The ballots of a table. Without an agenda, the table's own names make one that has no constraints."""
    plain_rows = isinstance(source, list | tuple) and not all(hasattr(row, "items") for row in source)
    if plain_rows or isinstance(source, np.ndarray):
        raise InputError("plain rows have no header. Give a frame or mappings, or make a Profile of the ballots.")
    # Alternatives may fill any row, so only the issues' names tell where the header is.
    issues = () if agenda is None or isinstance(agenda, PairAgenda) else agenda.issues[:_MOST_EXPECTED]
    columns = Columns.of(read_table(source, [*HEADINGS, *issues], compact=True), agenda)
    long = columns.long() if agenda is None or isinstance(agenda, PairAgenda) else None
    columns = long.columns if long else set_aside(columns, agenda, layout)
    draft = _read(columns, long, agenda, layout)
    return replace(draft, notes=(*columns.notes, *draft.notes))


def _read(columns: Columns, long: Long | None, agenda: Agenda | None, layout: Layout) -> Draft:
    if agenda is not None and not isinstance(agenda, PairAgenda):
        return judgments.read(columns, agenda, layout)
    if not len(columns.sheet) and not labels.are_written(columns, agenda):
        raise InputError("there are no ballots below its header.")
    if long is not None:
        return labels.read_long(long, agenda, layout)
    if layout.cells is None and judgments.fill(columns, agenda):
        return judgments.read(columns, agenda, layout)
    if labels.are_written(columns, agenda):
        return labels.read_written(columns, agenda)
    return labels.read_wide(orient(columns, agenda, layout), agenda)
