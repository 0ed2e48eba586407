"""A rule's outcomes, as a set that can be listed, searched and tie-broken."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import ClassVar, Self

import numpy as np

from ja_solver.exact import Integers
from ja_solver.logic import Circuit, Formula
from ja_solver.model import Agenda, as_text
from ja_solver.rules.truth import entails, holds_in
from ja_solver.solve import Constraints, Optimum, Signs, Solutions, checkpoint, to_literals, to_signs
from ja_solver.solve.control import Reason
from ja_solver.solve.solutions import distinct


class Winners(ABC):
    """The outcomes. Where `stopped` is set, the first is only the best so far and nothing more may be asked."""

    agenda: Agenda
    stopped: Reason | None = None
    score: Fraction | None = None
    bound: Fraction | None = None
    # Whether every outcome is complete and feasible by construction.
    feasible: ClassVar[bool]

    @abstractmethod
    def __iter__(self) -> Iterator[Signs]:
        """Each outcome once."""

    @abstractmethod
    def largest(self) -> Signs:
        """The outcome whose judgment string is largest. There must be one."""

    @abstractmethod
    def find(self, formula: Formula, holds: bool) -> Signs | None:
        """An outcome in which the formula holds, or one in which it does not."""


class Listed(Winners):
    """Outcomes that a function generates. If they come `descending`, the first is the largest."""

    feasible = False

    def __init__(self, agenda: Agenda, outcomes: Callable[[], Iterable[Signs]], descending: bool = False) -> None:
        self.agenda, self._outcomes, self._descending = agenda, outcomes, descending

    def __iter__(self) -> Iterator[Signs]:
        return iter(self._outcomes())

    def largest(self) -> Signs:
        return next(iter(self)) if self._descending else max(self, key=as_text)

    def find(self, formula: Formula, holds: bool) -> Signs | None:
        return next((signs for signs in self if holds_in(self.agenda, formula, signs) == holds), None)


class Solved(Winners):
    """The union of some sets of points, each of which has the issues as its first variables."""

    feasible = True

    def __init__(self, agenda: Agenda, parts: Sequence[Solutions]) -> None:
        self.agenda, self._parts = agenda, [part for part in parts if part.point is not None]

    @classmethod
    def minimising(
        cls,
        agenda: Agenda,
        costs: Integers,
        offset: Fraction | int = 0,
        factor: Fraction | int = 1,
        constraints: Constraints | None = None,
    ) -> Self:
        """The feasible outcomes of least cost. Their score is `offset + factor * cost`."""
        optimum = Optimum(constraints or agenda.feasible, costs, len(agenda), scale=(float(offset), float(factor)))
        winners = cls(agenda, [optimum])
        winners.stopped = None if optimum.proven else optimum.stopped
        if optimum.cost is not None:
            winners.score = Fraction(offset + factor * optimum.cost)
        if optimum.lower < np.inf:
            winners.bound = Fraction(offset + factor * int(optimum.lower))
        return winners

    def __iter__(self) -> Iterator[Signs]:
        issues = len(self.agenda)
        points = (part.point for part in self._parts) if self.stopped else chain.from_iterable(self._parts)
        for point in points if len(self._parts) == 1 else distinct(points, issues):  # type: ignore[arg-type]
            assert point is not None
            yield to_signs(point[:issues])
            checkpoint(1)

    def largest(self) -> Signs:
        return max((to_signs(part.largest()[: len(self.agenda)]) for part in self._parts), key=as_text)

    def find(self, formula: Formula, holds: bool) -> Signs | None:
        for part in self._parts:
            assert part.point is not None
            if holds_in(self.agenda, formula, signs := to_signs(part.point[: len(self.agenda)])) == holds:
                return signs
        for part in self._parts:
            circuit = Circuit(part.constraints.variables)
            circuit.add([self.agenda.encode(circuit, formula) * (1 if holds else -1)])
            while (point := part.find(Constraints(0).with_circuit(circuit))) is not None:
                signs = to_signs(point[: len(self.agenda)])
                # A formula over helpers holds only if it does for every value that the outcome leaves them.
                if not holds or entails(self.agenda, signs, formula):
                    return signs
                circuit.add(to_literals(-signs))
        return None
