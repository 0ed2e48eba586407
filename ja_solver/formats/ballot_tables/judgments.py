"""Tables with a cell for each voter and issue, or with one column of judgment strings."""

from itertools import islice
from typing import Any

import numpy as np

from ja_solver.errors import InputError, excerpt, listing, located, suggestion, within_limit
from ja_solver.formats.ballot_tables.columns import ALTERNATIVE, ELEMENT, NAMELESS, WRITTEN, Columns, is_in
from ja_solver.formats.draft import Draft, Layout
from ja_solver.formats.tables import Sheet, heading
from ja_solver.model import Agenda, Judgments, PairAgenda
from ja_solver.model.ballots import MAX_CELLS
from ja_solver.model.judgments import UNREADABLE, answer, are_answers, sign_of
from ja_solver.model.names import Names
from ja_solver.solve import Signs
from ja_solver.solve.rows import Indices

_SAMPLE_COLUMNS = 50


def fill(columns: Columns, agenda: PairAgenda | None) -> bool:
    """Whether judgments fill the table, as opposed to rankings or partitions."""
    sheet, judged = columns.sheet, columns.others[1:] or columns.others
    if agenda is not None:
        return agenda.find(sheet.header[judged[0]]) is not None
    cells = (
        []
        if heading(columns.titles[0]) in ELEMENT
        else [cell for column in judged[:_SAMPLE_COLUMNS] for cell in columns.sample(column)]
    )
    signs = {cell: sign_of(cell) for cell in set(cells)}
    worded = sum(cell[0].isalpha() and signs[cell] in (1, -1) for cell in cells)
    return 2 * worded > len(cells) or set(signs.values()) - {0} == {1, -1}


def read(columns: Columns, agenda: Agenda | None, layout: Layout) -> Draft:
    """The ballots. Without an agenda, the table's issues have no constraints."""
    sheet, first = columns.sheet, columns.others[0]
    if layout.voters_in == "columns" or (layout.voters_in is None and _names_issues(columns, agenda)):
        if columns.voter is not None or columns.weight is not None or not columns.others[1:]:
            raise InputError("with a column for each voter, the first column must name the issues, and no other.")
        issues = list(map(str, sheet.filled(first)))
        return _drafted(_signs(sheet, columns.others[1:]).T, issues, agenda, None, columns.titles[1:])
    if columns.voter is None and columns.others[1:] and _names_voters(columns, agenda):
        columns = columns.with_voter(first)
    titles = columns.titles
    if agenda is not None and len(titles) == 1 and heading(titles[0]) in WRITTEN and agenda.find(titles[0]) is None:
        return Draft(agenda, sheet.filled(columns.others[0]).to_list(), columns.weights(), columns.voters())
    if "" in titles:
        raise InputError(f"{sheet.column_name(columns.others[titles.index('')])} has no name. Head it with its issue.")
    if agenda is None and are_answers(titles) and titles[1:]:
        raise InputError("its first row holds judgments. Put a header with the issues' names above it.")
    if agenda is not None:
        # A column that is no issue is a likelier cause than any of its cells.
        _literals(titles, agenda)
    return _drafted(_signs(sheet, columns.others), titles, agenda, columns.weights(), columns.voters())


def _signs(sheet: Sheet, columns: list[int]) -> Signs:
    """The cells' signs, with a row for each column."""
    within_limit(len(sheet) * len(columns), MAX_CELLS, "judgments")
    signs, done = np.empty((len(columns), len(sheet)), np.int8), 0
    for texts, codes in sheet.coded(columns):
        meanings = np.array(list(map(sign_of, texts)), np.int8)
        if UNREADABLE in meanings:
            column, row = np.argwhere(meanings[codes] == UNREADABLE)[0].tolist()
            with located(sheet.where(row, columns[done + column])):
                answer(texts[codes[column, row]])
        signs[done : (done := done + len(codes))] = meanings.take(codes)
    return signs


def _drafted(signs: Signs, issues: list[str], agenda: Agenda | None, weights: Any, voters: Any) -> Draft:
    """The draft of signs that have a row for each of these issues."""
    if agenda is None:
        notes = ("The table's issues are read as having no constraints.",)
        return Draft(Agenda(Names("issue", issues)), Judgments(signs.T), weights, voters, notes)
    literals = _literals(issues, agenda)
    within_limit(signs.shape[1] * len(agenda), MAX_CELLS, "judgments")
    matrix = signs
    if not np.array_equal(literals, np.arange(1, len(agenda) + 1)):
        matrix = np.zeros((len(agenda), signs.shape[1]), np.int8)
        signs[literals < 0] *= -1
        matrix[np.abs(literals) - 1] = signs
    return Draft(agenda, Judgments(matrix.T), weights, voters)


def _names_issues(columns: Columns, agenda: Agenda | None) -> bool:
    """Whether the first column lists the issues, so that the voters are the other columns."""
    title, cells = columns.titles[0], columns.sample(columns.others[0])
    if columns.voter is not None or are_answers(cells):
        return False
    if agenda is None:
        return heading(title) in ("issue", "issues", "question", *ALTERNATIVE)
    return not any(map(agenda.find, columns.titles[:2])) and all(map(agenda.find, cells[:2]))


def _names_voters(columns: Columns, agenda: Agenda | None) -> bool:
    """Whether the first column names the voters, under a heading that does not say so."""
    title, cells = columns.titles[0], columns.sample(columns.others[0])
    if is_in(agenda, title):
        return False
    # Numbers under an unknown heading could be weights.
    named = 2 * sum(sign_of(cell) == UNREADABLE and any(map(str.isalpha, cell)) for cell in cells) > len(cells)
    numbered = agenda is not None or not title or UNREADABLE in map(sign_of, cells) or cells == ["1"]
    return named or (heading(title) in NAMELESS and numbered)


def _literals(titles: list[str], agenda: Agenda) -> Indices:
    """The literal that each column judges. Only on a pair agenda may an issue go without a column."""
    judged: dict[int, int] = {}
    for title in titles:
        if (literal := agenda.find(title)) is None:
            hint = suggestion(title, ["voter", "weight", "count", *islice(agenda.issues, 20_000)])
            raise InputError(f"the column {excerpt(title)} is no issue. {hint} To have it skipped, head it notes.")
        if abs(literal) in judged:
            raise InputError(f"two columns judge {excerpt(title)}. Keep one.")
        judged[abs(literal)] = literal
    if len(judged) < len(agenda) and not isinstance(agenda, PairAgenda):
        missing = [name for variable, name in enumerate(agenda.issues, 1) if variable not in judged]
        raise InputError(f"there is no column for {listing(missing)}. Add one, empty if everyone abstains.")
    return np.array(list(judged.values()))
