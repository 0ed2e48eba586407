"""Ballots as Python and scenario files give them, turned into the agenda's own code."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt, plural, within_limit
from ja_solver.model.agenda import Agenda
from ja_solver.model.ballots import ABSENT, MAX_CELLS, Ballots, Judgments, Ranks
from ja_solver.model.judgments import BOTH, answer, are_answers, as_signs, sign_of
from ja_solver.model.pairs import PairAgenda, PartitionAgenda, RankingAgenda, are_numbered, strict_order
from ja_solver.solve import Signs, to_signs


def read_ballots(agenda: Agenda, ballots: Sequence[Any] | NDArray[Any], voter: Callable[[int], str]) -> Ballots:
    """All the ballots in one matrix. `voter` names the owner of one that cannot be read."""
    if not (isinstance(agenda, PairAgenda) and _has_names(agenda, ballots)):
        within_limit(len(ballots) * len(agenda), MAX_CELLS, "judgments")
        matrix = _at_once(_in_order(agenda, ballots), len(agenda))
        if matrix is None:
            matrix = _one_by_one(ballots, lambda ballot: _signs(agenda, ballot), voter, len(agenda), np.int8)
        return Judgments(matrix)
    within_limit(len(ballots) * len(agenda.elements), MAX_CELLS, "places in ballots")
    return agenda.ballot_type(_one_by_one(ballots, agenda.read, voter, len(agenda.elements), np.int16))


def frame_rows(agenda: Agenda, frame: Any) -> Any:
    """The rows of a frame that has a column for each issue: signs in the agenda's order, or else mappings."""
    literals, cells = [agenda.find(name) or 0 for name in frame.columns], frame.to_numpy()
    if sorted(literals) == list(range(1, len(agenda) + 1)):
        within_limit(cells.size, MAX_CELLS, "judgments")
        if (signs := _at_once(cells, len(agenda))) is not None:
            return Judgments(signs[:, np.argsort(literals)])
    if len(set(frame.columns)) < len(literals):
        raise InputError("two of the frame's columns have the same name. Keep one.")
    return [dict(zip(frame.columns, row, strict=True)) for row in cells.tolist()]


def alternatives_in(rankings: Sequence[Any]) -> list[Any]:
    """All that the rankings name, in the order of their first mention."""
    found: dict[str, Any] = {}
    longest = 0
    for ranking in rankings:
        names = ranking.tolist() if isinstance(ranking, np.ndarray) else strict_order(ranking)
        if hasattr(ranking, "items"):
            names = [name for name, _ in ranking.items()]
        elif not (isinstance(names, list | tuple) and set(map(type, names)) <= {str, int}):
            names = [name for place in RankingAgenda.groups_in(ranking) for name in place]
        found.update(zip(map(str, names), names, strict=True))
        longest = max(longest, len(names))
    if longest == 1 < len(found) and all(isinstance(ranking, str) for ranking in rankings):
        raise InputError(f"{excerpt(rankings[0])} is no ranking. Write it like a > b = c, or as a list of names.")
    return list(found.values())


def rank_last(ranks: Ranks) -> Ranks:
    """The rankings with each voter's unranked alternatives tied for last place."""
    matrix = ranks.matrix
    return Ranks(np.where(matrix == ABSENT, matrix.max(1, keepdims=True) + np.int16(1), matrix))


def _has_names(agenda: PairAgenda, ballots: Sequence[Any] | NDArray[Any]) -> bool:
    """Whether the ballots arrange the agenda's elements, as opposed to judging its pairs one by one."""
    if isinstance(ballots, np.ndarray) and ballots.dtype == bool:
        return False
    if isinstance(ballots, np.ndarray) and ballots.shape[1:] == (len(agenda),) and len(agenda) > len(agenda.elements):
        return False
    return not (len(ballots) and all(_judges_pairs(agenda, ballot) for ballot in ballots))


def _judges_pairs(agenda: PairAgenda, ballot: Any) -> bool:
    if isinstance(ballot, str):
        return bool(re.fullmatch("[01-]+", ballot)) and agenda.names.find(ballot) is None
    if isinstance(ballot, Mapping):
        return all(agenda.names.find(name) is None and agenda.find(name) for name in ballot)
    if not isinstance(ballot, Sequence | np.ndarray) or len(ballot) != len(agenda):
        return False
    if isinstance(agenda, PartitionAgenda) and are_numbered(ballot, len(agenda.elements)) and {*ballot} <= {0, 1}:
        raise InputError(
            f"{excerpt(ballot)} may label the three elements or judge their three pairs. "
            'Write it like "a b | c", or like "100".'
        )
    names = {agenda.names.find(name) for name in ballot}
    return are_answers(list(ballot)) and (None in names or len(names) < len(ballot))


