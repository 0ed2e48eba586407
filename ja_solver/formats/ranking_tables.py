"""Rankings and partitions in the layouts that spreadsheets give them.

Cells hold ranks (or group labels) or names; voters are rows or columns; or each row is one voter's rank of one
alternative. Where two layouts fit a table, the reader asks.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt, unknown, within_limit
from ja_solver.formats.draft import Draft
from ja_solver.formats.tables import Sheet, heading
from ja_solver.model import Agenda, Groups, PairAgenda, PartitionAgenda, RankingAgenda
from ja_solver.model.ballots import ABSENT, MAX_CELLS, dense_ranks
from ja_solver.model.names import Names, loose

VOTER = ("voter", "voters", "judge", "agent", "respondent", "participant", "reviewer", "expert", "voter id")
WEIGHT = ("weight", "weights", "count")
ALTERNATIVE = ("alternative", "alternatives", "candidate", "item", "option", "element", "proposal", "project")
RANK = ("rank", "place", "position", "group", "cluster")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PLACE = re.compile(
    rf"(rank|place|choice|position|pref(?:erence)?|#)?(\d{{1,6}}|{'|'.join(_ORDINALS)})(st|nd|rd|th|\.)?(choice|place|pref(?:erence)?)?"
)
_GAPS = ["-", "–", "—", "n/a", "#n/a", "na", "nan"]


class Layout(NamedTuple):
    """What the user said of a table: `voters_in` rows or columns, and `cells` of ranks or names."""

    voters_in: str | None = None
    cells: str | None = None


def weighted(sheet: Sheet, column: int | None) -> Any:
    """The exact weights in a column, if there is one."""
    if column is None:
        return None
    counts, unit = sheet.exact(column)
    if (counts < 0).any():
        raise InputError(f"{sheet.where(int(counts.argmin()), column)}: a weight cannot be negative.")
    return counts if unit == 1 else [count * unit for count in counts.tolist()]


def read_labels(
    sheet: Sheet, voter: int | None, weight: int | None, agenda: PairAgenda | None, layout: Layout
) -> Draft:
    """The rankings or partitions of a table, whose columns of voters and weights are known if it has them."""
    for given, options in ((layout.voters_in, ("rows", "columns")), (layout.cells, ("ranks", "names"))):
        if given not in (None, *options):
            raise unknown("layout", given, options)
    alternative, rank = sheet.find(*ALTERNATIVE), sheet.find(*RANK)
    if voter is not None and alternative is not None and rank is not None:
        return _long(sheet, voter, alternative, rank, weight, agenda)
    if voter is not None or weight is not None:
        label, voters_in = voter, "rows"
    elif alternative is not None or rank is not None:
        label, voters_in = rank if alternative is None else alternative, "columns"
    else:
        label, voters_in = None, None
    columns = [column for column in range(len(sheet.header)) if column not in (label, weight)]
    if not columns:
        raise InputError("there are no rankings in it.")
    voters_in = layout.voters_in or voters_in
    of_names = layout.cells == "names" if layout.cells else _holds_names(sheet, label, columns, agenda)
    read = _names if of_names else _ranks
    return read(sheet, label, columns, weight, agenda, voters_in)


def _place(title: object) -> int | None:
    found = _PLACE.fullmatch(heading(title))
    return found and (int(found[2]) if found[2].isdigit() else _ORDINALS.index(found[2]) + 1)


def _share_of_numbers(sheet: Sheet, columns: Sequence[int]) -> float:
    cells = pl.concat([sheet.text(column).head(200).alias("") for column in columns]).drop_nulls()
    cells = cells.filter(~cells.str.to_lowercase().is_in(_GAPS))
    return float(cells.str.contains(r"^[=+-]?[\d.,]+=?$").sum() / len(cells)) if len(cells) else 1.0


def _holds_names(sheet: Sheet, label: int | None, columns: list[int], agenda: PairAgenda | None) -> bool:
    titles = [sheet.header[column] for column in columns[1:] or columns]
    if isinstance(agenda, PartitionAgenda):
        return False
    if _share_of_numbers(sheet, columns[1:] or columns) <= 0.5:
        return True
    if all(title.isdigit() for title in titles):
        raise InputError(
            "its header and cells are all numbers. Say what the cells are: --cells ranks or --cells names."
        )
    by_place = label is not None and heading(sheet.header[label]) in RANK
    return by_place or all(_place(title) is not None for title in titles)


def _values(sheet: Sheet, columns: Sequence[int], agenda: PairAgenda | None) -> NDArray[np.float64]:
    """The ranks in some columns, or a number for each group label; NaN for a gap."""
    cells = pl.concat([sheet.text(column).alias("") for column in columns])
    if isinstance(agenda, PartitionAgenda):
        return cells.rank("dense").cast(pl.Float64).to_numpy().reshape(len(columns), -1).T
    gaps = (cells.is_null() | cells.str.to_lowercase().is_in(_GAPS)).to_numpy()
    ranks = cells.str.strip_chars("=").str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy()
    for cell in np.flatnonzero(~gaps & ~(np.isfinite(ranks) & (ranks >= 0)))[:1].tolist():
        where = sheet.where(cell % len(sheet), columns[cell // len(sheet)])
        raise InputError(f"{where}: {excerpt(cells[cell])} is no rank. Write 1 for the best, and leave a gap blank.")
    return np.where(gaps, np.nan, ranks).reshape(len(columns), -1).T


def _labelled(values: NDArray[np.float64], names: Sequence[Any], agenda: PairAgenda | None) -> tuple[Agenda, Any]:
    """The agenda and the ballots, from a row of values for each voter and a name for each column."""
    agenda = RankingAgenda(names) if agenda is None else agenda
    positions = [agenda.names.index(name) for name in names]
    Names(agenda.names.kind, [agenda.elements[position] for position in positions])
    matrix = np.full((len(values), len(agenda.elements)), ABSENT, np.int16)
    matrix[:, positions] = dense_ranks(values)
    return agenda, agenda.ballot_type(matrix)


def _look_like_ranks(values: NDArray[np.float64]) -> float:
    """The share of rows that count up from 1 (or 0), with ties marked in one of the usual ways."""
    ordered = np.sort(values[:200], axis=1)
    ordered += ordered[:, :1] == 0
    ranked = ~np.isnan(ordered)
    fresh = np.diff(ordered, axis=1, prepend=-1) != 0
    places = np.arange(1, ordered.shape[1] + 1)
    counted = ((ordered == places) | ~fresh | ~ranked).all(1) | ((ordered == fresh.cumsum(1)) | ~ranked).all(1)
    averaged = np.nansum(ordered, 1) == (places * ranked).sum(1)
    return float((counted | averaged & (ordered % 1 == 0.5).any(1)).mean()) if len(values) else 0.0


def _ranks(
    sheet: Sheet,
    label: int | None,
    columns: list[int],
    weight: int | None,
    agenda: PairAgenda | None,
    voters_in: str | None,
) -> Draft:
    if label is None and columns[1:]:
        title = sheet.header[columns[0]]
        if agenda is not None:
            is_label = agenda.names.find(title) is None and heading(title) in ("", "id", "name")
            is_label |= agenda.names.find(sheet.text(columns[0])[0] if len(sheet) else "") is not None
        else:
            is_label = heading(title) in ("", "id")
        if is_label or (not isinstance(agenda, PartitionAgenda) and _share_of_numbers(sheet, columns[:1]) < 0.5):
            label = columns.pop(0)
    values, titles = _values(sheet, columns, agenda), [sheet.header[column] for column in columns]
    if voters_in is None and label is not None:
        voters_in = _direction(values, titles, agenda)
    if voters_in == "columns":
        if label is None:
            raise InputError("with a column for each voter, the first column must name the alternatives.")
        draft = Draft(*_labelled(values.T, sheet.filled(label).cast(pl.String).to_list(), agenda), voters=titles)
    else:
        voters = None if label is None else sheet.text(label)
        draft = Draft(*_labelled(values, titles, agenda), weighted(sheet, weight), voters)
    cells = "group labels" if isinstance(draft.ballots, Groups) else "ranks, the lowest number best"
    return _noted(draft, voters_in, cells)


def _direction(values: NDArray[np.float64], titles: list[str], agenda: PairAgenda | None) -> str:
    if agenda is not None:
        return "rows" if any(agenda.names.find(title) is not None for title in titles) else "columns"
    if all(heading(title).startswith(VOTER) for title in titles):
        return "columns"
    across, down = _look_like_ranks(values), _look_like_ranks(values.T)
    if max(across, down) < 0.8 or across == down:
        raise _which_way()
    return "rows" if across > down else "columns"


def _which_way() -> InputError:
    return InputError(
        "its voters could be the rows or the columns. Head the first column voter or alternative (or rank), "
        "or give --voters-in rows or --voters-in columns."
    )


def _noted(draft: Draft, voters_in: str | None, cells: str) -> Draft:
    return replace(draft, notes=(f"Read with a {(voters_in or 'rows')[:-1]} for each voter, and {cells}.",))


def _names(
    sheet: Sheet,
    label: int | None,
    columns: list[int],
    weight: int | None,
    agenda: PairAgenda | None,
    voters_in: str | None,
) -> Draft:
    cells = {loose(cell) for column in columns for cell in sheet.text(column).drop_nulls().unique()}
    titles = [sheet.header[column] for column in columns]
    if label is None and weight is None and not all(map(_place, titles[1:])) and cells & set(map(loose, titles[1:])):
        sheet, titles = sheet.headless(), [""] * len(columns)
    grid = [sheet.text(column).to_list() for column in columns]
    if label is None and grid[1:]:
        rest = {loose(cell) for cells in grid[1:] for cell in cells}
        numbered = [_place(cell) for cell in grid[0]] == list(range(1, len(sheet) + 1))
        if not _place(titles[0]) and not rest & {loose(cell) for cell in grid[0] if cell}:
            label, grid, titles = columns[0], grid[1:], titles[1:]
            voters_in = voters_in or ("columns" if numbered and not all(map(_place, titles)) else None)
    rows = [list(row) for row in zip(*grid, strict=True)]
    if voters_in is None:
        across, down = (
            all(len({*filter(None, line)}) == len([*filter(None, line)]) for line in lines) for lines in (rows, grid)
        )
        by_voter = all(heading(title).startswith(VOTER) for title in titles)
        if not all(map(_place, titles)) and not by_voter and across == down:
            raise _which_way()
        voters_in = "rows" if all(map(_place, titles)) or (across and not by_voter) else "columns"
    sides = [None] * len(sheet) if label is None else sheet.text(label).to_list()
    lines, voters, places = (rows, sides, titles) if voters_in == "rows" else (grid, titles, sides)
    ranks = [_place(place) for place in places]
    ranks = list(range(len(places))) if None in ranks else ranks
    spelling = {} if agenda is not None else _spellings([cell for line in lines for cell in line], lines)
    ballots = [_ranking(line, ranks, spelling, agenda) for line in lines]
    weights = weighted(sheet, weight) if voters_in == "rows" else None
    return _noted(Draft(agenda, ballots, weights, [voter or None for voter in voters]), voters_in, "names, best first")


def _spellings(names: Sequence[str | None], ballots: Sequence[Sequence[str | None]]) -> dict[str, str]:
    """The first spelling of each name, unless one voter tells two spellings apart."""
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(loose(name), name) for name in dict.fromkeys(filter(None, names))}
    if len(first) < len(spelling):
        for ballot in ballots:
            own = set(filter(None, ballot))
            if len({spelling[name] for name in own}) < len(own):
                return {}
    return spelling


def _ranking(
    line: Sequence[str | None], ranks: Sequence[Any], spelling: dict[str, str], agenda: PairAgenda | None
) -> list[list[str]]:
    places: dict[int, list[str]] = {}
    for cell, rank in zip(line, ranks, strict=True):
        if cell is not None and cell not in _GAPS[:3]:
            whole = agenda is not None and agenda.names.find(cell) is not None
            names = [cell] if whole else filter(None, map(str.strip, cell.split("=")))
            places.setdefault(rank, []).extend(spelling.get(name, name) for name in names)
    return [places[rank] for rank in sorted(places)]


def _long(
    sheet: Sheet, voter: int, alternative: int, rank: int, weight: int | None, agenda: PairAgenda | None
) -> Draft:
    voters, names = (sheet.filled(column).cast(pl.String) for column in (voter, alternative))
    if agenda is None:
        ballots = pl.DataFrame({"voter": voters, "name": names}).group_by("voter").agg("name")["name"].to_list()
        names = names.replace(_spellings(names.unique(maintain_order=True).to_list(), ballots))
    known = [cells.unique(maintain_order=True) for cells in (voters, names)]
    within_limit(len(known[0]) * len(known[1]), MAX_CELLS // 10, "places in ballots")
    rows, columns = (
        cells.cast(pl.Enum(own)).to_physical().to_numpy().astype(np.int64)
        for cells, own in zip((voters, names), known, strict=True)
    )
    for row in (~pl.Series(rows * len(known[1]) + columns).is_first_distinct()).arg_true().head(1):
        raise InputError(f"row {sheet.rows[row]}: {voters[row]} has placed {excerpt(names[row])} already.")
    values = np.full((len(known[0]), len(known[1])), np.nan)
    values[rows, columns] = _values(sheet, [rank], agenda)[:, 0]
    weights = None
    if weight is not None:
        given = np.array(weighted(sheet, weight), object)
        weights = given[np.unique(rows, return_index=True)[1]]
        for row in np.flatnonzero(weights[rows] != given)[:1].tolist():
            raise InputError(f"{sheet.where(row, weight)}: {voters[row]} had another weight above.")
    return Draft(*_labelled(values, known[1].to_list(), agenda), weights, known[0])
