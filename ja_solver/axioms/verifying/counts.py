"""The search over how many voters cast each ballot, which covers any number of voters at once.

It holds for anonymous rules only. A single voter's ballots are tried one by one, each as a scene of its own.
"""

from itertools import product

import numpy as np

from ja_solver.axioms.arguments import MAX_VOTERS
from ja_solver.axioms.forms import Choosing, Optimising
from ja_solver.axioms.judging import Question
from ja_solver.axioms.shapes import Array, Scene, with_complements
from ja_solver.axioms.verifying.arithmetic import Arithmetic
from ja_solver.logic.integers import Bits, Integers
from ja_solver.solve import Oracle

_MOST_BALLOTS = 64
_MOST_KINDS = 1024


def can_count(question: Question) -> bool:
    """Whether the question can be put over counts."""
    ballots, outcomes = question.ballots.listed, question.outcomes.listed
    if question.ordered or question.form is None or ballots is None or len(ballots) > _MOST_BALLOTS:
        return False
    if isinstance(question.form, Optimising) and (outcomes is None or len(outcomes) > _MOST_BALLOTS):
        return False
    if isinstance(question.form, Choosing) and len(question.form.candidates) > _MOST_BALLOTS:
        return False
    names = question.shape.names
    singles = sum(len(own) for bloc, own in names.items() if bloc.islower()) - question.symmetric
    kinds = len(ballots) ** max(singles, *map(len, names.values()))
    return bool(kinds <= _MOST_KINDS) and question.outcomes.conflicts is not None


class Counts:
    """The question over counts. The oracle must be empty. A rule that is not linear raises `TypeError`."""

    def __init__(self, question: Question, oracle: Oracle) -> None:
        assert question.ballots.listed is not None
        literals, names = with_complements(question.ballots.listed), question.shape.names
        self._question, self._gates, self._scene = question, Arithmetic(oracle), Scene({}, {})
        singles = [name for bloc, own in names.items() if bloc.islower() for name in own]
        choices = _choices(len(literals), len(singles))
        if question.symmetric:
            choices = choices[choices[:, singles.index("x")] == 0]
        for name, chosen in zip(singles, choices.T, strict=True):
            self._scene.ballots[name], self._scene.counts[name[0]] = literals[chosen].T[None], np.ones((1, 1), np.int64)
        for bloc in filter(str.isupper, names):
            kinds = _choices(len(literals), len(names[bloc]))
            self._scene.counts[bloc] = self._gates.counts(len(kinds))[:, None]
            self._scene.ballots.update(zip(names[bloc], literals[kinds.T][..., None], strict=True))
        elections = question.by_form(self._scene, question.outcomes.conflicts_in)
        self._goal = Bits.of(self._gates, question.judge(elections, len(choices))).any()
        for election in elections:
            self._goal &= election.size[0] > 0
        self._voters = sum(counts.sum() for counts in self._scene.counts.values())
        self._half = self._gates.counts(1)[0]

    def find(self, least: int = 1, most: int | None = None, odd: bool = False) -> Scene | None:
        """A scene with so many voters in which the axiom fails, or None if there is none."""
        goal = self._goal & (self._voters >= least)
        if most is not None:
            goal &= self._voters <= most
        if odd:
            goal &= self._voters == self._half * 2 + 1
        if (values := self._gates.solve(goal)) is None:
            return None
        counts = {bloc: _evaluated(counts, values) for bloc, counts in self._scene.counts.items()}
        # Only the comparisons that the goal rests on are sure to be right, so the scenes are judged again.
        scenes = Scene(self._scene.ballots, counts)
        if sum(int(own.sum()) for own in counts.values()) > MAX_VOTERS:
            return scenes.take([0])
        return scenes.take(np.flatnonzero(self._question.failing(scenes))[:1])


def _choices(ballots: int, names: int) -> Array:
    return np.array(list(product(range(ballots), repeat=names)), np.int64)


def _evaluated(counts: Array, values: list[int]) -> Array:
    if not isinstance(counts, Integers):
        return counts
    return np.array([[min(values[variable], 2**40) for variable in terms] for terms in counts.values[:, 0]], np.int64)
