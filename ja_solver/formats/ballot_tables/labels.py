"""Rankings and partitions from a wide table, a long one, or a column in which they are written out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt, located, within_limit
from ja_solver.exact import Scaled
from ja_solver.formats.ballot_tables.cells import Block, is_gap, place_of
from ja_solver.formats.ballot_tables.columns import WRITTEN, Columns, Long, is_in
from ja_solver.formats.ballot_tables.spellings import doubts, unify
from ja_solver.formats.ballot_tables.wide import Wide
from ja_solver.formats.cleaning import encoded
from ja_solver.formats.draft import Draft, Layout
from ja_solver.formats.tables import heading
from ja_solver.model import PairAgenda, PartitionAgenda, RankingAgenda
from ja_solver.model.ballots import ABSENT, MAX_CELLS, dense_ranks
from ja_solver.model.pairs import MAX_ELEMENTS
from ja_solver.solve.rows import Indices, offsets


class _Mentions(NamedTuple):
    """Mention i is the voter `voters[i]` giving `names[codes[i]]` the rank or group `values[i]`, at `where(i)`."""

    names: Sequence[str]
    voters: Indices
    codes: Indices
    values: NDArray[Any]
    where: Callable[[int], str]


def read_wide(table: Wide, agenda: PairAgenda | None) -> Draft:
    """The ballots of a table that has a row for each voter."""
    block, kind = table.block, _kind(table.cells, agenda)
    if table.cells == "names":
        draft = _assemble(_mentions_by_place(table, agenda), len(block.codes), agenda, kind)
    else:
        titles = [title or "" for title in table.titles]
        if "" in titles:
            raise InputError(f"{block.sheet.column_name(block.columns[titles.index('')])} has no name. Give it one.")
        agenda = kind(titles) if agenda is None else agenda
        positions = np.array(list(map(agenda.names.index, titles)))
        if (repeats := np.bincount(positions)).max() > 1:
            raise InputError(f"{excerpt(agenda.elements[repeats.argmax()])} is listed twice. Remove or rename one.")
        matrix = np.full((len(block.codes), len(agenda.elements)), ABSENT, np.int16)
        matrix[:, positions] = dense_ranks(block.order(table.cells))
        draft = Draft(agenda, agenda.ballot_type(matrix))
    return replace(draft, weights=table.weights, voters=table.voters, notes=(*table.notes, *draft.notes))


def _mentions_by_place(table: Wide, agenda: PairAgenda | None) -> _Mentions:
    block = table.block
    places: list[Any] = list(map(place_of, table.titles))
    places = list(range(len(places))) if None in places else places
    # Met voter by voter and best first, the names come in the same order whichever way the table is laid out.
    best_first = np.argsort(places, kind="stable")
    names, cells, codes = _untied(block.texts, block.codes[:, best_first].ravel(), agenda)
    voters, columns = cells // len(places), best_first[cells % len(places)]
    return _Mentions(names, voters, codes, np.array(places)[columns], lambda at: block.where(voters[at], columns[at]))


def _untied(texts: list[str | None], cells: Indices, agenda: PairAgenda | None) -> tuple[list[str], Indices, Indices]:
    """The names in cells that each have one of the texts; and for every mention of one, its cell and its name."""
    firsts = np.full(len(texts), len(cells))
    firsts[cells[::-1]] = np.arange(len(cells))[::-1]
    names, tied = dict[str, int](), [list[int]() for _ in texts]
    for text in cells[np.sort(firsts[firsts < len(cells)])].tolist():
        tied[text] = [names.setdefault(name, len(names)) for name in _tied_names(texts[text], agenda)]
    sizes = np.array(list(map(len, tied)))
    mentions = np.repeat(np.arange(len(cells)), counts := sizes[cells])
    entries = (offsets(sizes)[cells] - offsets(counts)[:-1])[mentions] + np.arange(len(mentions))
    return list(names), mentions, np.array([code for own in tied for code in own], np.int64)[entries]


def _tied_names(text: str | None, agenda: PairAgenda | None) -> list[str]:
    """The names in a cell such as `apple` or `apple = lemon`."""
    if text is not None and is_in(agenda, text):
        return [text]
    return [] if text is None or is_gap(text) else list(filter(None, map(str.strip, text.split("="))))


def read_long(table: Long, agenda: PairAgenda | None, layout: Layout) -> Draft:
    """The ballots of a table that has a row for each voter and alternative."""
    columns, sheet = table.columns, table.columns.sheet
    cells = layout.cells if layout.cells and layout.cells != "names" else table.cells
    assert columns.voter is not None
    for column in (columns.voter, table.alternative):
        sheet.filled(column)
    spelt, names = (Block.of(sheet, [column]) for column in (columns.voter, table.alternative))
    voters, positions, notes = unify(_texts(spelt), spelt.codes[:, 0], names.codes[:, 0])
    owners, values = positions[spelt.codes[:, 0]], Block.of(sheet, [table.value]).order(cells)[:, 0]
    mentions = _Mentions(_texts(names), owners, names.codes[:, 0], values, lambda row: names.where(row, 0))
    draft = _assemble(mentions, len(voters), agenda, _kind(cells, agenda))
    if columns.weight is not None and (given := columns.weights()) is not None:
        counts = given.counts[np.unique(owners, return_index=True)[1]]
        for row in np.flatnonzero(counts[owners] != given.counts)[:1].tolist():
            raise InputError(f"{sheet.where(row, columns.weight)}: {voters[owners[row]]} had another weight above.")
        draft = replace(draft, weights=Scaled(counts, given.unit))
    notes += ["The highest score is read as the best."] if cells == "scores" else []
    return replace(draft, voters=voters, notes=(*notes, *draft.notes))


def _texts(block: Block) -> list[str]:
    """The texts of a block that has no empty cell."""
    return list(filter(None, block.texts))


def are_written(columns: Columns, agenda: PairAgenda | None) -> bool:
    """Whether each ballot is one cell, such as `a > b = c`, with at most the voters' names beside it."""
    if len(columns.others) > 1 + (columns.voter is None):
        return False
    title, cells = columns.titles[-1], columns.sheet.text(columns.others[-1]).head(1000)
    if is_in(agenda, title):
        return False
    signed = cells.str.contains(r"\|" if isinstance(agenda, PartitionAgenda) else "[>≻;]")
    return heading(title) in WRITTEN or 2 * signed.sum() > len(cells) or ">" in title


