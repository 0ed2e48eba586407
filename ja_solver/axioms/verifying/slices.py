"""Slices of a large agenda: a few issues stay open, and everyone agrees on the others.

A counterexample on a slice is cheap to find and is often one on the whole agenda, which the real rule then decides.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ja_solver.axioms.agendas.domain import Domain
from ja_solver.axioms.forms import built_in_name
from ja_solver.axioms.judging import Question
from ja_solver.axioms.shapes import Array, Scene, with_complements
from ja_solver.model import Agenda
from ja_solver.solve import Oracle, Point, Rankings, checkpoint, to_literals, to_signs

_FEW_ELEMENTS = (3, 4, 5)
_FEW_ISSUES, _TRIES = 6, 12


class Slice(NamedTuple):
    """The question on some `issues`, and a ballot whose other judgments everyone shares."""

    question: Question
    issues: Array
    base: Point

    def padded(self, scene: Scene) -> Scene:
        """A scene of the slice as one of the whole agenda."""
        ballots = {}
        for name, own in scene.ballots.items():
            accepted = np.tile(self.base[:, None], (len(own), 1, 1))
            accepted[:, self.issues] = own[:, : len(self.issues)]
            ballots[name] = with_complements(accepted)
        return Scene(ballots, scene.counts)


def slices(question: Question) -> Iterator[Slice]:
    """Some slices, the same on every run; none of a small agenda, or for a rule that may name issues."""
    agenda, name = question.agenda, built_in_name(question.rule)
    if name in (None, "premise-based", "conclusion-based") or (agenda.quotas and name == question.rule.name):
        return
    if question.ballots.plain and question.ballots is question.outcomes:
        yield from _few_elements(question)
    elif len(agenda) > _FEW_ISSUES:
        yield from _near_conflicts(question)


def _on(agenda: Agenda, question: Question) -> Question:
    return Question(agenda, question.rule, question.axiom, question.tie_break)


def _few_elements(question: Question) -> Iterator[Slice]:
    """The other alternatives come last and in order; the other elements are each alone."""
    family = question.ballots.plain
    assert family
    ranks = isinstance(family, Rankings)
    for few in (few for few in _FEW_ELEMENTS if few < family.elements):
        agenda = (Agenda.ranking if ranks else Agenda.partition)(list("abcde"[:few]))
        yield Slice(_on(agenda, question), family.among(np.arange(few))[1], np.full(family.variables, ranks))


def _near_conflicts(question: Question) -> Iterator[Slice]:
    """The open issues are those on which outcomes around a conflict differ, so that the constraints bite."""
    generator, outcomes = np.random.default_rng(0), question.outcomes
    for conflict in islice(filter(None, outcomes.some_conflicts(generator)), _TRIES):
        near = outcomes.around(conflict, generator)[:3]
        disputed = (near != near[0]).any(0)
        blamed = np.isin(np.arange(outcomes.issues) + 1, np.abs(conflict))
        issues = np.sort(np.lexsort([generator.random(outcomes.issues), ~blamed, ~disputed])[:_FEW_ISSUES])
        rational, feasible = (_members(domain, issues, near[0]) for domain in (question.ballots, outcomes))
        if rational and feasible:
            sides = {"ballot_constraints": [rational], "outcome_constraints": [feasible]}
            keys = {"constraints": [rational]} if rational == feasible else sides
            agenda = Agenda.from_keys({"issues": [f"x{issue}" for issue in issues], **keys})
            yield Slice(_on(agenda, question), issues, near[0])


def _members(domain: Domain, issues: Array, base: Point) -> str:
    """A formula for the ways to judge these issues, given the base's other judgments; empty if there is none."""
    signs = to_signs(base)
    signs[issues] = 0
    with Oracle(domain.constraints) as oracle:
        points = [point[issues] for point in oracle.models(domain.issues, to_literals(signs))]
    checkpoint(300 * len(points))
    terms = (" & ".join(f"{'~' * (not true)}x{at}" for at, true in zip(issues, own, strict=True)) for own in points)
    return " | ".join(sorted(terms))
