"""A plan: a strategy with its figures, and what may be promised of it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from filtering.families import Grid
from filtering.graph import Graph
from filtering.model import Limits, meets
from filtering.solving import COMMON_KINDS, Solution, resource_rows, solve
from filtering.strategy import VERSION, Strategy
from filtering.views import Points, course_table, grid_table, points_of
from filtering.wording import report_of
from ja_solver.formats.files import FilePath
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve.control import exit_status

_OPEN_STATUS = {"infeasible": 1, "unknown": 3}


@dataclass(frozen=True)
class Certificate:
    """What a strategy did on gold items that its model had not seen, and the bound on its error that follows."""

    items: int
    mistakes: int
    cost: float
    error_bound: float
    confidence: float


class Entry(NamedTuple):
    """One kind of strategy in a comparison."""

    kind: str
    status: str
    cost: float | None
    error: float | None
    shape: str

    @classmethod
    def of(cls, kind: str, graph: Graph | None, solution: Solution) -> "Entry":
        if graph is None or solution.course is None:
            return cls(kind, solution.status, None, None, "")
        usage = solution.course.usage
        return cls(kind, solution.status, float(graph.cost @ usage), float(graph.error @ usage), solution.shape)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Reportable):
    """`cost` and `error` are averages over the items: under the model, or with a certificate, on real answers."""

    # None if the search was stopped before it had one.
    searched: Graph | None
    limits: Limits
    kind: str
    solution: Solution
    min_error: float | None
    questions_needed: int | None = None
    certificate: Certificate | None = None
    notes: tuple[str, ...] = ()

    @property
    def graph(self) -> Graph:
        assert self.searched is not None
        return self.searched

    @property
    def status(self) -> str:
        return self.solution.status

    @property
    def strategy(self) -> Strategy | None:
        return self.solution.course.strategy if self.solution.course else None

    @cached_property
    def entry(self) -> Entry:
        """The figures under the model."""
        return Entry.of(self.kind, self.searched, self.solution)

    @property
    def cost(self) -> float | None:
        return self.certificate.cost if self.certificate and self.strategy else self.entry.cost

    @property
    def error(self) -> float | None:
        return self.certificate.error_bound if self.certificate and self.strategy else self.entry.error

    @property
    def exit_status(self) -> int:
        return exit_status(self.solution.stopped) or _OPEN_STATUS.get(self.status, 0)

    @property
    def is_grid(self) -> bool:
        """Whether the strategy can be drawn on the grid of yes and no."""
        return self.graph.model.fits_grid and not self.limits.batches and self.limits.step is None

    @cached_property
    def points(self) -> Points | None:
        return points_of(self.graph, self.solution.course) if self.solution.course else None

    @cached_property
    def alternatives(self) -> list[Entry]:
        """What the common strategies cost for the same bound on error, where they are defined."""
        limits = self.limits
        is_plain = limits == Limits(limits.max_questions, max_error=limits.max_error) and limits.max_error is not None
        if not (is_plain and self.strategy and self.is_grid) or self.solution.stopped:
            return []
        if resource_rows(self.graph.model, limits):
            return []
        grid, others = Grid(self.graph), (kind for kind in COMMON_KINDS if kind != self.kind)
        return [Entry.of(kind, self.graph, solve(self.graph, limits, kind, grid)) for kind in others]

    @cached_property
    def figures(self) -> dict[str, Any]:
        """More averages under the model."""
        if (course := self.solution.course) is None:
            return {}
        model, states = self.graph.model, course.strategy.states
        ended, asked = np.split(course.usage, [model.loss.size])
        figures: dict[str, Any] = {
            "answers": {probe.question.name: float(count) for probe, count in zip(model.probes, asked, strict=False)},
            "rounds": float(asked[-1]),
        }
        if model.verdicts.loss.shape == (2, 2):
            by_type = ended.reshape(-1, 2)
            bad, good = (by_type[model.truth_of == truth].sum(axis=0).tolist() for truth in (0, 1))
            ratios = {"false_pass": bad[::-1], "false_fail": good, "precision": [good[1], bad[1]]}
            figures |= {name: pair[0] / sum(pair) if any(pair) else None for name, pair in ratios.items()}
        if (most := course.strategy.max_item_error) is not None:
            figures["undecided"] = float(course.mass[(states.ask < 0) & ~meets(states.risk, most)].sum())
        return figures

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "status": self.status,
            "kind": self.kind,
            "basis": "certified" if self.certificate else "model",
            "cost": self.cost,
            "error": self.error,
            "min_error": self.min_error,
            "bound": self.solution.bound,
            "stopped": self.solution.stopped,
            "questions_needed": self.questions_needed,
            "states": len(self.searched) if self.searched else None,
            "step": self.searched.evidence.step if self.searched else None,
            "model": {"cost": self.entry.cost, "error": self.entry.error, **self.figures} if self.strategy else None,
            "certificate": asdict(self.certificate) if self.certificate else None,
            "alternatives": [entry._asdict() for entry in self.alternatives],
            "notes": list(self.notes),
            "strategy": self.strategy.to_dict() if self.strategy else None,
        }

    def table(self) -> Table:
        if self.points is None:
            return super().table()
        return grid_table(self.points) if self.is_grid else course_table(self.graph, self.points)

    def plot(self, path: FilePath | None = None) -> Any:
        """A matplotlib figure of the strategy, saved if a path is given."""
        from filtering.plots import draw_strategy

        return draw_strategy(self, path)

    def report(self) -> Report:
        return report_of(self)
