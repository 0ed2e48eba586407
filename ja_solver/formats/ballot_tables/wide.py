"""Telling the layout of a wide table of rankings or partitions, and turning it so that the voters are its rows.

The user's options decide first, then headings, then the agenda's names, then the cells. In doubt the reader asks.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ja_solver.errors import InputError, excerpt
from ja_solver.exact import Scaled
from ja_solver.formats.ballot_tables.cells import PLACE, Block, is_gap, number, place_of
from ja_solver.formats.ballot_tables.columns import ALTERNATIVE, ELEMENT, NAMELESS, RANK, VOTER, Columns, is_in
from ja_solver.formats.ballot_tables.ranks import look_like_rankings, rankedness, refuse_doubtful_columns, refuse_scores
from ja_solver.formats.draft import Layout
from ja_solver.formats.margins import is_summary, sums_up
from ja_solver.formats.tables import SAMPLE_ROWS, heading
from ja_solver.model import PairAgenda, PartitionAgenda
from ja_solver.model.names import loose

_VOTER = re.compile(rf"(?:{'|'.join(map(heading, VOTER))})#?(?:\d+|[a-z])")
_MEANINGS = {
    "ranks": "ranks, the lowest best (if the highest is, give --cells scores)",
    "scores": "scores, the highest best",
    "names": "names, the best first",
    "groups": "labels of groups",
}


@dataclass(frozen=True, eq=False)
class Wide:
    """A block of `cells` with a row for each voter. `titles` has the alternative, or the place, of each column."""

    block: Block
    cells: str
    titles: Sequence[str | None]
    voters: Any
    weights: Scaled | None
    notes: tuple[str, ...]


def orient(columns: Columns, agenda: PairAgenda | None, layout: Layout) -> Wide:
    """Find out how the table is laid out."""
    sheet = columns.sheet
    side, hint = _headed_side(columns)
    block = Block.of(sheet, [column for column in columns.others if column != side])
    cells = layout.cells or _cells(block.without(0) if side is None and block.columns[1:] else block, agenda, hint)
    if cells == "names" and side is None and columns.weight is None and _has_no_header(block):
        columns = replace(columns, sheet=(sheet := sheet.headless()))
        block = Block.of(sheet, block.columns)
    if side is None and _first_is_side(block, cells, agenda):
        side, block = block.columns[0], block.without(0)
    block, notes = _without_totals(block) if cells in ("ranks", "scores") else (block, [])
    if cells == "ranks" and hint.voters_in is None and _has_numbers_on_top(block) and not _count_up(block.titles):
        raise InputError("its first row may be a header or a ballot. Head the columns with the alternatives' names.")
    if cells == "names" and agenda is None and not layout.cells:
        _refuse_unrelated(block)
    sides = None if side is None else sheet.text(side).to_list()
    voters_in = layout.voters_in or hint.voters_in or _direction(block, sides, cells, agenda)
    notes.append(f"Read with a {voters_in[:-1]} for each voter, and {_MEANINGS[cells]}.")
    if cells == "ranks" and not layout.cells:
        if voters_in == "rows" and agenda is None:
            refuse_doubtful_columns(block, columns)
        refuse_scores(block if voters_in == "rows" else block.turned(), agenda)
    if voters_in == "columns":
        return _turned(columns, block, side, cells, tuple(notes))
    if side is not None and hint.voters_in is None and (sheet.header[side] or not any(sheet.header)):
        columns.refuse_counts_as_names(side)
    if columns.weight is not None:
        notes.append(f"The {sheet.column_name(columns.weight)} has the voters' weights.")
    return Wide(block, cells, block.titles, sides, columns.weights(), tuple(notes))


def _headed_side(columns: Columns) -> tuple[int | None, Layout]:
    """The column that names the rows, if a heading tells it, and what the headings say of the layout."""
    if columns.voter is not None or columns.weight is not None:
        return columns.voter, Layout("rows")
    for names, cells in ((ALTERNATIVE, None), (ELEMENT, "groups"), (RANK, "names")):
        column = columns.headed(*names)
        if column is None or not columns.others[1:]:
            continue
        # Further right, a column like its neighbours is more likely an alternative that has such a name.
        first = columns.others[0]
        if column == first or _numeric(columns.sample(column)) != _numeric(columns.sample(first)):
            return column, Layout("columns", cells)
    return None, Layout()


def _cells(block: Block, agenda: PairAgenda | None, hint: Layout) -> str:
    """Whether the cells are groups, ranks or names."""
    if told := "groups" if isinstance(agenda, PartitionAgenda) else hint.cells:
        return told
    if block.share_of_numbers() <= 0.5:
        return "names"
    places = [PLACE.fullmatch(heading(title)) for title in block.titles]
    # Where the alternatives have a column of their own, numbers in the header name voters.
    if not all(places) or hint.voters_in == "columns":
        return "ranks"
    if all(place and (place["ending"] or place["number"].isalpha()) for place in places):
        return "names"
    if agenda is not None and (named := _known(block.titles, agenda)) != _known(block.texts, agenda):
        return "ranks" if named else "names"
    # Places start at the top, even if the first column has been held back; years and codes do not.
    if min(place_of(title) or 0 for title in block.titles) > 2 and set(block.titles).isdisjoint(block.texts):
        return "ranks"
    raise InputError(
        "its columns are numbered and its cells are numbers, so either could be the alternatives. "
        "Say what the cells are: --cells ranks or --cells names."
    )


def _known(names: Sequence[str | None], agenda: PairAgenda) -> bool:
    """Whether the agenda has most of the names."""
    found = [agenda.names.find(name) is not None for name in names[:SAMPLE_ROWS] if not is_gap(name)]
    return 2 * sum(found) > len(found)


def _has_numbers_on_top(block: Block) -> bool:
    """Whether the header has only numbers that the cells have too."""
    return all(map(str.isdecimal, block.titles)) and set(block.titles) <= set(block.texts)


def _count_up(titles: Sequence[str]) -> bool:
    return all(map(str.isdecimal, titles)) and bool((np.diff(list(map(float, titles))) == 1).all())


def _has_no_header(block: Block) -> bool:
    """Whether what was taken for the header is a ballot, or the first place of each."""
    names = set(map(loose, filter(None, block.texts)))
    titles = block.titles[1:] or block.titles
    if _all_match(PLACE, titles, digits=False) or names.isdisjoint(map(loose, titles)):
        return False
    if heading(block.titles[0]) in NAMELESS and _count_up(titles):
        return False
    if _has_numbers_on_top(block) and _count_up(block.titles):
        raise InputError("its first row may be a header or a ballot. Head the columns 1st, 2nd, 3rd and so on.")
    if not names.isdisjoint(map(loose, block.sheet.title)):
        raise InputError("it has no header, and its first rows are short. Head the columns 1st, 2nd, 3rd and so on.")
    return True


def _refuse_unrelated(block: Block) -> None:
    """Any table of words could pass for rankings, but voters who disagree put some name in different places."""
    if all(map(place_of, block.titles)):
        return
    if len(block.sheet.header) == 1 and any(" " in text for text in filter(None, block.texts)):
        raise InputError("it has only one column. Separate cells by commas, semicolons or tabs, or write a > b = c.")
    sample = np.where(block.gaps, -1, block.codes)[:SAMPLE_ROWS, :SAMPLE_ROWS]
    by_column = [set(codes) - {-1} for codes in sample.T.tolist()]
    if 1 < len(by_column) < sum(map(len, by_column)) == len(set().union(*by_column)):
        raise InputError(
            "no name occurs in two columns, so these are hardly rankings. If they are, give --cells names."
        )


def _first_is_side(block: Block, cells: str, agenda: PairAgenda | None) -> bool:
    """Whether the first column names the rows, under a heading that does not say so."""
    if not block.columns[1:]:
        return False
    title, first = block.titles[0], block.column(0)
    if cells == "names":
        if heading(title) in NAMELESS and _count_up([cell or "" for cell in first]) and all(block.titles[1:]):
            return True
        shared = np.isin(block.codes[:, 0], block.codes[:, 1:]) & ~block.gaps[:, 0]
        apart = not shared.any() and (agenda is None or not _known(first, agenda))
        return apart and not place_of(title) and (len(set(first)) == len(first) or heading(title) in NAMELESS[1:])
    if is_in(agenda, title):
        return False
    if heading(title) in NAMELESS or (agenda is not None and _known(first, agenda)):
        return True
    if not _numeric(first):
        # Without an agenda, nothing tells a name from the label of a group.
        return cells != "groups" or agenda is not None
    values = block.values()
    counts_up = len(values) > 2 and bool((np.diff(values[:, 0]) == 1).all())
    return counts_up and (agenda is not None or rankedness(values[:, 1:]) > rankedness(values))


def _numeric(cells: Sequence[str | None]) -> bool:
    numbers = [number(cell) is not None for cell in cells[:SAMPLE_ROWS] if not is_gap(cell)]
    return 2 * sum(numbers) >= len(numbers)


def _without_totals(block: Block) -> tuple[Block, list[str]]:
    notes = []
    totals = [at for at, title in enumerate(block.titles) if is_summary(title)]
    for at in reversed(totals):
        values = block.values()
        if rankedness(values) < 1 and sums_up(
            values[:, at], np.delete(values, [other for other in totals if other <= at], 1).T
        ):
            notes.append(f"The column {excerpt(block.titles[at])} sums up the others, and is skipped.")
            block = block.without(at)
    return block, notes


def _direction(block: Block, sides: Sequence[str | None] | None, cells: str, agenda: PairAgenda | None) -> str:
    """Whether the voters are the rows or the columns."""
    if sides is None and cells != "names":
        return "rows"
    above, beside = block.titles, (sides or [None])[:SAMPLE_ROWS]
    clues = [(_all_match(_VOTER, beside), _all_match(_VOTER, above))]
    if cells == "names":
        clues += [(_all_match(PLACE, above, digits=False), _all_match(PLACE, beside, digits=False))]
        clues += [(_never_repeats(block), _never_repeats(block.turned()))]
        clues += [(_all_match(PLACE, above), _all_match(PLACE, beside)), (sides is None and not any(above), False)]
    elif agenda is not None:
        clues.insert(0, (_known(above, agenda), _known(beside, agenda)))
    elif cells == "ranks":
        clues += [(look_like_rankings(values := block.values()), look_like_rankings(values.T))]
    for rows, columns in clues:
        if rows != columns:
            return "rows" if rows else "columns"
    raise InputError(
        "its voters could be the rows or the columns. Head the first column voter or alternative (or rank), "
        "or give --voters-in rows or --voters-in columns."
    )


def _all_match(pattern: re.Pattern[str], titles: Sequence[str | None], digits: bool = True) -> bool:
    return all(title and pattern.fullmatch(heading(title)) and (digits or not title.isdigit()) for title in titles)


def _never_repeats(block: Block) -> bool:
    """Whether no row has a name twice."""
    ordered = np.sort(np.where(block.gaps, -1, block.codes), axis=1)
    return not ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any()


def _turned(columns: Columns, block: Block, side: int | None, cells: str, notes: tuple[str, ...]) -> Wide:
    sheet = block.sheet
    if columns.weight is not None:
        raise InputError(f"with a column for each voter, the {sheet.column_name(columns.weight)} cannot hold weights.")
    if side is None and cells != "names":
        raise InputError("with a column for each voter, the first column must name the alternatives.")
    titles = [None] * len(sheet) if side is None else sheet.text(side).to_list()
    if side is not None and cells != "names":
        sheet.filled(side)
    return Wide(block.turned(), cells, titles, [title or None for title in block.titles], None, notes)
