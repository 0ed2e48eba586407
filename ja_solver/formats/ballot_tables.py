"""Tables of ballots: a row for each voter, with judgments, a ranking or a partition."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from ja_solver.errors import InputError, excerpt, listing, located, suggestion, within_limit
from ja_solver.formats.draft import Draft
from ja_solver.formats.ranking_tables import ALTERNATIVE, RANK, VOTER, WEIGHT, Layout, read_labels, weighted
from ja_solver.formats.tables import Sheet, heading, read_table
from ja_solver.logic import quote
from ja_solver.model import Agenda, Judgments, PairAgenda
from ja_solver.model.ballots import MAX_CELLS
from ja_solver.model.judgments import ANSWERS, UNREADABLE, answer
from ja_solver.model.names import Names
from ja_solver.solve import Signs

_WRITTEN = ("ballot", "ranking", "order", "partition", "preference", "preferences", "vote")
_MOST_EXPECTED = 2000
_COST = ("cost", "price", "amount")
_PROJECT = ("issue", "project", "name", "id")


def read_ballots(source: Any, agenda: Agenda | None, layout: Layout) -> Draft:
    """The ballots of a table. Without an agenda, it holds rankings, or judgments on issues with no constraints."""
    names = () if agenda is None else agenda.names.names if isinstance(agenda, PairAgenda) else agenda.issues
    sheet = read_table(source, [*VOTER, *WEIGHT, *ALTERNATIVE, *RANK, *_WRITTEN, *names[:_MOST_EXPECTED]])
    known = Names("name", names)
    # A column that the agenda knows is an issue, even one called `weight`.
    voter, weight = (sheet.find(*(name for name in role if known.find(name) is None)) for role in (VOTER, WEIGHT))
    others = [column for column in range(len(sheet.header)) if column not in (voter, weight)]
    if voter is None and others[1:] and not sheet.header[others[0]] and _judges(sheet, others[1:], agenda):
        voter = others.pop(0)
    if len(others) == 1 and (written := _written(sheet, others[0], known, agenda)) is not None:
        draft = Draft(agenda, written)
    elif _judges(sheet, others, agenda):
        draft = _judgments(sheet, others, agenda)
    elif agenda is None and others[1:] and voter is None and _judges(sheet, others[1:], agenda):
        voter, draft = others[0], _judgments(sheet, others[1:], agenda)
    else:
        assert agenda is None or isinstance(agenda, PairAgenda)
        draft = read_labels(sheet, voter, weight, agenda, layout)
        return replace(draft, notes=(*sheet.notes, *draft.notes))
    voters = None if voter is None else sheet.text(voter)
    return replace(draft, voters=voters, weights=weighted(sheet, weight), notes=(*sheet.notes, *draft.notes))


def _written(sheet: Sheet, column: int, known: Names, agenda: Agenda | None) -> list[str] | None:
    """Whole ballots, if that is what the one column holds."""
    title, cells = sheet.header[column], sheet.text(column)
    ranks = (agenda is None or isinstance(agenda, PairAgenda)) and cells.str.contains(">").any()
    if known.find(title) is not None or not (heading(title) in _WRITTEN or ranks):
        return None
    if ">" in title:
        raise InputError("the rankings need a header. Write ranking above them.")
    return sheet.filled(column).cast(pl.String).to_list()


def _signs(sheet: Sheet, column: int) -> Signs:
    cells = sheet.text(column)
    spellings = {cell: ANSWERS.get(cell.lower(), UNREADABLE) for cell in cells.drop_nulls().unique()}
    signs: Signs = cells.replace_strict(spellings, default=0, return_dtype=pl.Int8).to_numpy()
    return signs


def _judges(sheet: Sheet, columns: list[int], agenda: Agenda | None) -> bool:
    """Whether the columns are issues, as opposed to alternatives or places."""
    if isinstance(agenda, PairAgenda):
        return any(agenda.find(sheet.header[column]) for column in columns[:2])
    if agenda is not None:
        return True
    cells = pl.concat([sheet.text(column).head(1000).alias("") for column in columns] or [pl.Series([""])])
    spellings = cells.drop_nulls().str.to_lowercase()
    worded = spellings.is_in(["yes", "no", "true", "false"]).sum()
    return bool(columns) and (spellings.is_in(list(ANSWERS)).all() or 2 * worded > len(spellings))


def _judgments(sheet: Sheet, columns: list[int], agenda: Agenda | None) -> Draft:
    notes: tuple[str, ...] = ()
    if agenda is None:
        agenda = Agenda([quote(sheet.header[column] or f"column {column + 1}") for column in columns])
        notes = ("The columns are read as issues with no constraints.",)
    within_limit(len(sheet) * len(agenda), MAX_CELLS, "judgments")
    matrix, seen = np.zeros((len(agenda), len(sheet)), np.int8), set()
    for column in columns:
        title = sheet.header[column]
        if (literal := agenda.find(title)) is None:
            hint = suggestion(title, [*agenda.issues[:_MOST_EXPECTED], "voter", "weight"])
            raise InputError(f"the column {excerpt(title)} is no issue. {hint}")
        if abs(literal) - 1 in seen:
            raise InputError(f"two columns judge {excerpt(title)}. Keep one.")
        seen.add(abs(literal) - 1)
        signs = _signs(sheet, column)
        for row in np.flatnonzero(signs == UNREADABLE)[:1].tolist():
            with located(sheet.where(row, column)):
                answer(sheet.text(column)[row])
        matrix[abs(literal) - 1] = signs if literal > 0 else -signs
    if len(seen) < len(agenda) and not isinstance(agenda, PairAgenda):
        missing = [name for issue, name in enumerate(agenda.issues) if issue not in seen]
        raise InputError(f"there is no column for {listing(missing)}. Add one, empty if everyone abstains.")
    return Draft(agenda, Judgments(matrix.T), notes=notes)


def read_costs(source: Any) -> dict[str, Any]:
    """Each issue's cost, from a table with the columns `issue` (or `project`) and `cost`."""
    sheet = read_table(source, [*_PROJECT, *_COST])
    names = sheet.filled(sheet.require(*_PROJECT)).cast(pl.String)
    counts, unit = sheet.exact(sheet.require(*_COST))
    return {name: count * unit for name, count in zip(Names("issue", names).names, counts.tolist(), strict=True)}
