"""What a strategy does, as tables: the grid of yes and no, or the items' course by the number of answers."""

from typing import NamedTuple

import numpy as np

from filtering.graph import Graph
from filtering.model import Codes, Floats
from filtering.strategy import Course
from ja_solver.report import Table

CORNER = "no \\ yes"
CONTINUE, LETTERS = ".", "FP"


class Points(NamedTuple):
    """The states of the graph that items reach, and there the share of all items that does each thing.

    The columns of `shares` are the verdicts, and then the questions.
    """

    state: Codes
    used: Codes
    shares: Floats

    @property
    def yes(self) -> Codes:
        """On a grid, the number of answers that were yes."""
        return self.state - self.used * (self.used + 1) // 2


def points_of(graph: Graph, course: Course) -> Points:
    """The strategy's parts, added up in each state."""
    states, verdicts = course.strategy.states, len(graph.model.verdicts.names)
    mass, (state, point) = course.mass.sum(axis=1), np.unique(course.origin, return_inverse=True)
    shares = np.zeros((len(state), verdicts + len(graph.model.probes)))
    np.add.at(shares, (point, states.verdict), mass * (1 - states.chance))
    np.add.at(shares, (point, verdicts + states.ask), mass * states.chance)
    seen = shares.any(axis=1)
    return Points(state[seen], graph.used[state[seen]], shares[seen])


def grid_table(points: Points, most: int | None = None, digits: int = 15) -> Table:
    """The grid with yes to the right and no upwards, to at most so many of each. `evaluate` reads it back."""
    yes, no = points.yes, points.used - points.yes
    shown = np.maximum(yes, no) <= (most or np.inf)
    width, height = int(yes[shown].max()) + 1, int(no[shown].max()) + 1
    rows: list[list[object]] = [[count, *[None] * width] for count in range(height)]
    chances = points.shares[shown, :2] / points.shares[shown].sum(axis=1, keepdims=True)
    for across, up, stops in zip(yes[shown].tolist(), no[shown].tolist(), chances.tolist(), strict=True):
        words = [f"{letter} {chance:.{digits}g}" for letter, chance in zip(LETTERS, stops, strict=True) if chance]
        rows[up][across + 1] = " ".join(words).removesuffix(" 1") or CONTINUE
    return Table([CORNER, *range(width)], rows[::-1])


def course_table(graph: Graph, points: Points) -> Table:
    """For each number of answers, the percentage of all items that get each verdict or question next."""
    model = graph.model
    totals = np.zeros((points.used.max() + 1, points.shares.shape[1]))
    np.add.at(totals, points.used, 100 * points.shares)
    header = ["answers", *(f"% {name}" for name in model.verdicts.names)]
    header += [f"% ask {probe.question.name}" for probe in model.probes]
    rows = [[used, *(round(share, 3) if share else None for share in row)] for used, row in enumerate(totals.tolist())]
    if model.types == 2:
        header += [f"asks from P({model.verdicts.truths[1]})", "to"]
        asks = points.shares[:, len(model.verdicts.names) :].any(axis=1)
        for used, row in enumerate(rows):
            beliefs = graph.belief[points.state[asks & (points.used == used)], 1].tolist()
            row += [min(beliefs, default=None), max(beliefs, default=None)]
    return Table(header, rows)