def read_written(columns: Columns, agenda: PairAgenda | None) -> Draft:
    """The ballots of such a table."""
    if re.search("[>≻|]", columns.titles[-1]):
        columns = replace(columns, sheet=columns.sheet.headless())
    if columns.others[1:]:
        columns.refuse_counts_as_names(columns.others[0])
        columns = columns.with_voter(columns.others[0])
    is_partition = isinstance(agenda, PartitionAgenda) or heading(columns.titles[0]) == "partition"
    block, kind = Block.of(columns.sheet, columns.others), _kind("groups" if is_partition else "names", agenda)
    kinds = block.codes[:, 0]

    def where(ballot: int) -> str:
        return block.where(int((kinds == ballot).argmax()), 0)

    texts = pl.Series([None if is_gap(text) else text for text in block.texts], dtype=pl.String)
    separator = "" if is_partition else _separator(texts.drop_nulls(), agenda)
    mentions = _split_at(texts, separator, agenda, where) if separator else _parsed(texts, kind, where)
    draft = _assemble(mentions, len(texts), agenda, kind)
    return replace(draft, ballots=draft.ballots.take(kinds), weights=columns.weights(), voters=columns.voters())


def _separator(rankings: pl.Series, agenda: PairAgenda | None) -> str:
    """What stands between the places, if splitting there is all that it takes. Forms export `a;b;c`."""
    if rankings.str.contains("[>≻]").any():
        if agenda is None and len(rankings) > 1 and rankings.str.contains("^[^>≻]+:[^>≻]+[>≻]").all():
            raise InputError(f"{excerpt(rankings[0])} starts with a name or a count. Give that a column of its own.")
        return "" if rankings.str.contains(r'["~≻]|(^|[>=])\s*([>=]|$)').any() else ">"
    if all(is_in(agenda, text) for text in rankings):
        return ""
    separator = next((sign for sign in ";," if rankings.str.contains(sign).any()), "")
    if not separator and agenda is None and (rankings.str.contains("[< ]") & ~rankings.str.contains("=")).any():
        raise InputError(f"{excerpt(rankings[0])} is no ranking. Write it best first, like a > b = c.")
    return separator