def _in_order(agenda: Agenda, ballots: Any) -> Any:
    """Mappings that each name every issue exactly as lists of answers, and any other ballots as they are."""
    if isinstance(ballots, np.ndarray) or len(agenda) < 2 or set(map(type, ballots)) != {dict}:
        return ballots
    if set(map(len, ballots)) == {len(agenda)}:
        with suppress(KeyError):
            return list(map(itemgetter(*agenda.issues), ballots))
    return ballots


def _at_once(ballots: Sequence[Any] | NDArray[Any], issues: int) -> Signs | None:
    """The signs of ballots that all have one well-formed shape, with no work in Python for each."""
    if isinstance(ballots, np.ndarray) and ballots.dtype.kind in "biuf" and ballots.shape[1:] == (issues,):
        if ballots.dtype == bool:
            return to_signs(ballots)
        signs: Signs = (ballots == 1).view(np.int8) - (ballots == 0).view(np.int8)
        return signs if ((signs != 0) | (ballots != ballots)).all() else None
    ballots = ballots.tolist() if isinstance(ballots, np.ndarray) else ballots
    kinds = set(map(type, ballots))
    if kinds == {np.ndarray} and len({ballot.shape for ballot in ballots}) == 1:
        return _at_once(np.array(ballots), issues)
    if not (kinds <= {str} or kinds <= {list, tuple}) or not set(map(len, ballots)) <= {issues}:
        return None
    if kinds <= {str}:
        signs = as_signs("".join(ballots))
    else:
        try:
            signs = np.fromiter(map(_Signs().__getitem__, chain.from_iterable(ballots)), np.int8)
        except TypeError:
            return None
    return signs.reshape(len(ballots), issues) if (signs < BOTH).all() else None


class _Signs(dict[Any, int]):
    """The sign of each cell, worked out once."""

    def __missing__(self, cell: Any) -> int:
        sign = sign_of(cell)
        # NaN never equals a key, so remembering it would only fill the table.
        return sign if isinstance(cell, float | np.floating) and cell != cell else self.setdefault(cell, sign)


def _one_by_one(
    ballots: Sequence[Any] | NDArray[Any],
    read: Callable[[Any], NDArray[Any]],
    voter: Callable[[int], str],
    columns: int,
    dtype: type,
) -> NDArray[Any]:
    matrix: NDArray[Any] = np.empty((len(ballots), columns), dtype)
    for number, ballot in enumerate(ballots):
        try:
            matrix[number] = read(ballot)
        except InputError as error:
            raise InputError(f"the ballot of {voter(number)}: {error}") from None
    return matrix


def _signs(agenda: Agenda, ballot: Any) -> Signs:
    if hasattr(ballot, "items"):
        return _by_name(agenda, ballot.items())
    if isinstance(ballot, str):
        compact = re.fullmatch(r"[\d*-]*", ballot.strip())
        cells = list(ballot.strip()) if compact else re.split(r"\s*[,;]\s*|\s+", ballot.strip())
    elif isinstance(ballot, Iterable) and not isinstance(ballot, bytes):
        cells = list(ballot)
    else:
        raise InputError(f'{excerpt(ballot)} is no ballot. Write text such as "101", a list or a table.')
    if isinstance(ballot, set | frozenset) or (not isinstance(ballot, str) and _names_issues(agenda, cells)):
        signs = _by_name(agenda, [(name, True) for name in cells])
        return np.where(signs == 0, np.int8(-1), signs)
    judgments = [answer(cell) for cell in cells]
    if len(judgments) != len(agenda):
        raise InputError(f"it has {plural(len(cells), 'judgment')} for {plural(len(agenda), 'issue')}.")
    return np.array(judgments, np.int8)


def _names_issues(agenda: Agenda, cells: list[Any]) -> bool:
    """Whether a list has the accepted issues, as opposed to an answer for each issue."""
    if not are_answers(cells):
        return any(map(agenda.find, cells))
    return len(cells) != len(agenda) and all(isinstance(cell, str) and agenda.find(cell) for cell in cells)


def _by_name(agenda: Agenda, answers: Iterable[tuple[Any, Any]]) -> Signs:
    signs = np.zeros(len(agenda), np.int8)
    for name, value in answers:
        literal = agenda.signed(name)
        if signs[abs(literal) - 1]:
            raise InputError(f"it judges {excerpt(name)} twice.")
        try:
            signs[abs(literal) - 1] = answer(value) if literal > 0 else -answer(value)
        except InputError as error:
            raise InputError(f"{excerpt(name)}: {error}") from None
    return signs
