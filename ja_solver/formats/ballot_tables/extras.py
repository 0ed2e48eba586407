"""Columns that describe the rows and hold no ballots, such as an id, a name or a department, wherever they stand."""

from dataclasses import replace
from functools import lru_cache

from ja_solver.formats.ballot_tables.cells import is_gap, number, place_of
from ja_solver.formats.ballot_tables.columns import ALTERNATIVE, ELEMENT, NAMELESS, RANK, WRITTEN, Columns, is_in
from ja_solver.formats.draft import Layout
from ja_solver.formats.tables import heading
from ja_solver.model import Agenda, PartitionAgenda
from ja_solver.model.judgments import UNREADABLE, sign_of

# Headings that say what the rows are, the most telling first.
_SIDES = (*ELEMENT, *ALTERNATIVE, "issue", "issues", "question", "name")
_COLUMNS_COMPARED = 200
_MOST_BESIDE_WRITTEN = 50


def set_aside(columns: Columns, agenda: Agenda | None, layout: Layout) -> Columns:
    """The columns with the one that names the rows in front, and with any others that describe them skipped."""
    titles = dict(zip(columns.others, map(heading, columns.titles), strict=True))
    ids = [column for column, title in titles.items() if _numbers_rows(columns, column, title)]
    rest = {column: title for column, title in titles.items() if column not in ids}
    described = _apart(columns, _describing(columns, rest, agenda, layout))
    extras = [column for column in (*described, *ids) if not is_in(agenda, columns.sheet.header[column])]
    if not 0 < len(extras) < len(titles):
        return columns
    if columns.voter is not None:
        return columns.skipping(extras)
    side = max(extras, key=lambda column: _fitness_as_side(columns, column, titles[column]))
    columns.refuse_misspelt_weight(side)
    columns = columns.skipping([column for column in extras if column != side])
    if all(_is_place(titles[column]) for column in columns.others if column != side) and titles[side] not in _SIDES:
        columns.refuse_counts_as_names(side)
        return columns.with_voter(side)
    return replace(columns, others=[side, *(column for column in columns.others if column != side)])


def _fitness_as_side(columns: Columns, column: int, title: str) -> tuple[int, int]:
    return -(*_SIDES, title).index(title), len(set(columns.sample(column)))


def _numbers_rows(columns: Columns, column: int, title: str) -> bool:
    """Whether the column is headed like an `id`, and counts up. The very first may have any distinct cells."""
    cells = columns.sample(column) if title in NAMELESS and title != "name" and (title or not column) else []
    if not cells or (title and not column):
        return 0 < len(set(cells)) == len(cells)
    start = number(cells[0])
    return start is not None and list(map(number, cells)) == [start + step for step in range(max(2, len(cells)))]


def _describing(columns: Columns, titles: dict[int, str], agenda: Agenda | None, layout: Layout) -> list[int]:
    """The columns that are unlike those which hold the ballots."""
    words = [column for column in titles if _is_words(columns, column)]
    places = [column for column, title in titles.items() if _is_place(title)]
    if places[1:] and (places[0] in words or layout.cells == "names") and layout.voters_in != "columns":
        return sorted(set(titles) - set(places))
    if len(words) == len(titles) <= _MOST_BESIDE_WRITTEN:
        written = [column for column in words if titles[column] in WRITTEN or _has_lists(columns, column)]
        if len(written) == 1:
            return [column for column in titles if column not in written]
    has_labels = layout.cells in ("groups", "names") or isinstance(agenda, PartitionAgenda)
    has_labels |= any(title in (*ELEMENT, *RANK) for title in titles.values())
    valued = sum(columns.sheet.columns[column].null_count() < len(columns.sheet) for column in set(titles) - set(words))
    if not has_labels and len(columns.sheet) > 1 and valued >= max(2, len(words)):
        return words
    return [column for column in words if titles[column] in (*ELEMENT, "name")]


def _apart(columns: Columns, suspects: list[int]) -> list[int]:
    """Those of the suspects that share no name with the other columns, as a place in the rankings would."""
    others = sorted(set(columns.others) - set(suspects))[:_COLUMNS_COMPARED] if suspects else []
    names = set(filter(_is_word, {cell for column in others for cell in columns.sample(column)}))
    names |= {columns.sheet.header[column] for column in others}
    return [column for column in suspects if names.isdisjoint(columns.sample(column))]


def _is_place(title: str) -> bool:
    return bool(place_of(title)) and not title.isdigit()


@lru_cache(16_384)
def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and number(cell) is None and sign_of(cell) == UNREADABLE


def _is_words(columns: Columns, column: int) -> bool:
    cells = columns.sample(column)
    return all(_is_word(cell) or is_gap(cell) for cell in cells) and not all(map(is_gap, cells))


def _has_lists(columns: Columns, column: int) -> bool:
    cells = columns.sample(column)
    return 2 * sum(">" in cell or "≻" in cell or ";" in cell for cell in cells) > len(cells)