def _split_at(texts: pl.Series, separator: str, agenda: PairAgenda | None, where: Callable[[int], str]) -> _Mentions:
    places = texts.fill_null("").str.split(separator)
    lengths = places.list.len().to_numpy()
    names, cells, codes = _untied(*encoded(places.explode().str.strip_chars()), agenda)
    ballots = np.repeat(np.arange(len(texts)), lengths)[cells]
    return _Mentions(names, ballots, codes, cells, lambda at: where(ballots[at]))


def _parsed(texts: pl.Series, kind: type[PairAgenda], where: Callable[[int], str]) -> _Mentions:
    names, entries = dict[str, int](), []
    for ballot, text in enumerate(texts):
        try:
            groups = kind.groups_in(text or "")
        except InputError as error:
            raise InputError(f"{where(ballot)}: {error}") from None
        entries += [(ballot, names.setdefault(name, len(names)), at) for at, own in enumerate(groups) for name in own]
    ballots, codes, values = np.array(entries, np.int64).reshape(-1, 3).T
    return _Mentions(list(names), ballots, codes, values, lambda at: where(ballots[at]))


def _kind(cells: str, agenda: PairAgenda | None) -> type[PairAgenda]:
    kind = PartitionAgenda if cells == "groups" else RankingAgenda
    if agenda is not None and not isinstance(agenda, kind):
        raise InputError(f"it holds {kind.noun}s, but the agenda is for {agenda.noun}s.")
    return kind


def _assemble(mentions: _Mentions, voters: int, agenda: PairAgenda | None, kind: type[PairAgenda]) -> Draft:
    """The ballots, on the agenda if there is one, and otherwise on all that is mentioned."""
    notes: list[str] = []
    if agenda is None:
        if not mentions.names:
            raise InputError("there are no ballots in it.")
        within_limit(len(mentions.names), MAX_ELEMENTS, kind.key)
        names, positions, notes = unify(mentions.names, mentions.codes, mentions.voters)
        notes += doubts(names, positions[mentions.codes], mentions.voters)
        agenda = kind(names)
    else:
        found = list(map(agenda.names.find, mentions.names))
        if None in found:
            with located(mentions.where(int((mentions.codes == found.index(None)).argmax()))):
                agenda.names.index(mentions.names[found.index(None)])
        positions = np.array(found, np.int64)
    size = len(agenda.elements)
    within_limit(voters * size, MAX_CELLS // 10, "places in ballots")
    cells, order = mentions.voters.astype(np.int64) * size + positions[mentions.codes], np.arange(len(mentions.codes))
    firsts = np.empty(voters * size, np.int32)
    firsts[cells[::-1]] = order[::-1]
    for again in np.flatnonzero(firsts[cells] != order)[:1].tolist():
        name = excerpt(mentions.names[mentions.codes[again]])
        raise InputError(f"{mentions.where(again)}: this voter has {name} already. Keep one.")
    values = np.full(voters * size, np.nan)
    values[cells] = mentions.values
    return Draft(agenda, agenda.ballot_type(dense_ranks(values.reshape(voters, size))), notes=tuple(notes))
