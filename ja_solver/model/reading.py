"""Ballots as Python and scenario files give them, turned into the agenda's own code."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import InputError, excerpt, located, plural, within_limit
from ja_solver.model.agenda import Agenda
from ja_solver.model.ballots import ABSENT, MAX_CELLS, Ballots, Judgments, Ranks
from ja_solver.model.judgments import BOTH, answer, are_answers, as_signs
from ja_solver.model.pairs import PairAgenda
from ja_solver.solve import Signs, to_signs


def read_ballots(agenda: Agenda, ballots: Sequence[Any] | NDArray[Any], voter: Callable[[int], str]) -> Ballots:
    """All the ballots in one matrix. `voter` names the owner of one that cannot be read."""
    if not (isinstance(agenda, PairAgenda) and _has_names(agenda, ballots)):
        within_limit(len(ballots) * len(agenda), MAX_CELLS, "judgments")
        matrix = _at_once(ballots, len(agenda))
        if matrix is None:
            matrix = _one_by_one(ballots, lambda ballot: _signs(agenda, ballot), voter, len(agenda), np.int8)
        return Judgments(matrix)
    within_limit(len(ballots) * len(agenda.elements), MAX_CELLS, "places in ballots")
    return agenda.ballot_type(_one_by_one(ballots, agenda.read, voter, len(agenda.elements), np.int16))


def rank_last(ranks: Ranks) -> Ranks:
    """The rankings with each voter's unranked alternatives tied for last place."""
    matrix = ranks.matrix
    return Ranks(np.where(matrix == ABSENT, matrix.max(1, keepdims=True) + np.int16(1), matrix))


def _has_names(agenda: PairAgenda, ballots: Sequence[Any] | NDArray[Any]) -> bool:
    """Whether the ballots arrange the agenda's elements, as opposed to judging its pairs one by one."""
    if isinstance(ballots, np.ndarray) and ballots.dtype == bool:
        return False
    return not (len(ballots) and all(_judges_pairs(agenda, ballot) for ballot in ballots))


def _judges_pairs(agenda: PairAgenda, ballot: Any) -> bool:
    if isinstance(ballot, str):
        return bool(re.fullmatch("[01-]+", ballot)) and agenda.names.find(ballot) is None
    if isinstance(ballot, Mapping):
        return all(agenda.names.find(name) is None and agenda.find(name) for name in ballot)
    if not isinstance(ballot, Sequence | np.ndarray) or len(ballot) != len(agenda):
        return False
    names = {agenda.names.find(name) for name in ballot}
    return are_answers(list(ballot)) and (None in names or len(names) < len(ballot))


def _at_once(ballots: Sequence[Any] | NDArray[Any], issues: int) -> Signs | None:
    """The signs of a well-formed array or of well-formed strings, with no work for each ballot."""
    if isinstance(ballots, np.ndarray) and ballots.dtype.kind in "biuf" and ballots.shape[1:] == (issues,):
        if ballots.dtype == bool:
            return to_signs(ballots)
        signs: Signs = (ballots == 1).view(np.int8) - (ballots == 0).view(np.int8)
        return signs if ((signs != 0) | (ballots != ballots)).all() else None
    if all(isinstance(ballot, str) and len(ballot) == issues for ballot in ballots):
        signs = as_signs("".join(ballots)).reshape(len(ballots), issues)
        return signs if (signs < BOTH).all() else None
    return None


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
    signs = np.zeros(len(agenda), np.int8)
    if isinstance(ballot, Mapping):
        for name, value in ballot.items():
            literal = agenda.signed(name)
            if signs[abs(literal) - 1]:
                raise InputError(f"it judges {excerpt(name)} twice.")
            with located(excerpt(name)):
                signs[abs(literal) - 1] = answer(value) * np.sign(literal)
        return signs
    if isinstance(ballot, str):
        cells = list(ballot) if re.fullmatch(r"[\d*-]*", ballot) else re.findall(r"[^\s,;]+", ballot)
    elif isinstance(ballot, Iterable):
        cells = list(ballot)
    else:
        raise InputError(f'{excerpt(ballot)} is no ballot. Write text such as "101", a list or a table.')
    unordered = isinstance(ballot, set | frozenset)
    if unordered or (not isinstance(ballot, str) and not are_answers(cells) and any(map(agenda.find, cells))):
        signs[:] = -1
        signs[[agenda.index(name) for name in cells]] = 1
        return signs
    judgments = [answer(cell) for cell in cells]
    if len(judgments) != len(agenda):
        raise InputError(f"it has {plural(len(cells), 'judgment')} for {plural(len(agenda), 'issue')}.")
    signs[:] = judgments
    return signs
