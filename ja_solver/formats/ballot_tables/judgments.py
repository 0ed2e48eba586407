"""Tables with a row for each voter and a column for each issue, or one column of judgment strings."""

from itertools import islice

import numpy as np

from ja_solver.errors import InputError, excerpt, listing, located, suggestion, within_limit
from ja_solver.formats.ballot_tables.columns import NAMELESS, WRITTEN, Columns
from ja_solver.formats.draft import Draft
from ja_solver.formats.tables import Sheet, heading
from ja_solver.model import Agenda, Judgments, PairAgenda
from ja_solver.model.ballots import MAX_CELLS
from ja_solver.model.judgments import UNREADABLE, answer, sign_of
from ja_solver.model.names import Names

_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 50


def fill(columns: Columns, agenda: PairAgenda | None) -> bool:
    """Whether judgments fill the table, as opposed to rankings or partitions."""
    sheet, judged = columns.sheet, columns.others[1:] or columns.others
    if agenda is not None:
        return agenda.find(sheet.header[judged[0]]) is not None
    cells = _sample(sheet, judged)
    worded = sum(cell[0].isalpha() and sign_of(cell) in (1, -1) for cell in cells)
    return 2 * worded > len(cells) or ({1, -1} <= (signs := set(map(sign_of, cells))) and UNREADABLE not in signs)


def read(columns: Columns, agenda: Agenda | None) -> Draft:
    """The ballots. Without an agenda, each column is an issue."""
    sheet, first = columns.sheet, columns.others[0]
    if columns.voter is None and columns.others[1:] and _names_voters(sheet, first, agenda):
        columns = columns.with_voter(first)
    titles, notes = columns.titles, tuple[str, ...]()
    if agenda is not None and len(titles) == 1 and heading(titles[0]) in WRITTEN and agenda.find(titles[0]) is None:
        if not sheet.columns[columns.others[0]].dtype.is_numeric():
            written = sheet.filled(columns.others[0]).to_list()
            return Draft(agenda, written, columns.weights(), columns.voters())
        raise InputError(f"the column {excerpt(titles[0])} has numbers, which lose their first zeros. Give text.")
    if "" in titles:
        raise InputError(f"{sheet.column_name(columns.others[titles.index('')])} has no name. Head it with its issue.")
    if agenda is None:
        if all(sign_of(title) != UNREADABLE for title in titles[1:]) and titles[1:]:
            raise InputError("its first row holds judgments. Put a header with the issues' names above it.")
        agenda, notes = Agenda(Names("issue", titles)), ("The columns are read as issues with no constraints.",)
    within_limit(len(sheet) * len(agenda), MAX_CELLS, "judgments")
    literals = _literals(titles, agenda)
    matrix, done = np.zeros((len(agenda), len(sheet)), np.int8), 0
    for texts, codes in sheet.coded(columns.others):
        meanings = np.array(list(map(sign_of, texts)), np.int8)
        if UNREADABLE in meanings:
            column, row = np.argwhere(meanings[codes] == UNREADABLE)[0].tolist()
            with located(sheet.where(row, columns.others[done + column])):
                answer(texts[codes[column, row]])
        batch = literals[done : (done := done + len(codes))]
        matrix[np.abs(batch) - 1] = meanings.take(codes) * np.sign(batch).astype(np.int8)[:, None]
    return Draft(agenda, Judgments(matrix.T), columns.weights(), columns.voters(), notes)


def _sample(sheet: Sheet, columns: list[int]) -> list[str]:
    heads = (sheet.text(column).head(_SAMPLE_ROWS) for column in columns[:_SAMPLE_COLUMNS])
    return [cell for head in heads for cell in head.to_list() if cell]


def _names_voters(sheet: Sheet, column: int, agenda: Agenda | None) -> bool:
    """Whether the first column names the voters, under a heading that does not say so."""
    title, cells = sheet.header[column], _sample(sheet, [column])
    if agenda is not None and agenda.find(title) is not None:
        return False
    # Numbers under an unknown heading could be weights.
    named = 2 * sum(sign_of(cell) == UNREADABLE and any(map(str.isalpha, cell)) for cell in cells) > len(cells)
    numbered = agenda is not None or not title or UNREADABLE in map(sign_of, cells) or cells == ["1"]
    return named or (heading(title) in NAMELESS and numbered)


def _literals(titles: list[str], agenda: Agenda) -> np.ndarray:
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
